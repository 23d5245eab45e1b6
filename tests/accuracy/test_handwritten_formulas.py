"""Accuracy floors for handwritten formulas, with the default vocabulary."""

import pytest

from tests.bench.formulas import COMMERCIAL_MODELS, evaluate_formulas
from tests.support.compilers import compile_latex, compile_typst
from tests.support.datasets import DATA, load_dataset

pytestmark = pytest.mark.skipif(not DATA.exists(), reason=f"accuracy tests need the datasets at {DATA}")


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("test2014", {"exactly right": 74, "confident and correct": 94}),
        ("matrices/test2014", {"same LaTeX": 80, "confident and correct": 92}),
        ("mathwriting/valid", {"same LaTeX": 42}),
    ],
)
def test_handwritten_formula_accuracy(name, floors):
    metrics = evaluate_formulas(name)
    assert {metric: metrics[metric] for metric, floor in floors.items() if metrics[metric] < floor} == {}


def test_commercial_formula_accuracy():
    assert evaluate_formulas("matrices/test2014", models=COMMERCIAL_MODELS)["same LaTeX"] >= 67


@pytest.mark.full
def test_every_result_compiles(recognizer, tmp_path):
    inks = [formula.ink for name in ("test2014", "test2016") for formula in load_dataset(name).formulas]
    results = [recognizer.recognize(ink, "formula", 1) for ink in inks]
    assert all(compile_typst(result.typst) for result in results)
    assert compile_latex([(result.latex, result.packages) for result in results], tmp_path)
