import numpy as np
import pytest

from inkmath import InputError
from tests.support.synthetic_inputs import SYMBOLS, transform_strokes


@pytest.mark.parametrize("latex", ["\\alpha", "\\rightarrow", "\\infty", "\\mathbb{R}", "\\forall", "2", "x", "+", "="])
def test_common_command_ranks_first_and_tolerates_scale_and_stroke_order(recognizer, latex):
    reversed_ink = [stroke[::-1] for stroke in SYMBOLS[latex][::-1]]
    assert recognizer.recognize(SYMBOLS[latex]).candidates[0].latex == latex
    assert latex in [
        c.latex for c in recognizer.recognize(transform_strokes(reversed_ink, -9, 9, 4000), top=5).candidates
    ]


def test_dots_and_relative_stroke_positions_distinguish_symbols(recognizer):
    dot_inks = {".": [[[5, 5]]], ":": [[[5, 5]], [[5, 45]]], "\\ldots": [[[0, 5]], [[30, 5]], [[60, 5]]]}
    inks = dot_inks | {name: SYMBOLS[name] for name in ("\\therefore", "\\top", "\\perp")}
    for name, ink in inks.items():
        assert recognizer.recognize(ink, vocabulary=list(inks)).candidates[0].id == name


def test_result_has_the_documented_fields(recognizer):
    candidates = recognizer.recognize(SYMBOLS["\\alpha"]).as_dict()["candidates"]
    names = {"latex": "\\alpha", "package": None, "latex_mode": "math", "typst": "alpha", "unicode": "α"}
    assert candidates[0].items() >= (names | {"mathml": "<mi>α</mi>"}).items()
    scores = [candidate["score"] for candidate in candidates]
    assert len({c["id"] for c in candidates}) == 10 and scores == sorted(scores, reverse=True) and sum(scores) <= 1.001


def test_vocabulary_restricts_the_candidates(recognizer):
    assert {c.id for c in recognizer.recognize(SYMBOLS["\\alpha"], top=50, vocabulary="digits").candidates} == {
        *"0123456789"
    }
    candidates = recognizer.recognize(SYMBOLS["\\alpha"], top=200, vocabulary="typst").candidates
    assert sum(bool(candidate.typst) for candidate in candidates) == 200


def test_scribble_gets_a_low_score(recognizer):
    scribble = np.random.default_rng(0).normal(size=(3, 25, 2)).cumsum(1)
    assert recognizer.recognize(list(scribble)).candidates[0].group_score < 0.35


def test_explanation_is_a_one_to_one_point_matching(recognizer):
    same_symbol, other_symbol = (recognizer.explain(SYMBOLS["\\alpha"], label) for label in ("\\alpha", "\\top"))
    assert sorted(same_symbol["partners"]) == list(range(len(same_symbol["input"]["points"])))
    assert len(same_symbol["input"]["histograms"][0]) == 60 and same_symbol["distance"] < other_symbol["distance"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mode": "word"}, "mode"),
        ({"top": 0}, "top"),
        ({"vocabulary": "klingon"}, "klingon"),
        ({"vocabulary": []}, "vocabulary"),
        ({"vocabulary": [1]}, "vocabulary"),
    ],
)
def test_invalid_options_are_refused_with_cause(recognizer, options, cause):
    with pytest.raises(InputError, match=cause):
        recognizer.recognize(SYMBOLS["2"], **options)
