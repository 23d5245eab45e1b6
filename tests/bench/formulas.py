"""Accuracy on handwritten formulas."""

import numpy as np

from inkmath import Pin, Recognizer
from inkmath.evaluation.formulas import compare_formula, summarise_outcomes
from inkmath.evaluation.latex_match import count_token_errors
from inkmath.models.serialisation import WEIGHTS_DIRECTORY
from tests.support.datasets import import_formula_match, load_dataset

CONFIDENT_SCORE = 0.9
COMMERCIAL_MODELS = sorted(WEIGHTS_DIRECTORY.glob("commercial/*.npz"))


def load_formulas(name):
    dataset = load_dataset(name)
    return dataset.formulas + dataset.latex_formulas


def compute_percentage(values):
    return round(100 * float(np.mean(values)), 2)


def evaluate_formulas(name, vocabulary="default", transform_ink=list, true_grouping=False, models=()):
    """Return CROHME's metrics where the dataset has symbol labels, and the metrics on its LaTeX."""
    recognizer, formulas = Recognizer(list(models)), load_formulas(name)
    results = [
        recognizer.recognize(transform_ink(f.ink), "formula", 1, vocabulary, map(Pin, f.segments * true_grouping))
        for f in formulas
    ]
    metrics = {"formulas": len(formulas)}
    if formulas[0].segments:
        metrics |= summarise_outcomes(list(map(compare_formula, results, formulas, strict=True)))
    pairs = list(zip(results, (formula.latex for formula in formulas), strict=True))
    same_formula = import_formula_match().same_formula
    is_correct = np.array([same_formula(result.latex, expected) for result, expected in pairs])
    is_listed = [
        any(same_formula(other.latex, expected) for other in result.alternatives) for result, expected in pairs
    ]
    is_confident = np.array([result.score >= CONFIDENT_SCORE for result in results])
    error_count, token_count = np.sum([count_token_errors(result.latex, expected) for result, expected in pairs], 0)
    return metrics | {
        "same LaTeX": compute_percentage(is_correct),
        "with alternatives": compute_percentage(is_correct | is_listed),
        "token error rate": compute_percentage(error_count / token_count),
        "confident": compute_percentage(is_confident),
        "confident and correct": compute_percentage(is_correct[is_confident]),
    }


def subsample_as_mouse(ink):
    """Round to whole pixels, with a median stroke 40 pixels high and a point about every 8 pixels."""
    size = np.median([np.ptp(stroke, axis=0).max() for stroke in ink if len(stroke)]) or 1
    subsampled = []
    for stroke in (stroke * 40 / size for stroke in ink):
        report_counts = np.linalg.norm(np.diff(stroke, axis=0, prepend=stroke[:1]), axis=1).cumsum() // 8
        is_reported = (np.diff(report_counts, prepend=-1) > 0) | (np.arange(len(stroke)) == len(stroke) - 1)
        subsampled.append(stroke[is_reported].round())
    return subsampled


def measure():
    for name in ("mathwriting/valid", "matrices/test2014"):
        yield name, evaluate_formulas(name)
    for name in ("test2014", "test2016"):
        for vocabulary in ("crohme", "default"):
            yield f"{name}, vocabulary {vocabulary}", evaluate_formulas(name, vocabulary)
    for name in ("mathwriting/valid", "matrices/test2014", "test2014"):
        yield f"{name}, commercial", evaluate_formulas(name, models=COMMERCIAL_MODELS)
    yield "test2014, true grouping", evaluate_formulas("test2014", "crohme", true_grouping=True)
    transforms = {
        "x 0.01": lambda ink: [stroke * 0.01 for stroke in ink],
        "x 100": lambda ink: [stroke * 100 for stroke in ink],
        "as by mouse": subsample_as_mouse,
    }
    for description, transform_ink in transforms.items():
        yield f"test2014, {description}", evaluate_formulas("test2014", transform_ink=transform_ink)
