"""Estimate the rotation of a line of type."""

import math

import numpy as np

from ..arrays import Bytes, Floats, compute_offsets
from .clutter import MIN_BAR_ASPECT_RATIO, Components
from .config import SkewConfig

_BINS_PER_PIXEL = 3
# A derivative, smoothed by a triangle filter to hide the pixel grid.
_STEP_KERNEL = np.convolve([1.0, 2, 3, 2, 1], [1, 1, 1, -1, -1, -1])
_COARSE_STEP = 2.0  # degrees
_FINE_STEP = 0.25
_MIN_LEVEL_BAR_WIDTH = 8  # pixels


def estimate_skew(components: Components, config: SkewConfig) -> float:
    """Return the clockwise angle of the baseline in radians, or 0 if the evidence for one is weak.

    Horizontal edges make steps in a projection profile along the true direction. The profile of the whole image is
    precise, but scripts can align by chance. So the components' own profiles, of bars and serifs, choose the range.
    """
    sizes = [len(indices) for indices in components.pixel_indices]
    pixel_indices = np.concatenate(components.pixel_indices)
    points = np.stack(components.foreground.get_coordinates(), dtype=np.float32)[:, pixel_indices]
    weights = components.foreground.get_intensities()[pixel_indices].astype(np.float64)
    # Stacking the components in a column, far enough apart, gives each its own part of one profile.
    widths, heights = components.get_sides().T
    row_offsets = compute_offsets(heights + widths + 8) + widths // 2 - components.boxes[:, 1]
    column_offsets = -(components.boxes[:, 0] + widths // 2)
    stacked_points = points + np.repeat(np.float32([row_offsets, column_offsets]), sizes, 1)

    angles = np.arange(-config.max_angle, config.max_angle + 1, _COARSE_STEP)
    glyph_sharpness = _measure_sharpness(stacked_points, weights, angles)
    level_sharpness = _measure_sharpness(stacked_points, weights, np.zeros(1))[0]
    angles = angles[glyph_sharpness.argmax()] + np.arange(-_COARSE_STEP, _COARSE_STEP + _FINE_STEP, _FINE_STEP)
    line_sharpness = _measure_sharpness(points, weights, angles)
    best_angles = angles[[line_sharpness.argmax()]]

    line_gain = line_sharpness.max() / _measure_sharpness(points, weights, np.zeros(1))[0]
    glyph_gain = _measure_sharpness(stacked_points, weights, best_angles)[0] / level_sharpness
    is_skewed = glyph_gain > config.min_glyph_gain and line_gain > config.min_line_gain
    return math.radians(best_angles[0]) if is_skewed and abs(best_angles[0]) >= config.min_angle else 0.0


def has_level_bar(intensity: Bytes, components: Components) -> bool:
    """Return whether the longest bar has constant rows. If `intensity` is antialiased, this rules out any skew."""
    widths, heights = components.get_sides().T
    bar_widths = widths * (widths > MIN_BAR_ASPECT_RATIO * heights)
    if bar_widths.max() < _MIN_LEVEL_BAR_WIDTH:
        return False
    x0, y0, x1, y1 = components.boxes[bar_widths.argmax()]
    inset = y1 - y0  # the ends may be rounded
    return bool(np.ptp(intensity[y0:y1, x0 + inset : x1 - inset], axis=1).max() <= 1)


def _measure_sharpness(points: Floats, weights: Floats, angles: Floats) -> Floats:
    """Return the energy of the projection profile's derivative at each of `angles`, which are in degrees.

    Args:
        points: Rows and columns, shape (2, point_count).
        weights: Intensities, shape (point_count,).
        angles: Shape (angle_count,).
    """
    sharpness = np.empty(len(angles))
    rows, columns = points * _BINS_PER_PIXEL
    for index, angle in enumerate(np.radians(angles).tolist()):
        offsets = rows * math.cos(angle) - columns * math.sin(angle)
        profile = np.bincount((offsets - (offsets.min() - 0.5)).astype(np.intp), weights)
        steps = np.convolve(profile, _STEP_KERNEL)
        sharpness[index] = (steps * steps).sum()
    return sharpness
