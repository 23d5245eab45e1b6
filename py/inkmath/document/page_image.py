"""Prepare the image of a page: label its components, measure its type and undo its skew."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bytes, Floats, Indices, concatenate_ranges
from ..errors import InputError
from ..image import IntensityImage, extract_intensity
from ..image.components import FOREGROUND_THRESHOLD, ForegroundPixels, label_components
from ..image.filters import dilate
from ..image.grey import BLANK_MESSAGE
from ..image.resampling import resample_image
from ..limits import MAX_PAGE_COMPONENTS, check_limit
from .config import GeometryConfig

_CROP_MARGIN = 3  # pixels
_MAX_TYPE_HEIGHT = 200  # pixels
_MIN_SKEW_COMPONENTS = 20
_COARSE_SKEW_STEP = 0.3  # degrees


class PageImage(NamedTuple):
    """An upright page and its connected components."""

    image: IntensityImage
    label_map: NDArray[np.int32]  # the shape of the image: 0 for the background, else a component's index plus 1
    boxes: Indices  # (component_count, 4): x0, y0, x1, y1, with x1 and y1 exclusive
    cap_height: float  # pixels, of the body text

    def crop_components(self, selection: Indices, box: Indices) -> Bytes:
        """Return the pixels in `box` of the selected components, with their faint outlines."""
        x0, y0, x1, y1 = box.tolist()
        labels = self.label_map[y0:y1, x0:x1]
        is_selected = np.zeros(len(self.boxes) + 1, bool)
        is_selected[selection + 1] = True
        mask = is_selected[labels]
        mask |= dilate(mask, 1) & (labels == 0)
        crop: Bytes = self.image.intensity[y0:y1, x0:x1] * mask
        return crop

    def compute_crop_box(self, selection: Indices) -> Indices:
        """Return the bounding box of the selected components, with a margin where the image has one."""
        box = merge_boxes(self.boxes[selection]) + np.array([-1, -1, 1, 1]) * _CROP_MARGIN
        clipped: Indices = box.clip(0, self.label_map.shape[::-1] * 2)
        return clipped

    def map_boxes(self, boxes: Any) -> list[list[float]]:
        """Return the bounding boxes in the original image of `boxes`, shape (box_count, 4)."""
        boxes = np.asarray(boxes, np.float64)
        corners = self.image.map_to_original(boxes[:, [0, 2, 0, 2]] + 1j * boxes[:, [1, 1, 3, 3]])
        extremes = [corners.real.min(1), corners.imag.min(1), corners.real.max(1), corners.imag.max(1)]
        mapped: list[list[float]] = np.maximum(np.stack(extremes, 1), 0).round(1).tolist()
        return mapped


def merge_boxes(boxes: Indices) -> Indices:
    """Return the bounding box of `boxes`, shape (box_count, 4)."""
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def extract_page_intensity(pixels: Any, scale: float = 1) -> IntensityImage | None:
    """As `extract_intensity`, but return None for a blank page. `scale` is the output's units for each pixel."""
    try:
        image = extract_intensity(pixels)
    except InputError as error:
        if str(error) != BLANK_MESSAGE:
            raise
        return None
    return image._replace(origin=(image.origin[0] * scale, image.origin[1] * scale), scale=image.scale * scale)


def prepare_page(image: IntensityImage, config: GeometryConfig) -> PageImage:
    """Label the components of `image`, after reducing very large type and rotating the lines to the horizontal."""
    page = _label_page(image, config)
    if page.cap_height > config.max_cap_height:
        page = _label_page(image.downsample(math.ceil(page.cap_height / config.max_cap_height)), config)
    angle = _estimate_page_skew(page, config)
    if abs(angle) * page.label_map.shape[1] > config.min_skew_drift * page.cap_height:
        page = _label_page(resample_image(page.image, angle), config)
    return page


