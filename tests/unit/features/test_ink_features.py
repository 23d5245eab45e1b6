"""The expected values are derived from the definitions in Davila's paper, for ink scaled to -1..1."""

import numpy as np
import pytest
from pytest import approx

from inkmath.features import INK_FEATURE_EXTRACTORS, davila
from inkmath.ink import coerce_ink, preprocess_ink
from tests.support.synthetic_inputs import SYMBOLS, draw_line

DIAGONAL, BAR = [draw_line((0, 0), (1, 1))], [draw_line((0, 0), (1, 0))]
CORNER = [draw_line((0, 0), (0, 1), (1, 1))]


def extract_features(extractor, strokes):
    return extractor(preprocess_ink([coerce_ink(strokes)]))[0]


def test_davila_feature_count_is_102():
    extractors = (
        davila.extract_global_features,
        davila.extract_crossings,
        davila.extract_fuzzy_histogram,
        davila.extract_fuzzy_orientations,
    )
    assert [len(extract_features(extractor, BAR)) for extractor in extractors] == [11, 30, 25, 36]
    assert len(extract_features(davila.extract_davila_features, BAR)) == 102


@pytest.mark.parametrize(
    ("strokes", "expected"),
    [
        # Strokes, aspect, centre, covariance; then total and mean of turning, length and sharp points.
        (DIAGONAL, [1, 0.5, 0, 0, 1 / 3, 0, 0, 8**0.5, 8**0.5, 2, 2]),
        (SYMBOLS["="], [2, 0.75, 0, 0, 0, 0, 0, 4, 2, 4, 2]),
        (CORNER, [1, 0.5, -0.5, 0.5, 0.25, np.pi / 2, np.pi / 2, 4, 4, 3, 3]),
        ([[[7, 7]]], [1, 0.5, 0, 0, 0, 0, 0, 0, 0, 2, 2]),
    ],
)
def test_global_features(strokes, expected):
    assert extract_features(davila.extract_global_features, strokes) == approx(expected, abs=0.02, rel=0.02)


def test_diagonal_crosses_each_region_once_at_its_centre():
    centres = [-0.8, -0.4, 0, 0.4, 0.8]
    assert extract_features(davila.extract_crossings, DIAGONAL) == approx(([1] * 5 + centres + centres) * 2, abs=1e-4)


def test_equals_sign_crosses_vertical_lines_twice_and_horizontal_lines_never():
    expected = np.repeat([0, 1, -1, 2, -1 / 3, 1 / 3], 5)
    assert extract_features(davila.extract_crossings, SYMBOLS["="]) == approx(expected, abs=1e-4)


def test_histogram_of_a_bar_is_in_the_middle_row():
    expected = np.outer([0, 0, 1, 0, 0], [1 / 8, 1 / 4, 1 / 4, 1 / 4, 1 / 8])
    assert extract_features(davila.extract_fuzzy_histogram, BAR) == approx(expected.ravel(), abs=0.007)


def test_orientations_of_a_plus():
    expected = np.zeros((3, 3, 4))
    expected[1, :, 0] = expected[:, 1, 2] = [1 / 8, 1 / 4, 1 / 8]
    assert extract_features(davila.extract_fuzzy_orientations, SYMBOLS["+"]) == approx(expected.ravel(), abs=0.002)


def test_angle_between_two_orientation_bins_is_interpolated():
    slope = [draw_line((0, 0), (1000, 1000 * np.tan(np.pi / 8)))]
    assert extract_features(davila.extract_fuzzy_orientations, slope).reshape(9, 4).sum(0) == approx(
        [0.5, 0.5, 0, 0], abs=0.002
    )


@pytest.mark.parametrize("name", INK_FEATURE_EXTRACTORS)
def test_batched_features_equal_per_sample_features(name):
    inks = [*SYMBOLS.values(), [[[0, 0]]]]
    batched = INK_FEATURE_EXTRACTORS[name](preprocess_ink([coerce_ink(ink) for ink in inks]))
    assert batched == approx(np.array([extract_features(INK_FEATURE_EXTRACTORS[name], ink) for ink in inks]), abs=2e-3)
