import numpy as np
import pytest

from inkmath import InputError
from inkmath.ink import coerce_ink
from inkmath.ink.gestures import classify_gesture
from tests.support.synthetic_inputs import CIRCLE, SYMBOLS, draw_line, transform_strokes

# x + 2, then 3: strokes 0-1, 2-3, 4 and 5.
ROW = [stroke for index, label in enumerate("x+23") for stroke in transform_strokes(SYMBOLS[label], 150 * index, 0)]
GROUPS = [[0, 1], [2, 3], [4], [5]]


def draw_zigzag(left, top, right, bottom, pass_count=8):
    return draw_line(*((x, (top, bottom)[n % 2]) for n, x in enumerate(np.linspace(left, right, pass_count + 1))))


def classify(strokes, new_stroke, groups=()):
    *ink, stroke = coerce_ink([*strokes, new_stroke])
    return classify_gesture(ink, stroke, groups)


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
def test_scribble_removes_only_the_covered_strokes(scale):
    *strokes, scribble = transform_strokes([*ROW, draw_zigzag(140, -10, 410, 110)], 0, 0, 100)
    strokes, scribble = [np.array(stroke) * scale for stroke in strokes], np.array(scribble) * scale
    assert classify(strokes, scribble) == ("scratch_out", [2, 3, 4])


def test_scribble_on_empty_space_is_ordinary_ink():
    assert classify(ROW, draw_zigzag(0, 200, 100, 300), GROUPS) is None
    assert classify([], draw_zigzag(0, 0, 100, 100)) is None


def test_scribble_over_a_numerator_keeps_the_fraction_bar():
    strokes = [*transform_strokes(SYMBOLS["2"], 100, 0), draw_line((0, 110), (300, 110))]
    assert classify(strokes, draw_zigzag(100, -5, 200, 115)) == ("scratch_out", [0])


def test_scribble_removes_the_dot_of_a_covered_symbol():
    strokes = [draw_line((50, 40), (55, 100)), [[50, 0]]]
    assert classify(strokes, draw_zigzag(20, 30, 80, 105), [[0, 1]]) == ("scratch_out", [0, 1])


def test_filling_an_outline_is_not_a_scratch_out_but_overshooting_it_is():
    square = draw_line((0, 0), (100, 0), (100, 100), (0, 100), (0, 0))
    assert classify([square], draw_zigzag(2, 2, 98, 98, 14), [[0]]) is None
    assert classify([square], draw_zigzag(-20, -25, 120, 125, 14), [[0]]) == ("scratch_out", [0])


@pytest.mark.parametrize(("label", "left", "expected"), [("\\alpha", 0, [0, 1]), ("3", 300, [4]), ("2", 450, [5])])
def test_writing_over_a_symbol_replaces_it(label, left, expected):
    (stroke,) = transform_strokes(SYMBOLS[label], left, 0)
    assert classify(ROW, stroke, GROUPS) == ("overwrite", expected)


def test_second_straight_stroke_overwrites_even_if_the_first_was_merged_into_the_old_symbol():
    first, second = draw_line((310, 0), (390, 100)), draw_line((390, 0), (310, 100))
    assert classify(ROW, first, GROUPS) is None
    assert classify([*ROW, first], second, [[0, 1], [2, 3], [4, 6], [5]]) == ("overwrite", [4])


@pytest.mark.parametrize("strokes", [*SYMBOLS.values(), [*SYMBOLS["+"], CIRCLE], [CIRCLE, *SYMBOLS["+"]], [CIRCLE] * 2])
def test_completing_or_retracing_a_symbol_is_no_gesture(strokes):
    for count in range(1, len(strokes)):
        assert classify(strokes[:count], strokes[count], [list(range(count))]) is None


def test_empty_strokes_keep_their_indices():
    assert classify([[], *ROW], draw_zigzag(290, -10, 410, 110), [[0], [5]]) == ("scratch_out", [5])
    assert classify(ROW, []) is None


def test_group_with_an_unknown_stroke_is_rejected():
    with pytest.raises(InputError, match="below 6"):
        classify(ROW, CIRCLE, [[6]])
