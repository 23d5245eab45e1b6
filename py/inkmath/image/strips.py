"""Crop the thin strips of another colour that a screenshot includes at its edges."""

import numpy as np

from ..arrays import Bytes, Mask
from .filters import compute_quantile, subsample
from .grey import MIN_CONTRAST

_MAX_STRIP_FRACTION = 0.25  # of the image's shorter side; `flatten_background` removes wider strips
_MIN_STRIP_COVERAGE = 0.97  # of a strip's rows or columns
_MIN_FRAME_ASPECT_RATIO = 1.5
_MAX_GLYPH_ASPECT_RATIO = 5


def crop_edge_strips(grey: Bytes) -> tuple[Bytes, tuple[int, int]]:
    """Return `grey`, shape (height, width), without its strips, and the x and y of the remainder's top left corner.

    In a tight crop, a stroke can span an edge too, as in an overline, an absolute value or a boxed dot. It is kept.
    """
    height, width = grey.shape
    max_depth = int(min(height, width) * _MAX_STRIP_FRACTION)
    background_level = int(compute_quantile(subsample(grey)[::2, ::2], 0.5))
    sides = (grey, grey[::-1], grey.T, grey.T[::-1])
    top, bottom, left, right = depths = [_measure_strip(side[:max_depth], background_level) for side in sides]
    if not any(depths):
        return grey, (0, 0)
    interior = grey[top : height - bottom, left : width - right]
    deviations = abs(interior.astype(np.int16) - background_level)
    is_ink = deviations > max(int(deviations.max()) // 2, MIN_CONTRAST)
    is_glyph = _is_tight_crop(is_ink, *depths) if is_ink.any() else np.count_nonzero(depths) > 1
    if is_glyph:
        return grey, (0, 0)
    return interior, (left, top)


def _measure_strip(lines: Bytes, background_level: int) -> int:
    """Return the number of leading `lines` that differ from the background, or 0 if they do not end abruptly."""
    for depth, line in enumerate(lines):
        coverage = np.count_nonzero(abs(line.astype(np.int16) - background_level) > MIN_CONTRAST // 2) / len(line)
        if coverage < _MIN_STRIP_COVERAGE:
            return depth if coverage < 0.5 else 0
    return 0


def _is_tight_crop(is_ink: Mask, top: int, bottom: int, left: int, right: int) -> bool:
    """Return whether strips of these depths, around an interior whose ink is `is_ink`, are strokes of the formula."""
    height, width = is_ink.shape
    rows, columns = np.flatnonzero(is_ink.any(1)), np.flatnonzero(is_ink.any(0))
    vertical_margins = (rows[0], height - 1 - rows[-1])
    horizontal_margins = (columns[0], width - 1 - columns[-1])
    margins = (*vertical_margins, *horizontal_margins)
    is_joined = any(depth and not margin for depth, margin in zip((top, bottom, left, right), margins, strict=True))
    if is_joined and width < _MAX_GLYPH_ASPECT_RATIO * height:
        return True
    if top and bottom and left and right:
        return bool(width < _MIN_FRAME_ASPECT_RATIO * height)
    # A bar lies close to its operand. A side without a bar is reached by the operand, or by the ends of two bars.
    if not top and not bottom:
        max_margins = [height / 2 if depth else 1 for depth in (left, right)]
        return all(margin <= limit for margin, limit in zip(horizontal_margins, max_margins, strict=True))
    if not left and not right:
        max_margins = [min(height, width) * 0.75 if depth else 1 for depth in (top, bottom)]
        is_narrow = width < _MAX_GLYPH_ASPECT_RATIO * height or not (top and bottom)
        return is_narrow and all(margin <= limit for margin, limit in zip(vertical_margins, max_margins, strict=True))
    return False
