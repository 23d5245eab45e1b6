"""Split a handwritten formula into lines, only where they are plainly separate.

A line break is a horizontal gap that no stroke crosses, so a bracket keeps the rows of a matrix together. The pen
must also have finished above the gap and returned to the left, which rules out scripts and most limits.
"""

from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices, Mask
from .config import DEFAULT_LINE_CONFIG, LineConfig

_MIN_BAR_ASPECT = 2.5
_MAX_SHORT_BAR_HEIGHT = 0.6  # in typical stroke sizes; a taller box is a slanted long bar, or a radical
_MIN_LONG_BAR_ASPECT = 7.0
_MIN_LONG_BAR_WIDTH = 2.0  # in typical stroke sizes; wider than a minus sign
_BAR_OVERHANG = 0.3  # in typical stroke sizes: how far a numerator or a denominator may extend past its bar


def split_lines(boxes: Floats, typical_size: float, config: LineConfig = DEFAULT_LINE_CONFIG) -> list[Indices]:
    """Return the ascending stroke indices of each line, from top to bottom.

    Args:
        boxes: The strokes' bounding boxes in writing order, shape (stroke_count, 4).
        typical_size: The typical size of a stroke, in the units of `boxes`.
        config: The thresholds.
    """
    boxes = boxes / typical_size
    order = boxes[:, 1].argsort(kind="stable")
    gaps = boxes[order[1:], 1] - np.maximum.accumulate(boxes[order[:-1], 3])
    cuts = (np.flatnonzero(gaps > config.min_gap) + 1).tolist()

    starts = [0]
    for cut, next_cut in pairwise([*cuts, len(order)]):
        above = order[starts[-1] : cut]
        if _is_line_break(boxes, above, order[cut:next_cut], int(order[cut:].min()), config):
            starts.append(cut)
    lines: list[Indices] = []
    for block in np.split(order, starts[1:]):
        is_limit = bool(lines) and _may_be_limit(boxes[lines[-1]], boxes[block], config)
        lines.append(np.concatenate([lines.pop(), block]) if is_limit else block)
    return [np.sort(line) for line in lines]


def _is_line_break(boxes: Floats, above: Indices, band: Indices, first_below: int, config: LineConfig) -> bool:
    """Decide one gap.

    Args:
        boxes: All strokes' boxes, shape (stroke_count, 4).
        above: The strokes between the previous line break and the gap.
        band: The strokes between the gap and the next one.
        first_below: The earliest stroke anywhere below the gap.
        config: The thresholds.
    """
    earlier = above[above < first_below]
    if len(earlier) < max(config.min_finished_fraction * len(above), config.min_line_strokes):
        return False
    if boxes[first_below, 0] > boxes[earlier, 2].max() - config.min_return:
        return False
    upper = boxes[above]
    lower = boxes[band][:, [0, 3, 2, 1]] * [1, -1, 1, -1]  # mirrored, so that the gap is under both
    upper_bars, lower_bars = _select_exposed_bars(upper), _select_exposed_bars(lower)
    if _spans_with_long_bar(upper_bars, lower) or _spans_with_long_bar(lower_bars, upper):
        return False
    if _find_spanned(lower_bars, upper).any(0).mean() >= config.min_numerator_fraction:
        return False
    # A short fraction bar has a numerator, and the pen goes from it or from that numerator to the denominator.
    is_between_strokes = _find_spanned(upper_bars, boxes[[int(earlier.max()), first_below]]).all(1)
    has_numerator = _find_spanned(upper_bars, upper[~_find_bars(upper)]).any(1)
    return not (is_between_strokes & has_numerator).any()


def _find_bars(boxes: Floats) -> Mask:
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    is_bar: Mask = widths > np.where(heights < _MAX_SHORT_BAR_HEIGHT, _MIN_BAR_ASPECT, _MIN_LONG_BAR_ASPECT) * heights
    return is_bar


def _find_spanned(bars: Floats, boxes: Floats) -> Mask:
    """Return whether each box's centre is within each bar's horizontal extent, shape (bar_count, box_count)."""
    centres = (boxes[:, 0] + boxes[:, 2]) / 2
    is_spanned: Mask = (centres > bars[:, :1] - _BAR_OVERHANG) & (centres < bars[:, 2:3] + _BAR_OVERHANG)
    return is_spanned


def _select_exposed_bars(boxes: Floats) -> Floats:
    """Return the horizontal bars that have no other stroke of `boxes` under them."""
    bars = boxes[_find_bars(boxes)]
    is_under = boxes[:, 1] + boxes[:, 3] > bars[:, 1:2] + bars[:, 3:]
    exposed_bars: Floats = bars[~(_find_spanned(bars, boxes) & is_under).any(1)]
    return exposed_bars


def _spans_with_long_bar(bars: Floats, boxes: Floats) -> bool:
    long_bars = bars[bars[:, 2] - bars[:, 0] > _MIN_LONG_BAR_WIDTH]
    return bool(_find_spanned(long_bars, boxes).any())


def _may_be_limit(line: Floats, block: Floats, config: LineConfig) -> bool:
    """Return whether `block` is short and near enough to `line` to be an accent or a limit that was written last."""
    gap = block[:, 1].min() - line[:, 3].max()
    width = block[:, 2].max() - block[:, 0].min()
    line_width = float(line[:, 2].max() - line[:, 0].min())
    is_short = width < min(config.max_limit_width, config.max_limit_width_ratio * line_width)
    return len(block) < config.min_line_strokes or bool(is_short and gap < config.max_limit_gap)
