"""Davila's four classifiers on scikit-learn: fitting them, and exporting them for NumPy alone."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ...arrays import Floats, compute_offsets, iter_batch_slices
from ...catalogue import JUNK
from ...datasets.ink_dataset import Sample, describe_sources
from ...features import INK_FEATURE_EXTRACTORS
from ...ink import Traces, preprocess_ink
from ...models import Model
from ..augmentation.perlin import PerlinConfig, displace_traces, select_rows_to_oversample

_TREE_COUNT = 50
_BATCH_SIZE = 1024

# The first value of each setting is used when there is no search. Gamma is in units of 1 / features.
GRIDS: dict[str, dict[str, list[Any]]] = {
    "adaboost": {"min_samples_leaf": [4, 2, 10], "max_features": [0.1, 0.2]},
    "forest": {"max_features": [0.1, 0.2], "min_samples_leaf": [1, 3]},
    "svm-linear": {"C": [0.1, 0.03, 0.3, 1.0]},
    "svm-rbf": {"C": [10.0, 3.0, 30.0], "gamma": [1.0, 0.5, 2.0]},
}


class ClassicalConfig(NamedTuple):
    """The classifier, its features and hyperparameters (`settings`), and the amount of augmentation."""

    classifier: str
    features: str = "davila"
    settings: Mapping[str, Any] = {}
    balance: float = 0.0  # the paper's T: each class is oversampled to this fraction of the largest
    noise: PerlinConfig = PerlinConfig()
    seed: int = 0


def extract_features(traces: Traces, name: str) -> Floats:
    """Apply the feature extractor `name` in batches. Returns shape (drawing_count, feature_count)."""
    batches = iter_batch_slices(len(traces.points), _BATCH_SIZE)
    return np.concatenate([INK_FEATURE_EXTRACTORS[name](traces.select_rows(batch)) for batch in batches])


def fit_classical(samples: Sequence[Sample], config: ClassicalConfig) -> Pipeline:
    """Fit a standard scaler and a classifier to `samples` and to their Perlin-distorted copies."""
    rng = np.random.default_rng(config.seed)
    traces = preprocess_ink([sample.ink for sample in samples])
    classes, labels, counts = np.unique([sample.label for sample in samples], return_inverse=True, return_counts=True)
    oversampled_indices = select_rows_to_oversample(labels, config.balance, counts[classes != JUNK].max(), rng)
    feature_batches = [extract_features(traces, config.features)]
    for batch in iter_batch_slices(len(oversampled_indices), _BATCH_SIZE):
        distorted = displace_traces(traces.select_rows(oversampled_indices[batch]), config.noise, rng)
        feature_batches.append(extract_features(distorted, config.features))
    pipeline = make_pipeline(StandardScaler(), _create_estimator(config, feature_batches[0].shape[1]))
    return pipeline.fit(np.concatenate(feature_batches), classes[np.concatenate([labels, labels[oversampled_indices]])])


def _create_estimator(config: ClassicalConfig, feature_count: int) -> Any:
    settings = {name: values[0] for name, values in GRIDS[config.classifier].items()} | dict(config.settings)
    if config.classifier == "adaboost":
        return AdaBoostClassifier(
            DecisionTreeClassifier(**settings), n_estimators=_TREE_COUNT, random_state=config.seed
        )
    if config.classifier == "forest":
        return RandomForestClassifier(_TREE_COUNT, random_state=config.seed, **settings)
    kernel = config.classifier.removeprefix("svm-")
    gamma = settings.get("gamma", 1) / feature_count
    return SVC(C=settings["C"], kernel=kernel, gamma=gamma, break_ties=True, cache_size=2000)


def export_model(pipeline: Pipeline, config: ClassicalConfig, samples: Sequence[Sample]) -> Model:
    """Convert a fitted pipeline to a `symbol` model that predicts the same labels with NumPy alone."""
    scaler, fitted = pipeline[0], pipeline[-1]
    arrays = _export_svm(fitted) if isinstance(fitted, SVC) else _export_tree_ensemble(fitted)
    arrays |= {"mean": scaler.mean_.astype(np.float32), "scale": scaler.scale_.astype(np.float32)}
    header = {
        "part": "symbol",
        "classifier": config.classifier,
        "features": config.features,
        "classes": fitted.classes_.tolist(),
        "sources": describe_sources(sample.source for sample in samples),
        "settings": {**config.settings, "balance": config.balance, **config.noise._asdict(), "seed": config.seed},
    }
    return Model(header, arrays)


def _export_svm(svm: SVC) -> dict[str, Any]:
    class_count = len(svm.classes_)
    sign = -1 if class_count == 2 else 1  # scikit-learn negates the coefficients of a binary problem
    intercepts = np.zeros((class_count, class_count), np.float32)
    intercepts[np.triu_indices(class_count, 1)] = sign * svm.intercept_
    if svm.kernel == "linear":
        return {"normals": (sign * svm.coef_).astype(np.float32), "intercepts": intercepts}
    vectors = svm.support_vectors_.astype(np.float16)
    return {
        "vectors": vectors,
        "squares": (vectors.astype(np.float32) ** 2).sum(1),
        "dual": (sign * svm.dual_coef_).astype(np.float32),
        "counts": svm.n_support_.astype(np.int32),
        "gamma": np.array([svm.gamma], np.float32),
        "intercepts": intercepts,
    }


def _export_tree_ensemble(ensemble: Any) -> dict[str, Any]:
    trees = [estimator.tree_ for estimator in ensemble.estimators_]
    sizes, classes, votes = [], [], []
    for tree_index, tree in enumerate(trees):
        is_leaf = (tree.children_left < 0)[:, None]
        leaf_votes = tree.value[:, 0] * is_leaf / len(trees)  # (node_count, class_count)
        if isinstance(ensemble, AdaBoostClassifier):  # a boosted tree has one weighted vote
            winners = np.arange(leaf_votes.shape[1]) == leaf_votes.argmax(1)[:, None]
            weights = ensemble.estimator_weights_
            leaf_votes = winners * is_leaf * (weights[tree_index] / weights.sum())
        sizes.append((leaf_votes > 0).sum(1))
        classes.append(leaf_votes.nonzero()[1])
        votes.append(leaf_votes[leaf_votes > 0])
    float64_thresholds = np.concatenate([tree.threshold for tree in trees])
    float32_thresholds = float64_thresholds.astype(np.float32)
    return {
        "roots": compute_offsets(np.array([tree.node_count for tree in trees])).astype(np.int32),
        "right_steps": np.concatenate(
            [(tree.children_right - np.arange(tree.node_count)).clip(0) for tree in trees]
        ).astype(np.int32),
        "features": np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int16),
        "thresholds": np.where(
            float32_thresholds > float64_thresholds, np.nextafter(float32_thresholds, -np.inf), float32_thresholds
        ),
        "leaf_sizes": np.concatenate(sizes).astype(np.int16),
        "leaf_classes": np.concatenate(classes).astype(np.int16),
        "leaf_votes": np.concatenate(votes).astype(np.float32),
        "class_count": np.array([len(ensemble.classes_)], np.int32),
    }
