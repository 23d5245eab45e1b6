"""Train the multilayer perceptron that classifies single symbols, from ink or from images.

Datasets differ in their classes and class frequencies. The loss therefore shifts each sample's logits by the log
prior of its dataset, so that the network learns likelihoods alone and any vocabulary can supply its own prior
(Menon et al., "Long-tail learning via logit adjustment").
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ...arrays import Floats, Indices
from ...catalogue import resolve_symbol
from ...models import Model
from ...models.layers import Weights, apply_mlp_classifier
from ..loop import TrainingConfig, create_dropout, initialise_layers, sample_dropout_noise, train_weights
from ..pruning import prune_classifier
from .relation_transformer import reindex_classes

_MIN_PRIOR = 1e-12  # of a class that only the initial model has


class MlpConfig(NamedTuple):
    """The defaults are those of the shipped symbol models. The widths are bounded by the latency in the browser."""

    widths: tuple[int, ...] = (416, 320, 112)
    batch_size: int = 2048
    dropout: float = 0.12
    pooled_prior: float = 0.4  # the weight of the prior of all datasets, mixed into each dataset's own
    shared_target: float = 0.25  # label smoothing: the fraction of a target that is spread over its homoglyph group
    temperature: float = 1.15


class TrainingSet(NamedTuple):
    """The samples that `train_mlp` draws from. Every array has shape (sample_count,)."""

    classes: list[str]
    labels: Indices  # indices into `classes`
    dataset_ids: Indices
    probabilities: Floats  # the sampling distribution
    # Maps sample indices to features, shape (batch_size, feature_count). It may apply random augmentation.
    extract_features: Callable[[Indices, np.random.Generator], Floats]


def encode_labels(names: Sequence[str]) -> tuple[list[str], Indices]:
    """Return the sorted distinct `names`, and the index of each name among them."""
    distinct, indices = np.unique(np.array(names, object), return_inverse=True)
    return distinct.tolist(), indices


def compute_standardisation(features: Floats) -> dict[str, Floats]:
    """Return the `mean` and `scale` of `features`, shape (sample_count, feature_count).

    The scale is regularised, so that nearly constant features are not amplified.
    """
    variance = features.var(0)
    return {"mean": features.mean(0), "scale": np.sqrt(variance + np.median(variance) / 2 + 1e-6)}


def train_mlp(
    training_set: TrainingSet,
    config: MlpConfig,
    training_config: TrainingConfig,
    title: str,
    initial_model: Model | None = None,
) -> dict[str, Any]:
    """Return the weights for `apply_mlp_classifier`, with `mean` and `scale`.

    Args:
        training_set: Its classes must include those of `initial_model`.
        config: The network and the loss.
        training_config: The optimiser's settings.
        title: Labels the progress output.
        initial_model: An MLP over the same features to continue from. Wider layers are pruned to `config.widths`.
    """
    rng = np.random.default_rng(training_config.seed)
    cumulative_probabilities = training_set.probabilities.cumsum()

    def sample_indices(rng: np.random.Generator) -> Indices:
        quantiles = rng.random(config.batch_size) * cumulative_probabilities[-1]
        indices: Indices = cumulative_probabilities.searchsorted(quantiles)
        return indices

    features = np.concatenate([training_set.extract_features(sample_indices(rng), rng) for _ in range(4)])
    if initial_model:
        standardisation = {name: initial_model.arrays[name] for name in ("mean", "scale")}
        standardised = (features - standardisation["mean"]) / standardisation["scale"]
        initial_weights = _adapt_model(initial_model, training_set.classes, standardised, config)
    else:
        standardisation = compute_standardisation(features)
        layer_sizes = {
            "hidden": (len(standardisation["mean"]), *config.widths),
            "classes": (config.widths[-1], len(training_set.classes)),
        }
        initial_weights = initialise_layers(rng, layer_sizes)
    unit_count = sum(len(array) for name, array in initial_weights.items() if re.fullmatch(r"hidden\d+\.b", name))
    priors = _compute_priors(training_set, config.pooled_prior)
    log_priors = jnp.log(priors)
    homoglyphs, target_probabilities = _compute_soft_targets(training_set.classes, priors, config.shared_target)

    def sample_batch(rng: np.random.Generator) -> Any:
        indices = sample_indices(rng)
        dataset_ids, labels = training_set.dataset_ids[indices], training_set.labels[indices]
        noise = sample_dropout_noise(rng, config.batch_size, unit_count)
        features = training_set.extract_features(indices, rng)
        return features, dataset_ids, homoglyphs[labels], target_probabilities[dataset_ids, labels], noise

    def compute_loss(weights: Weights, batch: Any) -> Any:
        features, dataset_ids, target_classes, target_weights, noise = batch
        features = (features - standardisation["mean"]) / standardisation["scale"]
        logits, _ = apply_mlp_classifier(weights, features, create_dropout(noise, config.dropout))
        logits = logits + log_priors[dataset_ids]
        target_logits = (jnp.take_along_axis(logits, target_classes, 1) * target_weights).sum(1)
        return (jax.nn.logsumexp(logits, 1) - target_logits).mean()

    weights = train_weights(initial_weights, compute_loss, sample_batch, training_config, title)
    for name in ("classes.w", "classes.b"):
        weights[name] /= config.temperature
    return weights | standardisation


def _adapt_model(model: Model, classes: Sequence[str], features: Floats, config: MlpConfig) -> dict[str, Any]:
    """Return the layers of `model` before temperature scaling, pruned on standardised `features`, for `classes`."""
    weights = {name: array for name, array in model.arrays.items() if name.startswith("hidden")}
    weights |= {name: model.arrays[name] * config.temperature for name in ("classes.w", "classes.b")}
    weights = prune_classifier(weights, features, config.widths)
    return reindex_classes(weights, [resolve_symbol(label).id for label in model.header["classes"]], classes)


def _compute_priors(training_set: TrainingSet, pooled_weight: float) -> Floats:
    """Return each dataset's class prior, mixed with the pooled one. Shape (dataset_count, class_count)."""
    joint = np.zeros((training_set.dataset_ids.max() + 1, len(training_set.classes)), np.float32)
    np.add.at(joint, (training_set.dataset_ids, training_set.labels), training_set.probabilities)
    priors: Floats = joint / joint.sum(1, keepdims=True) * (1 - pooled_weight) + joint.sum(0) * pooled_weight
    return np.maximum(priors, _MIN_PRIOR)


def _compute_soft_targets(classes: Sequence[str], priors: Floats, smoothing: float) -> tuple[Indices, Floats]:
    """Spread the fraction `smoothing` of each target over its homoglyph group, in proportion to `priors`.

    Returns:
        Each class followed by its homoglyphs and then by padding, shape (class_count, max_group_size), and their
        target probabilities, shape (dataset_count, class_count, max_group_size).
    """
    _, groups = encode_labels([resolve_symbol(label).group for label in classes])
    similarity = (groups[:, None] == groups) + np.eye(len(groups))
    homoglyphs = (-similarity).argsort(1, kind="stable")[:, : np.bincount(groups).max()]
    probabilities = priors[:, homoglyphs] * (groups[homoglyphs] == groups[:, None])
    probabilities *= smoothing / probabilities.sum(2, keepdims=True)
    probabilities[:, :, 0] += 1 - smoothing
    return homoglyphs, probabilities
