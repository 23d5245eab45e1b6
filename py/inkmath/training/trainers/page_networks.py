"""The batches and the loss functions of the line network and the line tagger."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
import optax

from ...document.config import DEFAULT_PAGE_CONFIG
from ...document.line_features import build_windows, measure_line
from ...document.lines import assign_margins
from ...document.networks import (
    DILATIONS,
    FRAME_SIZE,
    HEAD_WIDTH,
    TAGGER_INPUT_WIDTH,
    LineKind,
    apply_line_network,
    apply_line_tagger,
)
from ...document.strips import FRAME_WIDTH, STRIP_HEIGHT
from ...document.transcription import Transcript, transcribe_strips
from ...models.layers import Weights, apply_linear
from ..loop import TrainingConfig, initialise_layers, train_weights
from ..synthesis.page_labels import CHARACTERS, LabelledLine, LabelledPage

_WIDTH = 96
_STEM_WIDTH = 128
_BLOCK_WIDTH = 64
_OTHER_LINE_FRACTION = 0.5  # of the lines that are not prose, those that the line network trains on
_WINDOW_COUNT = 32
_WINDOW_FRAMES = 80
_LABELLED_FRAME_COUNT = 1280  # of a batch, those nearest to a glyph's centre
_MAX_LABEL_DISTANCE = 2.6  # columns from a frame's middle; a peak at its edge is at 2
_CENTRE_SIGMA = 1.0  # columns
_TAGGER_WIDTH = 128
_TAGGER_BATCH_SIZE = 256
_EXCERPTS_PER_PAGE = 8


def train_line_network(pages: Sequence[LabelledPage], config: TrainingConfig, initial: Weights) -> dict[str, Any]:
    """Train on windows of all the lines joined end to end. Weights in `initial` replace the random ones."""
    rng = np.random.default_rng(config.seed)
    lines = [line for page in pages for line in page.lines]
    lines = [line for line in lines if line.kind == LineKind.PROSE or rng.random() < _OTHER_LINE_FRACTION]
    pixels = np.concatenate([line.pixels for line in lines])
    labels = np.concatenate([line.column_labels for line in lines])
    layer_widths = {
        "stem": (3 * FRAME_SIZE, _STEM_WIDTH, _WIDTH),
        **{f"block{index}_": (3 * _WIDTH, _BLOCK_WIDTH, _WIDTH) for index in range(len(DILATIONS))},
        "heads": (_WIDTH, HEAD_WIDTH),
        "classes": (_WIDTH, len(CHARACTERS)),
    }
    weights = initialise_layers(rng, layer_widths)
    weights = {name: initial.get(name, array) for name, array in weights.items()}
    return train_weights(weights, _compute_line_loss, lambda rng: _sample_windows(pixels, labels, rng), config, "lines")


def _sample_windows(pixels: Any, labels: Any, rng: np.random.Generator) -> dict[str, Any]:
    """Cut windows at any column, and vary their width, baseline and stroke weight."""
    column_count = _WINDOW_FRAMES * FRAME_WIDTH

    def sample_uniform(low: float, high: float) -> Any:
        values = rng.uniform(low, high, (_WINDOW_COUNT, 1)) * (rng.random((_WINDOW_COUNT, 1)) < 0.5)
        return values.astype(np.float32)

    starts = rng.integers(len(pixels) - 2 * column_count, size=(_WINDOW_COUNT, 1))
    offsets = np.arange(column_count, dtype=np.float32) * (1 + sample_uniform(-0.12, 0.12))
    indices = starts + offsets.astype(np.intp)
    fractions = (offsets % 1)[..., None]
    windows = pixels[indices] * ((1 - fractions) / 255) + pixels[indices + 1] * (fractions / 255)
    shifts = sample_uniform(-0.6, 0.6)[..., None]
    differences = np.diff(windows, axis=2)
    windows[..., :-1] += np.maximum(shifts, 0) * differences
    windows[..., 1:] += np.minimum(shifts, 0) * differences
    windows += sample_uniform(-0.7, 0.9)[..., None] * windows * (1 - windows)
    windows *= 1 + sample_uniform(-0.25, 0.1)[..., None]

    targets = labels[starts + offsets.round().astype(np.intp)].reshape(-1, FRAME_WIDTH)
    distances = targets["centre_distance"].astype(np.float32)
    frame_distances = distances[:, 1:3].mean(1)
    frames = frame_distances.argsort(kind="stable")[:_LABELLED_FRAME_COUNT]
    glyphs = targets[frames, distances[frames].argmin(1)]
    return {
        "frames": windows.reshape(_WINDOW_COUNT, _WINDOW_FRAMES, FRAME_WIDTH * STRIP_HEIGHT),
        "centres": np.exp(-0.5 * (np.minimum(distances, 6) / _CENTRE_SIGMA) ** 2),
        "is_math": targets["is_math"].astype(np.float32),
        "glyph_frames": frames,
        "glyph_weights": (frame_distances[frames] < _MAX_LABEL_DISTANCE).astype(np.float32),
        **{name: glyphs[name].astype(np.int32) for name in ("character", "has_space", "is_single_symbol", "kind")},
    }


def _compute_line_loss(weights: Weights, batch: dict[str, Any]) -> Any:
    output = apply_line_network(weights, batch["frames"])
    binary_loss, class_loss = optax.sigmoid_binary_cross_entropy, optax.softmax_cross_entropy_with_integer_labels

    def select_glyphs(values: Any) -> Any:
        return values.reshape(-1, *values.shape[2:])[batch["glyph_frames"]]

    centre_loss = binary_loss(output.centre_logits.reshape(-1, FRAME_WIDTH), batch["centres"]).mean()
    math_loss = binary_loss(output.math_logits.reshape(-1, FRAME_WIDTH), batch["is_math"]).mean()
    # Only prose and single symbols are read from this network. Other glyphs of formulas are often stacked.
    glyph_is_math = batch["is_math"][batch["glyph_frames"]]
    is_read = jnp.maximum(1 - glyph_is_math.mean(1), 3 * batch["is_single_symbol"])
    is_in_prose = batch["kind"] == LineKind.PROSE.value  # where the extent of a formula must be exact
    character_logits = apply_linear(weights, "classes", select_glyphs(output.embeddings))
    glyph_losses = (
        jnp.maximum(is_read, 0.25) * class_loss(character_logits, batch["character"])
        + jnp.maximum(is_read, 0.25) * binary_loss(select_glyphs(output.space_logits), batch["has_space"])
        + 2 * binary_loss(select_glyphs(output.single_symbol_logits), batch["is_single_symbol"])
        + 4 * is_in_prose * binary_loss(select_glyphs(output.math_logits), glyph_is_math).mean(1)
        + 0.1 * class_loss(select_glyphs(output.kind_logits), batch["kind"])
    )
    return 4 * centre_loss + 3 * math_loss + (glyph_losses * batch["glyph_weights"]).mean()


def train_line_tagger(
    pages: Sequence[LabelledPage], line_weights: Weights, config: TrainingConfig, initial: Weights
) -> dict[str, Any]:
    """Train on whole pages, and on excerpts such as screenshots show, as the line network transcribes them."""
    rng = np.random.default_rng(config.seed)
    samples = []
    for page in pages:
        strips = [line.strip._replace(columns=line.pixels / np.float32(255)) for line in page.lines]
        transcripts = transcribe_strips(line_weights, CHARACTERS, strips, DEFAULT_PAGE_CONFIG)
        samples.append(_collect_tagger_samples(page.lines, transcripts, page.cap_height))
        for start in rng.integers(len(page.lines), size=_EXCERPTS_PER_PAGE).tolist():
            excerpt = slice(start, start + int(rng.choice([1, 2, 3, 4, 6, 9])))
            samples.append(_collect_tagger_samples(page.lines[excerpt], transcripts[excerpt], page.cap_height))
    windows, kinds, is_start = map(np.concatenate, zip(*samples, strict=True))

    def sample_batch(rng: np.random.Generator) -> tuple[Any, Any, Any]:
        indices = rng.integers(len(windows), size=_TAGGER_BATCH_SIZE)
        noise = rng.standard_normal((_TAGGER_BATCH_SIZE, TAGGER_INPUT_WIDTH), np.float32)
        return windows[indices] + 0.12 * noise, kinds[indices], is_start[indices]

    weights = initialise_layers(rng, {"tagger": (TAGGER_INPUT_WIDTH, _TAGGER_WIDTH, _TAGGER_WIDTH, len(LineKind) + 1)})
    weights = {name: initial.get(name, array) for name, array in weights.items()}
    return train_weights(weights, _compute_tagger_loss, sample_batch, config, "tagger")


def _collect_tagger_samples(
    labelled_lines: Sequence[LabelledLine], transcripts: Sequence[Transcript], cap_height: float
) -> tuple[Any, Any, Any]:
    """Return each line's window, its kind, and whether it starts a block."""
    lines = assign_margins([labelled.line for labelled in labelled_lines])
    features = [measure_line(lines, index, transcript, cap_height) for index, transcript in enumerate(transcripts)]
    is_start = []
    previous_block = None
    for labelled in labelled_lines:
        is_attached = labelled.kind == LineKind.FRAGMENT or labelled.block == 1  # block 1 is the equation numbers
        is_start.append(not is_attached and (labelled.block != previous_block or labelled.block == 0))
        previous_block = previous_block if is_attached else labelled.block
    kinds = np.array([labelled.kind for labelled in labelled_lines], np.int32)
    return build_windows(features, 0, len(features)), kinds, np.array(is_start, np.float32)


def _compute_tagger_loss(weights: Weights, batch: tuple[Any, Any, Any]) -> Any:
    windows, kinds, is_start = batch
    kind_logits, start_logits = apply_line_tagger(weights, windows)
    kind_losses = optax.softmax_cross_entropy_with_integer_labels(kind_logits, kinds)
    return (kind_losses + optax.sigmoid_binary_cross_entropy(start_logits, is_start)).mean()
