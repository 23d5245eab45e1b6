"""Split connected components in which glyphs touch.

A component classifier selects those that may be several glyphs. A boundary classifier then scores the links between
their pixels, which is the expensive step.
"""

from itertools import compress

import numpy as np

from ..arrays import Bytes, Floats, Indices, Mask, iter_batch_slices
from ..features.glyphs import GLYPH_FEATURE_COUNT
from ..image.components import NEIGHBOUR_OFFSETS, PATCH_SIZE, collect_components, split_components
from ..limits import MAX_FORMULA_PRIMITIVES
from ..models.layers import Weights, apply_mlp, validate_mlp
from .config import BoundaryConfig
from .image_primitives import ImagePrimitives

COMPONENT_FEATURE_COUNT = GLYPH_FEATURE_COUNT + 2
_PATCH_BATCH_SIZE = 1024


def predict_boundary_logits(weights: Weights, patches: Bytes) -> Floats:
    """Run the boundary classifier on `patches`, of shape (pixel_count, PATCH_SIZE ** 2).

    Returns:
        The logit that each neighbour belongs to another glyph, shape (pixel_count, len(NEIGHBOUR_OFFSETS)).
    """
    logits: Floats = apply_mlp(weights, "patch", patches.astype(np.float32) * np.float32(1 / 128) - 0.5)
    return logits


def extract_component_features(primitives: ImagePrimitives) -> Floats:
    """Return each primitive's glyph features and relative size, shape (primitive_count, COMPONENT_FEATURE_COUNT)."""
    tokens = primitives.tokenise_primitives()
    log_sizes = np.log(tokens.boxes[:, 2:] - tokens.boxes[:, :2] + 0.1)
    return np.concatenate([tokens.features, 2 * log_sizes], 1)


class GlyphSplitter:
    """The component and boundary classifiers of a `picture-formula` model.

    Args:
        weights: The MLPs `patch` and `component`. Without the latter, as in version 0.1.0, every component is scored.
    """

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._has_component_classifier = any(name.startswith("component") for name in weights)
        validate_mlp(weights, "patch", PATCH_SIZE**2, len(NEIGHBOUR_OFFSETS))
        if self._has_component_classifier:
            validate_mlp(weights, "component", COMPONENT_FEATURE_COUNT, 1)

    def split_components(self, primitives: ImagePrimitives, config: BoundaryConfig) -> ImagePrimitives:
        """Split the components that may be several glyphs, and again at lower thresholds while they plainly are."""
        is_suspect = np.ones(len(primitives.ids), bool)
        if self._has_component_classifier:
            is_suspect = self._predict_component_logits(primitives) > config.component_threshold
        if not is_suspect.any():
            return primitives
        selection = _select_pixels(primitives, is_suspect)
        boundary_logits = np.full(primitives.foreground.neighbours.shape, -np.inf, np.float32)
        for batch in iter_batch_slices(len(selection), _PATCH_BATCH_SIZE):
            patches = primitives.foreground.extract_patches(selection[batch])
            boundary_logits[selection[batch]] = predict_boundary_logits(self._weights, patches)
        primitives = _split_selected(primitives, is_suspect, boundary_logits - config.threshold)

        for threshold in config.lower_thresholds if self._has_component_classifier else ():
            is_suspect = self._predict_component_logits(primitives) > config.repeat_threshold
            if not is_suspect.any():
                break
            primitives = _split_selected(primitives, is_suspect, boundary_logits - threshold)
        return primitives

    def _predict_component_logits(self, primitives: ImagePrimitives) -> Floats:
        logits: Floats = apply_mlp(self._weights, "component", extract_component_features(primitives))
        return logits[:, 0]


def _select_pixels(primitives: ImagePrimitives, is_selected: Mask) -> Indices:
    return np.sort(np.concatenate(list(compress(primitives.pixel_indices, is_selected))))


def _split_selected(primitives: ImagePrimitives, is_selected: Mask, boundary_logits: Floats) -> ImagePrimitives:
    """Cut the links with positive `boundary_logits`, shape (pixel_count, 4), unless that gives too many primitives."""
    selection = _select_pixels(primitives, is_selected)
    pixels = primitives.foreground.select(selection)
    roots = split_components(pixels, boundary_logits[selection])
    components = [selection[indices] for indices in collect_components(pixels, roots)]
    components += compress(primitives.pixel_indices, ~is_selected)
    if not len(primitives.ids) < len(components) <= MAX_FORMULA_PRIMITIVES:
        return primitives
    return primitives.replace_components(components)
