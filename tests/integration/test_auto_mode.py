"""Auto mode, several lines, equation numbers and `convert`."""

import json

import pytest

from inkmath import InputError, Pin, Recognizer, convert
from inkmath.cli import main
from inkmath.recognizer import model_registry
from tests.support.datasets import ROOT
from tests.support.synthetic_inputs import (
    FRACTION,
    FRACTION_LATEX,
    PLUS_TWO,
    SYMBOLS,
    jitter_strokes,
    render_formula,
    transform_strokes,
    write_json_ink,
)


def write_line(labels, top):
    return [
        stroke for index, label in enumerate(labels) for stroke in transform_strokes(SYMBOLS[label], 130 * index, top)
    ]


LINES = write_line("x+2=3+3", 0) + write_line("x+3=2+2", 220)


def test_auto_mode_recognises_a_symbol_without_loading_a_formula_model(monkeypatch):
    loaded_components = []
    load_model = model_registry.load_shipped_model
    monkeypatch.setattr(
        model_registry, "load_shipped_model", lambda name: loaded_components.append(name) or load_model(name)
    )
    recognizer = Recognizer()
    for source in [*SYMBOLS.values(), render_formula("\\alpha"), render_formula("\\div")]:
        result = recognizer.recognize(source, "auto")
        assert result == recognizer.recognize(source)
        assert result.as_dict()["mode"] == "symbol"
    assert loaded_components == ["symbol", "picture", "picture-ink"]


def test_formula_is_recognised_in_auto_mode_and_gets_low_scores_in_symbol_mode(recognizer):
    for source in (FRACTION + PLUS_TWO, render_formula("\\frac{x^2}{3}+2")):
        result = recognizer.recognize(source, "auto")
        assert (result.mode, result.latex) == ("formula", f"{FRACTION_LATEX} + 2")
        assert recognizer.recognize(source).candidates[0].score < 0.05


def test_pins_make_auto_mode_choose_formula(recognizer):
    assert recognizer.recognize(SYMBOLS["x"], "auto", pins=[Pin([0, 1], label="y")]).latex == "y"


def test_taught_symbol_that_looks_like_a_formula_stays_a_symbol():
    recognizer = Recognizer()
    assert recognizer.recognize(FRACTION, "auto").mode == "formula"
    recognizer.gallery.add(jitter_strokes(FRACTION, 1), "\\ratio")
    assert recognizer.recognize(FRACTION, "auto").candidates[0].id == "\\ratio"
    assert recognizer.recognize(LINES[:11], "auto").mode == "formula"


def test_command_chooses_the_mode_of_each_file(tmp_path, capsys):
    files = [write_json_ink(tmp_path / "a.json", SYMBOLS["\\forall"]), write_json_ink(tmp_path / "b.json", FRACTION)]
    assert main(["recognize", "--json", *map(str, files)]) == 0
    symbol, formula = map(json.loads, capsys.readouterr().out.splitlines())
    assert (symbol["mode"], symbol["candidates"][0]["markdown"]) == ("symbol", "$\\forall$")
    assert (formula["mode"], formula["markdown"]) == ("formula", f"${FRACTION_LATEX}$")


def test_lines_are_joined_with_indices_of_the_whole_input(recognizer):
    result = recognizer.recognize([[], *LINES], "formula", pins=[Pin([12, 13], label="y")])
    assert " ".join(result.latex.split()) == "\\begin{aligned} x + 2 &= 3 + 3 \\\\ y + 3 &= 2 + 2 \\end{aligned}"
    assert sorted(index for symbol in result.symbols for index in symbol.strokes) == list(range(1, len(LINES) + 1))
    assert (0, 7, "line") in result.edges


def test_pin_across_two_lines_is_one_symbol(recognizer):
    result = recognizer.recognize(LINES, "formula", pins=[Pin([0, 11])])
    assert [0, 11] in [symbol.strokes for symbol in result.symbols]


def test_only_changed_lines_are_parsed_again(monkeypatch):
    recognizer = Recognizer()
    recognizer.recognize(LINES, "formula")
    line_recognizer = recognizer.get_component("formula")
    recognize_line = line_recognizer.recognize_hypotheses
    stroke_counts = []
    monkeypatch.setattr(
        line_recognizer,
        "recognize_hypotheses",
        lambda ink, *rest: stroke_counts.append(len(ink)) or recognize_line(ink, *rest),
    )
    extended = LINES + transform_strokes(SYMBOLS["3"], 900, 0)
    assert recognizer.recognize(extended, "formula") == Recognizer().recognize(extended, "formula")
    assert stroke_counts == [12]
    recognizer.gallery.add(SYMBOLS["x"], "\\chi")
    recognizer.recognize(extended, "formula")
    assert stroke_counts == [12, 12, 11]


def test_equation_number_goes_to_tag(recognizer):
    result = recognizer.recognize(ROOT / "tests/fixtures/markup/eqno.png", "auto")
    assert (result.latex, result.tag, result.markdown) == ("F = ma", "2.4", "$$F = ma \\tag{2.4}$$")
    result = recognizer.recognize(render_formula("y=f(2)"), "formula")
    assert (result.latex, result.tag) == ("y = f(2)", None)


def test_convert_gives_the_formats_of_recognition(recognizer):
    markup = convert("$\\frac{x²}3$").as_dict()
    result = recognizer.recognize(FRACTION, "formula").as_dict()
    for name in ("latex", "packages", "typst", "unicode", "mathml", "markdown", "tag"):
        assert markup[name] == result[name]
    assert "<mfrac" in markup["preview"] and "data-symbol" not in markup["preview"]
    assert convert("x=1\\tag{3}").tag == "3"
    assert convert("\\begin{pmatrix}1\\\\2\\end{pmatrix}").markdown.startswith("$$\\begin")
    assert convert("").markdown == ""


@pytest.mark.parametrize(("latex", "cause"), [("\\frac{a", "}"), ("\\nonsense", "nonsense"), (None, "string")])
def test_convert_names_the_cause_of_an_error(latex, cause):
    with pytest.raises(InputError, match=cause):
        convert(latex)
