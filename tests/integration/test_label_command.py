import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from inkmath import Gallery, Recognizer
from inkmath.cli import main
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, SYMBOLS, jitter_strokes, write_json_ink

COMMAND = ["label", "inputs", "--gallery", "few.json"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """`few.json` labels one class. `inputs` holds 12 drawings of it, and 6 of a class without a label."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inputs").mkdir()
    for name, ink, count in [("own", CUSTOM_SYMBOL, 12), ("forall", SYMBOLS["\\forall"], 6)]:
        for seed in range(count):
            write_json_ink(tmp_path / f"inputs/{name}{seed}.json", jitter_strokes(ink, seed))
    write_gallery("few.json", CUSTOM_SYMBOL, "\\myop")


def write_gallery(path, ink, label):
    gallery = Gallery()
    gallery.add(ink, label)
    gallery.export(path)


def read_records(path):
    return json.loads(Path(path).read_text())["examples"]


def read_labels(path):
    return [record["label"] for record in read_records(path) if record["label"]]


def test_guesses_are_stored_as_guesses_and_do_not_change_recognition():
    assert main([*COMMAND, "--out", "all.json"]) == 0
    assert read_labels("all.json") == ["\\myop"]
    guesses = read_records("all.json")[1:]
    assert {record["guess"] for record in guesses} == {"\\myop"}
    assert [record["confidence"] > 0.5 for record in guesses] == [False] * 6 + [True] * 12
    with_guesses, without_guesses = Recognizer(gallery="all.json"), Recognizer(gallery="few.json")
    for ink, expected in [(SYMBOLS["\\forall"], "\\forall"), (jitter_strokes(CUSTOM_SYMBOL, 99), "\\myop")]:
        assert with_guesses.recognize(ink).candidates[0].latex == expected
        assert with_guesses.recognize(ink) == without_guesses.recognize(ink)


def test_accept_confirms_only_confident_guesses():
    assert main([*COMMAND, "--out", "all.json", "--accept", "0.5"]) == 0
    assert [record["label"] for record in read_records("all.json")] == ["\\myop"] + [None] * 6 + ["\\myop"] * 12


def test_output_merges_and_no_inferred_label_replaces_a_stored_one():
    write_gallery("other.json", jitter_strokes(CUSTOM_SYMBOL, 0), "\\stored")
    assert main([*COMMAND, "--out", "other.json", "--accept", "0"]) == 0
    assert read_labels("other.json") == ["\\stored"] + ["\\myop"] * 18


def test_correction_replaces_the_earlier_label_and_guesses_on_a_second_run(capsys):
    assert main([*COMMAND, "--out", "inputs/all.json"]) == 0
    write_gallery("few.json", CUSTOM_SYMBOL, "\\corrected")
    assert main([*COMMAND, "--out", "inputs/all.json"]) == 0
    assert [record["label"] or record["guess"] for record in read_records("inputs/all.json")] == ["\\corrected"] * 19
    assert "relabelled \\myop to \\corrected" in capsys.readouterr().err


def test_output_may_be_the_source_gallery():
    assert main([*COMMAND, "--out", "few.json"]) == 0
    assert (len(read_records("few.json")), read_labels("few.json")) == (19, ["\\myop"])


@pytest.mark.parametrize("path", ["inputs/own0.json", "notes.txt", "truncated.json"])
def test_other_files_are_replaced_only_with_force(path, capsys):
    Path("notes.txt").write_text("notes")
    Path("truncated.json").write_bytes(Path("few.json").read_bytes()[:-5])
    content = Path(path).read_bytes()
    assert main([*COMMAND, "--out", path]) == 1
    assert Path(path).read_bytes() == content
    assert "--force" in capsys.readouterr().err
    assert main([*COMMAND, "--out", path, "--force"]) == 0
    assert len(read_records(path)) == 19


def test_output_is_written_when_the_pipe_is_closed():
    Path("inputs/bad.json").write_text("{")
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-u", "-m", "inkmath", *COMMAND, "--out", "all.json"]
    subprocess.run(command, stdout=write_end, stderr=write_end, check=False)
    os.close(write_end)
    assert len(read_records("all.json")) == 19
