"""Train the `symbol` model: the sampling distribution over the ink, and its augmentation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Floats, Indices, Mask, iter_batch_slices
from ...catalogue import JUNK, resolve_symbol
from ...catalogue.vocabulary import Usage, load_usage
from ...datasets.ink_dataset import Sample, describe_sources
from ...errors import InputError
from ...features import INK_FEATURE_EXTRACTORS
from ...ink import Traces, preprocess_ink
from ...models import Model
from ..augmentation.ink_distortion import distort_traces
from ..augmentation.pen_artefacts import add_pen_artefacts
from ..loop import TrainingConfig
from ..synthesis.symbol_ink import COMPOSITE_WRITER
from ..trainers.mlp import MlpConfig, TrainingSet, encode_labels, train_mlp
from ..trainers.style_embedding import add_style_embedding

# The relative sampling weight of each dataset.
_DATASET_WEIGHTS = {
    "crohme": 40,
    "detexify": 38,
    "detypify": 2,
    "uji": 3,
    "pendigits": 1.5,
    "omniglot": 1,
    "synthetic": 20,
    "own": 20,
    "unstated": 20,
    "mathwriting": 7,
    "mathnote": 4,
}
_COMPOSITE_WEIGHT = 2e-3  # of each composite drawing, in the same unit
_SYNTHETIC_ONLY_FACTOR = 2.5  # on the synthetic ink of a class that has no real ink
_PEN_ARTEFACT_STRENGTH = 0.7
# Without ink from formulas, the network underestimates the likelihood of common symbols in fluent handwriting.
_COMMON_LOGIT_OFFSET = 1.0
GRID: dict[str, list[Any]] = {"dropout": [0.12, 0.05, 0.3], "widths": [(416, 320, 112), (256, 128)]}
LEARNING_RATE, CONTINUED_LEARNING_RATE = 5e-3, 3e-3
_REORDER_PROBABILITY = 0.25
_BATCH_SIZE = 256  # small enough for the intermediate arrays to stay in the CPU cache


def choose_mlp_config(sample_count: int) -> tuple[MlpConfig, int]:
    """Return the configuration and the step count for a dataset of `sample_count` drawings."""
    batch_size = 2048 if sample_count > 20_000 else 256
    step_count = min(max(sample_count // 25, 200), 7000)
    return MlpConfig(batch_size=batch_size), step_count


def train_symbols(
    samples: Sequence[Sample],
    features: str,
    config: MlpConfig,
    training_config: TrainingConfig,
    initial_model: Model | None = None,
) -> Model:
    """Train a `symbol` model on the labels of `samples`.

    Args:
        samples: Real and synthetic drawings.
        features: A key of `INK_FEATURE_EXTRACTORS`.
        config: The network and the loss.
        training_config: The optimiser's settings.
        initial_model: A `symbol` model to continue from. The result keeps its classes and credits its sources.
    """
    inherited = initial_model.header if initial_model else {"classes": [], "sources": []}
    if initial_model and (inherited["classifier"], inherited["features"]) != ("mlp", features):
        raise InputError(
            f"the initial model must be an mlp with {features} features, "
            f"got {inherited['classifier']} with {inherited['features']} features"
        )
    inherited_labels = [resolve_symbol(label).id for label in inherited["classes"]]
    classes, labels = encode_labels([sample.label for sample in samples] + inherited_labels)
    labels = labels[: len(samples)]
    datasets, dataset_ids = encode_labels([_get_dataset_name(sample) for sample in samples])
    traces = preprocess_ink([sample.ink for sample in samples], smooth=False)
    is_synthetic = np.array([name == "synthetic" for name in datasets])[dataset_ids]

    # Within a real dataset, a class with n samples is drawn in proportion to n ** 0.6.
    dataset_class_ids = dataset_ids * len(classes) + labels
    weights = np.bincount(dataset_class_ids)[dataset_class_ids] ** np.where(is_synthetic, -0.75, -0.4)
    weights[is_synthetic & (np.array(classes)[labels] == JUNK)] *= 5
    weights[~np.isin(labels, labels[~is_synthetic])] *= _SYNTHETIC_ONLY_FACTOR
    dataset_weights = [
        _COMPOSITE_WEIGHT * size if name == COMPOSITE_WRITER else _DATASET_WEIGHTS[name]
        for name, size in zip(datasets, np.bincount(dataset_ids), strict=True)
    ]
    weights *= (dataset_weights / np.bincount(dataset_ids, weights))[dataset_ids]

    def extract_batch_features(rows: Indices, rng: np.random.Generator) -> Floats:
        return extract_distorted_features(traces.select_rows(rows), is_synthetic[rows], features, rng)

    training_set = TrainingSet(classes, labels, dataset_ids, weights / weights.sum(), extract_batch_features)
    sources = describe_sources(sample.source for sample in samples)
    all_sources = sources + [source for source in inherited["sources"] if source not in sources]
    header = {
        "part": "symbol",
        "classifier": "mlp",
        "features": features,
        "classes": classes,
        "sources": all_sources,
    }
    arrays = train_mlp(training_set, config, training_config, "symbols", initial_model)
    if COMPOSITE_WRITER in datasets and all(source["id"] != "crohme" for source in all_sources):
        is_common = [load_usage().get(label, Usage()).is_common for label in classes]
        arrays["classes.b"] = arrays["classes.b"] + _COMMON_LOGIT_OFFSET * np.array(is_common, np.float32)
    return add_style_embedding(Model(header, arrays), samples, training_config.seed)


def _get_dataset_name(sample: Sample) -> str:
    is_composite = sample.source == "synthetic" and sample.writer == COMPOSITE_WRITER
    return COMPOSITE_WRITER if is_composite else sample.source


def extract_distorted_features(traces: Traces, is_synthetic: Mask, features: str, rng: np.random.Generator) -> Floats:
    """Return the features of a random distortion of each drawing, shape (drawing_count, feature_count).

    Synthetic ink is too regular and has no real stroke order, so it is distorted and reordered more.
    """
    strengths = rng.uniform(0.4, 1.7, len(is_synthetic)) + 0.35 * is_synthetic
    reorder_probabilities = _REORDER_PROBABILITY + 0.4 * is_synthetic
    feature_batches = []
    for batch in iter_batch_slices(len(is_synthetic), _BATCH_SIZE):
        with_artefacts = add_pen_artefacts(traces.select_rows(batch), rng, strengths[batch] * _PEN_ARTEFACT_STRENGTH)
        distorted = distort_traces(with_artefacts, rng, strengths[batch], reorder_probabilities[batch])
        feature_batches.append(INK_FEATURE_EXTRACTORS[features](distorted))
    return np.concatenate(feature_batches)
