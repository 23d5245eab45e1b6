import pytest

from inkmath import Recognizer
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, SYMBOLS, draw_line

VERTICAL_BAR = [draw_line((50, 0), (50, 100))]


def get_scores(recognizer, vocabulary, field):
    candidates = recognizer.recognize(VERTICAL_BAR, top=2000, vocabulary=vocabulary).candidates
    return {candidate.id: getattr(candidate, field) for candidate in candidates}


def test_listed_symbols_have_the_probability_ratio_of_their_homoglyph_groups(recognizer):
    default = get_scores(recognizer, "default", "group_score")
    listed = get_scores(recognizer, ["/", "(", "l"], "score")
    assert listed.keys() == {"/", "(", "l"}
    assert listed["/"] / listed["("] == pytest.approx(default["/"] / default["("], rel=0.02)


def test_unlisted_homoglyphs_add_to_the_listed_symbol(recognizer):
    alone = get_scores(recognizer, ["\\textbar", "1"], "score")
    together = get_scores(recognizer, ["\\textbar", "|", "1"], "score")
    assert alone["\\textbar"] == pytest.approx(sum(together.values()) - together["1"], abs=1e-3)
    assert together["\\textbar"] < alone["\\textbar"] / 2


def test_list_may_name_a_taught_label():
    recognizer = Recognizer()
    recognizer.gallery.add(CUSTOM_SYMBOL, "\\myop")
    recognizer.gallery.add(SYMBOLS["\\perp"], None)
    results = recognizer.recognize_symbols([CUSTOM_SYMBOL, SYMBOLS["\\perp"]], vocabulary=["\\myop", "\\bot", "x"])
    assert [result.candidates[0].id for result in results] == ["\\myop", "\\bot"]