def _label_page(image: IntensityImage, config: GeometryConfig) -> PageImage:
    """Label horizontal runs, of which a page has several times fewer than it has foreground pixels."""
    height, width = image.intensity.shape
    stride = width + 2
    is_foreground = np.zeros((height, stride), bool)
    np.greater_equal(image.intensity, FOREGROUND_THRESHOLD, out=is_foreground[:, 1:-1])
    flat = is_foreground.ravel()
    edges = np.flatnonzero(flat[1:] != flat[:-1])
    starts, stops = edges[::2].copy(), edges[1::2].copy()

    # Of two runs that touch, one is the first that the other touches in its row, so two links for each run suffice.
    offsets = np.array([-stride, stride])
    neighbours = np.stack([stops.searchsorted(starts + offset) for offset in offsets], 1)
    is_linked = np.append(starts, flat.size + stride)[neighbours] <= stops[:, None] + offsets
    roots = label_components(ForegroundPixels(image.intensity, starts, neighbours), is_linked)
    is_root = roots == np.arange(len(roots))
    component_count = int(np.count_nonzero(is_root))
    check_limit(component_count, MAX_PAGE_COMPONENTS, "connected components on a page")
    labels = is_root.cumsum()[roots] - 1

    rows, columns = np.divmod(starts, stride)
    lengths = stops - starts
    boxes = np.zeros((4, component_count), np.intp)
    boxes[0], boxes[1] = width, rows[is_root]
    np.minimum.at(boxes[0], labels, columns)
    np.maximum.at(boxes[2], labels, columns + lengths)
    np.maximum.at(boxes[3], labels, rows + 1)
    label_map = np.zeros((height, width), np.int32)
    label_map.ravel()[concatenate_ranges(rows * width + columns, lengths)] = (labels + 1).repeat(lengths)
    return PageImage(image, label_map, boxes.T.copy(), _estimate_cap_height(boxes.T, config))


def _estimate_cap_height(boxes: Indices, config: GeometryConfig) -> float:
    """Average the heights in the quantiles where letters with an ascender or a descender lie."""
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    is_type = (heights >= config.min_cap_height) & (heights <= _MAX_TYPE_HEIGHT) & (widths < 12 * heights)
    if not is_type.any():
        return config.min_cap_height
    ordered = np.sort(heights[is_type])
    ordered = ordered[ordered > ordered[len(ordered) * 3 // 4] * 0.45]  # without dots and commas
    return float(ordered[int(len(ordered) * 0.62) : int(len(ordered) * 0.82) + 1].mean())


def _estimate_page_skew(page: PageImage, config: GeometryConfig) -> float:
    """Return the clockwise angle in radians at which the bottoms of the letters line up best."""
    heights = (page.boxes[:, 3] - page.boxes[:, 1]) / page.cap_height
    letters = page.boxes[(heights > 0.5) & (heights < 1.5)]
    if len(letters) < _MIN_SKEW_COMPONENTS:
        return 0.0
    points = np.stack([(letters[:, 0] + letters[:, 2]) / 2, letters[:, 3]])
    coarse_angles = np.arange(-config.max_skew, config.max_skew, _COARSE_SKEW_STEP)
    best_angle = coarse_angles[_measure_alignment(points, coarse_angles, page.cap_height / 5).argmax()]
    angles = np.append(0, best_angle + np.linspace(-1, 1, 21) * _COARSE_SKEW_STEP)
    alignments = _measure_alignment(points, angles, page.cap_height / 16)
    return math.radians(angles[alignments.argmax()]) if alignments.max() > 1.1 * alignments[0] else 0.0


def _measure_alignment(points: Floats, angles: Floats, bin_size: float) -> Floats:
    """Return the energy of the smoothed projection of `points`, shape (2, count), at each of `angles` in degrees."""
    energies = np.empty(len(angles))
    for index, slope in enumerate(np.tan(np.radians(angles)).tolist()):
        offsets = (points[1] - points[0] * slope) / bin_size
        profile = np.convolve(np.bincount((offsets - offsets.min() + 0.5).astype(np.intp)), [1.0, 2, 1])
        energies[index] = (profile * profile).sum()
    return energies
