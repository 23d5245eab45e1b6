"""Constructs of handwritten formulas, alternatives and forced alignment, with the shipped weights."""

from pathlib import Path

import numpy as np
import pytest

from inkmath import InputError, Pin
from inkmath.datasets.crohme import LabelledFormula
from inkmath.formula.parser import FormulaParser
from inkmath.models.serialisation import load_shipped_model
from inkmath.training.forced_alignment import align_formula
from inkmath.tree import Relation
from tests.support.synthetic_inputs import (
    CIRCLE,
    FRACTION,
    FRACTION_LATEX,
    PLUS_TWO,
    SYMBOLS,
    draw_curve,
    draw_line,
    transform_strokes,
)

FIXTURES = Path(__file__).parents[1] / "fixtures/ink"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("binom", r"\binom{5}{2}"),
        ("cdot", r"4 \cdot 7"),
        ("celsius", r"37^{\circ}C"),
        ("minutes", "7'28''"),
        ("parallel", r"AB \parallel CD"),
    ],
)
def test_everyday_notation(recognizer, name, expected):
    assert recognizer.recognize(FIXTURES / f"ink_{name}.json", "formula").latex == expected


def test_triangle_is_among_the_first_two_candidates(recognizer):
    first_symbol, *others = recognizer.recognize(FIXTURES / "ink_triangle.json", "formula", 2).symbols
    assert "\\triangle" in [candidate.id for candidate in first_symbol.candidates]
    assert [symbol.candidates[0].id for symbol in others] == list("BCD")


@pytest.mark.parametrize(
    ("opening", "environment"),
    [
        (draw_curve((25, -15), (0, 75), (25, 165)), "pmatrix"),
        (draw_line((22, -15), (0, -15), (0, 165), (22, 165)), "bmatrix"),
        (draw_line((10, -15), (11, 165)), "vmatrix"),
    ],
)
def test_matrix_in_each_kind_of_bracket(recognizer, opening, environment):
    cells = [("2", 40, 0), ("3", 140, 0), ("3", 40, 95), ("2", 140, 95)]
    entries = [stroke for label, left, top in cells for stroke in transform_strokes(SYMBOLS[label], left, top, 55)]
    closing = [(235 - x, y) for x, y in opening]
    expected = f"\\begin{{{environment}}} 2 & 3 \\\\ 3 & 2 \\end{{{environment}}}"
    assert recognizer.recognize([opening, *entries, closing], "formula").latex == expected


def test_ambiguous_ink_lists_alternatives_and_a_pin_removes_them(recognizer):
    result = recognizer.recognize([CIRCLE], "formula", 1)
    readings = [result.latex, *(alternative.latex for alternative in result.alternatives)]
    scores = [result.score, *(alternative.score for alternative in result.alternatives)]
    assert len(set(readings)) == len(readings) and len(set(readings) & {"0", "o", "O"}) >= 2
    assert scores == sorted(scores, reverse=True) and sum(scores) <= 1.00001
    assert len(result.symbols[0].candidates) == 1
    assert recognizer.recognize([CIRCLE], "formula", pins=[Pin([0], label="o")]).alternatives == []


def test_alternatives_of_several_lines_differ_in_one_line(recognizer):
    line = [*transform_strokes([CIRCLE], 0, 20, 45), *PLUS_TWO]
    line_result = recognizer.recognize(line, "formula")
    result = recognizer.recognize([*line, *(np.add(stroke, [0, 400]) for stroke in line)], "formula")
    best, second = line_result.latex, line_result.alternatives[0].latex
    assert f"{best} \\\\ {best}" in result.latex
    assert {alternative.latex for alternative in result.alternatives[:2]} == {
        result.latex.replace(f"{best} \\\\", f"{second} \\\\"),
        result.latex.replace(f"\\\\ {best}", f"\\\\ {second}"),
    }


def align(strokes, latex):
    formula = LabelledFormula("f", "writer", [np.array(stroke, float) for stroke in strokes], [], [], [], None, latex)
    return align_formula(FormulaParser(load_shipped_model("formula")), formula)


def test_alignment_tells_repeated_labels_apart_by_layout():
    aligned = align(FRACTION + PLUS_TWO, FRACTION_LATEX + "+2")
    symbols = dict(zip(aligned.segments, aligned.labels, strict=True))
    assert symbols == {(0, 1): "x", (2,): "2", (3,): "-", (4,): "3", (5, 6): "+", (7,): "2"}
    parents = {aligned.segments[child]: (aligned.labels[parent], relation) for parent, child, relation in aligned.edges}
    assert (parents[2,], parents[7,]) == (("x", Relation.SUP), ("+", Relation.RIGHT))


def test_alignment_follows_the_label_where_the_model_disagrees():
    assert "\\chi" in align(FRACTION, "\\frac{\\chi^2}{3}").labels


@pytest.mark.parametrize("latex", ["a+b=", "\\sqrt{yz}w", "\\frac{x", "1+2+3+4+5"])
def test_alignment_refuses_a_wrong_label(latex):
    with pytest.raises(InputError):
        align(FRACTION, latex)
