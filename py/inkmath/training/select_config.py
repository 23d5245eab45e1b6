"""Select the inference constants of `RecognizerConfig` on data that the model was not trained on.

    python -m inkmath.training.select_config SECTION DATA... [--model FILE]

SECTION is `ink_formula`, `image_formula` or `symbol`. Of ink that names each symbol's strokes, only
the writers of `is_held_out` are used, whom `inkmath train --hold-out` leaves out. Test data is never
used. The script prints the values that differ from the defaults, to be copied into the config modules.
"""

import argparse
import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..datasets.image_dataset import stream_images
from ..datasets.ink_dataset import Sample, load_ink_dataset
from ..datasets.splits import is_held_out
from ..errors import InputError
from ..evaluation.latex_match import count_token_errors, is_same_formula
from ..inputs import Input, coerce_input
from ..models import deserialise_model
from ..recognizer import Recognizer
from ..recognizer.config import DEFAULT_CONFIG, CalibrationConfig, RecognizerConfig

_FACTORS = (0.5, 2.0)
_MIN_RELATIVE_GAIN = 0.01  # a smaller gain on a few hundred samples is noise
_TOKEN_ERROR_WEIGHT = 0.25  # beside a wrong formula; it makes the loss less discrete
_MAX_TOKEN_ERRORS = 8
_MIN_SCORE = 1e-6

type _FieldPath = tuple[str, ...]


def select_values(section: Any, compute_loss: Callable[[Any], float]) -> Any:
    """Run one pass of coordinate descent over the float fields of the nested dataclass `section`, printing changes."""
    best_loss = compute_loss(section)
    for path, value in list(_iter_float_fields(section)):
        for factor in _FACTORS:
            candidate = _replace_field(section, path, value * factor)
            loss = compute_loss(candidate)
            if loss < best_loss * (1 - _MIN_RELATIVE_GAIN):
                section, best_loss = candidate, loss
                print(f"{'.'.join(path)} = {value * factor:g}  # loss {loss:.4f}", flush=True)
                break
    return section


def fit_calibration(scores: Sequence[float], is_correct: Sequence[bool]) -> CalibrationConfig:
    """Fit Platt scaling to uncalibrated formula scores."""
    probabilities = np.clip(scores, _MIN_SCORE, 1 - _MIN_SCORE)
    regression = LogisticRegression().fit(np.log(probabilities / (1 - probabilities))[:, None], is_correct)
    return CalibrationConfig(round(float(regression.coef_[0, 0]), 2), round(float(regression.intercept_[0]), 2))


def _iter_float_fields(config: Any, prefix: _FieldPath = ()) -> Iterator[tuple[_FieldPath, float]]:
    for field in fields(config):
        value = getattr(config, field.name)
        if isinstance(value, float):
            yield (*prefix, field.name), value
        elif is_dataclass(value) and not isinstance(value, CalibrationConfig):
            yield from _iter_float_fields(value, (*prefix, field.name))


def _replace_field(config: Any, path: _FieldPath, value: Any) -> Any:
    name, *rest = path
    return replace(config, **{name: _replace_field(getattr(config, name), tuple(rest), value) if rest else value})


def _predict_formulas(recognizer: Recognizer, formulas: Sequence[tuple[Input, str]]) -> Iterator[tuple[str, float]]:
    for source, _ in formulas:
        prediction = ("", 0.0)
        with contextlib.suppress(InputError):
            result = recognizer.recognize(source, "formula", 1)
            prediction = (result.latex, result.score)
        yield prediction


def _compute_formula_loss(recognizer: Recognizer, formulas: Sequence[tuple[Input, str]]) -> float:
    loss = 0.0
    for (latex, _), (_, expected) in zip(_predict_formulas(recognizer, formulas), formulas, strict=True):
        if not is_same_formula(latex, expected):
            loss += 1 + _TOKEN_ERROR_WEIGHT * min(count_token_errors(latex, expected)[0], _MAX_TOKEN_ERRORS)
    return loss / len(formulas)


def _compute_symbol_loss(recognizer: Recognizer, samples: Sequence[Sample]) -> float:
    """Return the cross-entropy of the second half of each writer's samples, after teaching the first half."""
    samples_by_writer = defaultdict(list)
    for sample in samples:
        samples_by_writer[sample.writer].append(sample)
    losses = []
    for writer_samples in samples_by_writer.values():
        taught_count = len(writer_samples) // 2
        for sample in writer_samples[:taught_count]:
            recognizer.gallery.add(sample.ink, sample.label)
        queries = writer_samples[taught_count:]
        for sample, result in zip(queries, recognizer.recognize_symbols([s.ink for s in queries], 20), strict=True):
            score = sum(candidate.score for candidate in result.candidates if candidate.id == sample.label)
            losses.append(-math.log(score + 1e-3))
        for example in recognizer.gallery.list():
            recognizer.gallery.remove(example.id)
    return float(np.mean(losses))


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command in this module's docstring."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=["ink_formula", "image_formula", "symbol"])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--model", action="append", default=[], type=Path)
    arguments = parser.parse_args(argv)
    models: list[Any] = [deserialise_model(file.read_bytes()) for file in arguments.model]
    dataset = load_ink_dataset(arguments.data, for_training=True)

    def create_recognizer(section: Any) -> Recognizer:
        config: RecognizerConfig = replace(DEFAULT_CONFIG, **{arguments.section: section})
        return Recognizer(models, config=config)

    if arguments.section == "image_formula":
        formulas = [
            (coerce_input(image.data), image.latex)
            for image in stream_images(arguments.data, dict(dataset.image_labels))
        ]
    else:
        held_out = [formula for formula in dataset.formulas if is_held_out(formula.writer)] + dataset.latex_formulas
        formulas = [
            (formula.ink, formula.latex) for formula in held_out if is_same_formula(formula.latex, formula.latex)
        ]
    samples = [sample for sample in dataset.samples if is_held_out(sample.writer)]
    if not (samples if arguments.section == "symbol" else formulas):
        parser.error(f"found no held-out data for {arguments.section} in {', '.join(arguments.data)}")

    def compute_loss(section: Any) -> float:
        if arguments.section == "symbol":
            return _compute_symbol_loss(create_recognizer(section), samples)
        return _compute_formula_loss(create_recognizer(section), formulas)

    section = select_values(getattr(DEFAULT_CONFIG, arguments.section), compute_loss)
    if arguments.section != "symbol":
        recognizer = create_recognizer(replace(section, calibration=CalibrationConfig()))
        predictions, scores = zip(*_predict_formulas(recognizer, formulas), strict=True)
        is_correct = [
            is_same_formula(latex, expected) for latex, (_, expected) in zip(predictions, formulas, strict=True)
        ]
        if len(set(is_correct)) < 2:
            parser.error(f"calibration needs correct and incorrect results, got {sum(is_correct)} of {len(formulas)}")
        print(f"calibration = {fit_calibration(scores, is_correct)}")


if __name__ == "__main__":
    main()
