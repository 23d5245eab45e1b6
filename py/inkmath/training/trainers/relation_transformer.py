"""Train the relation transformer for segmentation or layout, on strokes or glyphs alike.

Several formulas are packed into each sequence. `buckets` maps a sequence length to the number of
sequences of that length in a batch, so every batch has the same shapes and JAX compiles once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from ...arrays import Indices, compute_offsets, concatenate_ranges
from ...errors import InputError
from ...formula.layout_decoder import RELATION_COUNT
from ...models.layers import Weights
from ...models.relation_transformer import (
    EXTRA_TOKEN_OUTPUTS,
    HEAD_COUNT,
    PAIR_GEOMETRY_WIDTH,
    REFINEMENT,
    TOKEN_GEOMETRY_WIDTH,
    Tokens,
    TransformerOutput,
    count_pair_feedback,
    embed_shapes,
    gather_slot_logits,
    iter_transformer_passes,
)
from ..loop import TrainingConfig, create_dropout, initialise_layers, sample_dropout_noise, train_weights

UNKNOWN = -2  # a target that the loss ignores
_PADDING_FORMULA_ID = -1
_FIRST_PASS_LOSS_WEIGHT = 0.4


@dataclass(frozen=True)
class TransformerConfig:
    """The architecture's hyperparameters."""

    shape_width: int  # the hidden layer of the MLP that embeds shape features
    width: int
    layer_count: int
    link_width: int  # the hidden layer of the pair head
    dropout: float = 0.1  # in the shape MLP
    geometry_width: int = 48  # the hidden layer of the MLPs that embed token and pair geometry
    pair_width: int = 32  # the pair embedding
    refinement_layer_count: int = 0  # in the second pass; 0 for none


class Targets(NamedTuple):
    """The training targets, each of shape (token_count,), with `UNKNOWN` where there is none."""

    label: Indices  # the class index
    link: Indices  # segmentation: the symbol's id; layout: the parent's index within the formula, or -1
    relation: Indices  # layout only
    junk: Indices  # layout only: 1 where the token is not exactly one symbol


type Batch = tuple[Tokens, Targets]


