import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from inkmath.formula.writing_order import arrange_strokes
from inkmath.image.tracing import trace_strokes
from tests.support.handwriting_images import draw_ink

CIRCLE = [[np.cos(angle), np.sin(angle)] for angle in np.linspace(0, 2 * np.pi, 40)]


def trace_ink(ink, pen_width=3):
    return arrange_strokes(trace_strokes(np.asarray(draw_ink(ink, 40, pen_width)) < 128))[0]


@pytest.mark.parametrize("pen_width", [2, 3, 4])
@pytest.mark.parametrize(
    ("ink", "expected_count"),
    [
        ([[[0, 0], [1, 1]], [[1, 0], [0, 1]]], 2),
        ([[[0, 0], [1, 0]], [[0.5, 0], [0.5, 1]]], 2),
        ([[[0, 0], [0, 1], [1, 1]]], 1),
        ([CIRCLE], 1),
        ([CIRCLE, [[-1.6, 0], [1.6, 0]]], 2),
    ],
    ids=["crossing", "touching", "corner", "loop", "struck loop"],
)
def test_strokes_are_recovered_with_their_lengths(ink, expected_count, pen_width):
    strokes = trace_ink(ink, pen_width)
    assert len(strokes) == expected_count
    lengths = sorted(abs(np.diff(stroke)).sum() for stroke in strokes)
    expected_lengths = sorted(np.hypot(*np.diff(stroke, axis=0).T).sum() for stroke in ink)
    assert np.divide(lengths, lengths[-1]) == pytest.approx(np.divide(expected_lengths, expected_lengths[-1]), abs=0.12)


def test_fraction_is_ordered_from_left_to_right_and_top_to_bottom():
    denominator, bar, numerator, minus = [[3, 2], [3, 1]], [[4, 0.5], [2, 0.5]], [[3, 0], [3, -1]], [[1, 0.5], [0, 0.5]]
    strokes = trace_ink([denominator, bar, numerator, minus])
    starts = np.array([stroke[0] - strokes[0][0] for stroke in strokes])
    assert starts / starts[1].real * 3 == pytest.approx([0, 3 - 1.5j, 2, 3 + 0.5j], abs=0.1)


@settings(max_examples=60)
@given(arrays(bool, (9, 12)))
def test_every_component_of_any_mask_gets_a_stroke(mask):
    labels, component_count = ndimage.label(mask, np.ones((3, 3)))
    starts = [stroke[0] for stroke in trace_strokes(mask)]
    assert {labels[int(start.imag), int(start.real)] for start in starts} == set(range(1, component_count + 1))
