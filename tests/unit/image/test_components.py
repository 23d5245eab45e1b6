"""Connected components, with scipy.ndimage as the oracle."""

import numpy as np
import pytest
from scipy import ndimage

from inkmath.image.components import (
    FOREGROUND_THRESHOLD,
    collect_components,
    find_foreground_pixels,
    label_components,
    split_components,
)

EIGHT_CONNECTIVITY = np.ones((3, 3))


def assert_labels_match_scipy(intensity):
    pixels = find_foreground_pixels(intensity)
    roots = label_components(pixels, pixels.neighbours >= 0)
    label_map, _ = ndimage.label(intensity >= FOREGROUND_THRESHOLD, EIGHT_CONNECTIVITY)
    assert np.array_equal(pixels.get_coordinates(), label_map.nonzero())
    _, first_indices, inverse = np.unique(label_map[label_map > 0], return_index=True, return_inverse=True)
    assert roots.tolist() == first_indices[inverse].tolist()


@pytest.mark.parametrize("shape", [(1, 50), (50, 1), (60, 80)])
@pytest.mark.parametrize("density", [0, 0.1, 0.4, 0.6, 1])  # 8-connected pixels percolate near 0.4
def test_random_image_labels_match_scipy(shape, density):
    is_foreground = np.random.default_rng(0).random(shape) < density
    assert_labels_match_scipy(np.where(is_foreground, FOREGROUND_THRESHOLD, FOREGROUND_THRESHOLD - 1).astype(np.uint8))


@pytest.mark.parametrize("quarter_turns", range(4))
def test_serpentine_labels_match_scipy(quarter_turns):
    intensity = np.zeros((41, 41), np.uint8)
    intensity[::2] = intensity[1::4, -1] = intensity[3::4, 0] = 255
    assert_labels_match_scipy(np.rot90(intensity, quarter_turns))


@pytest.mark.parametrize(("boundary_column", "expected_areas"), [(4, [10, 14]), (0, [24])])
def test_boundary_splits_a_component_unless_one_side_is_too_small(boundary_column, expected_areas):
    pixels = find_foreground_pixels(np.full((2, 12), 255, np.uint8))
    is_left = pixels.get_coordinates()[1] <= boundary_column
    boundary_logits = np.where(is_left[:, None] != is_left[pixels.neighbours], 1.0, -1.0)
    components = collect_components(pixels, split_components(pixels, boundary_logits))
    assert [len(component) for component in components] == expected_areas


def test_components_are_ordered_from_left_to_right_without_noise():
    intensity = np.zeros((10, 10), np.uint8)
    intensity[0, 7:9] = intensity[8, 1:4] = 255
    intensity[4, 5] = FOREGROUND_THRESHOLD
    pixels = find_foreground_pixels(intensity)
    components = collect_components(pixels, label_components(pixels, pixels.neighbours >= 0))
    columns = pixels.get_coordinates()[1]
    assert [columns[component].tolist() for component in components] == [[1, 2, 3], [7, 8]]
