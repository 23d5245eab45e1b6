"""Train the style embedding on episodes: a run of one writer's samples is the gallery, and others are the queries.

The classifier's own embedding discards how a writer forms a symbol, which is what teaching needs. The style embedding
is a linear projection, trained through a differentiable form of `rescore_with_support_set` without unlabelled nodes.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ...arrays import Floats, Indices, log_softmax
from ...catalogue import JUNK
from ...datasets.ink_dataset import Sample
from ...features import INK_FEATURE_EXTRACTORS
from ...gallery.config import KernelConfig, TeachingConfig
from ...ink import preprocess_ink
from ...models import Model
from ...models.classifier import STYLE_MATRIX, append_style_embedding, normalise_rows
from ...models.layers import Weights, apply_linear, apply_mlp
from ..loop import TrainingConfig, create_dropout, sample_dropout_noise, train_weights
from .mlp import encode_labels

KERNEL_FIELDS = (
    "kernel_width",
    "radius",
    "class_count_exponent",
    "label_score_exponent",
    "classifier_discount_exponent",
)
"""The fields of `KernelConfig` that are fitted."""

_WIDTH = 64
_STEP_COUNT = 600
_EPISODES_PER_BATCH = 6
_EPISODE_SIZE = 120  # examples, and as many queries
_MIN_WRITER_COUNT = 30
_MIN_WRITER_SAMPLES = 80
_MIN_WRITER_CLASSES = 15
_WRITER_SIZE_EXPONENT = 0.7
_DROPOUT = 0.24
_LOGIT_SCALE = 0.4  # the classifier has seen these samples, so its logits would leave little to learn
_MIN_LOG_PROBABILITY = -7.0  # bounds the loss of a mislabelled sample


class EpisodeSamples(NamedTuple):
    """Samples as the classifier sees them. In a batch, the leading axis becomes (episode_count, episode_size)."""

    features: Floats  # (sample_count, feature_count), standardised
    embeddings: Floats  # (sample_count, width), of unit length
    log_probs: Floats  # (sample_count, class_count), over the classes that occur
    labels: Indices  # (sample_count,); -1 for padding

    def select_rows(self, rows: Indices) -> EpisodeSamples:
        """Return the samples at `rows`, of any shape, in which -1 is padding."""
        labels = np.where(rows < 0, -1, self.labels[rows])
        return EpisodeSamples(self.features[rows], self.embeddings[rows], self.log_probs[rows], labels)


def group_by_writer(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Return the samples of each real writer who has enough samples and classes for episodes."""
    samples_by_writer = defaultdict(list)
    for sample in samples:
        if sample.source != "synthetic" and sample.label != JUNK:
            samples_by_writer[sample.writer].append(sample)
    return [
        group
        for group in samples_by_writer.values()
        if len(group) >= _MIN_WRITER_SAMPLES and len({sample.label for sample in group}) >= _MIN_WRITER_CLASSES
    ]


def prepare_episodes(model: Model, writers: Sequence[Sequence[Sample]]) -> tuple[EpisodeSamples, list[Indices]]:
    """Run the MLP `model` on the result of `group_by_writer`, with its class frequencies as the prior.

    Returns:
        The samples, and each writer's rows among them.
    """
    weights = model.arrays
    extract_features = INK_FEATURE_EXTRACTORS[model.header["features"]]
    features = np.concatenate([extract_features(preprocess_ink([sample.ink for sample in group])) for group in writers])
    standardised = (features - weights["mean"]) / weights["scale"]
    embeddings = apply_mlp(weights, "hidden", standardised)
    classes, labels = encode_labels([sample.label for group in writers for sample in group])
    class_indices = [model.header["classes"].index(label) for label in classes]
    head = {name: weights[name][class_indices] for name in ("classes.w", "classes.b")}
    log_probs = log_softmax(apply_linear(head, "classes", embeddings) + np.log(np.bincount(labels), dtype=np.float32))
    groups = np.split(np.arange(len(labels)), np.cumsum([len(group) for group in writers])[:-1])
    return EpisodeSamples(standardised, normalise_rows(embeddings), log_probs, labels), groups


