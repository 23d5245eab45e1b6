"""Estimate the noise, the stroke width and the ink's polarity from local differences, whatever the background."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Indices
from .filters import average_blocks, compute_quantile

_MIN_NOISE_SAMPLE_COUNT = 1500  # fewer pixels may all be ink or its antialiasing
_MIN_EDGE_TO_NOISE_RATIO = 14
_EDGE_THRESHOLD = 0.3  # of the largest difference
_MIN_REDUCED_SIDE = 24  # pixels


class StrokeStatistics(NamedTuple):
    """The result of `measure_strokes`."""

    width: float  # pixels; infinite if there is no stroke
    is_dark: bool
    noise: float  # standard deviation, in grey levels


def measure_strokes(grey: Bytes) -> StrokeStatistics:
    """Measure the distances between opposite edges along rows and columns. Strokes are narrower than their gaps."""
    levels: Any = grey.astype(np.int16)
    noise = reduced_noise = estimate_noise(levels)
    scale = 1
    while True:
        step = 1 + math.isqrt(levels.size) // 800
        differences = [lines[::step, 2:] - lines[::step, :-2] for lines in (levels, levels.T)]
        max_difference = max(float(abs(values).max(initial=0)) for values in differences)
        if max_difference >= _MIN_EDGE_TO_NOISE_RATIO * reduced_noise or min(levels.shape) < 2 * _MIN_REDUCED_SIDE:
            break
        levels = average_blocks(levels, 2)
        reduced_noise = estimate_noise(levels)
        scale *= 2

    spans = [_measure_spans(values, max_difference * _EDGE_THRESHOLD) for values in differences]
    dark_width, light_width = (_compute_typical_span(np.concatenate(pair)) for pair in zip(*spans, strict=True))
    return StrokeStatistics(min(dark_width, light_width) * scale, dark_width <= light_width, noise)


def estimate_noise(levels: Any) -> float:
    """Return the standard deviation of the noise in signed `levels`, from second differences along some rows."""
    rows = levels[:: 1 + levels.size // 8000]
    differences = abs(rows[:, :-4] - 2 * rows[:, 2:-2] + rows[:, 4:])
    if differences.size < _MIN_NOISE_SAMPLE_COUNT:
        return 0.0
    return compute_quantile(differences, 0.3) / (0.385 * math.sqrt(6))  # 0.385: that quantile of a half-normal


def _measure_spans(differences: Any, threshold: float) -> tuple[Indices, Indices]:
    """Return the lengths of the dark spans and of the light spans in the rows of `differences`."""
    rows, columns = np.divmod(np.flatnonzero(abs(differences) > threshold), max(differences.shape[1], 1))
    is_rising = differences[rows, columns] > 0
    starts_edge = np.ones(len(rows), bool)
    starts_edge[1:] = (is_rising[1:] != is_rising[:-1]) | (rows[1:] != rows[:-1])
    rows, columns, is_rising = rows[starts_edge], columns[starts_edge], is_rising[starts_edge]
    lengths = columns[1:] - columns[:-1]
    is_span = rows[1:] == rows[:-1]
    return lengths[is_span & is_rising[1:]], lengths[is_span & ~is_rising[1:]]


def _compute_typical_span(lengths: Indices) -> float:
    """Return the mean of the shorter two thirds. The others run along a stroke, not across it."""
    if not len(lengths):
        return math.inf
    return float(np.sort(lengths)[: 1 + len(lengths) * 2 // 3].mean())
