import csv
import json
import os
import subprocess
import sys

import pytest

from inkmath import Gallery
from inkmath.cli import main
from tests.support.synthetic_inputs import (
    CUSTOM_SYMBOL,
    FRACTION,
    FRACTION_LATEX,
    SYMBOLS,
    format_annotated_fraction,
    format_inkml,
    jitter_strokes,
    render_formula,
    write_json_ink,
)


@pytest.fixture
def run_command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_line(line):
        status = main(line.split())
        output, errors = capsys.readouterr()
        return status, [json.loads(row) for row in output.splitlines()] if "--json" in line else output, errors

    return run_line


def test_invalid_file_gets_an_error_line_and_other_files_are_recognised(run_command, tmp_path):
    write_json_ink(tmp_path / "a.json", SYMBOLS["\\alpha"])
    (tmp_path / "b.inkml").write_text(format_inkml(SYMBOLS["2"]))
    render_formula("\\xi").save(tmp_path / "c.png")
    status, lines, errors = run_command("recognize a.json missing.json b.inkml c.png --json --top 1")
    assert [line.get("error") or line["candidates"][0]["latex"] for line in lines] == [
        "\\alpha",
        "No such file or directory",
        "2",
        "\\xi",
    ]
    assert status == 1 and "missing.json" in errors


def test_output_is_utf_8_in_any_locale(tmp_path):
    command = [sys.executable, "-m", "inkmath", "recognize", write_json_ink(tmp_path / "a.json", SYMBOLS["\\alpha"])]
    assert "α" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}).decode()


def test_formula_mode_prints_latex(run_command, tmp_path):
    write_json_ink(tmp_path / "f.json", FRACTION)
    assert run_command("recognize f.json --mode formula") == (0, FRACTION_LATEX + "\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_vocabulary_file_accepts_bom_utf_16_and_crlf(run_command, tmp_path, encoding):
    write_json_ink(tmp_path / "a.json", SYMBOLS["\\alpha"])
    (tmp_path / "words.txt").write_bytes("β \r\n\r\n\\alpha\r\n".encode(encoding))
    _, [line], _ = run_command("recognize a.json --vocabulary words.txt --json")
    assert [candidate["latex"] for candidate in line["candidates"]] == ["\\alpha", "\\beta"]


def test_evaluate_scores_formulas_and_writes_label_graphs(run_command, tmp_path):
    (tmp_path / "correct.inkml").write_text(format_annotated_fraction())
    (tmp_path / "incorrect.inkml").write_text(format_annotated_fraction().replace(">3</annotation", ">8</annotation"))
    _, [metrics], _ = run_command("evaluate . --mode formula --json --report out")
    assert (metrics["exactly right"], metrics["within 1 error"]) == (50, 100)
    label_graph = (tmp_path / "out/lg/incorrect.lg").read_text()
    assert ", 3, 1.0, t4" in label_graph  # the prediction, not the ground truth
    assert label_graph == (tmp_path / "out/lg/correct.lg").read_text()


def test_taught_labels_are_escaped_in_csv_and_reports(run_command, tmp_path):
    gallery = Gallery()
    gallery.add(CUSTOM_SYMBOL, "=1+1")
    gallery.add(SYMBOLS["\\alpha"], "<img onerror=alert(1)>")
    gallery.export(tmp_path / "g.json")
    for seed in range(12):
        write_json_ink(tmp_path / f"own{seed}.json", jitter_strokes(CUSTOM_SYMBOL, seed))
        write_json_ink(tmp_path / f"alpha{seed}.json", jitter_strokes(SYMBOLS["\\alpha"], seed))
    status, output, _ = run_command("label . --gallery g.json --out all.out")
    labels = {(row["file"][:3], row["label"]) for row in csv.DictReader(output.splitlines())}
    assert status == 0 and labels == {("own", "'=1+1"), ("alp", "<img onerror=alert(1)>")}
    assert Gallery().import_(tmp_path / "all.out") == 26
    run_command("evaluate g.json --report out")
    page = (tmp_path / "out/index.html").read_text()
    assert "&lt;img" in page and "<img" not in page


def test_search_prints_the_files_that_contain_the_query(run_command, tmp_path):
    write_json_ink(tmp_path / "f.json", FRACTION)
    assert run_command("search \\frac{?}{3} . --cache cache") == (0, f"f.json\t{FRACTION_LATEX}\n", "")


def test_site_replaces_its_own_deployment_but_not_a_user_file(run_command, tmp_path):
    assert run_command("site out")[0] == run_command("site out")[0] == 0 and (tmp_path / "out/inkmath.js").exists()
    (tmp_path / "index.html").write_text("user content")
    assert run_command("site .")[0] == 1 and (tmp_path / "index.html").read_text() == "user content"
