import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from inkmath import InputError, Pin, Recognizer
from inkmath.limits import MAX_FORMULA_PRIMITIVES
from tests.support.synthetic_inputs import (
    CUSTOM_SYMBOL,
    FRACTION,
    FRACTION_LATEX,
    PLUS_TWO,
    jitter_strokes,
    render_formula,
    transform_strokes,
)

REPEATED_GLYPHS_LATEX = "a + b = \\frac{a}{a^{2} - 1}"


def test_fraction_with_superscript_is_parsed_and_segmented(recognizer):
    result = recognizer.recognize(FRACTION + PLUS_TWO, "formula")
    assert (result.latex, result.typst, result.unicode) == (f"{FRACTION_LATEX} + 2", "(x^2)/3 + 2", "x²/3 + 2")
    assert sorted(symbol.strokes for symbol in result.symbols) == [[0, 1], [2], [3], [4], [5, 6], [7]]


@pytest.mark.parametrize("scale", [0.01, 100])
def test_result_is_invariant_to_scale(recognizer, scale):
    assert recognizer.recognize([np.array(s) * scale for s in FRACTION], "formula").latex == FRACTION_LATEX


def test_delayed_stroke_is_assigned_to_its_symbol(recognizer):
    horizontal_bar, vertical_bar, two = PLUS_TWO
    assert (
        recognizer.recognize([*FRACTION, horizontal_bar, two, vertical_bar], "formula").latex == f"{FRACTION_LATEX} + 2"
    )


@pytest.mark.parametrize("pin", [Pin([0, 1], label="\\aleph"), {"box": [45, 58, 96, 110], "label": "ℵ"}])
def test_pin_overrides_predicted_label_with_any_catalogue_symbol(recognizer, pin):
    assert recognizer.recognize(FRACTION, "formula", pins=[pin]).latex == "\\frac{\\aleph^{2}}{3}"


def test_pins_split_and_merge(recognizer):
    result = recognizer.recognize(FRACTION, "formula", pins=[Pin([0]), Pin([1, 2])])
    assert sorted(symbol.strokes for symbol in result.symbols)[:2] == [[0], [1, 2]]
    with pytest.raises(InputError, match="pin 1"):
        recognizer.recognize(FRACTION, "formula", pins=[Pin([99])])


def test_taught_symbol_is_recognised_in_a_formula():
    recognizer = Recognizer()
    recognizer.gallery.add(jitter_strokes(CUSTOM_SYMBOL, 1), "\\myop")
    assert (
        recognizer.recognize(transform_strokes(CUSTOM_SYMBOL, 80, 94, 56) + PLUS_TWO, "formula").latex == "\\myop + 2"
    )


@pytest.mark.parametrize("seed", range(12))
def test_random_ink_gives_a_tree_that_contains_every_stroke(recognizer, seed):
    rng = np.random.default_rng(seed)
    ink = [rng.normal(size=(rng.integers(1, 9), 2)).cumsum(0) + rng.random(2) * 30 for _ in range(1 + seed * 4)]
    result = recognizer.recognize(ink, "formula")
    assert sorted(n for symbol in result.symbols for n in symbol.strokes) == list(range(len(ink)))
    assert len(result.edges) == len(result.symbols) - 1 and result.latex


def test_too_many_strokes_are_refused(recognizer):
    with pytest.raises(InputError, match=f"the limit is {MAX_FORMULA_PRIMITIVES}"):
        recognizer.recognize([[[n, 0]] for n in range(MAX_FORMULA_PRIMITIVES + 1)], "formula")


@pytest.mark.parametrize("latex", [REPEATED_GLYPHS_LATEX, "E = mc^{2}", "\\sqrt{x + 1} \\leq \\alpha_{i}"])
def test_formula_image_is_recognised_in_both_polarities(recognizer, latex):
    for image in (render_formula(latex), ImageOps.invert(render_formula(latex))):
        assert recognizer.recognize(image, "formula").latex == latex


def test_pin_propagates_to_repeated_glyphs(recognizer):
    image = render_formula("a + b = a - ac")
    first_symbol = recognizer.recognize(image, "formula").symbols[0]
    corrected = recognizer.recognize(image, "formula", pins=[Pin(box=first_symbol.box, label="\\alpha")])
    assert corrected.latex == "\\alpha + b = \\alpha - \\alpha c"


def make_photograph():
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8))
    return noise.resize((640, 480)).filter(ImageFilter.GaussianBlur(6))


def make_prose_image():
    image = Image.new("L", (620, 120), 255)
    text = "The proof is left to the reader, who will find\nthat nothing in these lines is a formula at all."
    ImageDraw.Draw(image).text((10, 10), text, font_size=26)
    return image


@pytest.mark.parametrize("make_image", [make_photograph, make_prose_image])
def test_image_without_a_formula_is_refused_or_gets_a_low_score(recognizer, make_image):
    try:
        assert recognizer.recognize(make_image(), "formula").score < 0.05
    except InputError as error:
        assert "no formula found" in str(error)
