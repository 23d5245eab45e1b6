"""The JavaScript interface, and the trimmed Python behind it."""

import json

import numpy as np
import pytest
from PIL import Image

from inkmath import Recognizer
from inkmath.datasets.ink_dataset import load_ink_dataset
from inkmath.models import serialise_model
from inkmath.training.experiments.davila import fit_model
from inkmath.training.trainers.classical import GRIDS, ClassicalConfig
from tests.support.synthetic_inputs import (
    FRACTION,
    SYMBOLS,
    encode_image,
    format_annotated_fraction,
    format_inkml,
    jitter_strokes,
    render_formula,
    write_dataset,
)

INKS = [jitter_strokes(ink, seed) for ink in SYMBOLS.values() for seed in range(3)]
PREDICT_TOP_LABELS = """async ([model, inks]) => {
  const customRecognizer = await inkmath.createRecognizer({ model });
  const results = await Promise.all(inks.map((ink) => customRecognizer.recognize(ink)));
  customRecognizer.dispose();
  return results.map(({ candidates }) => candidates[0].id);
}"""


def test_browser_results_match_cpython_for_every_input_type(api_page, recognizer):
    expected = recognizer.recognize(SYMBOLS["\\alpha"], top=1).as_dict()["candidates"][0]
    actual = api_page.evaluate("(ink) => recognizer.recognize(ink, { top: 1 })", SYMBOLS["\\alpha"])["candidates"]
    assert actual == [pytest.approx(expected, abs=1e-4)]
    files = [encode_image(render_formula("x^{2} + \\frac{a}{b}")), json.dumps({"strokes": FRACTION}).encode("utf-16")]
    for name in ("utf-8", "utf-16", "cp1252", "shift_jis"):
        files.append(f'<?xml version="1.0" encoding="{name}"?>{format_inkml(FRACTION)}'.encode(name))
    for data in files:
        expected = json.loads(json.dumps(recognizer.recognize(data, "formula").as_dict()))
        actual = api_page.evaluate(
            "(b) => recognizer.recognize(new Blob([Uint8Array.from(b)]), { mode: 'formula' })", [*data]
        )
        assert {**actual, "symbols": 0, "score": 0} == {**expected, "symbols": 0, "score": 0}


def test_bad_input_is_rejected_and_the_worker_keeps_running(api_page):
    for call, cause in {
        "[]": "no ink",
        "null": "strokes",
        "[[[NaN, 1]]]": "finite",
        "[[[0, 0]]], { mode: 'word' }": "unknown mode",
        "[[[0, 0]]], { vocabulary: ['nonsense'] }": "nonsense",
        "[[[0, 0]]], { mode: 'formula', pins: [7] }": "pin 1",
        "[Array(200001).fill([0, 0])]": "points: the limit is 200,000",
    }.items():
        assert cause in api_page.evaluate(f"recognizer.recognize({call}).catch((error) => error.message)")
    model = "inkmath.createRecognizer({ model: new Blob(['PK']) }).catch((error) => error.message)"
    assert "not an inkmath model" in api_page.evaluate(model)
    assert api_page.evaluate("recognizer.recognize([[[0, 0]]], { vocabulary: ['.'] })")["candidates"][0]["id"] == "."


def test_each_of_davilas_classifiers_runs_in_the_browser(api_page, server, tmp_path):
    samples = load_ink_dataset([write_dataset(tmp_path / "ink.jsonl")]).samples
    for name in GRIDS:
        server.extra_files[f"{name}.npz"] = model = serialise_model(fit_model(ClassicalConfig(name), samples, {}))
        expected = [result.candidates[0].id for result in Recognizer(model).recognize_symbols(INKS)]
        assert api_page.evaluate(PREDICT_TOP_LABELS, [f"{name}.npz", INKS]) == expected
        assert np.mean(expected == np.repeat(list(SYMBOLS), 3)) > 0.8


@pytest.mark.first_visit
def test_a_return_visit_starts_from_the_snapshot_and_recovers_from_a_corrupt_one(api_page):
    restart_and_recognize = """async (ink) => {
      recognizer.dispose();
      window.recognizer = await inkmath.createRecognizer();
      return (await recognizer.recognize(ink, { mode: "formula" })).latex;
    }"""
    api_page.evaluate("""async () => {
      const listCached = async () => (await caches.open("inkmath-snapshot")).keys();
      while (!(await listCached()).length) await new Promise(requestAnimationFrame);
    }""")
    assert api_page.evaluate(restart_and_recognize, SYMBOLS["2"]) == "2"
    api_page.evaluate(
        "caches.open('inkmath-snapshot').then(async (c) => c.put((await c.keys())[0], new Response('bad')))"
    )
    assert api_page.evaluate(restart_and_recognize, SYMBOLS["2"]) == "2"


def test_large_images_saved_pins_and_animations(api_page, server, recognizer):
    photo = Image.new("L", (8000, 6000), 255)
    photo.paste(render_formula("a + x^{2}", 120), (5000, 4000))
    server.extra_files["photo.png"] = encode_image(photo)
    server.extra_files["pinned.inkml"] = format_annotated_fraction().replace('"truth">3<', '"inkmath-pin">z<')
    server.extra_files["animation.gif"] = encode_image(
        render_formula("x"), "GIF", save_all=True, append_images=[render_formula("x").rotate(90)]
    )
    recognize_file = """async ([url, type]) => {
      const file = new Blob([await (await fetch(url)).blob()], { type });
      return recognizer.recognize(file, { mode: "formula" }).catch((error) => error.message);
    }"""
    result = api_page.evaluate(recognize_file, ["photo.png", "image/png"])
    assert result["latex"] == "a + x^{2}"
    expected_boxes = [symbol.box for symbol in recognizer.recognize(photo, "formula").symbols]
    np.testing.assert_allclose([symbol["box"] for symbol in result["symbols"]], expected_boxes, atol=6)
    assert api_page.evaluate(recognize_file, ["pinned.inkml", ""])["latex"] == "\\frac{x^{2}}{z}"
    assert "animated" in api_page.evaluate(recognize_file, ["animation.gif", "image/gif"])
