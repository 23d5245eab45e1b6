"""Separate ink from its background: by one lookup table if that is uniform, and by a local estimate otherwise."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Floats, Indices, Mask
from ..errors import InputError
from .capture import choose_capture_reduction
from .config import BackgroundConfig
from .filters import average_blocks, blur, close, compute_quantile, dilate, erode, subsample
from .grey import BLANK_MESSAGE, MIN_CONTRAST
from .strokes import StrokeStatistics, estimate_noise, measure_strokes

_TEXTURE_MESSAGE = "no formula found: the image is noise or a scene, not ink on a plain surface"
_CROP_THRESHOLD = 0.4  # the intensity, from 0 to 1, above which a pixel extends the ink's bounding box
_SOLID_TOLERANCE = 0.15  # of the contrast: a region this close to the ink's level is a filled glyph
_FLAT_TOLERANCE = 8  # grey levels within a panel of one colour
_MAX_PANEL_LEVELS = 3
_MIN_BACKGROUND_LEVEL = 32  # bounds the amplification of noise in dark regions
_MAX_WINDOW_RADIUS = 200  # pixels
_MAX_GLYPH_ASPECT_RATIO = 1.5
_MAX_GLYPH_SIDE = 14  # window radii; a filled glyph with light details, such as a telephone, is no panel


class SeparatedInk(NamedTuple):
    """The result of `separate_ink`."""

    intensity: Bytes  # (height, width): 0 is the background, 255 full ink
    is_ink: Mask  # the pixels that define the bounding box
    scale: int  # the factor by which the image was reduced
    refusal: str | None = None  # see `Capture`


def separate_ink(grey: Bytes, config: BackgroundConfig) -> SeparatedInk:
    """Return the intensity of the ink in `grey`, shape (height, width), which may be dark or light."""
    background_level, ink_level = _estimate_levels(grey)
    strokes = measure_strokes(grey)
    is_noisy = strokes.noise > config.max_uniform_noise
    if is_noisy or not _is_uniform(grey, background_level, ink_level, strokes, config):
        return flatten_background(grey, strokes, ink_level < background_level, config)

    intensity_by_level = (np.arange(256) - background_level) / (ink_level - background_level)
    noise_floor = _estimate_noise_floor(grey, intensity_by_level)
    intensity_by_level = (intensity_by_level - noise_floor) / (1 - noise_floor)
    lookup_table = np.round(intensity_by_level.clip(0, 1) * 255).astype(np.uint8)
    threshold = background_level + (ink_level - background_level) * _CROP_THRESHOLD
    is_ink = grey < math.ceil(threshold) if ink_level < background_level else grey > math.floor(threshold)
    return SeparatedInk(lookup_table.take(grey), is_ink, 1)


def _estimate_levels(grey: Bytes) -> tuple[int, int]:
    """Return the grey levels of the background and of full ink, assuming that both are uniform."""
    min_level, max_level = int(grey.min()), int(grey.max())
    if max_level - min_level < MIN_CONTRAST:
        raise InputError(BLANK_MESSAGE)
    midpoint = (min_level + max_level + 1) // 2
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    interior = subsample(grey).ravel()
    # A tight crop can have more ink than background on its border, and dark ink is more common than light ink.
    dark_border_fraction = np.count_nonzero(border < midpoint) / len(border)
    dark_interior_fraction = np.count_nonzero(interior < midpoint) / len(interior)
    is_dark_theme = dark_border_fraction > 0.9 or (dark_border_fraction > 0.5 and dark_interior_fraction > 0.62)
    background_level, ink_level = (min_level, max_level) if is_dark_theme else (max_level, min_level)
    counts = np.bincount(np.concatenate([border, interior]), minlength=256)
    counts[(np.arange(256) < midpoint) != is_dark_theme] = 0
    return (int(counts.argmax()) if counts.any() else background_level), ink_level


def _estimate_noise_floor(grey: Bytes, intensity_by_level: Floats) -> float:
    """Return the amplitude of background noise, from 0 to 0.25: the negated second percentile of the intensity."""
    counts = np.bincount(subsample(grey).ravel(), minlength=256)
    order = intensity_by_level.argsort()
    rank = counts[order].cumsum().searchsorted(counts.sum() // 50, "right")
    return float(np.clip(-intensity_by_level[order[rank]], 0, 0.25))


def _choose_window_radius(stroke_width: float, config: BackgroundConfig) -> int:
    return max(round(min(stroke_width * config.window_stroke_widths / 2, _MAX_WINDOW_RADIUS)), 2)


def _is_uniform(
    grey: Bytes, background_level: int, ink_level: int, strokes: StrokeStatistics, config: BackgroundConfig
) -> bool:
    """Return whether every region that is much wider than a stroke is the background or a filled glyph."""
    radius = _choose_window_radius(strokes.width, config)
    is_one_glyph = 3 * (2 * radius + 1) > max(grey.shape) or 2 * (2 * radius + 1) > min(grey.shape)
    sample = subsample(grey)
    radius = max(min(sample.shape) // 12 if is_one_glyph else round(radius * len(sample) / len(grey)), 2)
    contrast = abs(ink_level - background_level)
    is_background = abs(sample.astype(np.int16) - background_level) <= contrast * config.tolerance
    if not erode(~is_background, radius).any():
        return True
    has_ink_level = abs(sample.astype(np.int16) - ink_level) < contrast * _SOLID_TOLERANCE
    if erode(~is_background & ~has_ink_level, radius).any():
        return False
    if is_one_glyph:
        return True
    is_solid = erode(has_ink_level, radius)
    has_strip = any(np.rot90(is_solid, turns)[0].all() for turns in range(4))
    height, width = (np.count_nonzero(has_ink_level.any(axis)) for axis in (1, 0))
    is_glyph_sized = width < _MAX_GLYPH_ASPECT_RATIO * height and min(width, height) < _MAX_GLYPH_SIDE * radius
    if has_strip or is_glyph_sized:
        return not has_strip
    levels = sample if ink_level < background_level else 255 - sample
    return not _find_inverted_panels(levels, radius)


def flatten_background(
    grey: Bytes, strokes: StrokeStatistics, is_light_page: bool, config: BackgroundConfig
) -> SeparatedInk:
    """Divide by the background, estimated by a morphological closing, which follows both shadows and sharp edges.

    Args:
        grey: Shape (height, width).
        strokes: Its statistics.
        is_light_page: Whether its border is light. This decides the polarity if a panel has the opposite one.
        config: The thresholds.
    """
    scale = max(int(min(strokes.width / config.stroke_width, min(grey.shape) / 24)), choose_capture_reduction(grey))
    levels = average_blocks(grey if is_light_page else 255 - grey, scale)
    radius = _choose_window_radius(strokes.width / scale, config)
    is_panel = _restore_inverted_panels(levels, radius) if strokes.noise <= config.max_uniform_noise else np.False_
    if not is_panel.any() and strokes.is_dark != is_light_page:
        levels = 255 - levels

    background = close(levels, radius)
    relative_noise = estimate_noise(levels) / max(float((background - levels).max()), 1)
    if relative_noise > config.max_relative_noise:
        levels = blur(levels, min(0.35 * relative_noise / config.max_relative_noise, 0.3 * strokes.width / scale))
        background = close(levels, radius)
    contrasts = background - levels
    intensity = contrasts / np.maximum(background, _MIN_BACKGROUND_LEVEL)

    # A closing follows the peaks of the noise, so the median is positive.
    median = compute_quantile(subsample(intensity), 0.5)
    deviation = compute_quantile(abs(subsample(intensity) - median), 0.5) / 0.6745
    noise_floor = median + config.noise_floor_deviations * deviation
    max_intensity = float(intensity.max())
    if contrasts.max() < MIN_CONTRAST:
        raise InputError(BLANK_MESSAGE)
    ink_intensity = compute_quantile(intensity[intensity >= (max_intensity + median) / 2], 0.9)
    if deviation > config.max_texture * (ink_intensity - median) or noise_floor >= ink_intensity:
        raise InputError(_TEXTURE_MESSAGE)
    intensity = (intensity - noise_floor) / (ink_intensity - noise_floor)

    is_solid = background - levels.min() < _SOLID_TOLERANCE * ink_intensity * background.max()
    intensity[is_solid & ~is_panel & ~_find_border_runs(dilate(is_solid, radius))] = 1
    # What remains of a photo of objects is mostly broad shading, or is cut by the border.
    is_visible = intensity > _CROP_THRESHOLD / 2
    is_faint = is_visible & ~dilate(intensity > 1 - _CROP_THRESHOLD, 2 * radius)
    stray_count = np.count_nonzero(is_faint | _find_border_runs(is_visible))
    refusal = _TEXTURE_MESSAGE if stray_count > config.max_stray_fraction * np.count_nonzero(is_visible) else None
    return SeparatedInk((intensity.clip(0, 1) * 255.5).astype(np.uint8), intensity > _CROP_THRESHOLD, scale, refusal)


def _find_border_runs(mask: Mask) -> Mask:
    """Return the pixels of `mask` that a horizontal or vertical run within it connects to the border."""
    is_connected = np.zeros_like(mask)
    for turns in range(4):
        np.rot90(is_connected, turns)[:] |= np.logical_and.accumulate(np.rot90(mask, turns))
    return is_connected


def _find_inverted_panels(levels: Any, radius: int) -> list[tuple[int, Mask]]:
    """Return the level and the pixels of each dark region of one colour that has light strokes on it."""
    min_levels = erode(levels, radius)
    opened_levels = dilate(min_levels, radius)
    is_flat = dilate(levels, radius) - min_levels <= _FLAT_TOLERANCE
    counts = np.bincount(levels[is_flat].astype(np.intp), minlength=256)
    counts[max(int(levels.max()) - 2 * MIN_CONTRAST, 0) :] = 0
    panels = []
    for _ in range(_MAX_PANEL_LEVELS):
        level = int(counts.argmax())
        if not counts[level]:
            break
        counts[max(level - _FLAT_TOLERANCE, 0) : level + _FLAT_TOLERANCE + 1] = 0
        deviations = levels.astype(np.float32) - level
        has_level = abs(deviations) <= _FLAT_TOLERANCE
        # Selections and cards are made of rectangles. Their bounding rows and columns include glyphs at their edges.
        has_level &= dilate(is_flat & has_level, 6 * radius)
        in_rows, in_columns = (_find_dense_spans(has_level.sum(axis), radius) for axis in (1, 0))
        is_other_background = dilate(is_flat & ~has_level, radius) | (opened_levels > level + MIN_CONTRAST)
        region = in_rows[:, None] & in_columns & ~is_other_background
        region_deviations = deviations[region]
        light_count = int(np.count_nonzero(region_deviations > 2 * MIN_CONTRAST))
        dark_count = int(np.count_nonzero(region_deviations < -MIN_CONTRAST))
        is_one_colour = np.count_nonzero(abs(region_deviations) <= 1) > len(region_deviations) * 0.4
        if is_one_colour and light_count > max(3 * dark_count, 2 * radius**2):
            panels.append((level, region))
    return panels


def _find_dense_spans(counts: Indices, radius: int) -> Mask:
    """Select the positions whose `counts` are a large part of the maximum, and the narrow gaps between them."""
    is_dense = np.pad(counts > counts.max() / 5, 2 * radius)
    spans: Mask = close(is_dense[None], radius)[0, 2 * radius : -2 * radius]
    return spans


def _restore_inverted_panels(levels: Floats, radius: int) -> Mask:
    """Make the light strokes of selected text dark, in place, and return the pixels of their panels."""
    is_panel = np.zeros(levels.shape, bool)
    for level, region in _find_inverted_panels(levels, radius):
        intensity = (levels[region] - level) / (levels[region].max() - level)
        levels[region] = max(level, _MIN_BACKGROUND_LEVEL) * (1 - intensity.clip(0, 1))
        is_panel |= region
    return is_panel
