"""Geometry of single strokes. A polyline is a complex array of points, x + iy."""

import numpy as np

from ..arrays import Floats, Mask, Points, compute_offsets
from .strokes import Ink

_HULL_DIRECTIONS = np.exp(1j * np.pi * np.arange(16) / 8)


def compute_stroke_boxes(ink: Ink) -> Floats:
    """Return each stroke's (x0, y0, x1, y1), shape (stroke_count, 4). An empty stroke's is NaN."""
    sizes = np.array([len(stroke) for stroke in ink])
    points = np.concatenate(ink)
    offsets = compute_offsets(sizes[sizes > 0])
    boxes = np.full((len(ink), 4), np.nan)
    boxes[sizes > 0, :2] = np.minimum.reduceat(points, offsets)
    boxes[sizes > 0, 2:] = np.maximum.reduceat(points, offsets)
    return boxes


def resample_polyline(stroke: Floats, sample_count: int) -> Points:
    """Return `sample_count` points evenly spaced by arc length along `stroke`, shape (point_count, 2)."""
    points = stroke[:, 0] + 1j * stroke[:, 1]
    arc_lengths = np.concatenate([[0], abs(points[1:] - points[:-1]).cumsum()])
    samples: Points = np.interp(np.arange(sample_count) * (arc_lengths[-1] / (sample_count - 1)), arc_lengths, points)
    return samples


def measure_length(polyline: Points) -> float:
    """Return the arc length."""
    return float(abs(polyline[1:] - polyline[:-1]).sum())


def measure_diagonal(points: Points) -> float:
    """Return the length of the bounding box's diagonal."""
    return float(np.hypot(np.ptp(points.real), np.ptp(points.imag)))


def count_crossings(first: Points, second: Points) -> int:
    """Return the number of intersections between the segments of two polylines."""
    return int((_find_straddling_segments(first, second) & _find_straddling_segments(second, first).T).sum())


def _find_straddling_segments(first: Points, second: Points) -> Mask:
    """Return whether the line through each segment of `first` (rows) separates the ends of each of `second`."""
    directions = (first[1:] - first[:-1]).conj()
    is_left = ((second - first[:-1, None]) * directions[:, None]).imag > 0
    is_straddling: Mask = is_left[:, 1:] != is_left[:, :-1]
    return is_straddling


def measure_hull_distances(points: Points, hull_points: Points) -> Floats:
    """Return how far each of `points` is outside the convex hull of `hull_points`, or a negative value if inside.

    The hull is approximated by its supporting lines in 16 directions.
    """
    supports = (hull_points[:, None] * _HULL_DIRECTIONS).real.max(0)
    distances: Floats = ((points[..., None] * _HULL_DIRECTIONS).real - supports).max(-1)
    return distances
