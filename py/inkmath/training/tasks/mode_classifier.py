"""Fit the MLPs with which auto mode tells one symbol from a formula, and write `recognizer/mode_classifier.json`.

Run `python -m inkmath.training.tasks.mode_classifier DATA_DIRECTORY` after a change of the `symbol` or `picture`
model, whose confidence is among the features. It uses openly licensed training files and rendered images only, so a
site without non-commercial weights has both.
"""

import argparse
import json
import lzma
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from ...arrays import Floats, iter_batch_slices
from ...catalogue import load_symbols
from ...datasets.ink_dataset import load_ink_dataset
from ...datasets.latex_dataset import LatexFormula
from ...errors import InputError
from ...formula.writing_order import convert_to_ink
from ...image import IntensityImage
from ...ink import Ink
from ...inputs import Input, coerce_input
from ...models import load_shipped_model
from ...recognizer import Recognizer
from ...recognizer.config import ModeConfig
from ...recognizer.mode_classifier import WEIGHTS_PATH, compute_primitive_boxes, extract_mode_features
from ...recognizer.symbol_recognizer import BATCH_SIZE
from ..augmentation.ink_distortion import apply_random_affine
from ..rendering.outlines import load_catalogue_outlines
from ..rendering.typst_images import convert_formulas, render_with_typst
from ..synthesis.traced_formulas import iter_rendered_formulas, trace_clean_formula
from .image_symbols import render_random_glyph
from .ink_formulas import create_handwriting_sampler

_HIDDEN_WIDTH = 32
_L2_PENALTY = 0.03
_OPEN_INK_PATHS = ("symbols/detexify-train.jsonl.xz", "symbols/uji.jsonl.xz", "mathnote/symbols.jsonl.xz")
_INK_FORMULA_COUNT = 7000
_TRACED_FRACTION = 0.3
_EXCERPT_LENGTHS = (2, 2, 2, 3, 4)  # symbols; short formulas are the hardest
_LATEX_FORMULA_COUNT = 3000
_GLYPH_COPIES = 3
_FONT_SIZES = (15, 70)  # pixels


def collect_ink(data_directory: Path, rng: Random) -> tuple[list[Ink], list[Ink]]:
    """Return single symbols and formulas. Some are traced from a drawing, as those of a photo are."""
    dataset = load_ink_dataset([data_directory / name for name in _OPEN_INK_PATHS])
    latex_formulas = [LatexFormula(latex, "latex", "", True) for latex in _sample_latex(data_directory, rng)]
    sampler = create_handwriting_sampler(dataset, latex_formulas, steps=10)
    generator = np.random.default_rng(rng.getrandbits(32))
    placed = [sampler.sample_formula(rng) for _ in range(_INK_FORMULA_COUNT)]
    # The symbol classifier was trained on these drawings, so they are distorted.
    symbols = _distort_inks((sample.ink for sample in dataset.samples), generator)
    formulas: list[Ink] = []
    for formula in iter_rendered_formulas(placed, sampler.samples, generator):
        if rng.random() < _TRACED_FRACTION:
            formula = trace_clean_formula(formula, generator) or formula
        ink = convert_to_ink(formula.split_strokes())
        symbol_inks = [
            [ink[index] for index in np.flatnonzero(formula.symbol_ids == symbol)]
            for symbol in dict.fromkeys(formula.symbol_ids.tolist())
        ]
        symbols += [symbol_ink for symbol_ink in rng.choices(symbol_inks, k=2) if len(symbol_ink) > 1]
        if len(symbol_inks) > 1:
            formulas.append(ink)
            for start in (0, rng.randrange(len(symbol_inks) - 1), rng.randrange(len(symbol_inks) - 1)):
                excerpt = symbol_inks[start : start + rng.choice(_EXCERPT_LENGTHS)]
                formulas.append([stroke for symbol_ink in excerpt for stroke in symbol_ink])
    return symbols, formulas


def _sample_latex(data_directory: Path, rng: Random) -> list[str]:
    with lzma.open(data_directory / "latex/formulas.jsonl.xz") as file:
        return [json.loads(line)["latex"] for line in rng.sample(file.readlines(), _LATEX_FORMULA_COUNT)]


