"""Sample the point sets that shape contexts describe: from foreground pixels, from edges or from strokes.

Each function returns `count` complex points, shape (count,). An `intensity` has shape (height, width).
"""

import numpy as np

from ..arrays import Floats, Points
from ..ink import Ink, preprocess_ink

POINT_COUNT = 40
_MAX_CANDIDATES = 1200


def sample_threshold_points(intensity: Floats, count: int = POINT_COUNT, threshold: float = 0.5) -> Points:
    """Sample the pixels at or above `threshold` times the maximum intensity, as Kempe does."""
    rows, columns = np.nonzero(intensity >= threshold * intensity.max())
    return sample_farthest_points(columns + 1j * rows, count)


def sample_edge_points(intensity: Floats, count: int = POINT_COUNT, threshold: float = 0.35) -> Points:
    """Sample the subpixel contour at `threshold` times the maximum intensity."""
    level = np.pad(intensity / intensity.max(), 1) - threshold
    edge_points = []
    for step, before, after in ((1, level[:, :-1], level[:, 1:]), (1j, level[:-1], level[1:])):
        is_crossing = (before < 0) != (after < 0)
        rows, columns = is_crossing.nonzero()
        start_values = before[is_crossing]
        differences = start_values - after[is_crossing]
        subpixel_offsets = step * start_values / differences
        edge_points.append(columns + 1j * rows + subpixel_offsets)
    return sample_farthest_points(np.concatenate(edge_points) - (1 + 1j), count)


def sample_ink_points(ink: Ink, count: int = POINT_COUNT) -> Points:
    """Sample the strokes of `ink`, after normalising and resampling them."""
    return sample_farthest_points(preprocess_ink([ink], sample_count=128).points[0], count)


def sample_farthest_points(points: Points, count: int) -> Points:
    """Select `count` of `points` by farthest-point sampling. If there are too few, they are repeated."""
    points = points[:: 1 + len(points) // _MAX_CANDIDATES].astype(np.complex64)
    min_distances = abs(points - points.mean())
    selected_indices = []
    for _ in range(min(count, len(points))):
        selected_indices.append(int(min_distances.argmax()))
        distances = abs(points - points[selected_indices[-1]])
        min_distances = np.minimum(min_distances, distances) if len(selected_indices) > 1 else distances
    return np.resize(points[selected_indices], count)
