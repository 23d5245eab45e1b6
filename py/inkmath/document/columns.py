"""Split a page into columns at its gutters. Titles and figures that cross a gutter become sections of their own."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices, Mask
from .config import GeometryConfig
from .page_image import PageImage

_CELLS_PER_CAP_HEIGHT = 4  # horizontally; a row of the grid is one cap height tall
_MIN_TEXT_DENSITY = 0.62  # of a column's width that a row of prose covers with components
_MAX_COLUMN_DEPTH = 2


def split_columns(page: PageImage, components: Indices, config: GeometryConfig, depth: int = 0) -> list[Indices]:
    """Return the `components` of each column, in reading order."""
    if not len(components):
        return []
    boxes = page.boxes[components]
    boxes = (boxes - np.tile(boxes[:, :2].min(0), 2)) / page.cap_height * np.tile([_CELLS_PER_CAP_HEIGHT, 1], 2)
    min_row_count = config.min_gutter_rows * (1 + 2 * depth)  # wide word spaces line up more often in a narrow column
    gutter = _find_gutter(boxes, min_row_count, config) if depth < _MAX_COLUMN_DEPTH else None
    if gutter is None:
        return [components]
    gutter_x, is_evidence_row = gutter

    # A band is a range of rows that no blank row divides. Consecutive bands that the gutter passes form a section.
    order = boxes[:, 1].argsort(kind="stable")
    components, boxes = components[order], boxes[order]
    bottoms = np.maximum.accumulate(boxes[:, 3])
    band_starts = np.flatnonzero(np.append(True, boxes[1:, 1] > bottoms[:-1] + 0.1))
    is_letter = boxes[:, 3] - boxes[:, 1] > 0.4
    is_wide = boxes[:, 2] - boxes[:, 0] > 2 * _CELLS_PER_CAP_HEIGHT
    half_width = config.min_gutter_width * _CELLS_PER_CAP_HEIGHT / 3
    is_crossing = (is_letter | is_wide) & (boxes[:, 0] < gutter_x + half_width) & (boxes[:, 2] > gutter_x - half_width)
    is_crossed = np.logical_or.reduceat(is_crossing, band_starts)
    section_starts = band_starts[np.append(True, is_crossed[1:] != is_crossed[:-1])]

    columns: list[Indices] = []
    is_last_full_width = False
    for start, stop in pairwise([*section_starts.tolist(), len(boxes)]):
        section = components[start:stop]
        evidence_count = np.count_nonzero(is_evidence_row[int(boxes[start, 1]) : int(bottoms[stop - 1]) + 1])
        is_full_width = bool(is_crossing[start:stop].any() or evidence_count < config.min_gutter_rows / 2)
        if not is_full_width:
            is_left = boxes[start:stop, 0] < gutter_x
            for side in (section[is_left], section[~is_left]):
                columns += split_columns(page, side, config, depth + 1)
        elif is_last_full_width:
            columns[-1] = np.concatenate([columns[-1], section])
        else:
            columns.append(section)
        is_last_full_width = is_full_width
    return columns


def _find_gutter(boxes: Floats, min_row_count: int, config: GeometryConfig) -> tuple[float, Mask] | None:
    """Return the centre of the blank strip that has text on both sides, and the rows with text on its right.

    Args:
        boxes: In cells of the occupancy grid, shape (component_count, 4).
        min_row_count: The least number of rows with text on each side, in one uninterrupted stretch of the strip.
        config: The thresholds.
    """
    column_width = int(config.min_column_width * _CELLS_PER_CAP_HEIGHT)
    gutter_width = int(config.min_gutter_width * _CELLS_PER_CAP_HEIGHT) - 1
    letters = boxes[(boxes[:, 3] - boxes[:, 1] > 0.4) & (boxes[:, 3] - boxes[:, 1] < 2)]
    if not len(letters):
        return None
    left_margin, right_margin = int(letters[:, 0].min()), int(letters[:, 2].max())
    column_width = max(column_width, (right_margin - left_margin) // 4)
    starts = np.arange(left_margin + column_width + gutter_width, right_margin - column_width)  # of the right column
    if not len(starts):
        return None

    changes = np.zeros((int(boxes[:, 3].max()) + 1, right_margin + 3), np.int32)
    for fraction in (0.2, 0.5, 0.8):
        rows = (letters[:, 1] + fraction * (letters[:, 3] - letters[:, 1])).astype(np.intp)
        np.add.at(changes, (rows, letters[:, 0].round().astype(np.intp)), 1)
        np.add.at(changes, (rows, letters[:, 2].round().astype(np.intp) + 1), -1)  # joins the letters of a word
    covered = np.pad((changes.cumsum(1) > 0).cumsum(1), ((0, 0), (1, 0)))  # occupied cells before each index

    is_blank = covered[:, starts] == covered[:, starts - gutter_width]
    is_flush = covered[:, starts + 2] > covered[:, starts]
    right_density = (covered[:, starts + column_width] - covered[:, starts]) / column_width
    is_right_text = is_blank & is_flush & (right_density > _MIN_TEXT_DENSITY)
    # The left column is measured from the margin, because its right edge may be ragged.
    is_left_text = is_blank & (covered[:, [left_margin + column_width]] > _MIN_TEXT_DENSITY * column_width)

    # A word space is a gutter for one line only, so rows are counted within each uninterrupted stretch of a strip.
    stretches = (~is_blank).cumsum(0) + np.arange(len(starts)) * (len(is_blank) + 1)
    left_counts, right_counts = (np.bincount(stretches.ravel(), mask.ravel()) for mask in (is_left_text, is_right_text))
    is_gutter = (np.minimum(left_counts, right_counts) >= min_row_count)[stretches]
    if not is_gutter.any():
        return None
    best = int((is_gutter & is_right_text).sum(0).argmax())
    return float(starts[best] - gutter_width / 2 - 0.5), is_gutter[:, best] & is_right_text[:, best]
