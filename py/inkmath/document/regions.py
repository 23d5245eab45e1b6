"""The image of a formula, cut from its page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Floats, Indices
from .layout import PageLayout
from .page_image import merge_boxes


class Crop(NamedTuple):
    """The part of a formula that is on one line of prose, or a whole display formula."""

    pixels: Bytes
    box: Indices  # of `pixels` on the page
    ink_box: Indices
    baseline: float


class FormulaImage(NamedTuple):
    """Crops side by side on one baseline."""

    pixels: Bytes
    starts: Indices  # (crop_count,): the first column of each crop
    offsets: Indices  # (crop_count, 2): from a position in `pixels` to that on the page

    def map_to_page(self, boxes: Any) -> Floats:
        """Convert `boxes`, shape (box_count, 4), from `pixels` to the page."""
        boxes = np.asarray(boxes, np.float64)
        crop_indices = self.starts[1:].searchsorted((boxes[:, 0] + boxes[:, 2]) / 2)
        mapped: Floats = boxes + np.tile(self.offsets[crop_indices], 2)
        return mapped


def crop_formula(
    layout: PageLayout, components: Indices, baseline: float, limits: tuple[float, float] = (0, np.inf)
) -> Crop:
    """Cut out `components` and the loose ones among them. Nothing beyond the `limits` on x is kept."""
    page = layout.page
    box = page.compute_crop_box(components)
    loose_boxes = page.boxes[layout.loose_components]
    is_inside = ((loose_boxes[:, :2] >= box[:2]) & (loose_boxes[:, 2:] <= box[2:])).all(1)
    pixels = page.crop_components(np.concatenate([components, layout.loose_components[is_inside]]), box)
    ink_box = merge_boxes(page.boxes[components])
    left, right = np.clip(limits, box[0], box[2]).round().astype(np.intp).tolist()
    pixels[:, : left - box[0]] = 0
    pixels[:, right - box[0] :] = 0
    ink_box[::2] = ink_box[::2].clip(left, right)
    return Crop(pixels, box, ink_box, baseline)


def join_crops(crops: Sequence[Crop]) -> FormulaImage:
    """Undo the line breaks of a formula. The crops' margins give about the space that follows an operator."""
    ascents = [round(crop.baseline) - int(crop.box[1]) for crop in crops]
    tops = [max(ascents) - ascent for ascent in ascents]
    height = max(top + len(crop.pixels) for top, crop in zip(tops, crops, strict=True))
    starts = np.cumsum([0, *(crop.pixels.shape[1] for crop in crops)])
    pixels = np.zeros((height, starts[-1]), np.uint8)
    for crop, top, start in zip(crops, tops, starts, strict=False):
        pixels[top : top + len(crop.pixels), start : start + crop.pixels.shape[1]] = crop.pixels
    offsets = np.array([crop.box[:2] for crop in crops]) - np.stack([starts[:-1], tops], 1)
    return FormulaImage(pixels, starts[:-1], offsets)


def select_attached(layout: PageLayout, fragments: Indices, components: Indices) -> Indices:
    """Return the `fragments` and stray glyphs among `components`, or just above or below them, as limits are."""
    candidates = np.concatenate([fragments, layout.stray_glyphs])
    if not len(candidates):
        return candidates
    unit = layout.page.cap_height
    x0, y0, x1, y1 = merge_boxes(layout.page.boxes[components]).tolist()
    boxes = layout.page.boxes[candidates]
    is_within = (boxes[:, 2] > x0 - unit) & (boxes[:, 0] < x1 + unit)
    gaps = np.maximum(boxes[:, 1] - y1, y0 - boxes[:, 3]) / unit
    is_attached = is_within & (boxes[:, 1] >= y0) & (boxes[:, 3] <= y1)
    for is_on_side in (boxes[:, 1] < y0, boxes[:, 3] > y1):
        is_row = is_within & is_on_side & (gaps < 2 * layout.config.max_fragment_gap)
        if (gaps[is_row] < layout.config.max_fragment_gap).any():
            is_attached |= is_row
    attached: Indices = candidates[is_attached]
    return attached
