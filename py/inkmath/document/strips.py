"""Resample lines to the fixed height and scale that the line network reads."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .lines import Line
from .page_image import PageImage

STRIP_HEIGHT = 24
FRAME_WIDTH = 4  # columns for each step of the line network
_CAP_HEIGHT = 12.5  # pixels of a strip
_BASELINE_ROW = 17
_MAX_GLYPH_HEIGHT = 5.5  # cap heights
_MARGIN = 16  # blank columns at each end


class Strip(NamedTuple):
    """The image of one line."""

    columns: Floats  # (column_count, STRIP_HEIGHT), from 0 to 1; the count is a multiple of `FRAME_WIDTH`
    left: float  # the page's x at the left edge of the first column
    step: float  # page pixels for each column

    def map_to_page(self, positions: Floats) -> Floats:
        """Convert positions in columns to the page's x."""
        return self.left + positions * self.step


def extract_strip(page: PageImage, line: Line) -> Strip:
    """Return the pixels around the baseline of `line`, with what its neighbours above and below reach into them."""
    step = line.cap_height / _CAP_HEIGHT
    x0, _, x1, _ = line.box.tolist()
    column_count = FRAME_WIDTH * math.ceil(((x1 - x0) / step + 2 * _MARGIN) / FRAME_WIDTH)
    left = x0 - _MARGIN * step
    row_edges = line.baseline + (np.arange(STRIP_HEIGHT + 1) - _BASELINE_ROW) * step
    top = max(int(row_edges[0]), 0)
    crop_left = max(x0 - 1, 0)
    window = np.s_[top : math.ceil(row_edges[-1]), crop_left : x1 + 1]
    crop = page.image.intensity[window]
    if line.graphic_distance < 0:  # the rules of a table would be read as glyphs
        is_tall = np.append(False, page.boxes[:, 3] - page.boxes[:, 1] > _MAX_GLYPH_HEIGHT * line.cap_height)
        crop = crop * ~is_tall[page.label_map[window]]
    rows = _integrate_between(crop, row_edges - top)
    columns = _integrate_between(rows.T, left - crop_left + np.arange(column_count + 1) * step)
    return Strip(columns * np.float32(1 / (255 * step**2)), left, step)


def _integrate_between(values: np.ndarray, edges: Floats) -> Floats:
    """Sum the rows of `values` between consecutive fractional `edges`: a box filter of any width."""
    sums = np.zeros((len(values) + 2, values.shape[1]), np.float32)
    np.cumsum(values, 0, np.float32, sums[1:-1])
    edges = edges.clip(0, len(values))
    indices = edges.astype(np.intp)
    fractions = (edges - indices).astype(np.float32)[:, None]
    integrals: Floats = sums[indices] * (1 - fractions) + sums[indices + 1] * fractions
    return integrals[1:] - integrals[:-1]