def _distort_inks(inks: Iterable[Ink], rng: np.random.Generator) -> list[Ink]:
    """Apply a random affine transform to each ink. Single strokes are dropped: they never reach the MLP."""
    distorted = []
    for ink in inks:
        strokes = [stroke for stroke in ink if len(stroke)]
        if len(strokes) > 1:
            points = apply_random_affine((np.concatenate(strokes) @ [1, 1j])[None], rng, 0.7)[0]
            ends = np.cumsum([len(stroke) for stroke in strokes])
            distorted.append(np.split(np.stack([points.real, points.imag], 1), ends[:-1]))
    return distorted


def collect_images(data_directory: Path, rng: Random) -> tuple[list[Input], list[Input]]:
    """Return rendered single symbols and formulas."""
    classes = set(load_shipped_model("picture").header["classes"])
    typst_names = [symbol.typst for label, symbol in load_symbols().items() if symbol.typst and label in classes]
    symbols = list(_render_images(typst_names, rng))
    for outline in [
        outline for label, outline in load_catalogue_outlines().items() if label in classes
    ] * _GLYPH_COPIES:
        if (glyph := render_random_glyph(outline, rng)) is not None:
            symbols.append(IntensityImage(np.round(glyph * 255).astype(np.uint8)))
    return symbols, list(_render_images(convert_formulas(_sample_latex(data_directory, rng)), rng))


def _render_images(sources: Sequence[str], rng: Random) -> Iterator[Input]:
    """Yield an image of each of the Typst `sources` that is not blank."""
    for image in render_with_typst(sources, _FONT_SIZES, rng):
        with suppress(InputError):
            yield coerce_input(image.png)


def extract_features(recognizer: Recognizer, inputs: Sequence[Input]) -> Floats:
    """Return the features of those `inputs` that the MLP decides, shape (count, feature_count)."""
    symbol_recognizer = recognizer.get_symbol_recognizer(inputs[0])
    examples = [(source, compute_primitive_boxes(source)) for source in inputs]
    examples = [example for example in examples if 0 < len(example[1]) <= ModeConfig.max_symbol_primitives]
    features = []
    for batch in iter_batch_slices(len(examples), BATCH_SIZE):
        sources, boxes = zip(*examples[batch], strict=True)
        logits = symbol_recognizer.predict(sources).logits
        features.append(extract_mode_features(boxes, logits, symbol_recognizer.classifier.classes))
    return np.concatenate(features)


def fit_mlp(name: str, symbol_features: Floats, formula_features: Floats) -> dict[str, Any]:
    """Return the arrays of the MLP `name`, and print its accuracy on a held-out fifth of each class."""
    features = np.concatenate([symbol_features, formula_features])
    is_formula = np.arange(len(features)) >= len(symbol_features)
    train, held_out = train_test_split(np.arange(len(features)), test_size=0.2, random_state=0, stratify=is_formula)
    scaler = StandardScaler().fit(features[train])
    standardised = scaler.transform(features)
    mlp = MLPClassifier((_HIDDEN_WIDTH,), alpha=_L2_PENALTY, learning_rate_init=3e-3, max_iter=300, random_state=0)
    mlp.fit(standardised[train], is_formula[train])
    is_correct = mlp.predict(standardised[held_out]) == is_formula[held_out]
    for description, selected in (("symbols", ~is_formula[held_out]), ("formulas", is_formula[held_out])):
        print(f"{name}: {is_correct[selected].mean():.2%} of {selected.sum():,} held-out {description}")
    input_weights = mlp.coefs_[0].T / scaler.scale_  # the standardisation is folded into the first layer
    arrays = {
        f"{name}0.w": input_weights,
        f"{name}0.b": mlp.intercepts_[0] - input_weights @ scaler.mean_,
        f"{name}1.w": mlp.coefs_[1].T,
        f"{name}1.b": mlp.intercepts_[1],
    }
    return {key: array.astype(np.float64).round(3).tolist() for key, array in arrays.items()}


def main() -> None:
    """Fit the MLPs and write them."""
    collectors: dict[str, Any] = {"image": collect_images, "ink": collect_ink}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--only", choices=collectors, help="keep the other MLP")
    arguments = parser.parse_args()
    recognizer = Recognizer()
    arrays: dict[str, Any] = json.loads(WEIGHTS_PATH.read_bytes()) if arguments.only else {}
    for name in [arguments.only] if arguments.only else collectors:
        symbols, formulas = collectors[name](arguments.data_directory, Random(0))
        arrays |= fit_mlp(name, extract_features(recognizer, symbols), extract_features(recognizer, formulas))
    WEIGHTS_PATH.write_text(json.dumps(arrays, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
