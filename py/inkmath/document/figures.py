"""Separate the type of a page from its graphics and speckles, by the size of their components."""

from typing import NamedTuple

import numpy as np

from ..arrays import Indices
from .config import GeometryConfig
from .page_image import PageImage

_MIN_RULE_LENGTH = 2.5  # cap heights
_MAX_RULED_DENSITY = 0.3  # of a frame's bounding box; a denser component is a filled shape or a photo


class PageContent(NamedTuple):
    """The result of `separate_graphics`."""

    type_components: Indices
    graphic_boxes: Indices  # (graphic_count, 4)


def separate_graphics(page: PageImage, config: GeometryConfig) -> PageContent:
    """Drop speckles, graphics and what lies within a graphic. The text in a frame or a table's grid is kept."""
    boxes = page.boxes
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T / page.cap_height
    is_graphic = (widths > config.min_graphic_width) & (heights > config.min_graphic_height)
    is_vertical_rule = (heights > 2 * config.min_graphic_height) & (widths < 0.4)
    is_type = ~is_graphic & ~is_vertical_rule & (widths * heights > config.max_speckle_area)
    is_covered = np.zeros(page.label_map.shape, bool)
    for index in np.flatnonzero(is_graphic).tolist():
        x0, y0, x1, y1 = boxes[index].tolist()
        if not is_covered[(y0 + y1) // 2, [x0, x1 - 1]].all() and not _is_ruled(page, index, config):
            is_covered[y0:y1, x0:x1] = True
    is_type &= ~is_covered[(boxes[:, 1] + boxes[:, 3]) // 2, (boxes[:, 0] + boxes[:, 2]) // 2]
    return PageContent(np.flatnonzero(is_type), boxes[is_graphic])


def _is_ruled(page: PageImage, index: int, config: GeometryConfig) -> bool:
    """Whether a component consists of horizontal and vertical lines, or lies along its own bounding box."""
    x0, y0, x1, y1 = page.boxes[index].tolist()
    mask = page.label_map[y0:y1, x0:x1] == index + 1
    pixel_count = np.count_nonzero(mask)
    if pixel_count > _MAX_RULED_DENSITY * mask.size:
        return False
    is_free_row = mask.sum(1) < max(mask.shape[1] / 3, _MIN_RULE_LENGTH * page.cap_height)
    is_free_column = mask.sum(0) < max(mask.shape[0] / 3, _MIN_RULE_LENGTH * page.cap_height)
    inset = round(page.cap_height)  # rounded corners, and the edge of a scanned sheet
    is_free_row[:inset] = is_free_row[-inset:] = is_free_column[:inset] = is_free_column[-inset:] = False
    return bool(np.count_nonzero(mask[is_free_row][:, is_free_column]) <= (1 - config.min_ruled_fraction) * pixel_count)
