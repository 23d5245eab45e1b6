"""Every Python and command-line name in the documentation of release 0.1.0 still works.

Later documentation may drop a name, but this file may not. tests/e2e/test_released_interface.py covers the browser.
"""

import importlib
import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import inkmath
from inkmath.cli import main
from inkmath.cli.arguments import build_parser
from inkmath.search import search
from inkmath.training.estimators import InkFeatures, SpectralLabeller
from tests.support.datasets import ROOT
from tests.support.example_files import write_example_files
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, FRACTION, SYMBOLS, jitter_strokes, render_formula

CANDIDATE_FIELDS = {*"id group latex package usepackage latex_mode typst unicode name mathml score group_score".split()}
FORMULA_FIELDS = {*"latex packages typst unicode mathml score symbols tree edges preview".split()}
SYMBOL_FIELDS = {"strokes", "box", "candidates"}
ALPHA = SYMBOLS["\\alpha"]


@pytest.fixture
def example_directory(tmp_path, monkeypatch):
    write_example_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    return tmp_path


def test_results_have_the_released_fields_in_python_and_json(recognizer, example_directory, capsys):
    result = recognizer.recognize(FRACTION, "formula")
    assert main(["recognize", "formula.inkml", "--mode", "formula", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert set(result._fields) & record.keys() >= FORMULA_FIELDS
    assert set(result.symbols[0]._fields) & record["symbols"][0].keys() >= SYMBOL_FIELDS
    assert set(result.symbols[0].candidates[0]._fields) & record["symbols"][0]["candidates"][0].keys() >= (
        CANDIDATE_FIELDS
    )
    assert [node["type"] for node in record["tree"]] == ["fraction"]
    assert sorted(relation for _, _, relation in record["edges"]) == ["above", "below", "sup"]
    assert 'data-symbol="0"' in record["preview"]


def test_recognizer_accepts_the_released_inputs_and_parameters(recognizer, example_directory):
    image, path = render_formula("\\xi"), Path("picture.png")
    results = recognizer.recognize_symbols(
        items=[ALPHA, str(path), path, path.read_bytes(), image, np.asarray(image)], top=1, vocabulary="default"
    )
    assert [candidate.latex for result in results for candidate in result.candidates] == ["\\alpha"] + ["\\xi"] * 5
    for vocabulary in ("default", "crohme", "detexify", "digits", "typst", "katex", ["α", "\\beta"]):
        assert len(recognizer.recognize(ALPHA, top=2, vocabulary=vocabulary).candidates) == 2
    for pin in (inkmath.Pin(strokes=[4], label="\\nu"), inkmath.Pin(box=[55, 130, 120, 195], label="\\nu")):
        assert recognizer.recognize(FRACTION, "formula", pins=[pin]).typst.endswith("/nu")
    predictions = recognizer.label(items=[ALPHA, jitter_strokes(ALPHA, 0)], labels=["a", None])
    assert [prediction.label for prediction in predictions] == ["a", "a"]
    assert recognizer.explain(ALPHA, label="\\alpha")["distance"] > 0
    assert [Path(hit.path).name for hit in search("\\frac{?}{n}", ["screenshots"]).hits] == ["fraction.png"]
    with pytest.raises(inkmath.InputError):
        recognizer.recognize([])


def test_gallery_has_the_released_methods(example_directory):
    gallery = inkmath.Recognizer(model="mine.npz", gallery="few.json").gallery
    example_id = gallery.add(CUSTOM_SYMBOL, None)
    gallery.relabel(example_id, "\\myop")
    gallery.export("gallery.json")
    gallery.remove(example_id)
    assert [example.label for example in gallery.list()] == ["\\alpha"]
    gallery.import_("gallery.json")
    assert [example.label for example in gallery.list()] == ["\\alpha", "\\myop"]


@pytest.mark.parametrize(
    "options", [{"t": 1}, {"t": None}, {"t": 1, "method": "iterative", "neighbours": 1, "normalise_mass": True}]
)
def test_propagate_labels_has_the_released_parameters(options):
    positions = np.array([0, 5, 1, 4])
    distances = abs(positions[:, None] - positions)
    distributions = inkmath.propagate_labels(distances=distances, labels=[0, 1, -1, -1], **options)
    assert distributions.argmax(1).tolist() == [0, 1, 0, 1]


def test_estimators_have_the_released_names():
    features = InkFeatures().fit_transform([ALPHA, CUSTOM_SYMBOL])
    assert SpectralLabeller().fit(features, ["a", "b"]).predict(features).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("command", "expected_output"),
    [
        ("recognize drawing.inkml picture.png --top 3", "\\xi"),
        ("recognize drawing.inkml --model mine.npz --gallery few.json --mode symbol --json", '"id": "2"'),
        ("label folder/ --gallery few.json --out all.json", "\\alpha"),
        ("search '\\frac{?}{n}' screenshots/", "fraction.png"),
        ("evaluate test2014.tar.xz --mode formula --vocabulary crohme --report out/", "exactly right"),
    ],
)
def test_released_command_runs(example_directory, capsys, command, expected_output):
    assert main(shlex.split(command)) == 0
    assert expected_output in capsys.readouterr().out


# These serve, train or write a site. The tests of each command run them.
@pytest.mark.parametrize(
    "command",
    [
        "serve --port 0",
        "site public/",
        "search x . --cache cache --model a.npz --gallery few.json --json",
        "evaluate data --junk --true-grouping",
        "experiment crohme --report davila/ --small --jobs 2",
        "train ink --catalogue --steps 1500 --seed 1 --without-writers uji10 uji11 --out a.npz",
        "train ink --features davila --grid-search --junk --jobs 2 --out a.npz",
        "train ink --balance 0.25 --map-size 2 --layers 2 --displacement 0.1 --out a.npz",
        *(f"train ink --classifier {name} --out a.npz" for name in ("adaboost", "forest", "svm-linear", "svm-rbf")),
        *(f"train --part {name} --out a.npz" for name in ("symbol", "formula", "picture", "picture-formula")),
    ],
)
def test_released_options_are_accepted(command):
    _, unknown_arguments = build_parser().parse_known_args(command.split())
    assert unknown_arguments == []


def test_build_script_and_modules_have_the_released_names():
    usage = subprocess.check_output([sys.executable, ROOT / "build.py", "--help"], text=True)
    assert [name for name in ("serve", "build,", "test", "bench", "--full", "--model") if name not in usage] == []
    assert '"__main__"' in Path(importlib.util.find_spec("inkmath.training.glyphs").origin).read_text()
    for name in ("peers", "speed", "symbols", "teaching", "pictures", "formulas", "typeset", "davila"):
        assert callable(importlib.import_module(f"tests.bench.{name}").measure)
