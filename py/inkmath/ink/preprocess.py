"""Davila's preprocessing, vectorised over a batch: normalise, drop repeated points, resample and smooth.

Every drawing is resampled to the same number of points, so that features are plain array expressions. The cost is
linear in the number of input points.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask, Points, compute_offsets
from .strokes import Ink

SAMPLE_COUNT = 64
_MAX_STROKES = SAMPLE_COUNT // 2  # each stroke needs a sample at both ends


class Traces(NamedTuple):
    """A batch of drawings, each centred and scaled so that its longer side spans -1 to 1."""

    points: Points  # (drawing_count, sample_count)
    is_stroke_end: Mask  # (drawing_count, sample_count): the pen lifts after this point
    stroke_length: Floats  # (drawing_count, sample_count): of the stroke that the point is on
    extent: Floats  # (drawing_count, 2): width and height, at most 2

    def compute_steps(self) -> Points:
        """Return the vector to the next point, or zero at a stroke's end. Shape (drawing_count, sample_count)."""
        steps = np.zeros(self.points.shape, self.points.dtype)
        np.subtract(self.points[:, 1:], self.points[:, :-1], out=steps[:, :-1])
        steps[self.is_stroke_end] = 0
        return steps

    def find_stroke_starts(self) -> Mask:
        """Return whether each point starts a stroke, shape (drawing_count, sample_count)."""
        return np.concatenate([self.is_stroke_end[:, -1:], self.is_stroke_end[:, :-1]], 1)

    def select_rows(self, rows: Indices | slice) -> Traces:
        """Return the drawings at the indices `rows`."""
        return Traces(self.points[rows], self.is_stroke_end[rows], self.stroke_length[rows], self.extent[rows])

    def to_ink(self, row: int) -> Ink:
        """Return the drawing at index `row` as a list of strokes."""
        points = np.stack([self.points[row].real, self.points[row].imag], 1).astype(np.float64)
        return np.split(points, np.flatnonzero(self.is_stroke_end[row])[:-1] + 1)


def preprocess_ink(inks: Sequence[Ink], sample_count: int = SAMPLE_COUNT, smooth: bool = True) -> Traces:
    """Normalise the size and position of each drawing, and resample it evenly by arc length.

    Args:
        inks: The drawings.
        sample_count: The number of output points in each drawing.
        smooth: Whether to apply a (1/4, 1/2, 1/4) filter to the interior points of each stroke.
    """
    drawings = [_limit_stroke_count(ink) for ink in inks]
    strokes = [stroke for ink in drawings for stroke in ink]
    points = np.ascontiguousarray(np.concatenate(strokes), np.float64).view(np.complex128)[:, 0]
    stroke_sizes = np.array([len(stroke) for stroke in strokes], np.intp)
    stroke_counts = np.array([len(ink) for ink in drawings], np.intp)
    return resample_strokes(points, stroke_sizes, stroke_counts, sample_count, smooth)


def _limit_stroke_count(ink: Ink) -> Ink:
    """Drop empty strokes. Past `_MAX_STROKES`, join consecutive strokes across the shortest pen lifts."""
    strokes = [stroke for stroke in ink if len(stroke)]
    if len(strokes) <= _MAX_STROKES:
        return strokes
    gaps = np.array([np.hypot(*(after[0] - before[-1])) for before, after in pairwise(strokes)])
    longest_gaps = np.sort(np.argsort(-gaps, kind="stable")[: _MAX_STROKES - 1])
    stroke_ends = np.cumsum([len(stroke) for stroke in strokes])
    return np.split(np.concatenate(strokes), stroke_ends[longest_gaps])


def resample_strokes(
    points: Points,
    stroke_sizes: Indices,
    stroke_counts: Indices,
    sample_count: int = SAMPLE_COUNT,
    smooth: bool = True,
) -> Traces:
    """Like `preprocess_ink`, for drawings that are already concatenated.

    Args:
        points: The points of all strokes, shape (total_point_count,).
        stroke_sizes: The number of points in each stroke, shape (total_stroke_count,).
        stroke_counts: The number of strokes in each drawing, shape (drawing_count,).
    """
    stroke_starts = compute_offsets(stroke_sizes)
    first_strokes = compute_offsets(stroke_counts)
    points, extent = _normalise_points(points, np.add.reduceat(stroke_sizes, first_strokes))

    # A repeated point adds no arc length, so interpolation by arc length drops it.
    step_lengths = np.empty(len(points))
    np.abs(points[1:] - points[:-1], out=step_lengths[1:])
    step_lengths[stroke_starts] = 1  # keeps the arc length ranges of consecutive strokes disjoint
    arc_lengths = step_lengths.cumsum()
    start_arc_lengths = arc_lengths[stroke_starts]
    stroke_lengths = arc_lengths[stroke_starts + stroke_sizes - 1] - start_arc_lengths

    sample_counts = _allocate_samples(stroke_lengths, stroke_counts, first_strokes, sample_count)
    first_samples = compute_offsets(sample_counts).repeat(sample_counts)
    index_in_stroke = np.arange(len(stroke_counts) * sample_count) - first_samples
    progress = index_in_stroke / (sample_counts - 1).repeat(sample_counts)
    sample_stroke_lengths = stroke_lengths.repeat(sample_counts)
    sample_arc_lengths = start_arc_lengths.repeat(sample_counts) + progress * sample_stroke_lengths
    resampled = np.interp(sample_arc_lengths, arc_lengths, points)
    is_stroke_end = progress == 1
    if smooth:
        is_interior = ~(is_stroke_end[1:-1] | is_stroke_end[:-2])
        resampled[1:-1] += is_interior * ((resampled[2:] + resampled[:-2]) * 0.25 - resampled[1:-1] * 0.5)
    return Traces(
        resampled.astype(np.complex64).reshape(-1, sample_count),
        is_stroke_end.reshape(-1, sample_count),
        sample_stroke_lengths.astype(np.float32).reshape(-1, sample_count),
        extent.astype(np.float32),
    )


def _normalise_points(points: Points, drawing_sizes: Indices) -> tuple[Points, Floats]:
    """Centre and scale each drawing, preserving its aspect ratio. Also return the extents, shape (drawing_count, 2)."""
    xy = points.astype(np.complex128, copy=False).view(np.float64).reshape(-1, 2)
    starts = compute_offsets(drawing_sizes)
    low, high = np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)
    extent = high - low
    factor = 2 / np.maximum(extent.max(1), 1e-300)
    centre = ((low + high) * 0.5).view(np.complex128)[:, 0]
    scaled = (points - centre.repeat(drawing_sizes)) * factor.repeat(drawing_sizes)
    return scaled, extent * factor[:, None]


def _allocate_samples(
    stroke_lengths: Floats, stroke_counts: Indices, first_strokes: Indices, sample_count: int
) -> Indices:
    """Return the sample count of each stroke: its two endpoints, and the rest in proportion to its length."""
    weights = stroke_lengths + 1e-3
    interior_counts = sample_count - 2 * stroke_counts
    quotas = weights * (interior_counts / np.add.reduceat(weights, first_strokes)).repeat(stroke_counts)
    # Equal strokes give quotas of exactly one half, whose rounding would depend on the rest of the batch.
    counts: Indices = (quotas.cumsum() + 0.499).astype(np.intp)
    counts[1:] -= counts[:-1].copy()
    return counts + 2
