"""Bounding boxes and scale estimation for the primitives of a formula."""

import numpy as np

from ..arrays import Floats, Indices, Points, compute_offsets


def compute_boxes(points: Points, sizes: Indices) -> Floats:
    """Return x0, y0, x1, y1 for each consecutive range of `sizes` points, shape (len(sizes), 4)."""
    coordinates = np.stack([points.real, points.imag], 1)
    offsets = compute_offsets(sizes)
    return np.concatenate([np.minimum.reduceat(coordinates, offsets), np.maximum.reduceat(coordinates, offsets)], 1)


def estimate_typical_size(boxes: Floats) -> float:
    """Return a trimmed mean of the longer sides of `boxes` (count, 4), which ignores dots and long bars."""
    sizes = np.sort((boxes[:, 2:] - boxes[:, :2]).max(1))
    sizes = sizes[sizes > sizes[-1] / 50]
    if not len(sizes):  # every box is a single point
        return float(np.ptp(boxes, axis=0).max()) or 1.0
    start = len(sizes) // 4
    stop = len(sizes) - len(sizes) // 5
    return float(sizes[start:stop].mean())
