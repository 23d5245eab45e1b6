"""How often auto mode chooses the correct mode."""

from inkmath import Recognizer
from inkmath.datasets.image_dataset import load_image_dataset
from inkmath.inputs import coerce_input
from tests.support.datasets import DATA, load_dataset


def load_images(name):
    return [coerce_input(sample.data) for sample in load_image_dataset(DATA / f"typeset/{name}.tar.xz") if sample.data]


def load_crohme_formulas():
    return [formula.ink for formula in load_dataset("test2014").formulas if len(formula.segments) > 1]


DATASETS = {
    "detexify-test": ("symbol", lambda: [sample.ink for sample in load_dataset("detexify-test").samples]),
    "latex-symbols": ("symbol", lambda: load_images("latex-symbols")),
    "CROHME 2014, two or more symbols": ("formula", load_crohme_formulas),
    "im2latex": ("formula", lambda: load_images("im2latex")),
}


def evaluate_modes(name):
    expected_mode, load_inputs = DATASETS[name]
    results = Recognizer().detect_symbols(load_inputs(), top=1)
    correct_count = sum((result.mode if result else "formula") == expected_mode for result in results)
    return {"inputs": len(results), "correct mode": round(100 * correct_count / len(results), 2)}


def measure():
    for name in DATASETS:
        yield name, evaluate_modes(name)
