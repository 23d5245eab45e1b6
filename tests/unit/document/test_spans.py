import numpy as np
import pytest

from inkmath.document.config import SpanConfig
from inkmath.document.spans import select_math_glyphs

LOGITS = {"M": 6.0, "m": 1.0, "p": -1.0, "P": -6.0}


@pytest.mark.parametrize(
    ("line", "scores", "expected"),
    [
        ("(see f(x))", "PPPP MMMpp", "f(x)"),
        ("(or x+1)", "PPP MMMm", "x+1"),
        ("if x=1, then", "PP MMMm PPPP", "x=1"),
        ("the Gal(E) is", "PPP ppmMMM PP", "Gal(E)"),
        ("there is", "PPmPP PP", ""),
        ("the nth root", "PPP MPP PPPP", "n"),
        ("an ideal b of a ring", "PP PPPPP p PP p PPPP", "b"),
        ("so x □", "PP M M", "x"),
    ],
)
def test_doubtful_glyphs_follow_the_conventions_of_authors(line, scores, expected):
    text = line.replace(" ", "")
    has_space = np.array([index == 0 for word in line.split() for index in range(len(word))])
    logits = np.array([LOGITS[code] for code in scores.replace(" ", "")])
    is_math = select_math_glyphs(text, has_space, logits, SpanConfig())
    assert "".join(np.array(list(text))[is_math]) == expected


def test_formula_closes_the_brackets_of_the_previous_line():
    has_space, logits = np.array([True, False, True, False]), np.array([6.0, -1, -6, -6])
    assert select_math_glyphs("y)is", has_space, logits, SpanConfig(), open_count=1).tolist() == [1, 1, 0, 0]
    assert select_math_glyphs("y)is", has_space, logits, SpanConfig()).tolist() == [1, 0, 0, 0]
