"""The image normalisation stage.

`extract_intensity` applies to every image, and removes its background and what the crop cut at its edges.
`correct_formula_image` needs the context of several glyphs, so it applies to formulas only. Every step first tests for
its defect, and leaves a clean screenshot unchanged.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Bytes, Mask
from ..errors import InputError
from ..limits import MAX_PIXELS, MAX_SOURCE_PIXELS, check_limit
from .background import separate_ink
from .capture import create_capture
from .clutter import (
    MAX_CLUTTER_COMPONENTS,
    Components,
    erase_components,
    find_components,
    find_edge_fragments,
    find_frames,
    find_speckles,
)
from .components import FOREGROUND_THRESHOLD
from .config import DEFAULT_NORMALISATION_CONFIG, ClutterConfig, NormalisationConfig, RestorationConfig, SkewConfig
from .filters import average_blocks
from .grey import BLANK_MESSAGE, convert_to_grey
from .intensity import IntensityImage
from .resampling import resample_image
from .restoration import is_binary, measure_steepness, sharpen_blurred_image, smooth_binary_image
from .skew import estimate_skew, has_level_bar
from .strips import crop_edge_strips

_CROP_MARGIN = 3  # pixels
_MAX_LABELLED_PIXELS = 600_000  # of foreground; more is not one formula
_MAX_ZOOM = 2
_MIN_CORRECTED_COMPONENTS = 3  # one or two glyphs do not show a baseline or a typical size


def choose_reduction(pixel_count: int) -> int:
    """Return the smallest integer factor by which to divide each side, to get within `MAX_PIXELS`."""
    check_limit(pixel_count, MAX_SOURCE_PIXELS, "pixels")
    return max(math.ceil(math.sqrt(pixel_count / MAX_PIXELS)), 1)


def extract_intensity(
    pixels: Any, scale: int = 1, config: NormalisationConfig = DEFAULT_NORMALISATION_CONFIG
) -> IntensityImage:
    """Separate the ink from the background, and crop to it.

    Args:
        pixels: Shape (rows, columns), or with a last axis of grey, grey and alpha, RGB or RGBA. Any range.
        scale: The factor by which the caller has already reduced the original image.
        config: The thresholds.
    """
    if pixels.ndim not in (2, 3) or pixels.shape[2:] > (4,) or not pixels.size or pixels.dtype.kind not in "buif":
        raise InputError("pixels must be numbers, as (rows, columns) or (rows, columns, 1 to 4)")
    factor = choose_reduction(pixels.shape[0] * pixels.shape[1])
    if factor > min(pixels.shape[:2]):
        raise InputError(BLANK_MESSAGE)
    if factor > 1:
        pixels = average_blocks(pixels, factor).astype(np.uint8 if pixels.dtype == np.uint8 else np.float32)
    scale *= factor
    grey, (x_offset, y_offset) = crop_edge_strips(convert_to_grey(np.atleast_3d(pixels)))
    intensity, is_ink, ink_scale, refusal = separate_ink(grey, config.background)
    intensity, is_ink = _erase_edge_fragments(intensity, is_ink, config.clutter)

    rows, columns = np.flatnonzero(is_ink.any(1)), np.flatnonzero(is_ink.any(0))
    top = max(int(rows[0]) - _CROP_MARGIN, 0)
    left = max(int(columns[0]) - _CROP_MARGIN, 0)
    cropped = intensity[top : rows[-1] + _CROP_MARGIN + 1, left : columns[-1] + _CROP_MARGIN + 1].copy()
    origin = ((x_offset + left * ink_scale) * scale, (y_offset + top * ink_scale) * scale)
    capture = create_capture(grey, (x_offset * scale, y_offset * scale), scale, refusal)
    return IntensityImage(cropped, origin, scale * ink_scale, capture=capture)


def _erase_edge_fragments(intensity: Bytes, is_ink: Mask, config: ClutterConfig) -> tuple[Bytes, Mask]:
    border = np.concatenate([intensity[0], intensity[-1], intensity[:, 0], intensity[:, -1]])
    if (
        border.max() < FOREGROUND_THRESHOLD
        or np.count_nonzero(intensity >= FOREGROUND_THRESHOLD) > _MAX_LABELLED_PIXELS
    ):
        return intensity, is_ink
    components = find_components(intensity)
    if len(components.boxes) > MAX_CLUTTER_COMPONENTS:
        return intensity, is_ink
    is_fragment = find_edge_fragments(components, intensity.shape, config)
    if not is_fragment.any():
        return intensity, is_ink
    intensity = erase_components(intensity, components, is_fragment)
    return intensity, intensity > 100


def correct_formula_image(image: IntensityImage, components: Components, config: NormalisationConfig) -> IntensityImage:
    """Remove a frame and speckles, restore the edges and undo the skew. Return `image` itself if none is needed.

    Args:
        image: The result of `extract_intensity`, with strokes a few pixels wide.
        components: Those of `image`.
        config: The thresholds.
    """
    if not _MIN_CORRECTED_COMPONENTS <= len(components.boxes) <= MAX_CLUTTER_COMPONENTS:
        return image
    intensity = image.intensity
    is_one_bit = is_binary(intensity)
    is_clutter = find_frames(components, config.clutter) | find_speckles(components, is_one_bit, config.clutter)
    if is_clutter.any() and not is_clutter.all():
        intensity = erase_components(intensity, components, is_clutter)

    if is_one_bit:
        intensity = smooth_binary_image(intensity, config.restoration)
    elif (steepness := measure_steepness(intensity)) < config.restoration.max_blurred_steepness:
        intensity = sharpen_blurred_image(intensity, steepness, config.restoration)
    if intensity is not image.intensity:
        image = image._replace(intensity=intensity)
        components = find_components(intensity)

    if len(components.boxes) < config.skew.min_components or (not is_one_bit and has_level_bar(intensity, components)):
        return image
    angle = estimate_skew(components, config.skew)
    return resample_image(image, angle) if angle else image


def enlarge_small_type(image: IntensityImage, components: Components, config: RestorationConfig) -> IntensityImage:
    """Interpolate small glyphs, so that those which share pixels can be split. Return `image` if they are not small."""
    glyph_size = components.estimate_glyph_size(np.ones(len(components.boxes), bool))
    if glyph_size > config.max_small_glyph_size:
        return image
    return resample_image(image, zoom=min(config.enlarged_glyph_size / glyph_size, _MAX_ZOOM))


def deskew_short_formula(image: IntensityImage, components: Components, config: SkewConfig) -> IntensityImage:
    """Undo the skew of a formula that is too short for `correct_formula_image` to trust the estimate.

    Returns:
        `image` itself if it is longer, or level. Otherwise an image to prefer only if its parse is better.
    """
    if len(components.boxes) >= config.min_components or has_level_bar(image.intensity, components):
        return image
    angle = estimate_skew(components, config)
    return resample_image(image, angle) if angle else image
