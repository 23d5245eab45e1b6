"""Find the lines of a page by letting components vote for baselines.

A row of limits or of numerators may become a line of its own. The line tagger decides later what each line is.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..image.filters import compute_quantile
from .columns import split_columns
from .config import GeometryConfig
from .figures import separate_graphics
from .page_image import PageImage, merge_boxes

_AXIS_HEIGHT = 0.42  # cap heights above the baseline: the middle of what belongs to a line
_MAX_SUPERSCRIPT_RISE = 0.8  # cap heights from the axis to its centre
_MAX_SUBSCRIPT_DROP = 0.58
_X_HEIGHT = 0.68  # cap heights
_MAX_DOT_DISTANCE = 3.0  # cap heights from the rest of its line; a dot that is further out is dust


class Line(NamedTuple):
    """One line of type. Lengths are in pixels of the page."""

    components: Indices  # in order of their left edges
    box: Indices
    baseline: float
    cap_height: float  # differs from the page's for a title or a footnote
    column: int
    margins: tuple[float, float]  # the left and right edge of the column
    graphic_distance: float


def find_lines(page: PageImage, config: GeometryConfig) -> list[Line]:
    """Return the lines of `page` in reading order."""
    content = separate_graphics(page, config)
    lines = []
    for column, components in enumerate(split_columns(page, content.type_components, config)):
        groups = _group_by_baseline(page, components, config)
        boxes = np.array([merge_boxes(page.boxes[members]) for _, members in groups])
        for (baseline, members), box in zip(groups, boxes, strict=True):
            baseline, cap_height = _measure_line(page.boxes[members], baseline, page.cap_height)
            gaps = np.maximum(content.graphic_boxes[:, :2] - box[2:], box[:2] - content.graphic_boxes[:, 2:]).max(1)
            graphic_distance = float(gaps.astype(np.float64).min(initial=np.inf))
            lines.append(Line(members, box, baseline, cap_height, column, (0, 0), graphic_distance))
    return assign_margins(lines)


def assign_margins(lines: list[Line]) -> list[Line]:
    """Set the margins of each column from its long lines, so that a page number or an overfull line has no effect."""
    columns: dict[int, list[Indices]] = {}
    for line in lines:
        columns.setdefault(line.column, []).append(line.box)
    margins = {}
    for column, column_boxes in columns.items():
        boxes = np.array(column_boxes)
        widths = boxes[:, 2] - boxes[:, 0]
        long_boxes = boxes[widths >= 0.8 * widths.max()]
        left = min(compute_quantile(long_boxes[:, 0], 0.1), compute_quantile(boxes[:, 0], 0.1))
        margins[column] = (left, compute_quantile(long_boxes[:, 2], 0.8))
    return [line._replace(margins=margins[line.column]) for line in lines]


def _group_by_baseline(page: PageImage, components: Indices, config: GeometryConfig) -> list[tuple[float, Indices]]:
    """Return each baseline of one column with its components, from top to bottom."""
    boxes, unit = page.boxes[components], page.cap_height
    baselines = _vote_for_baselines(boxes, unit, config)
    if not len(baselines):
        return []
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    axes = baselines - _AXIS_HEIGHT * unit
    nearest, is_near = _assign_to_axes(boxes / unit, axes / unit, config)
    is_glyph = (np.maximum(widths, heights) > 0.35 * unit) & ((heights > 0.3 * unit) | (widths < 3 * unit))
    order = np.flatnonzero(is_near)[nearest[is_near].argsort(kind="stable")]
    boundaries = nearest[order].searchsorted(np.arange(1, len(axes)))
    groups = []
    for baseline, members in zip(baselines.tolist(), np.split(order, boundaries), strict=True):
        members = members[boxes[members, 0].argsort(kind="stable")]
        gaps = boxes[members[1:], 0] - np.maximum.accumulate(boxes[members[:-1], 2])
        clusters = np.append(0, (gaps > _MAX_DOT_DISTANCE * unit).cumsum())[: len(members)]
        glyph_clusters = clusters[is_glyph[members]]
        if len(glyph_clusters):
            is_kept = (clusters >= glyph_clusters[0]) & (clusters <= glyph_clusters[-1])
            groups.append((baseline, components[members[is_kept]]))
    return groups


def _assign_to_axes(boxes: Floats, axes: Floats, config: GeometryConfig) -> tuple[Indices, Mask]:
    """Return the line of each of `boxes`, and whether it is near enough to belong to it. Lengths are in cap heights.

    TeX sets a display close under a short line, so the nearest axis to a limit or an exponent may be that line's. What
    is off the axis and beyond the line's ends goes to the neighbour that spans it.
    """
    centres = (boxes[:, 1] + boxes[:, 3]) / 2
    nearest = ((axes[1:] + axes[:-1]) / 2).searchsorted(centres)
    offsets = centres - axes[nearest]
    is_on_axis = (offsets > -_MAX_SUPERSCRIPT_RISE) & (offsets < _MAX_SUBSCRIPT_DROP)
    lefts, rights = np.full(len(axes), np.inf), np.full(len(axes), -np.inf)
    np.minimum.at(lefts, nearest[is_on_axis], boxes[is_on_axis, 0] - 1)
    np.maximum.at(rights, nearest[is_on_axis], boxes[is_on_axis, 2] + 1)
    neighbours = (nearest + np.sign(offsets).astype(np.intp)).clip(0, len(axes) - 1)
    is_outside, is_outside_neighbour = (
        (boxes[:, 0] > rights[lines]) | (boxes[:, 2] < lefts[lines]) for lines in (nearest, neighbours)
    )
    is_moved = is_outside & ~is_outside_neighbour
    nearest = np.where(is_moved, neighbours, nearest)
    distances = abs(centres - axes[nearest]) - (boxes[:, 3] - boxes[:, 1]) / 2
    return nearest, distances < config.max_line_distance + is_moved


def _vote_for_baselines(boxes: Indices, unit: float, config: GeometryConfig) -> Floats:
    """Return the peaks of the letters' bottoms after non-maximum suppression, in ascending order."""
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T / unit
    is_voter = (heights > 0.4) & (heights < 4.5)
    if not is_voter.any():
        return np.zeros(0)
    widths, heights = widths[is_voter], heights[is_voter]
    is_tall = heights > 1.22  # a bracket, or letters that touch and have both an ascender and a descender
    depths = np.where(heights > 1.6, heights / 2 - 0.36, np.where(is_tall, 0.22 * heights, 0))
    bottoms = boxes[is_voter, 3] - depths * unit
    weights = widths.clip(0.5, 2) * np.where(is_tall | (heights < 0.55), 0.5, 1)
    top = int(bottoms.min())
    rows = (bottoms - top + 0.5).astype(np.intp)
    radius = max(round(unit / 14), 1)
    kernel = radius + 1.0 - abs(np.arange(-radius, radius + 1))
    votes, moments = (np.convolve(np.bincount(rows, w), kernel)[radius:-radius] for w in (weights, weights * bottoms))

    is_suppressed = np.zeros(len(votes), bool)
    distance = round(config.min_baseline_distance * unit)
    is_peak = (votes > 0) & (votes >= np.append(votes[1:], 0)) & (votes >= np.append(0, votes[:-1]))
    peaks = np.flatnonzero(is_peak)
    baselines = []
    for row in peaks[(-votes[peaks]).argsort(kind="stable")].tolist():
        if not is_suppressed[row]:
            is_suppressed[max(row - distance, 0) : row + distance + 1] = True
            baselines.append(moments[row] / votes[row])
    return np.sort(baselines)


def _measure_line(boxes: Indices, baseline: float, unit: float) -> tuple[float, float]:
    """Return the baseline and the cap height, which is `unit` unless both short and tall letters disagree with it."""
    heights = boxes[:, 3] - boxes[:, 1]
    letters = boxes[heights > 0.4 * unit]
    if len(letters) < 4:
        return baseline, unit
    bottom = compute_quantile(letters[:, 3], 0.4)
    standing_heights = np.sort((bottom - letters[:, 1])[abs(letters[:, 3] - bottom) <= max(unit / 10, 1)])
    if len(standing_heights) < max(4, len(letters) / 2):
        return baseline, unit
    short_ratio = standing_heights[len(standing_heights) // 5] / (_X_HEIGHT * unit)
    tall_ratio = standing_heights[len(standing_heights) * 9 // 10] / unit
    if min(short_ratio, tall_ratio) > 1.15 or (0.5 < tall_ratio < 0.87 and short_ratio < 0.92):
        return bottom, float(tall_ratio * unit)
    return baseline, unit
