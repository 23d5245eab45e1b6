"""Accuracy on formulas of held-out documents: in the two held-out font families, and under each kind of degradation."""

import math
import zlib
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_images

from inkmath import InputError, Recognizer
from inkmath.datasets.latex_dataset import LatexFormula, load_latex_dataset
from inkmath.datasets.splits import is_held_out
from inkmath.training.augmentation.capture_degradation import DEGRADATIONS
from inkmath.training.rendering.engines import FormulaDocument, typeset_with_tex
from inkmath.training.rendering.font_setups import COMPUTER_MODERN, HELD_OUT_SETUPS
from tests.support.datasets import DATA, import_formula_match

POINT_SIZE = 11
# Ranges of the font size in pixels.
FONT_SIZES = {f"{dpi} dpi": (POINT_SIZE * dpi / 72.27,) * 2 for dpi in (72, 96, 150, 600)}
FONT_SIZES |= {"1-bit": (23, 50), "scan": (30, 60), "photo": (30, 70)}
DEFAULT_FONT_SIZES = (20, 48)
KINDS = ("clean", "tight crop", "600 dpi", "96 dpi", "72 dpi", *DEGRADATIONS)
HELD_OUT_KINDS = ("150 dpi", "96 dpi", "photo")


class Render(NamedTuple):
    formula: LatexFormula
    document: FormulaDocument
    page_index: int


@cache
def load_held_out_formulas(split):
    """Return the formulas of half the documents that training leaves out, shuffled. `split` is "tuning" or "report"."""
    formulas = [
        formula
        for formula in load_latex_dataset([DATA / "latex"])
        if is_held_out(formula.document) and (zlib.adler32(formula.document.encode()) % 2 == 1) == (split == "report")
    ]
    return Random(0).sample(formulas, len(formulas))


def typeset_formulas(formulas, setup, count):
    """Set the first `count` of `formulas` that pdfLaTeX accepts, as their authors typed them."""
    formulas = formulas[: count + count // 4 + 5]
    sources = ["\\displaystyle " * formula.is_display + formula.latex for formula in formulas]
    document = typeset_with_tex(sources, setup.font + "\\usepackage{mathrsfs}", POINT_SIZE)
    pages = zip(formulas, document.page_indices, strict=True)
    return [Render(formula, document, index) for formula, index in pages if index is not None][:count]


def typeset_in_families(formulas, setups, count):
    """Set about `count` of `formulas`, an equal share in each of `setups`."""
    shares = (formulas[index :: len(setups)] for index in range(len(setups)))
    return [
        render
        for share, setup in zip(shares, setups, strict=True)
        for render in typeset_formulas(share, setup, count // len(setups))
    ]


def capture_render(render, kind, seed):
    """Rasterise at a random font size of the range for `kind`, and degrade."""
    rng = np.random.default_rng([seed, zlib.crc32(kind.encode())])
    min_size, max_size = FONT_SIZES.get(kind, DEFAULT_FONT_SIZES)
    font_size = min_size * math.exp(np.random.default_rng(seed).random() * math.log(max_size / min_size))
    intensity = render.document.rasterise_page(render.page_index, font_size).getchannel("A")
    if kind == "tight crop":
        return ImageOps.invert(intensity.crop(intensity.point(lambda level: 255 * (level > 55)).getbbox()))
    image = ImageOps.invert(ImageOps.expand(intensity, round(0.3 * font_size)))
    return DEGRADATIONS[kind](image, font_size, rng) if kind in DEGRADATIONS else image


def generate_non_formulas(count, seed=0):
    """Yield noise of several grains, blank paper, and crops of the sample photos of scikit-learn and Matplotlib."""
    rng = np.random.default_rng(seed)
    photos = [*map(Image.fromarray, load_sample_images().images), Image.open(get_sample_data("grace_hopper.jpg"))]
    for index in range(count):
        size = tuple(rng.integers((60, 40), (400, 200)).tolist())
        if index % 4 == 0:
            grain = int(rng.choice([1, 1, 2, 5, 12]))
            noise = rng.normal(rng.uniform(60, 250), rng.uniform(5, 80), (size[1] // grain, size[0] // grain))
            yield Image.fromarray(noise.clip(0, 255).astype(np.uint8)).resize(size)
        elif index % 4 == 1:
            degrade = DEGRADATIONS[rng.choice(["photo", "uneven light", "speckles", "edge strips", "window shadow"])]
            yield degrade(Image.new("L", size, 255), 30, rng)
        else:
            photo = photos[rng.integers(len(photos))]
            left, top = (int(rng.integers(side - crop_side)) for side, crop_side in zip(photo.size, size, strict=True))
            yield photo.crop((left, top, left + size[0], top + size[1]))


@cache
def is_same_formula(prediction, target):
    return import_formula_match().same_formula(prediction, target)


def score_image(recognizer, image, latex):
    """Return whether the result is right, and its score. A refused image is wrong, with a score of 0."""
    try:
        result = recognizer.recognize(image, "formula", 1)
    except InputError:
        return False, 0.0
    return is_same_formula(result.latex, latex), result.score


def score_renders(recognizer, renders, kind):
    """Return the outcomes of `score_image`."""
    return [
        score_image(recognizer, capture_render(render, kind, seed), render.formula.latex)
        for seed, render in enumerate(renders)
    ]


def summarise_outcomes(outcomes):
    confident = [is_right for is_right, score in outcomes if score >= 0.9]
    return {
        "formulas": len(outcomes),
        "exact match": round(100 * np.mean([is_right for is_right, _ in outcomes]).item(), 1),
        "scored 0.9 or more": len(confident),
        "right among those": round(100 * sum(confident) / max(len(confident), 1), 1),
    }


def measure_held_out_families(count=1000):
    recognizer = Recognizer()
    renders = typeset_in_families(load_held_out_formulas("report"), list(HELD_OUT_SETUPS.values()), count)
    for kind in HELD_OUT_KINDS:
        outcomes = score_renders(recognizer, renders, kind)
        yield f"held-out families, {kind}", summarise_outcomes(outcomes)
        for index, family in enumerate(HELD_OUT_SETUPS):
            yield f"  {family}", summarise_outcomes(outcomes[index * count // 2 :][: count // 2])
        displayed = [outcome for outcome, render in zip(outcomes, renders, strict=True) if render.formula.is_display]
        yield "  display formulas", summarise_outcomes(displayed)


def measure_non_formulas(count=200):
    recognizer = Recognizer()
    images = generate_non_formulas(count, seed=1)
    return {"images": count, "scored above 0.5": sum(score_image(recognizer, image, "")[1] > 0.5 for image in images)}


def measure():
    yield from measure_held_out_families()
    displayed = [formula for formula in load_held_out_formulas("report") if formula.is_display]
    renders = typeset_formulas(displayed, COMPUTER_MODERN, 100)
    recognizer = Recognizer()
    for kind in KINDS:
        yield f"Computer Modern, {kind}", summarise_outcomes(score_renders(recognizer, renders, kind))
    yield "no formula", measure_non_formulas()
