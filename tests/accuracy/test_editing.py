"""Floors for auto mode, gestures and line segmentation. `build.py bench modes editing` prints the figures."""

import pytest

from inkmath.training.synthesis.edits import synthesise_overwrite, synthesise_scratch_out
from tests.bench import editing, modes
from tests.support.datasets import DATA, load_dataset

pytestmark = pytest.mark.skipif(not DATA.exists(), reason=f"accuracy checks need the datasets at {DATA}")


@pytest.mark.parametrize("name", modes.DATASETS)
def test_auto_mode_accuracy(name):
    assert modes.evaluate_modes(name)["correct mode"] >= 98


def test_gesture_recall_and_false_positive_rate():
    formulas = load_dataset("test2016").formulas
    assert editing.evaluate_edits(formulas, synthesise_scratch_out, "scratch_out")["fires"] >= 95
    assert editing.evaluate_edits(formulas, synthesise_overwrite, "overwrite")["fires"] >= 50
    assert editing.evaluate_replay(formulas) <= 0.5


def test_lines_are_split_and_single_formulas_are_not():
    metrics = editing.evaluate_lines(load_dataset("test2016").formulas)
    assert metrics["single formulas split"] <= 0.2
    assert metrics["stacked pairs split"] >= 85
