"""Give traced strokes the direction and the order in which people usually write them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Points
from ..ink import Ink
from ..ink.lines import split_lines
from .geometry import compute_boxes, estimate_typical_size

_WRITING_DIRECTION = 2 + 3j  # a stroke ends further along this vector than it starts
_MAX_LOOP_GAP = 0.12  # of a stroke's length: with ends this near, it is drawn anticlockwise
_MIN_LINE_STROKES = 4
_MAX_SCRIPT_GAP = 0.7  # typical stroke sizes
_MAX_SCRIPT_WIDTH_RATIO = 0.45  # relative to the neighbouring line, as is the next
_MIN_BAR_WIDTH_RATIO = 0.7
_BOX_INSET = 0.15  # of each side, so that slanted neighbours do not overlap

type _Box = Sequence[float]


def compute_traced_boxes(strokes: Sequence[Points]) -> Floats:
    """Return x0, y0, x1, y1 for each of `strokes`, shape (stroke_count, 4)."""
    return compute_boxes(np.concatenate(strokes), np.array([len(stroke) for stroke in strokes]))


def arrange_strokes(strokes: Sequence[Points]) -> tuple[list[Points], list[int]]:
    """Return `strokes` oriented and in writing order, and the index that each had."""
    order = order_strokes(compute_traced_boxes(strokes))
    return [orient_stroke(strokes[index]) for index in order], order


def convert_to_ink(strokes: Sequence[Points]) -> Ink:
    """Convert complex points to arrays of shape (point_count, 2)."""
    return [np.array(stroke, np.complex128).view(np.float64).reshape(-1, 2) for stroke in strokes]


def orient_stroke(points: Points) -> Points:
    """Return `points`, about evenly spaced, or their reverse. A closed loop also starts at its top."""
    chord = complex(points[-1] - points[0])
    if len(points) > 8 and abs(chord) < _MAX_LOOP_GAP * len(points) * abs(points[4] - points[0]) / 4:
        if not chord:
            top = int(points.imag.argmin())
            points = np.concatenate([points[top:-1], points[: top + 1]])
        is_reversed = np.vdot(points[:-1] - points[0], points[1:] - points[0]).imag > 0  # y points down
    else:
        is_reversed = (chord * _WRITING_DIRECTION.conjugate()).real < 0
    return points[::-1] if is_reversed else points


def find_lines(boxes: Floats) -> list[list[int]]:
    """Return the indices of `boxes` (stroke_count, 4) in each line, from top to bottom.

    `split_lines` relies on the writing order to rule out scripts and fractions. Here their size has to.
    """
    indices = list(range(len(boxes)))
    box_list = boxes.tolist()
    bands = _cut(indices, box_list, 1)
    if len(bands) == 1:
        return [indices]
    unit = estimate_typical_size(boxes)
    by_band = np.array([index for band in bands for index in sorted(band, key=box_list.__getitem__)])
    lines = [by_band[line].tolist() for line in split_lines(boxes[by_band], unit)]
    for upper, lower in pairwise(boxes[line] for line in lines):
        narrow_width, wide_width = sorted(line[:, 2].max() - line[:, 0].min() for line in (upper, lower))
        is_close = lower[:, 1].min() - upper[:, 3].max() < _MAX_SCRIPT_GAP * unit
        is_script = is_close and narrow_width < _MAX_SCRIPT_WIDTH_RATIO * wide_width
        longest_stroke_width = max((line[:, 2] - line[:, 0]).max() for line in (upper, lower))
        is_fraction = longest_stroke_width > _MIN_BAR_WIDTH_RATIO * wide_width
        if is_script or is_fraction or min(len(upper), len(lower)) < _MIN_LINE_STROKES:
            return [indices]
    return lines


def order_strokes(boxes: Floats) -> list[int]:
    """Return the indices of `boxes` (stroke_count, 4) line by line, and within a line by recursive X-Y cuts."""
    insets = (boxes[:, 2:] - boxes[:, :2]) * _BOX_INSET
    inset_boxes = np.concatenate([boxes[:, :2] + insets, boxes[:, 2:] - insets], 1).tolist()
    order = []
    pending = find_lines(boxes)[::-1]
    while pending:
        group = pending.pop()
        if len(group) == 1:
            order += group
            continue
        parts = _cut(group, inset_boxes, 0)
        leftmost, *others = parts[0]
        if len(parts) == 1:
            parts = _cut(group, inset_boxes, 1)
        if len(parts) == 1:  # such as a radical sign and its radicand
            parts = [[leftmost], others]
        pending += parts[::-1]
    return order


def _cut(indices: list[int], boxes: Sequence[_Box], axis: int) -> list[list[int]]:
    """Split `indices` at each gap in the projection of their `boxes` onto `axis`, 0 for x or 1 for y."""
    parts: list[list[int]] = []
    end = -np.inf
    for index in sorted(indices, key=lambda index: boxes[index][axis]):
        if boxes[index][axis] > end:
            parts.append([])
        parts[-1].append(index)
        end = max(end, boxes[index][axis + 2])
    return parts