def fill_rows(buckets: Mapping[int, int], sample_formula: Callable[[], tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Pack sampled formulas into sequences by first fit, until several have failed to fit.

    Args:
        buckets: The number of sequences of each length.
        sample_formula: Returns a token count and a formula.

    Returns:
        Each packed formula, preceded by the offset of its first token in the concatenated sequences.
    """
    capacities = [length for length, sequence_count in buckets.items() for _ in range(sequence_count)]
    end_offsets = np.cumsum(capacities).tolist()
    max_rejections = 8 + len(capacities) // 8
    rejection_count = 0
    packed = []
    while rejection_count < max_rejections:
        token_count, formula = sample_formula()
        sequence = next((index for index, capacity in enumerate(capacities) if capacity >= token_count), None)
        if sequence is None:
            rejection_count += 1
        else:
            packed.append((end_offsets[sequence] - capacities[sequence], formula))
            capacities[sequence] -= token_count
    return packed


def pack_batch(batch: Batch, offsets: Sequence[int], buckets: Mapping[int, int]) -> list[Batch]:
    """Scatter concatenated formulas into padded sequences.

    Args:
        batch: Arrays of shape (token_count, ...), with `formula_ids` ascending from 0.
        offsets: Each formula's offset, from `fill_rows`.
        buckets: As given to `fill_rows`.

    Returns:
        One batch for each bucket, with arrays of shape (sequence_count, length, ...).
    """
    tokens, targets = batch
    positions = concatenate_ranges(np.array(offsets), np.bincount(tokens.formula_ids))
    bucket_sizes = np.array([length * sequence_count for length, sequence_count in buckets.items()])

    def scatter_to_buckets(values: Any, padding: float) -> list[Any]:
        padded = np.full((bucket_sizes.sum(), *values.shape[1:]), padding, values.dtype)
        padded[positions] = values
        chunks = np.split(padded, compute_offsets(bucket_sizes)[1:])
        return [chunk.reshape(-1, length, *values.shape[1:]) for chunk, length in zip(chunks, buckets, strict=True)]

    token_paddings = Tokens(features=0, boxes=0, points=0, order=0, formula_ids=_PADDING_FORMULA_ID)
    token_fields = map(scatter_to_buckets, tokens, token_paddings, strict=True)
    target_fields = [scatter_to_buckets(values, UNKNOWN) for values in targets]
    bucket_tokens = map(Tokens, *token_fields, strict=True)
    bucket_targets = map(Targets, *target_fields, strict=True)
    return list(zip(bucket_tokens, bucket_targets, strict=True))


def train_relation_transformer(
    task: str,
    sample_batch: Callable[[np.random.Generator], list[Batch]],
    class_count: int,
    transformer_config: TransformerConfig,
    training_config: TrainingConfig,
    pretrained_weights: Weights | None = None,
    custom_loss: Callable[[TransformerOutput, Tokens, Targets], Any] | None = None,
) -> dict[str, Any]:
    """Train one network, and return its arrays with `task` as the prefix of their names.

    Args:
        task: "group" for segmentation, or "layout". These are the prefixes in the model file.
        sample_batch: Returns the result of `pack_batch`.
        class_count: The number of symbol classes.
        transformer_config: The architecture.
        training_config: The optimiser's hyperparameters.
        pretrained_weights: Arrays that replace the random initial ones of the same name.
        custom_loss: Replaces the task's summed loss.
    """
    rng = np.random.default_rng(training_config.seed)
    example_tokens, _ = sample_batch(rng)[0]
    feature_count = example_tokens.features.shape[-1]
    relation_count = 1 if task == "group" else RELATION_COUNT
    compute_task_loss = custom_loss or (compute_segmentation_loss if task == "group" else compute_layout_loss)

    def sample_batch_with_noise(rng: np.random.Generator) -> Any:
        return [
            (tokens, targets, sample_dropout_noise(rng, tokens.order.size, transformer_config.shape_width))
            for tokens, targets in sample_batch(rng)
        ]

    def compute_mean_loss(weights: Weights, batch: Any) -> Any:
        total_loss = 0
        token_count = 0
        for tokens, targets, noise in batch:
            dropout = create_dropout(noise, transformer_config.dropout)
            shape_embeddings = embed_shapes(weights, tokens.features.astype(jnp.float32), dropout)
            *first_outputs, last_output = iter_transformer_passes(weights, tokens, shape_embeddings)
            total_loss += compute_task_loss(last_output, tokens, targets)
            for output in first_outputs:
                total_loss += _FIRST_PASS_LOSS_WEIGHT * compute_task_loss(output, tokens, targets)
            token_count += (tokens.formula_ids != _PADDING_FORMULA_ID).sum()
        return total_loss / token_count

    initial_weights = initialise_transformer(rng, transformer_config, feature_count, class_count, relation_count)
    for name, array in (pretrained_weights or {}).items():
        if name not in initial_weights or array.shape != initial_weights[name].shape:
            raise InputError(f"the initial model has another architecture: {task}.{name} has shape {array.shape}")
        initial_weights[name] = array
    weights = train_weights(initial_weights, compute_mean_loss, sample_batch_with_noise, training_config, task)
    return {f"{task}.{name}": array for name, array in weights.items()}


def reindex_classes(weights: Weights, old_classes: Sequence[str], new_classes: Sequence[str]) -> dict[str, Any]:
    """Return `weights` with class heads for `new_classes`. A class that is new starts with a low, constant logit."""
    old_ids = np.array([old_classes.index(label) if label in old_classes else -1 for label in new_classes])
    reindexed = dict(weights)
    for name, array in weights.items():
        if "classes" in name:
            padding = np.zeros_like(array[:1]) if name.endswith(".w") else array.min(keepdims=True)
            reindexed[name] = np.concatenate([array, padding])[old_ids]
        elif name == REFINEMENT + "labels.w":
            reindexed[name] = np.pad(array, ((0, 0), (0, 1)))[:, old_ids]
    return reindexed


def initialise_transformer(
    rng: np.random.Generator, config: TransformerConfig, feature_count: int, class_count: int, relation_count: int
) -> dict[str, Any]:
    """Return random weights for `apply_relation_transformer`, whose module explains their names."""
    width = config.width
    layer_widths = {
        "shape": (feature_count, config.shape_width, width),
        "own": (TOKEN_GEOMETRY_WIDTH, config.geometry_width, width),
        "pair": (PAIR_GEOMETRY_WIDTH, config.geometry_width, config.pair_width),
        "classes.shape": (width, class_count),
    }
    layer_counts = {"": config.layer_count}
    if config.refinement_layer_count:
        layer_counts[REFINEMENT] = config.refinement_layer_count
        layer_widths[REFINEMENT + "labels"] = (class_count, width)
        layer_widths[REFINEMENT + "pair"] = (count_pair_feedback(relation_count), config.pair_width)
    for prefix, layer_count in layer_counts.items():
        layer_widths |= {
            prefix + "bias": (config.pair_width, HEAD_COUNT * layer_count),
            prefix + "from": (width, config.link_width),
            prefix + "to": (width, config.link_width),
            prefix + "between": (config.pair_width, config.link_width),
            prefix + "links": (config.link_width, relation_count),
            prefix + "pieces": (width, relation_count + EXTRA_TOKEN_OUTPUTS),
            prefix + "classes": (width, class_count),
        }
        for layer in range(layer_count):
            layer_widths[f"{prefix}attend{layer}.in"] = (width, 3 * width)
            layer_widths[f"{prefix}attend{layer}.out"] = (width + HEAD_COUNT * config.pair_width, width)
            layer_widths[f"{prefix}think{layer}."] = (width, 2 * width, width)
    weights = initialise_layers(rng, layer_widths)
    for prefix in layer_counts:
        weights[prefix + "bias.w"] *= 6  # so that attention starts far from uniform
    if config.refinement_layer_count:
        weights[REFINEMENT + "labels.w"] *= class_count**0.5  # its input is nearly one-hot
        for head in ("classes", "links", "pieces"):
            weights[f"{REFINEMENT}{head}.w"] *= 0  # so that the second pass starts as the identity
    return weights


def compute_segmentation_loss(output: TransformerOutput, tokens: Tokens, targets: Targets) -> Any:
    """Return the summed binary cross-entropy of same-symbol pairs, plus an auxiliary classification loss."""
    directed_logits = output.pair_logits[..., 0]
    pair_logits = directed_logits + directed_logits.swapaxes(1, 2)  # (B, T, T)
    is_token = tokens.formula_ids != _PADDING_FORMULA_ID
    is_same_formula = tokens.formula_ids[:, :, None] == tokens.formula_ids[:, None]
    pair_mask = jnp.triu(is_same_formula & is_token[..., None], 1)
    is_same_symbol = (targets.link[:, :, None] == targets.link[:, None]).astype(jnp.float32)
    pair_loss = (optax.sigmoid_binary_cross_entropy(pair_logits, is_same_symbol) * pair_mask).sum()
    class_loss = _sum_cross_entropy(output.class_logits, targets.label, targets.label >= 0)
    return 2 * pair_loss + 0.3 * class_loss


def compute_layout_loss(output: TransformerOutput, tokens: Tokens, targets: Targets) -> Any:
    """Return the summed loss of classification, layout and segmentation-error detection.

    `output.pair_logits` is indexed by sequence, child, parent and relation. The same logits are
    normalised twice: over each child's (parent, relation) slots, and over each slot's children.
    """
    *_, token_count, relation_count = output.pair_logits.shape
    has_label = targets.label >= 0
    class_loss = _sum_cross_entropy(output.class_logits, targets.label, has_label)
    shape_class_loss = _sum_cross_entropy(output.shape_class_logits, targets.label, has_label)

    # Each child selects one slot, or the root's.
    has_link = targets.link != UNKNOWN
    root_slot = token_count * relation_count
    formula_offsets = (tokens.formula_ids[:, :, None] == tokens.formula_ids[:, None]).argmax(2)
    parent_slots = (formula_offsets + targets.link) * relation_count + targets.relation
    target_slots = jnp.where(targets.link >= 0, parent_slots, root_slot)  # (B, T)
    slot_logits = gather_slot_logits(output.pair_logits, output.token_logits)
    child_loss = _sum_cross_entropy(slot_logits, target_slots, has_link)

    # Each slot selects one child, or none.
    is_target_pair = jax.nn.one_hot(target_slots, root_slot).reshape(output.pair_logits.shape)
    empty_logits = output.token_logits[..., :relation_count]  # (B, T, relation_count)
    log_normalisers = jnp.logaddexp(jax.nn.logsumexp(output.pair_logits, 1), empty_logits)
    target_logits = (output.pair_logits * is_target_pair).sum(1) + empty_logits * (1 - is_target_pair.sum(1))
    slot_loss = ((log_normalisers - target_logits).sum(2) * has_link).sum()

    is_junk = (targets.junk > 0).astype(jnp.float32)
    junk_loss = (optax.sigmoid_binary_cross_entropy(output.token_logits[..., -1], is_junk) * (targets.junk >= 0)).sum()
    return class_loss + 0.3 * shape_class_loss + 0.7 * child_loss + 0.4 * slot_loss + junk_loss


def _sum_cross_entropy(logits: Any, targets: Any, mask: Any) -> Any:
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, jnp.maximum(targets, 0))
    return (losses * mask).sum()
