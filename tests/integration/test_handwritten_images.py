"""Photos, scans and screenshots of handwriting, with the shipped weights."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from inkmath import InputError, Pin, Recognizer
from inkmath.cli import main
from inkmath.inputs import coerce_input
from inkmath.models.serialisation import MissingModelError
from inkmath.recognizer import model_registry
from tests.support.handwriting_images import add_ruling, draw_ink, photograph_ruled_paper
from tests.support.synthetic_inputs import (
    FRACTION,
    FRACTION_LATEX,
    PLUS_TWO,
    SYMBOLS,
    jitter_strokes,
    render_formula,
    transform_strokes,
)

LATEX = f"{FRACTION_LATEX} + 2"


def add_tremor(ink):
    """Bend the strokes, as perfectly straight ones pass for sans-serif type."""
    return [stroke + 2.5 * np.sin(stroke[:, ::-1] / 13 + stroke / 17) for stroke in map(np.array, ink)]


INK = add_tremor(jitter_strokes(FRACTION + PLUS_TWO, 0))


def add_specks(image):
    draw = ImageDraw.Draw(image)
    for x, y in ((8, 9), (image.width - 12, 20), (image.width // 2, image.height - 7)):
        draw.circle((x, y), 1, 60)
    return image


def add_frame(image):
    ImageDraw.Draw(image).rectangle((6, 5, image.width - 8, image.height - 6), outline=40, width=2)
    return image


def add_bleed_through(image):
    return Image.fromarray(np.minimum(image, 255 - (255 - np.asarray(image))[:, ::-1] // 7))


SURFACES = {
    "white": lambda: draw_ink(INK),
    "pencil on ruled paper": lambda: add_ruling(draw_ink(INK, level=110), 70),
    "squared paper": lambda: add_ruling(draw_ink(INK), 30, is_squared=True),
    "chalk": lambda: ImageOps.colorize(draw_ink(INK, 70, 8), "white", "darkgreen"),
    "specks": lambda: add_specks(draw_ink(INK)),
    "frame": lambda: add_frame(draw_ink(INK)),
    "bleed-through": lambda: add_bleed_through(draw_ink(INK)),
    "photo": lambda: photograph_ruled_paper(INK, 0),
    "skew": lambda: draw_ink(INK).rotate(11, Image.Resampling.BICUBIC, expand=True, fillcolor=255),
}


@pytest.mark.parametrize("surface", SURFACES)
def test_formula_is_recognised_in_auto_mode(recognizer, surface):
    assert recognizer.recognize(SURFACES[surface](), "auto").latex == LATEX


def test_boxes_and_pins_are_in_the_pixels_of_a_large_skewed_photo(recognizer):
    image = draw_ink(INK, 200, 14).rotate(8, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    result = recognizer.recognize(image, "formula")
    boxes = np.array([symbol.box for symbol in result.symbols])
    assert [*boxes[:, :2].min(0), *boxes[:, 2:].max(0)] == pytest.approx(ImageOps.invert(image).getbbox(), abs=12)
    last_symbol = result.symbols[boxes[:, 0].argmax()]
    for pin in (Pin(box=last_symbol.box, label="z"), Pin(last_symbol.strokes, label="z")):
        assert recognizer.recognize(image, "formula", pins=[pin]).latex == f"{FRACTION_LATEX} + z"


def test_lines_are_recognised_separately(recognizer):
    ink = [
        stroke
        for top, labels in ((0, "x+2=3+3"), (220, "x+3=2+2"))
        for index, label in enumerate(labels)
        for stroke in transform_strokes(SYMBOLS[label], 130 * index, top)
    ]
    latex = recognizer.recognize(draw_ink(jitter_strokes(ink, 0)), "auto").latex
    assert " ".join(latex.split()) == "\\begin{aligned} x + 2 &= 3 + 3 \\\\ x + 3 &= 2 + 2 \\end{aligned}"


def test_only_handwritten_formulas_need_the_non_commercial_model(monkeypatch):
    load_model = model_registry.load_shipped_model

    def load_open_model(component):
        if component in ("formula", "picture-handwriting"):
            raise MissingModelError(component)
        return load_model(component)

    monkeypatch.setattr(model_registry, "load_shipped_model", load_open_model)
    recognizer = Recognizer()
    assert recognizer.recognize(render_formula("\\frac{x^2}{3}+2"), "auto").latex == LATEX
    result = recognizer.recognize(photograph_ruled_paper(SYMBOLS["\\alpha"], 1), "auto")
    assert (result.mode, result.candidates[0].latex) == ("symbol", "\\alpha")
    with pytest.raises(InputError, match="no picture-handwriting model"):
        recognizer.recognize(draw_ink(INK), "auto")


@pytest.mark.parametrize("is_drawn", [False, True])
def test_symbol_taught_from_a_crop_or_a_drawing_changes_the_formula(is_drawn):
    recognizer = Recognizer()
    image = draw_ink(INK)
    symbol = min(recognizer.recognize(image, "formula").symbols, key=lambda symbol: symbol.box[1] + symbol.box[0])
    assert symbol.candidates[0].id == "x"
    recognizer.gallery.add(INK[:2] if is_drawn else image.crop(np.add(symbol.box, [-2, -2, 2, 2]).tolist()), "\\mine")
    assert "\\mine" in recognizer.recognize(image, "formula").latex


def test_formula_box_leaves_out_ruling_and_distant_specks(recognizer):
    page = Image.new("L", (1100, 800), 255)
    page.paste(draw_ink(INK), (500, 300))
    expected_box = np.array(ImageOps.invert(page).getbbox())
    image = coerce_input(add_ruling(add_specks(page), 60))
    margins = (recognizer.get_component("picture-ink").find_formula_box(image) - expected_box) * [-1, -1, 1, 1]
    assert (margins > 5).all() and (margins < 60).all()


def test_ruled_paper_without_writing_is_refused(recognizer):
    with pytest.raises(InputError, match=r"blank|no formula found"):
        recognizer.recognize(add_ruling(Image.new("L", (600, 300), 255), 50), "formula")


def test_search_finds_a_subexpression_in_a_photo(tmp_path, capsys):
    photograph_ruled_paper(INK, 0).save(tmp_path / "notes.jpg")
    assert main(["search", "x^2", str(tmp_path)]) == 0
    assert "notes.jpg" in capsys.readouterr().out


@pytest.mark.full
def test_model_continues_training_on_labelled_images(tmp_path, capsys):
    (notes := tmp_path / "notes").mkdir()
    for name in ("right.png", "wrong.png"):
        draw_ink(INK).save(notes / name)
    (notes / "truth.json").write_text(json.dumps({"right.png": LATEX, "wrong.png": "\\sqrt{y}"}))
    options = ["--part", "picture-handwriting", "--steps", "3", "--source", "own"]
    assert main(["train", str(notes), *options, "--out", str(tmp_path / "model.npz")]) == 0
    output, errors = capsys.readouterr()
    assert "wrong.png" in errors and "right.png" not in errors
    assert "CROHME" in output and "own ink" in output
    assert Recognizer(tmp_path / "model.npz").recognize(draw_ink(INK), "formula").latex == LATEX
