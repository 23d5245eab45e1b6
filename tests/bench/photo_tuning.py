"""Compare alternatives to each constant of `HandwritingConfig`: python -m tests.bench.photo_tuning [MODEL] [FIELD...]

It uses `scans/train`, and CROHME's held-out training writers as photos of ruled paper. MODEL should not have been
trained on the scans, as the result of the first command in docs/training.md is not.
"""

import sys
from dataclasses import replace

from inkmath import Recognizer
from inkmath.datasets.splits import is_held_out
from inkmath.inputs import coerce_input
from inkmath.recognizer.config import DEFAULT_CONFIG
from tests.bench.photos import draw_on_ruled_paper, evaluate_images, load_images
from tests.support.datasets import load_dataset

ALTERNATIVES = {
    "detector.ink_threshold": (-1.5, -1.0, -0.5, 0.0),
    "detector.min_peak_logit": (-1.0, 0.0, 0.5, 1.5),
    "detector.min_typical_size": (0, 20, 30),
    "speck_threshold": (-1.5, 0.0, 1.5),
    "min_skew": (0.05, 0.12),
    "min_ruling_strength": (0.9, 1.6),
    "retry_ink_thresholds": ((), (-1.5,), (0.5, -1.5)),
}


def replace_field(config, path, value):
    name, _, rest = path.partition(".")
    return replace(config, **{name: replace_field(getattr(config, name), rest, value) if rest else value})


def main(arguments):
    models = [argument for argument in arguments if argument not in ALTERNATIVES]
    formulas = [formula for formula in load_dataset("train").formulas if is_held_out(formula.writer)]
    datasets = {"scans": load_images("scans/train", 2), "ruled": draw_on_ruled_paper(formulas[::4])}
    datasets = {name: [(coerce_input(image), latex) for image, latex in images] for name, images in datasets.items()}
    for field in [argument for argument in arguments if argument in ALTERNATIVES] or ALTERNATIVES:
        for value in ALTERNATIVES[field]:
            recognizer = Recognizer(models, config=replace_field(DEFAULT_CONFIG, f"handwriting.{field}", value))
            rates = {name: evaluate_images(images, recognizer)["exactly right"] for name, images in datasets.items()}
            print(f"{field} = {value}: {rates}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
