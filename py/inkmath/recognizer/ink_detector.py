"""The `picture-ink` model component: which pixels of an image are ink, and whether that ink is handwriting.

The MLP `ink` classifies one pixel. For the style, the MLP `patch` embeds a sample of ink pixels, and the MLP `style`
classifies their mean embedding.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask, Points, iter_batch_slices
from ..features.ink_pixels import PIXEL_FEATURE_COUNT, SHAPE_FEATURE_COUNT, InkPixels
from ..formula.geometry import estimate_typical_size
from ..formula.writing_order import compute_traced_boxes
from ..image import IntensityImage
from ..image.capture import Capture
from ..image.filters import compute_quantile
from ..image.tracing import trace_strokes
from ..models import Model
from ..models.layers import Weights, apply_mlp, relu, validate_mlp
from .handwriting_config import InkDetectorConfig

_BATCH_SIZE = 4096  # pixels
_BACKGROUND_LOGIT = -6.0
_MIN_STYLE_DARKNESS = 100
_MIN_STYLE_INK_LOGIT = -3.0  # leaves out ruling, but not the edges of strokes
_STYLE_SAMPLE_COUNT = 256


class TracedStrokes(NamedTuple):
    """The centre lines of an image's ink, in no particular order or direction."""

    strokes: list[Points]  # in the pixels of the original image
    pen_width: float  # in the same pixels


def sample_dark_pixels(pixels: InkPixels, count: int) -> Indices:
    """Return the flat indices of at most `count` dark pixels, evenly spaced in raster order."""
    dark_pixels = pixels.candidates[pixels.darkness.take(pixels.candidates) > _MIN_STYLE_DARKNESS]
    positions = np.linspace(0, len(dark_pixels) - 1, min(count, len(dark_pixels))).astype(np.intp)
    sample: Indices = dark_pixels[positions]
    return sample


def predict_style_logits(weights: Weights, features: Any) -> Any:
    """Return the logit of handwriting, shape (...,), from `features` (..., pixel_count, SHAPE_FEATURE_COUNT)."""
    return apply_mlp(weights, "style", relu(apply_mlp(weights, "patch", features)).mean(-2))[..., 0]


class InkAnalysis:
    """The results for one image. Each is computed on first use."""

    def __init__(self, capture: Capture, weights: Weights, config: InkDetectorConfig) -> None:
        self.pixels = InkPixels(capture)
        self._weights = weights
        self._config = config

    @cached_property
    def handwriting_logit(self) -> float:
        """The log odds that the ink is handwritten rather than typeset."""
        indices = sample_dark_pixels(self.pixels, _STYLE_SAMPLE_COUNT)
        if not len(indices):
            return -np.inf
        ink_logits = apply_mlp(self._weights, "ink", self.pixels.extract_features(indices))[:, 0]
        is_ink = ink_logits >= min(_MIN_STYLE_INK_LOGIT, compute_quantile(ink_logits, 0.9))
        return float(predict_style_logits(self._weights, self.pixels.extract_shape_features(indices[is_ink])))

    @cached_property
    def ink_logits(self) -> Floats:
        """The log odds that each pixel is near the middle of a stroke, with the shape of `pixels.darkness`."""
        logits = np.full(self.pixels.darkness.shape, _BACKGROUND_LOGIT, np.float32)
        candidates = self.pixels.candidates
        for batch in iter_batch_slices(len(candidates), _BATCH_SIZE):
            features = self.pixels.extract_features(candidates[batch])
            logits.ravel()[candidates[batch]] = apply_mlp(self._weights, "ink", features)[:, 0]
        return logits

    @cached_property
    def traced(self) -> TracedStrokes:
        """The strokes at the default threshold."""
        return self.trace_strokes(self._config.ink_threshold)

    @cached_property
    def main_strokes(self) -> list[Points]:
        """The largest cluster of `traced`, without distant specks and other writing."""
        strokes = self.traced.strokes
        if not strokes:
            return []
        lengths = np.array([len(stroke) for stroke in strokes])
        boxes = compute_traced_boxes(strokes)
        is_selected = _select_largest_cluster(boxes / self.measure_unit(boxes), lengths, self._config.max_cluster_gap)
        return [strokes[index] for index in np.flatnonzero(is_selected).tolist()]

    def measure_unit(self, boxes: Floats) -> float:
        """Return the typical size of the strokes with these `boxes`, shape (stroke_count, 4), ignoring dots."""
        sizes = (boxes[:, 2:] - boxes[:, :2]).max(1)
        return max(
            estimate_typical_size(boxes[sizes >= min(2 * self.traced.pen_width, float(sizes.max()))]),
            self.traced.pen_width,
        )

    def trace_strokes(self, threshold: float) -> TracedStrokes:
        """Trace the pixels whose logit exceeds `threshold`."""
        is_ink: Mask = self.ink_logits > threshold
        rows, columns = np.flatnonzero(is_ink.any(1)), np.flatnonzero(is_ink.any(0))
        if not len(rows):
            return TracedStrokes([], 0)
        corner = complex(max(int(columns[0]) - 1, 0), max(int(rows[0]) - 1, 0))
        logits = self.ink_logits[int(corner.imag) : rows[-1] + 2, int(corner.real) : columns[-1] + 2]
        strokes = self._trace_confident_strokes(logits, threshold)
        if strokes and estimate_typical_size(compute_traced_boxes(strokes)) < self._config.min_typical_size:
            enlarged_logits = _double_resolution(logits.clip(_BACKGROUND_LOGIT, -_BACKGROUND_LOGIT))
            strokes = [stroke / 2 for stroke in self._trace_confident_strokes(enlarged_logits, threshold)]
        capture = self.pixels.capture
        scale = capture.scale * self.pixels.reduction
        origin = complex(*capture.origin) + corner * scale
        length = sum(float(abs(np.diff(stroke)).sum()) + 1 for stroke in strokes) or 1
        pen_width = np.count_nonzero(is_ink) / length + 1  # the network marks the middle of a stroke only
        return TracedStrokes([stroke * scale + origin for stroke in strokes], pen_width * scale)

    def _trace_confident_strokes(self, logits: Floats, threshold: float) -> list[Points]:
        return [
            stroke
            for stroke in trace_strokes(logits > threshold)
            if logits[stroke.imag.astype(np.intp), stroke.real.astype(np.intp)].max() > self._config.min_peak_logit
        ]