def sample_episodes(groups: Sequence[Indices], count: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Return the rows of the examples and of the queries, each of shape (count, episode_size) and padded with -1."""
    weights = np.array([len(rows) for rows in groups]) ** _WRITER_SIZE_EXPONENT
    support_rows, query_rows = np.full((2, count, _EPISODE_SIZE), -1)
    for episode, writer in enumerate(rng.choice(len(groups), count, p=weights / weights.sum()).tolist()):
        rows = groups[writer]
        size = min(len(rows) // 2, _EPISODE_SIZE)
        rotated = np.roll(rows, rng.integers(len(rows)))
        support_rows[episode, :size] = rotated[:size]
        query_rows[episode, :size] = rng.permutation(rotated[size:])[:size]
    return support_rows, query_rows


def compute_episode_loss(
    constants: Mapping[str, Any], config: KernelConfig, similarities: Any, support_labels: Any, queries: EpisodeSamples
) -> Any:
    """Return the mean cross-entropy of the queries after teaching.

    Args:
        constants: The values of `KERNEL_FIELDS`, which replace those of `config`.
        config: The other constants.
        similarities: Shape (episode_count, query_count, example_count).
        support_labels: Shape (episode_count, example_count).
        queries: A batch.
    """
    memberships = jax.nn.one_hot(support_labels, queries.log_probs.shape[-1])
    counts = memberships.sum(1, keepdims=True)
    affinities = jnp.exp((similarities + constants["radius"] - 1) / constants["kernel_width"])
    log_votes = (
        jnp.log(affinities @ memberships + 1e-12)
        + constants["label_score_exponent"] * jnp.log(jnp.exp(queries.log_probs) + config.min_score)
        - constants["class_count_exponent"] * jnp.log(jnp.maximum(counts, 1))
    )
    log_discounts = constants["classifier_discount_exponent"] * jnp.log1p(counts.clip(0, config.max_discounted_count))
    log_probs = jax.nn.log_softmax(jnp.logaddexp(queries.log_probs - log_discounts, log_votes))
    target_log_probs = jnp.take_along_axis(log_probs, queries.labels[..., None], 2)[..., 0]
    return -jnp.logaddexp(target_log_probs, _MIN_LOG_PROBABILITY).mean(where=queries.labels >= 0)


def compute_similarities(matrix: Any, support: EpisodeSamples, queries: EpisodeSamples) -> Any:
    """Return the cosines of the embeddings with style, shape (episode_count, query_count, example_count)."""
    support_vectors = append_style_embedding(matrix, support.features, support.embeddings)
    query_vectors = append_style_embedding(matrix, queries.features, queries.embeddings)
    return query_vectors @ support_vectors.swapaxes(1, 2)


def add_style_embedding(model: Model, ink_samples: Sequence[Sample], seed: int) -> Model:
    """Return the MLP `model` with a style embedding, or unchanged if `ink_samples` has too few writers for one."""
    writers = group_by_writer(ink_samples)
    if len(writers) < _MIN_WRITER_COUNT:
        return model
    samples, groups = prepare_episodes(model, writers)
    config = TeachingConfig().with_style
    samples = samples._replace(log_probs=log_softmax(samples.log_probs * _LOGIT_SCALE))
    feature_count = samples.features.shape[1]

    def sample_batch(rng: np.random.Generator) -> Any:
        support_rows, query_rows = sample_episodes(groups, _EPISODES_PER_BATCH, rng)
        noise = sample_dropout_noise(rng, _EPISODE_SIZE, 2 * feature_count)
        return samples.select_rows(support_rows), samples.select_rows(query_rows), noise

    def compute_loss(weights: Weights, batch: Any) -> Any:
        *episodes, noise = batch
        dropout = create_dropout(noise, _DROPOUT)
        mask_shape = (_EPISODE_SIZE, feature_count)
        support, queries = (side._replace(features=side.features * dropout(jnp.ones(mask_shape))) for side in episodes)
        # These factors absorb the difference between seen and unseen writers, and are then discarded.
        constants = {name: getattr(config, name) * jnp.exp(weights[name]) for name in KERNEL_FIELDS}
        similarities = compute_similarities(weights[STYLE_MATRIX], support, queries)
        return compute_episode_loss(constants, config, similarities, support.labels, queries)

    input_width = feature_count + samples.embeddings.shape[1]
    initial_weights = {name: np.zeros((), np.float32) for name in KERNEL_FIELDS}
    initial_weights[STYLE_MATRIX] = np.random.default_rng(seed).normal(0, 0.03, (_WIDTH, input_width)).astype("f")
    training_config = TrainingConfig(_STEP_COUNT, weight_decay=0.05, seed=seed)
    weights = train_weights(initial_weights, compute_loss, sample_batch, training_config, "style embedding")
    return model._replace(arrays=model.arrays | {STYLE_MATRIX: weights[STYLE_MATRIX]})
