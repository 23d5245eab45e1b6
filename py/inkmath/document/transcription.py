"""Decode the line network's output into glyphs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, softmax
from ..models.layers import Weights, apply_linear
from .config import PageConfig
from .networks import FRAME_SIZE, LineOutput, apply_line_network
from .strips import FRAME_WIDTH, Strip


class Transcript(NamedTuple):
    """The glyphs of one line, from left to right. Every array but the last has one entry for each."""

    text: str  # without spaces
    centres: Floats  # the page's x
    edges: Floats  # (glyph_count + 1,): where one glyph ends and the next begins; precise at the ends of a formula
    probabilities: Floats  # of each character
    has_space: Mask  # before the glyph
    math_logits: Floats
    single_symbol_probabilities: Floats
    kind_probabilities: Floats  # (len(LineKind),): from this line's pixels alone


def transcribe_strips(
    weights: Weights, characters: Sequence[str], strips: Sequence[Strip], config: PageConfig
) -> list[Transcript]:
    """Read `strips` as one sequence, which is how the network was trained."""
    frames = np.concatenate([strip.columns for strip in strips]).reshape(1, -1, FRAME_SIZE)
    output = apply_line_network(weights, frames)
    transcripts = []
    start = 0
    for strip in strips:
        stop = start + len(strip.columns) // FRAME_WIDTH
        line_output = LineOutput(*(values[0, start:stop] for values in output))
        transcripts.append(_decode_line(weights, characters, line_output, strip, config))
        start = stop
    return transcripts


def _decode_line(
    weights: Weights, characters: Sequence[str], output: LineOutput, strip: Strip, config: PageConfig
) -> Transcript:
    heat = np.pad(compute_sigmoid(output.centre_logits.ravel()), 2)
    is_peak = (heat[2:-2] > np.maximum(heat[:-4], heat[1:-3])) & (heat[2:-2] >= np.maximum(heat[3:-1], heat[4:]))
    columns = np.flatnonzero(is_peak & (heat[2:-2] > config.min_glyph_probability))
    if not len(columns):
        columns = heat[2:-2].argmax(keepdims=True)
    frames = columns // FRAME_WIDTH
    probabilities = softmax(apply_linear(weights, "classes", output.embeddings[frames]))
    math_probabilities = compute_sigmoid(output.math_logits.ravel())

    edges = np.concatenate([[0], (columns[1:] + columns[:-1] + 1) / 2, [len(math_probabilities)]])
    math_logits = output.math_logits.ravel()[columns]
    is_math = math_logits > 0
    for index in np.flatnonzero(is_math[1:] != is_math[:-1]).tolist():
        between = math_probabilities[columns[index] : columns[index + 1]]
        edges[index + 1] = columns[index] + (between if is_math[index] else 1 - between).sum()
    return Transcript(
        text="".join(characters[index] for index in probabilities.argmax(1).tolist()),
        centres=strip.map_to_page(columns + 0.5),
        edges=strip.map_to_page(edges),
        probabilities=probabilities.max(1),
        has_space=output.space_logits[frames] > 0,
        math_logits=math_logits,
        single_symbol_probabilities=compute_sigmoid(output.single_symbol_logits[frames]),
        kind_probabilities=softmax(output.kind_logits[frames]).mean(0),
    )


def compute_sigmoid(logits: Floats) -> Floats:
    """Return the logistic function, without overflow."""
    probabilities: Floats = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities
