"""`evaluate`, `train`, `experiment` and `site` use or name every input, and protect the user's files."""

import json
import shlex
from pathlib import Path

import pytest

from inkmath import Gallery
from inkmath.cli import deployment, main
from inkmath.models import deserialise_model
from inkmath.models.serialisation import WEIGHTS_DIRECTORY
from tests.support.datasets import ROOT
from tests.support.synthetic_inputs import (
    FRACTION,
    FRACTION_LATEX,
    SYMBOLS,
    format_annotated_fraction,
    format_inkml,
    render_formula,
    write_dataset,
)

TRAIN = "train --classifier svm-linear --out model.npz"


@pytest.fixture
def run_command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dataset(tmp_path / "ink.jsonl", writer_count=3)

    def run_line(line):
        status = main(shlex.split(line))
        output, errors = capsys.readouterr()
        return status, json.loads(output) if "--json" in line else output, errors

    return run_line


def write_text(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def write_labelled_image(directory, latex):
    write_text(f"{directory}/truth.json", json.dumps({"1.png": latex}))
    render_formula(latex).save(f"{directory}/1.png")


def make_labelled_ink(strokes, latex, head=""):
    return format_inkml(strokes, f'<annotation type="truth">{latex}</annotation>{head}')


def read_header():
    return deserialise_model(Path("model.npz").read_bytes()).header


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("train ink.jsonl --out notes.txt", "notes.txt"),
        ("evaluate ink.jsonl --report out", "out/index.html"),
        ("evaluate f.inkml --mode formula --report out", "out/lg/f.lg"),
        ("experiment missing --report out", "out/index.html"),
        ("experiment missing --report out", "out/forest.npz"),
        ("site out", "out/package.json"),
    ],
)
def test_user_file_is_not_replaced(run_command, command, name):
    write_text("f.inkml", format_annotated_fraction())
    write_text(name, "O, x_1, x, 1.0, 0")
    status, output, errors = run_command(command)
    assert (status, output) == (1, "") and name in errors and "--force" in errors
    assert Path(name).read_text() == "O, x_1, x, 1.0, 0"


def test_train_does_not_replace_input_or_other_model_component(run_command):
    Path("model.npz").hardlink_to("ink.jsonl")
    assert "is an input" in run_command(f"{TRAIN} .")[2]
    Path("model.npz").unlink()
    (WEIGHTS_DIRECTORY / "formula.npz").copy("model.npz")
    assert run_command(f"{TRAIN} ink.jsonl")[0] == 1 and read_header()["part"] == "formula"
    write_text("model.npz.unfinished/notes.txt", "user")
    assert run_command(f"{TRAIN} ink.jsonl --force")[0] == run_command(f"{TRAIN} ink.jsonl")[0] == 0
    assert read_header()["part"] == "symbol" and Path("model.npz.unfinished/notes.txt").exists()


def test_evaluate_replaces_its_own_report(run_command):
    write_text("f.inkml", format_annotated_fraction())
    write_text("out/index.html", "user")
    command = "evaluate f.inkml --mode formula --report out"
    assert run_command(f"{command} --force")[0] == run_command(command)[0] == 0
    assert "--force" in run_command("experiment missing --report out")[2]


def test_built_site_is_recognised_by_later_deployments():
    digests = deployment._read_digests(ROOT / "dist")
    for name in ("index.html", "inkmath.js", "manifest.json", "icon.svg", "licences.txt"):
        assert digests[name] == deployment._compute_digest((ROOT / "dist" / name).read_bytes())


def test_evaluate_scores_formulas_of_every_type_together(run_command):
    write_labelled_image("data/a", "a+b")
    write_labelled_image("data/b", "x^2")
    write_text("data/layout.inkml", format_annotated_fraction())
    write_text("data/correct.inkml", make_labelled_ink(FRACTION, FRACTION_LATEX))
    write_text("data/incorrect.inkml", make_labelled_ink(FRACTION, "\\frac{x^2}{8}"))
    status, metrics, errors = run_command("evaluate data ink.jsonl --mode formula --json")
    assert status == 0 and "ink.jsonl" in errors
    assert (metrics["formulas"], metrics["exactly right"], metrics["formulas with symbol labels"]) == (5, 80, 1)
    assert (metrics["formulas with a LaTeX label"], metrics["same LaTeX"]) == (4, 75)
    assert metrics["token error rate"] == round(100 / (3 + 5 + 11 + 11), 2)


def test_unrecognisable_image_counts_as_incorrect(run_command):
    write_labelled_image("data", "x^2")
    write_text("data/1.png", "corrupt")
    status, metrics, errors = run_command("evaluate data --mode formula --json")
    assert (status, metrics["formulas"], metrics["token error rate"]) == (1, 1, 100) and "1.png" in errors


def test_evaluate_scores_ink_and_images_together(run_command):
    write_labelled_image("data", "\\xi")
    write_text("data/incorrect.inkml", make_labelled_ink(SYMBOLS["2"], "\\sum"))
    gallery = Gallery()
    gallery.add(render_formula("\\xi"), "\\xi")
    gallery.add(SYMBOLS["2"], "2")
    gallery.add(SYMBOLS["3"], None)
    gallery.export("data/gallery.json")
    status, metrics, errors = run_command("evaluate data --json --report out")
    assert (status, metrics["symbols"], metrics["top-1"]) == (0, 4, 75) and "without a confirmed label" in errors


@pytest.mark.parametrize("data_path", ["test2014/", "test2014/ink.jsonl", "valid"])
def test_train_refuses_test_data(run_command, data_path):
    write_text(f"{data_path.partition('/')[0]}/ink.jsonl", Path("ink.jsonl").read_text())
    status, _, errors = run_command(f"{TRAIN} {data_path}")
    assert status == 1 and "test or validation data" in errors and not Path("model.npz").exists()


def test_train_uses_or_names_every_file(run_command):
    write_text("testimony.inkml", make_labelled_ink(SYMBOLS["2"], "\\myop"))
    write_text("formula.inkml", make_labelled_ink(FRACTION, FRACTION_LATEX))
    gallery = Gallery()
    gallery.add(render_formula("\\xi"), "\\xi")
    gallery.export("gallery.json")
    status, _, errors = run_command(f"{TRAIN} .")
    assert status == 0 and "\\myop" in read_header()["classes"]
    assert "gallery.json" in errors and "formula.inkml" in errors


@pytest.mark.parametrize(
    ("options", "expected"),
    [("", ["unstated"]), ("--source own", ["own"]), ("--source own --source ink.jsonl=crohme", ["crohme", "own"])],
)
def test_train_credits_only_stated_sources(run_command, options, expected):
    write_text("own-ink/2.inkml", make_labelled_ink(SYMBOLS["2"], "2", "<annotationXML><a/></annotationXML>"))
    assert run_command(f"{TRAIN} own-ink ink.jsonl {options}")[0] == 0
    assert [source["id"] for source in read_header()["sources"]] == expected


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--balance 0.5", "--balance has no effect"),
        ("--jobs 2", "--jobs has no effect"),
        ("--classifier forest --steps 5", "--steps has no effect"),
        ("--classifier forest --layers 3", "--layers has no effect without --balance"),
        ("--part formula --catalogue", "--catalogue has no effect"),
        ("--junk", "--junk needs"),
        ("--without-writers w0 w11", "no writer 'w11'"),
        ("--source chrome", "got 'chrome'"),
        ("--source other.jsonl=own", "not part of DATA"),
    ],
)
def test_train_refuses_option_without_effect(run_command, options, expected_message):
    status, _, errors = run_command(f"train ink.jsonl --out model.npz {options}")
    assert status == 1 and expected_message in errors


@pytest.mark.parametrize("options", ["--junk", "--junk --mode formula", "--true-grouping"])
def test_evaluate_refuses_option_without_effect(run_command, options):
    status, _, errors = run_command(f"evaluate ink.jsonl {options}")
    assert status == 1 and f"{options.split()[0]} needs" in errors


def test_refused_formula_counts_as_incorrect(run_command):
    write_text("long.inkml", make_labelled_ink([[[index, 0], [index, 5]] for index in range(600)], "x^2"))
    write_text("short.inkml", make_labelled_ink(FRACTION, FRACTION_LATEX))
    status, metrics, _ = run_command("evaluate long.inkml short.inkml --mode formula --json")
    assert (status, metrics["exactly right"], metrics["formulas refused"]) == (0, 50, 1)


def test_gallery_guess_is_not_a_label(run_command):
    examples = [
        {"label": "2", "strokes": SYMBOLS["2"]},
        {"label": None, "guess": "\\myop", "confidence": 0.99, "strokes": SYMBOLS["3"]},
    ]
    write_text("gallery.json", json.dumps(json.loads(Gallery().export()) | {"examples": examples}))
    assert run_command("evaluate gallery.json --json")[1]["symbols"] == 1
    assert run_command(f"{TRAIN} gallery.json ink.jsonl")[0] == 0 and "\\myop" not in read_header()["classes"]
