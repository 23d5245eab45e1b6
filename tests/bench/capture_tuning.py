"""Choose the constants of `ImageFormulaConfig`, and fit the calibration of its score, on the tuning documents.

Run `python -m tests.bench.capture_tuning [FIELD...]`. It varies one constant at a time, and prints the number of right
results and the milliseconds per formula on the sets that the constant affects. A default changes only for a clear gain.
"""

import sys
import time
from dataclasses import replace
from functools import cache

import numpy as np

from inkmath import InputError, Recognizer
from inkmath.image import extract_intensity
from inkmath.recognizer.config import DEFAULT_CONFIG, CalibrationConfig
from inkmath.training.rendering.font_setups import COMPUTER_MODERN, TUNING_SETUPS
from inkmath.training.select_config import fit_calibration
from tests.bench.capture import (
    capture_render,
    load_held_out_formulas,
    score_image,
    typeset_formulas,
    typeset_in_families,
)

FORMULA_COUNT = 200  # in each set
CALIBRATION_SETS = ("papers", "display", "150 dpi", "96 dpi", "photo", "scan")
# A path in `ImageFormulaConfig`: the values to try, and the sets to try them on.
SEARCH_SPACE = {
    "normalisation.background.window_stroke_widths": ((3.0, 4.0, 6.0), ("photo", "highlight")),
    "normalisation.background.noise_floor_deviations": ((1.0, 2.0, 3.0), ("photo", "noise")),
    "normalisation.clutter.max_speckle_side": ((0.09, 0.11, 0.13), ("speckles", "scan")),
    "normalisation.restoration.binary_sigma": ((0.45, 0.6, 0.75), ("1-bit", "scan")),
    "normalisation.restoration.sharpening_amount": ((0.75, 1.5, 2.5), ("blur", "photo")),
    "boundary.component_threshold": ((0.0, -1.5, -3.5), ("papers", "96 dpi")),
    "boundary.threshold": ((0.0, -1.0, -2.0), ("papers", "96 dpi")),
    "boundary.repeat_threshold": ((0.0, 1.0, np.inf), ("papers", "96 dpi")),
    "normalisation.restoration.max_small_glyph_size": ((0.0, 11.0, 14.0), ("150 dpi", "96 dpi")),
    "parser.segmentation.max_edit_loss": ((3.0, 5.0, 8.0), ("papers", "96 dpi")),
    "fusion.classifier_weight": ((0.05, 0.2, 0.35), ("150 dpi", "96 dpi")),
    "retry.max_score": ((-0.03, -0.3, -np.inf), ("photo",)),
}


@cache
def render_tuning_set(name):
    """Return (pixels, LaTeX) pairs: "papers" or "display" in Computer Modern, or a kind of capture in unseen fonts."""
    formulas = load_held_out_formulas("tuning")
    if name in ("papers", "display"):
        formulas = [f for f in formulas if f.is_display and (f.source == "arxiv") == (name == "papers")]
        renders, kind = typeset_formulas(formulas, COMPUTER_MODERN, FORMULA_COUNT), "clean"
    else:
        start = sum(name.encode()) * 7  # so that the sets' outcomes are independent
        renders, kind = typeset_in_families(formulas[start:], TUNING_SETUPS, FORMULA_COUNT), name
    return [
        (np.asarray(capture_render(render, kind, seed)), render.formula.latex) for seed, render in enumerate(renders)
    ]


def evaluate_set(recognizer, samples):
    """Return whether each result is right, and its score, shape (sample_count, 2)."""
    outcomes = []
    for pixels, latex in samples:
        try:
            image = extract_intensity(pixels, config=recognizer.config.image_formula.normalisation)
        except InputError:
            outcomes.append((False, 0.0))
        else:
            outcomes.append(score_image(recognizer, image, latex))
    return np.array(outcomes, float)


def replace_path(config, path, value):
    name, _, rest = path.partition(".")
    return replace(config, **{name: replace_path(getattr(config, name), rest, value) if rest else value})


def create_recognizer(path, value):
    return Recognizer(config=replace_path(DEFAULT_CONFIG, f"image_formula.{path}", value))


def search_constant(path):
    values, names = SEARCH_SPACE[path]
    for value in values:
        recognizer = create_recognizer(path, value)
        for name in names:
            samples = render_tuning_set(name)
            start_time = time.process_time()
            right_count = int(evaluate_set(recognizer, samples)[:, 0].sum())
            print(path, value, name, right_count, f"{(time.process_time() - start_time) / len(samples) * 1000:.1f} ms")


def fit_score_calibration():
    recognizer = create_recognizer("calibration", CalibrationConfig())
    outcomes = np.concatenate([evaluate_set(recognizer, render_tuning_set(name)) for name in CALIBRATION_SETS])
    is_right, scores = outcomes[outcomes[:, 1] > 0].T
    return fit_calibration(scores.tolist(), (is_right > 0).tolist())


if __name__ == "__main__":
    for path in sys.argv[1:] or [*SEARCH_SPACE, "calibration"]:
        if path == "calibration":
            print(fit_score_calibration())
        else:
            search_constant(path)
