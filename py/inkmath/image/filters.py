"""Separable filters and statistics on arrays of shape (height, width). Borders are extended by replication."""

import math
from typing import Any

import numpy as np

from ..arrays import Floats


def dilate(values: Any, radius: int) -> Any:
    """Return the maximum over the square of side `2 * radius + 1` around each pixel."""
    return _reduce_windows(values, radius, np.maximum)


def erode(values: Any, radius: int) -> Any:
    """Return the minimum over the square of side `2 * radius + 1` around each pixel."""
    return _reduce_windows(values, radius, np.minimum)


def close(values: Any, radius: int) -> Any:
    """Fill the valleys that are narrower than `2 * radius + 1`: a dilation, then an erosion."""
    return erode(dilate(values, radius), radius)


def _reduce_windows(values: Any, radius: int, operation: np.ufunc) -> Any:
    """Double the window at each pass, so that the cost is logarithmic in `radius`."""
    values = np.pad(values, radius, "edge")
    window_side = 1
    while shift := min(window_side, 2 * radius + 1 - window_side):
        values = operation(values[shift:], values[:-shift])
        values = operation(values[:, shift:], values[:, :-shift])
        window_side += shift
    return values


def blur(values: Any, sigma: float) -> Floats:
    """Convolve with a Gaussian whose standard deviation is `sigma` pixels."""
    radius = math.ceil(2.5 * sigma)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1, dtype=np.float32) / float(sigma)) ** 2)
    kernel /= kernel.sum()
    result: Any = np.pad(values, radius, "edge").astype(np.float32)
    for length in values.shape:
        result = sum(weight * result[offset : offset + length] for offset, weight in enumerate(kernel))
        result = np.transpose(result)
    return np.ascontiguousarray(result)


def average_blocks(pixels: Any, factor: int) -> Any:
    """Reduce the first two axes by `factor`, to float32. Incomplete blocks at the edges are cropped."""
    row_count, column_count = pixels.shape[0] // factor, pixels.shape[1] // factor
    row_sums = np.zeros((row_count, *pixels.shape[1:]), np.float32)
    for row in range(factor):
        row_sums += pixels[row::factor][:row_count]
    block_sums: Any = sum(row_sums[:, column::factor][:, :column_count] for column in range(factor))
    return block_sums / factor**2


def subsample(pixels: Any) -> Any:
    """Return a strided view of about 400 by 400 pixels at most, for estimating statistics."""
    step = 1 + int((pixels.shape[0] * pixels.shape[1]) ** 0.5) // 400
    return pixels[::step, ::step]


def compute_quantile(values: Any, fraction: float) -> float:
    """Return the element of `values` at this `fraction` of their order. `np.quantile` would import `numpy.ma`."""
    rank = min(int(values.size * fraction), values.size - 1)
    return float(np.partition(values, rank, axis=None)[rank])