class InkDetector:
    """Analyses images. The last analysis is cached, because the mode, the style and the formula all need it."""

    def __init__(self, model: Model, config: InkDetectorConfig) -> None:
        self._weights = model.arrays
        self.config = config
        validate_mlp(self._weights, "ink", PIXEL_FEATURE_COUNT, 1)
        validate_mlp(self._weights, "style", validate_mlp(self._weights, "patch", SHAPE_FEATURE_COUNT), 1)
        self._cached: tuple[IntensityImage, InkAnalysis] | None = None

    def analyse_image(self, image: IntensityImage) -> InkAnalysis:
        """Analyse the capture of `image`, or its intensity if it has none, as an example in a gallery."""
        if not self._cached or self._cached[0] is not image:
            capture = image.capture or _create_white_capture(image)
            self._cached = image, InkAnalysis(capture, self._weights, self.config)
        return self._cached[1]

    def find_formula_box(self, image: IntensityImage) -> list[float] | None:
        """Return x0, y0, x1, y1 around the largest cluster of ink in `image`, in original pixels, or None."""
        analysis = self.analyse_image(image)
        if not analysis.main_strokes:
            return None
        boxes = compute_traced_boxes(analysis.main_strokes)
        capture = analysis.pixels.capture
        margin = self.config.crop_margin * analysis.measure_unit(boxes)
        low = np.maximum(boxes[:, :2].min(0) - margin, 0)
        high = np.minimum(
            boxes[:, 2:].max(0) + margin, np.multiply(capture.grey.shape[::-1], capture.scale) + capture.origin
        )
        return [*low.tolist(), *high.tolist()]


def _create_white_capture(image: IntensityImage) -> Capture:
    margin = max(image.intensity.shape) // 4 + 2
    x, y = (coordinate - margin * image.scale for coordinate in image.origin)
    return Capture(255 - np.pad(image.intensity, margin), (x, y), image.scale)


def _double_resolution(values: Floats) -> Floats:
    """Interpolate bilinearly, from (height, width) to (2 * height, 2 * width)."""
    for _ in range(2):
        repeated = np.concatenate([values[:1], values.repeat(2, 0), values[-1:]])
        values = (repeated[1:-1] / 2 + (repeated[:-2] + repeated[2:]) / 4).T
    return values


def _select_largest_cluster(boxes: Floats, lengths: Indices, max_gap: float) -> Mask:
    """Link the `boxes` whose gaps are below `max_gap`, or half of it vertically, and select the longest cluster."""
    is_unvisited = np.ones(len(boxes), bool)
    best_cluster = ~is_unvisited
    while lengths[is_unvisited].sum() > lengths[best_cluster].sum():
        before = is_unvisited.copy()
        pending = [int((lengths * is_unvisited).argmax())]
        while pending:
            box = boxes[pending.pop()]
            is_near = (np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]) < (max_gap, max_gap / 2)).all(1)
            pending += np.flatnonzero(is_near & is_unvisited).tolist()
            is_unvisited &= ~is_near
        best_cluster = max(best_cluster, before & ~is_unvisited, key=lambda cluster: lengths[cluster].sum())
    return best_cluster
