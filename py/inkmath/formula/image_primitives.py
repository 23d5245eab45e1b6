"""The `Primitives` of an image of a formula."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats, Indices, compute_offsets, merge_boxes
from ..errors import InputError
from ..features.glyphs import extract_glyph_features
from ..image import IntensityImage
from ..image.clutter import Components, find_components
from ..image.components import FOREGROUND_THRESHOLD
from ..image.config import NormalisationConfig
from ..image.normalisation import correct_formula_image
from ..limits import MAX_FORMULA_PRIMITIVES
from ..models.relation_transformer import Tokens
from .geometry import compute_boxes, estimate_typical_size
from .segmentation import Segment

NO_FORMULA = "no formula found"
_MAX_TYPICAL_GLYPH_SIZE = 27  # pixels; an image with larger glyphs is downsampled
_MAX_STROKE_WIDTH = 3.5  # pixels
_MAX_FOREGROUND_PIXELS = 300 * MAX_FORMULA_PRIMITIVES
_HALF_PIXEL_MARGIN = np.array([-0.5, -0.5, 0.5, 0.5])


class ImagePrimitives:
    """The connected components of an image, or parts of them, from left to right.

    Args:
        image, components: The results of `normalise_formula_image`.

    Attributes:
        boxes: In the original image's pixels, shape (primitive_count, 4).
        upright_boxes: The same without the image's skew.
        pixel_indices: Each primitive's indices into `foreground`, in ascending order.
    """

    def __init__(self, image: IntensityImage, components: Components) -> None:
        self.image = image
        self.foreground = components.foreground
        self._rows, self._columns = self.foreground.get_coordinates()
        self._intensities = self.foreground.get_intensities()
        # Features, box and points in pixels, by the keys of a segment's primitives. Copies share it.
        self._glyph_cache: dict[tuple[tuple[int, int], ...], tuple[Floats, Floats, Floats]] = {}
        self._set_components(components.pixel_indices)

    def replace_components(self, pixel_indices: list[Indices]) -> ImagePrimitives:
        """Return the primitives of another partition of the foreground, which may be given in any order."""
        primitives = copy.copy(self)
        primitives._set_components(sorted(pixel_indices, key=lambda indices: self._columns[indices].min()))
        return primitives

    def tokenise_primitives(self) -> Tokens:
        """Return one token for each primitive."""
        return self.tokenise_segments([(index,) for index in self.ids])

    def tokenise_segments(self, segments: Sequence[Segment]) -> Tokens:
        """Return one token for each segment. The writing order is taken to be left to right."""
        keys = [tuple(self._keys[index] for index in segment) for segment in segments]
        uncached = {key: segment for key, segment in zip(keys, segments, strict=True) if key not in self._glyph_cache}
        if uncached:
            self._glyph_cache.update(zip(uncached, self._describe_glyphs(list(uncached.values())), strict=True))
        features, boxes, points = map(np.array, zip(*(self._glyph_cache[key] for key in keys), strict=True))
        boxes /= self._typical_size
        points /= self._typical_size
        order = boxes[:, 0] + boxes[:, 2]
        return Tokens(features, boxes, points, order, np.zeros(len(segments), np.intp))

    def extract_inputs(self, segments: Sequence[Segment]) -> list[IntensityImage]:
        """Return a cropped image of each segment, without the pixels of its neighbours."""
        glyphs = []
        for segment in segments:
            indices = self._get_pixel_indices(segment)
            left, top, right, bottom = merge_boxes(self._pixel_boxes[index] for index in segment)
            intensity = np.zeros((bottom - top, right - left), np.uint8)
            intensity[self._rows[indices] - top, self._columns[indices] - left] = self._intensities[indices]
            glyphs.append(IntensityImage(intensity, (left, top)))
        return glyphs

    def _set_components(self, components: list[Indices]) -> None:
        self.pixel_indices = components
        self.ids = list(range(len(components)))
        self._keys = [(int(indices[0]), len(indices)) for indices in components]  # which a split changes
        sizes = np.array([size for _, size in self._keys])
        centres = (self._columns + 0.5 + 1j * (self._rows + 0.5))[np.concatenate(components)]
        boxes = compute_boxes(centres, sizes) + _HALF_PIXEL_MARGIN
        self._pixel_boxes = boxes.astype(np.intp).tolist()
        self._typical_size = estimate_typical_size(boxes)
        self.upright_boxes: Floats = boxes * self.image.scale + np.tile(self.image.origin, 2)
        original_boxes = self.upright_boxes
        if self.image.angle:
            original_centres = self.image.map_to_original(centres)
            original_boxes = compute_boxes(original_centres, sizes) + _HALF_PIXEL_MARGIN * self.image.scale
        self.boxes = original_boxes.round().clip(0)

    def _describe_glyphs(self, segments: Sequence[Segment]) -> Iterator[tuple[Floats, Floats, Floats]]:
        glyphs = self.extract_inputs(segments)
        features, boxes = extract_glyph_features([glyph.to_float() for glyph in glyphs])
        boxes += np.tile([glyph.origin for glyph in glyphs], 2)
        return zip(features, boxes, self._find_extreme_points(segments), strict=True)

    def _get_pixel_indices(self, segment: Segment) -> Indices:
        if len(segment) == 1:
            return self.pixel_indices[segment[0]]
        return np.concatenate([self.pixel_indices[index] for index in segment])

    def _find_extreme_points(self, segments: Sequence[Segment]) -> Floats:
        """Return the centres of the leftmost, highest, lowest and rightmost pixels, shape (segment_count, 4, 2)."""
        segment_indices = [self._get_pixel_indices(segment) for segment in segments]
        indices = np.concatenate(segment_indices)
        rows, columns = self._rows[indices], self._columns[indices]
        sort_keys = np.array([columns, rows, -rows, -columns], np.int64) * len(indices) + np.arange(len(indices))
        offsets = compute_offsets(np.array([len(members) for members in segment_indices]))
        extremes = (np.minimum.reduceat(sort_keys, offsets, 1) % len(indices)).T.astype(np.intp)  # (segment_count, 4)
        return np.stack([columns[extremes], rows[extremes]], 2).astype(np.float32) + 0.5


def normalise_formula_image(
    image: IntensityImage, config: NormalisationConfig | None
) -> tuple[IntensityImage, Components]:
    """Correct `image`, reduce it to the resolution that the networks were trained at, and find its components.

    Args:
        image: The result of `extract_intensity`.
        config: The settings of `correct_formula_image`, or None to omit it.

    Raises:
        InputError: The image has no ink, or too much for one formula.
    """
    image = image.downsample(int(image.estimate_stroke_width() / _MAX_STROKE_WIDTH))
    _check_foreground_size(int(np.count_nonzero(image.intensity >= FOREGROUND_THRESHOLD)), 4 * _MAX_FOREGROUND_PIXELS)
    components = find_components(image.intensity)
    if config and (corrected := correct_formula_image(image, components, config)) is not image:
        image = corrected
        components = find_components(image.intensity)
    _check_component_count(len(components.boxes))
    factor = int(estimate_typical_size(components.boxes.astype(np.float64)) // _MAX_TYPICAL_GLYPH_SIZE) + 1
    if factor > 1:
        image = image.downsample(factor)
        components = find_components(image.intensity)
        _check_component_count(len(components.boxes))
    _check_foreground_size(len(components.foreground.flat_indices), _MAX_FOREGROUND_PIXELS)
    return image, components


def _check_foreground_size(pixel_count: int, max_pixel_count: int) -> None:
    if pixel_count > max_pixel_count:
        raise InputError(f"{NO_FORMULA}: there is too much ink. Crop the image to one formula")


def _check_component_count(component_count: int) -> None:
    if not component_count:
        raise InputError(NO_FORMULA)
    if component_count > MAX_FORMULA_PRIMITIVES:
        raise InputError(
            f"{NO_FORMULA}: too many connected components ({component_count}), "
            f"the limit is {MAX_FORMULA_PRIMITIVES}. Crop the image to one formula"
        )
