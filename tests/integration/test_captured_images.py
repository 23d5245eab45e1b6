"""Screenshots, scans and photos of typeset formulas, with the shipped weights."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from inkmath import InputError
from inkmath.catalogue.formula_symbols import OTHER_GLYPH
from inkmath.cli import main
from inkmath.inputs import coerce_input
from inkmath.training.augmentation.capture_degradation import DEGRADATIONS
from tests.support.synthetic_inputs import render_formula

FIXTURES = Path(__file__).parents[1] / "fixtures/capture"
INTEGRAL = r"u(t) = \int_{0}^{t} \frac{g(s)}{1 + s^{2}}\,ds"
EXPECTED_LATEX = {
    "aligned": r"\begin{aligned} S_{n} &= \sum_{k=1}^{n} k \\ &= \frac{n(n + 1)}{2} \end{aligned}",
    "augmented": r"\left[\begin{array}{cc|c} 1 & 2 & 3 \\ 4 & 5 & 6 \end{array}\right]",
    "beamer_partial": r"\frac{\partial u}{\partial t} = k\frac{\partial^{2}u}{\partial x^{2}}",
    "beamer_x": "f(x) = x^{2} + px",
    "bitmask": INTEGRAL,
    "boxed": r"\boxed{E = mc^{2}}",
    "coloneq": "f(x) := x^{2}",
    "colvec": r"\begin{bmatrix} p \\ q \end{bmatrix}",
    "decimal": "p = 0.05",
    "descenders": INTEGRAL,
    "edge_pixels": "E = mc^{2}",
    "edge_strip": r"x = \frac{-b \pm \sqrt{b^{2} - 4ac}}{2a}",
    "eqno": "F = ma",
    "evalbar": r"\left.\frac{df}{dx}\right|_{x=0} = 1",
    "highlight": INTEGRAL,
    "int_limits": r"\int_{0}^{1} x\,dx",
    "overbrace": r"\overbrace{1 + 1 + \cdots + 1}^{n}",
    "quad": r"a = 1, \qquad b = 2 \quad (n \geq 1)",
    "state": r"\begin{bmatrix} \dot{p} \\ \dot{q} \end{bmatrix} = "
    r"\begin{bmatrix} -\frac{R}{C} & k \\ -k & -\frac{R}{C} \end{bmatrix}\begin{bmatrix} p \\ q \end{bmatrix}",
    "substack": r"\sum_{\substack{i<n \\ j<m}} a_{ij}",
    "succeq": r"A \succeq 0",
    "text": r"x^{2} \geq 0\text{ for all }x \in \mathbb{R}",
    "times_prod": r"z = \prod_{j=1}^{m} p_{j}^{k_{j}}",
    "transparent_margin": r"\frac{a + b}{n} = x^{2} + \sqrt{y}",
    "underbrace": r"\underbrace{x + x + x}_{3x} + y",
    "underbrace_text": r"L = \underbrace{\|y - Xw\|^{2}}_{\text{data fit}} + "
    r"\underbrace{\lambda\|w\|_{1}}_{\text{penalty}}",
    "underscore": r"v_{\mathrm{in}\_a} = 2v_{\mathrm{ref}\_b}",
    "units": r"g = 9.81\,\mathrm{m}\,\mathrm{s}^{-2}",
    "words": r"\text{speed} = \frac{\text{distance}}{\text{time}}",
}
FORMULA = "y = \\frac{a + b}{2} - x^{3} + 7"
FONT_SIZE = 40


@cache
def render_with_margin(latex=FORMULA):
    return ImageOps.expand(render_formula(latex.replace("\\frac", "\\dfrac"), FONT_SIZE), 18, 255)


@pytest.mark.parametrize("name", EXPECTED_LATEX)
def test_fixture_is_recognised_with_its_spaces_and_alignment(recognizer, name):
    result = recognizer.recognize(FIXTURES / f"{name}.png", "auto")
    assert result.latex == EXPECTED_LATEX[name]
    assert result.tag == ("2.4" if name == "eqno" else None)


@pytest.mark.parametrize("command", [r"\boxtimes", r"\curlyvee", r"\circledast"])
def test_glyph_outside_the_classes_is_labelled_by_the_symbol_classifier(recognizer, command):
    assert command not in recognizer.get_component("picture-formula").parser.classes
    result = recognizer.recognize(render_with_margin(f"a {command} b = c"), "formula", top=3000)
    assert result.latex == f"a {command} b = c"
    assert OTHER_GLYPH not in [candidate.id for candidate in result.symbols[1].candidates]


@pytest.mark.parametrize("kind", DEGRADATIONS)
def test_degraded_formula_is_recognised(recognizer, kind):
    images = [DEGRADATIONS[kind](render_with_margin(), FONT_SIZE, np.random.default_rng(seed)) for seed in range(3)]
    assert [recognizer.recognize(image, "formula").latex for image in images] == [FORMULA] * 3


@pytest.mark.parametrize("kind", ["noise", "uneven light", "edge strips", "edge pixels", "window shadow"])
def test_degraded_symbol_is_recognised(recognizer, kind):
    image = DEGRADATIONS[kind](render_with_margin("\\xi"), FONT_SIZE, np.random.default_rng(0))
    assert recognizer.recognize(image).candidates[0].latex == "\\xi"


@pytest.mark.parametrize("angle", [-15, 4, 12])
def test_boxes_and_pins_of_a_skewed_formula_are_in_original_pixels(recognizer, angle):
    image = render_with_margin().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    result = recognizer.recognize(image, "formula")
    boxes = np.array([symbol.box for symbol in result.symbols])
    ink_box = image.point(lambda level: 255 * (level < 200)).getbbox()
    assert result.latex == FORMULA
    assert [*boxes[:, :2].min(0), *boxes[:, 2:].max(0)] == pytest.approx(ink_box, abs=3)
    pin = {"box": boxes[boxes[:, 0].argmax()].tolist(), "label": "z"}
    assert recognizer.recognize(image, "formula", pins=[pin]).latex == FORMULA.replace("7", "z")


@pytest.mark.parametrize("latex", ["e^{x^{y}}", "a_{ji}", "x^{-1}"])
def test_short_formula_with_aligned_scripts_is_not_rotated(recognizer, latex):
    assert recognizer.recognize(render_with_margin(latex), "formula").latex == latex


def test_prose_is_refused_with_its_cause(recognizer):
    lines = [
        "The sum of the two terms is found when",
        "we put x = 1 in the second of these",
        "equations and then add them",
    ]
    image = Image.new("L", (700, 150), 255)
    for index, line in enumerate(lines):
        image.paste(render_formula(f"\\mathrm{{{line.replace(' ', '\\ ')}}}", 24), (5, 45 * index))
    with pytest.raises(InputError, match="looks like text"):
        recognizer.recognize(image, "formula")


@pytest.mark.parametrize("mode", ["symbol", "formula"])
def test_noise_and_blank_paper_are_refused(recognizer, mode):
    rng = np.random.default_rng(0)
    blank = Image.new("L", (300, 120), 255)
    strip = blank.copy()
    ImageDraw.Draw(strip).rectangle((0, 0, 2, 120), 0)
    noise = Image.fromarray(rng.integers(256, size=(120, 300), dtype=np.uint8))
    for image in (noise, strip, DEGRADATIONS["uneven light"](blank, 30, rng), DEGRADATIONS["noise"](blank, 30, rng)):
        with pytest.raises(InputError, match=r"blank|no formula found"):
            recognizer.recognize(image, mode)


def test_two_edges_of_an_empty_card_are_not_an_equals_sign(recognizer):
    image = Image.new("L", (260, 180), 255)
    for top in (30, 146):
        ImageDraw.Draw(image).rectangle((30, top, 230, top + 3), 0)
    with pytest.raises(InputError, match="no formula found"):
        recognizer.get_component("picture-formula").recognize(coerce_input(image), "default", 1, [])


def test_command_reports_a_doubtful_result_on_standard_error(tmp_path, capsys):
    render_with_margin().save(tmp_path / "clear.png")
    render_formula("x^2 + y").rotate(50, expand=True, fillcolor=255).save(tmp_path / "rotated.png")
    main(["recognize", "--mode", "formula", str(tmp_path / "clear.png"), str(tmp_path / "rotated.png")])
    errors = capsys.readouterr().err
    assert "rotated.png: the result is doubtful" in errors
    assert "clear.png" not in errors
