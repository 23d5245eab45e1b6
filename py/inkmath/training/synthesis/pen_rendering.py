"""Rasterise strokes as a ballpoint, a pencil, a marker, chalk or a tablet's stylus would draw them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Indices, Points, compute_offsets

_POINT_SPACING = 0.7  # pixels


class Pen(NamedTuple):
    """The ranges from which one kind of pen is drawn."""

    widths: tuple[float, float]  # in typical stroke sizes
    opacities: tuple[float, float]
    pressure_variation: float  # the largest fraction by which the opacity falls along a stroke
    grain: float  # the largest standard deviation of the opacity between pixels


PENS = {
    "ballpoint": Pen((0.035, 0.11), (0.45, 0.95), 0.75, 0.2),
    "pencil": Pen((0.04, 0.12), (0.25, 0.65), 0.6, 0.35),
    "marker": Pen((0.08, 0.18), (0.5, 0.95), 0.35, 0.08),
    "chalk": Pen((0.07, 0.17), (0.45, 0.95), 0.5, 0.45),
    "stylus": Pen((0.04, 0.15), (0.7, 1.4), 0, 0),
}


class DenseStrokes(NamedTuple):
    """Strokes in pixels, resampled so that consecutive points are less than a pixel apart."""

    points: Points  # (point_count,)
    stroke_ids: Indices  # (point_count,)
    lengths: Floats  # (point_count,): of the stroke that the point is on
    end_distances: Floats  # (point_count,): along the stroke, to its last point


def densify_strokes(points: Points, sizes: Indices) -> DenseStrokes:
    """Resample concatenated strokes: `points` (point_count,) in pixels, and `sizes` (stroke_count,)."""
    starts = compute_offsets(sizes)
    steps = abs(np.diff(points, prepend=0))
    steps[starts] = 1
    arc_lengths = steps.cumsum()
    lengths = arc_lengths[starts + sizes - 1] - arc_lengths[starts]
    counts = (lengths / _POINT_SPACING).astype(np.intp) + 2
    stroke_ids = np.arange(len(sizes)).repeat(counts)
    progress = (np.arange(len(stroke_ids)) - compute_offsets(counts)[stroke_ids]) / (counts - 1)[stroke_ids]
    lengths = lengths[stroke_ids]
    dense_points = np.interp(arc_lengths[starts][stroke_ids] + progress * lengths, arc_lengths, points)
    return DenseStrokes(dense_points, stroke_ids, lengths, lengths * (1 - progress))


def _stamp_discs(points: Points, reach: float, shape: tuple[int, int]) -> tuple[Indices, Floats]:
    """Return the flat indices of the pixels around `points` and their distances, each (point_count, pixel_count)."""
    offsets = np.arange(-math.ceil(reach - 0.5), math.ceil(reach - 0.5) + 1)
    rows = (points.imag.astype(np.intp)[:, None] + offsets).clip(0, shape[0] - 1)
    columns = (points.real.astype(np.intp)[:, None] + offsets).clip(0, shape[1] - 1)
    row_squares = (rows + 0.5 - points.imag[:, None]).astype(np.float32) ** 2
    column_squares = (columns + 0.5 - points.real[:, None]).astype(np.float32) ** 2
    flat_indices = rows[:, :, None] * shape[1] + columns[:, None]
    distances = np.sqrt(row_squares[:, :, None] + column_squares[:, None])
    return flat_indices.reshape(len(points), -1), distances.reshape(len(points), -1)


def draw_label_map(points: Points, labels: Indices, radius: float, shape: tuple[int, int]) -> Indices:
    """Return an array of `shape` with each point's label on the pixels within `radius` of it, and -1 elsewhere."""
    flat_indices, distances = _stamp_discs(points, radius, shape)
    is_covered = distances <= radius
    label_map = np.full(shape, -1, np.intp)
    label_map.ravel()[flat_indices[is_covered]] = labels.repeat(is_covered.sum(1))
    return label_map


def draw_strokes(strokes: DenseStrokes, pen: Pen, width: float, shape: tuple[int, int], rng: Generator) -> Floats:
    """Return the opacity of the ink, from 0 to 1, as an array of `shape`. `width` is the pen's, in pixels."""
    point_count = len(strokes.points)
    knots = np.arange(0, point_count + 40, rng.uniform(8, 40))
    lightness = np.interp(np.arange(point_count), knots, rng.random(len(knots)) ** 2)
    lightness = np.maximum(lightness, np.exp(-strokes.end_distances / width) * (strokes.lengths > 4 * width))
    pressures = 1 - lightness * pen.pressure_variation * rng.uniform(0.3, 1)
    radii = width / 2 * (pressures**0.4 if pen.pressure_variation else 1 - lightness * rng.choice([0, 0, 0.5]))
    radii *= np.where(strokes.lengths < width, rng.uniform(1, 1.7), 1)  # a dot is wider than a line
    flat_indices, distances = _stamp_discs(strokes.points, radii.max() + 0.5, shape)
    coverage = (radii[:, None] + 0.5 - distances).clip(0, 1) * pressures[:, None]
    opacity = np.zeros(shape, np.float32)
    np.maximum.at(opacity.ravel(), flat_indices.ravel(), coverage.astype(np.float32).ravel())
    is_inked = opacity > 0
    opacity[is_inked] *= 1 + rng.normal(0, pen.grain * rng.random(), np.count_nonzero(is_inked))
    return (opacity * np.float32(min(rng.uniform(*pen.opacities), 1))).clip(0, 1)
