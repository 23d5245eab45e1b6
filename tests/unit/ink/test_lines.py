import numpy as np
import pytest

from inkmath.ink.lines import split_lines


def create_row(left, top, count):
    """Unit boxes, 1.3 apart."""
    return [(left + 1.3 * index, top, left + 1.3 * index + 1, top + 1) for index in range(count)]


def split(boxes):
    return [line.tolist() for line in split_lines(np.array(boxes, float), 1)]


def test_lines_are_split_and_a_late_stroke_joins_its_line():
    boxes = create_row(0, 0, 8) + create_row(0, 2, 8) + create_row(0, 4, 8) + create_row(11, 0, 1)
    assert split(boxes) == [[*range(8), 24], [*range(8, 16)], [*range(16, 24)]]


NUMERATOR, BAR, DENOMINATOR = create_row(0, 0, 8), [(0, 1.6, 10, 1.7)], create_row(0, 2.4, 8)
BRACKETS = [(-1, 0, -0.5, 3.4), (11, 0, 11.5, 3.4)]
SINGLE_LINES = {
    "fraction": NUMERATOR + BAR + DENOMINATOR,
    "fraction with the bar last": NUMERATOR + DENOMINATOR + BAR,
    "fraction after other terms": create_row(-12, 0.6, 9) + NUMERATOR + BAR + DENOMINATOR,
    "matrix": NUMERATOR + DENOMINATOR + BRACKETS,
    "limit": create_row(0, 0, 3) + create_row(0, 1.6, 6) + create_row(4, 0, 6),
    "limit written last": create_row(0, 0, 9) + create_row(0, 1.5, 3),
    "superscript": create_row(0, 2, 3) + create_row(4, 0, 8),
    "subscript": create_row(0, 0, 3) + create_row(4, 2, 8),
}


@pytest.mark.parametrize("name", SINGLE_LINES)
def test_structure_is_not_split(name):
    assert len(split(SINGLE_LINES[name])) == 1


def test_line_after_a_fraction_is_split():
    assert split(SINGLE_LINES["fraction"] + create_row(0, 4.5, 8)) == [[*range(17)], [*range(17, 25)]]
