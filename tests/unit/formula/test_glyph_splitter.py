import numpy as np
import pytest

from inkmath.formula.config import BoundaryConfig
from inkmath.formula.glyph_splitter import COMPONENT_FEATURE_COUNT, GlyphSplitter
from inkmath.formula.image_primitives import ImagePrimitives
from inkmath.image import IntensityImage
from inkmath.image.clutter import find_components
from inkmath.image.components import PATCH_SIZE


def create_primitives():
    """Return a wide and a narrow component, each with a faint column."""
    intensity = np.zeros((14, 40), np.uint8)
    intensity[2:12, 2:23] = intensity[2:12, 28:35] = 255
    intensity[2:12, [12, 31]] = 100
    return ImagePrimitives(IntensityImage(intensity), find_components(intensity))


def create_weights(has_component_classifier):
    """Return classifiers that select a component of over the typical width, and cut to the right of a faint pixel."""
    patch_matrix = np.zeros((4, PATCH_SIZE**2), np.float32)
    patch_matrix[[0, 2], PATCH_SIZE**2 // 2] = patch_matrix[3, PATCH_SIZE**2 // 2 + PATCH_SIZE - 1] = -10
    weights = {"patch0.w": patch_matrix, "patch0.b": np.float32([5, -5, 5, 5])}
    if has_component_classifier:
        component_matrix = np.zeros((1, COMPONENT_FEATURE_COUNT), np.float32)
        component_matrix[0, -2] = 1
        weights |= {"component0.w": component_matrix, "component0.b": np.zeros(1, np.float32)}
    return weights


@pytest.mark.parametrize(("has_component_classifier", "expected"), [(True, [2, 13, 28]), (False, [2, 13, 28, 32])])
def test_only_selected_components_are_split(has_component_classifier, expected):
    splitter = GlyphSplitter(create_weights(has_component_classifier))
    primitives = splitter.split_components(create_primitives(), BoundaryConfig(component_threshold=0, threshold=0))
    assert primitives.boxes[:, 0].tolist() == expected


def test_tokens_of_a_split_component_are_recomputed():
    components = create_primitives()
    components.tokenise_primitives()
    primitives = GlyphSplitter(create_weights(True)).split_components(components, BoundaryConfig(0, 0))
    boxes = primitives.tokenise_primitives().boxes
    assert (boxes[1:, 0] >= boxes[:-1, 2]).all()
