"""Accuracy floors for the shipped weights, each within 2 points of its figure in docs/results.md, on the same data."""

import pytest

from inkmath import Recognizer
from inkmath.cli import main
from tests.bench import pictures, symbols, teaching
from tests.support.datasets import DATA, load_dataset

pytestmark = pytest.mark.skipif(not DATA.exists(), reason=f"accuracy tests need the datasets at {DATA}")


def assert_floors(metrics, floors):
    print(metrics)
    assert {name: metrics[name] for name, floor in floors.items() if metrics[name] < floor} == {}


@pytest.mark.parametrize(
    ("dataset_name", "vocabulary", "floors"),
    [
        ("test2014", "crohme", {"top-1": 92, "top-5": 99.3}),
        ("test2014", "default", {"top-1": 85, "top-5": 97.5}),
        ("detexify-test", "detexify", {"top-1": 62, "top-5": 95.5, "top-10": 98}),
        ("detexify-test", "default", {"top-1": 54, "top-5": 93, "top-10": 97}),
    ],
)
def test_symbol_accuracy(dataset_name, vocabulary, floors):
    metrics = symbols.evaluate_symbols(dataset_name, vocabulary)
    assert_floors(metrics, floors)
    assert metrics["calibration error"] <= 0.06


def test_commercial_symbol_accuracy():
    metrics = symbols.evaluate_symbols("test2014", "default", Recognizer(symbols.COMMERCIAL_MODEL))
    assert_floors(metrics, {"top-1": 77, "top-5": 94.5})


def test_symbol_accuracy_with_reversed_and_shuffled_strokes():
    metrics = symbols.evaluate_symbols("detexify-test", "detexify", transform=symbols.reverse_and_shuffle_strokes)
    assert_floors(metrics, {"top-1": 61, "top-5": 94.5})


def test_gallery_of_the_same_writer_reduces_the_error_rate():
    writers = teaching.split_by_writer(load_dataset("test2016").samples)
    error_rate = teaching.compute_error_rate(writers, teaching.make_examples)
    assert error_rate <= 5.3
    assert error_rate < 0.8 * teaching.compute_error_rate(writers, lambda _: [])


def test_symbol_image_accuracy():
    assert_floors(pictures.evaluate_latex_symbols(), {"top-1": 76.5, "top-5": 97})


@pytest.mark.full
def test_symbol_image_accuracy_in_an_unseen_font():
    assert_floors(pictures.evaluate_glyphs(pictures.render_glyphs("Asana-Math.otf")), {"top-1": 88.5, "top-5": 98})


def test_small_davila_experiment_writes_a_report_and_four_models(tmp_path):
    assert main(["experiment", str(DATA / "crohme"), "--small", "--report", str(tmp_path)]) == 0
    assert {path.stem for path in tmp_path.glob("*.npz")} == {"adaboost", "forest", "svm-linear", "svm-rbf"}
    assert "Accuracy against T" in next(tmp_path.glob("*.html")).read_text()
