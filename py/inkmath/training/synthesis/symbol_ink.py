"""Synthetic ink for the whole catalogue: traced font outlines, and transformed real ink of related symbols."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import matplotlib
import numpy as np
from tqdm import tqdm

from ...catalogue import JUNK, find_symbol, load_symbols
from ...catalogue.formula_symbols import ROOT
from ...datasets.ink_dataset import Sample
from ...ink import Ink, compute_bounding_box
from ..rendering.homoglyphs import find_transformed_homoglyphs
from ..rendering.outlines import Font, load_catalogue_outlines
from .composite_ink import synthesise_composite_samples
from .skeleton import trace_skeleton

_FONTS = ("DejaVuSans.ttf", "STIXGeneral.ttf")  # these come with Matplotlib
_MAX_DRAWINGS_PER_SOURCE = 24
_COMBINING_SLASH = "\u0338"

COMPOSITE_WRITER = "composite"
"""The `writer` of the synthetic drawings of common symbols that are made of real strokes."""

_MAX_REAL_COUNT_FOR_COMPOSITES = 400  # a class with more real drawings gets none
_MAX_BORROWED_COUNT = 40
_MAX_OVERLINE_STRETCH = 8
# (source, target): symbols that have the same shape once their size is normalised.
_BORROWED_LABELS = [
    *((letter, letter.swapcase()) for letter in "copsuvwxzCOPSUVWXZ"),
    ("|", "1"),
    ("\\times", "x"),
    ("\\cdot", "."),
    ("\\cdots", "\\ldots"),
    ("\\ell", "l"),
]


def synthesise_symbol_ink(real_samples: Sequence[Sample], rng: np.random.Generator) -> list[Sample]:
    """Return drawings of every symbol: traced outlines, and transformed or combined `real_samples`."""
    by_label = defaultdict(list)
    for sample in real_samples:
        by_label[sample.label].append(sample.ink)

    def sample_inks(label: str) -> list[Ink]:
        return [by_label[label][i] for i in rng.permutation(len(by_label[label]))[:_MAX_DRAWINGS_PER_SOURCE]]

    drawings = list(_trace_outlines(rng))
    symbols = load_symbols()
    for source, target, matrix in find_transformed_homoglyphs(load_catalogue_outlines()):
        if symbols[source].group != symbols[target].group:
            drawings += [([stroke @ matrix.T for stroke in ink], target) for ink in sample_inks(source)]
    for symbol in symbols.values():
        decomposition = unicodedata.normalize("NFD", symbol.unicode or "")
        if decomposition.endswith(_COMBINING_SLASH) and (base_symbol := find_symbol(decomposition[0])):
            drawings += [(_add_negation_slash(ink, rng), symbol.id) for ink in sample_inks(base_symbol.id)]
    samples = [Sample(ink, label, "", "synthetic") for ink, label in drawings]
    return samples + [
        Sample(ink, label, COMPOSITE_WRITER, "synthetic")
        for ink, label in _compose_common_symbols(real_samples, rng)
        if len(by_label[label]) <= _MAX_REAL_COUNT_FOR_COMPOSITES
    ]


def _compose_common_symbols(real_samples: Sequence[Sample], rng: np.random.Generator) -> Iterator[tuple[Ink, str]]:
    """Yield drawings of symbols that are common in formulas, of which open datasets have few or no writers."""
    for sample in synthesise_composite_samples(real_samples, Random(int(rng.integers(1 << 31)))):
        yield sample.ink, sample.label
    for source, target in _BORROWED_LABELS:
        inks = [sample.ink for sample in real_samples if sample.label == source]
        for index in rng.permutation(len(inks))[:_MAX_BORROWED_COUNT]:
            yield inks[index], target
    for sample in real_samples:
        if sample.label == ROOT:
            yield _extend_overline(sample.ink, _MAX_OVERLINE_STRETCH ** rng.random()), ROOT


def _extend_overline(ink: Ink, factor: float) -> Ink:
    """Stretch the right third of a root sign horizontally by `factor`."""
    left, _, right, _ = compute_bounding_box(ink)
    start = right - (right - left) / 3
    return [stroke + np.maximum(stroke[:, :1] - start, 0) * [factor - 1, 0] for stroke in ink]


def _trace_outlines(rng: np.random.Generator) -> Iterator[tuple[Ink, str]]:
    fonts = [Font(Path(matplotlib.get_data_path(), "fonts", "ttf", name)) for name in _FONTS]
    for id_, outline in tqdm(load_catalogue_outlines().items(), "tracing glyphs", mininterval=2):
        symbol = load_symbols()[id_]
        # A second command for a character often exists because its glyph differs.
        has_default_glyph = symbol.unicode and (first := find_symbol(symbol.unicode)) and first.group == symbol.group
        font_outlines = [font.get_outline(symbol.unicode) for font in fonts] if has_default_glyph else []
        for path in filter(None, [outline, outline, outline, *font_outlines[:1], *font_outlines]):
            yield trace_skeleton(path, (symbol.unicode or "").isalnum(), rng), id_


def _add_negation_slash(ink: Ink, rng: np.random.Generator) -> Ink:
    low, high = compute_bounding_box(ink).reshape(2, 2)
    width, height = high - low
    half_slash = np.array([width * rng.uniform(0.15, 0.4), -max(height * 0.7, width * rng.uniform(0.4, 0.7))])
    return [*ink, (low + high) / 2 + [half_slash, -half_slash]]


def synthesise_scribbles(count: int, rng: np.random.Generator) -> list[Sample]:
    """Return `count` junk samples, each of one to three smooth random walks."""

    def sample_random_walk() -> np.ndarray:
        turning_angles = np.convolve(rng.normal(0, rng.uniform(0.3, 0.7), rng.integers(50, 110)), np.ones(5) / 2)
        steps = np.exp(1j * turning_angles.cumsum())
        path = steps.cumsum()
        stroke: np.ndarray = np.stack([path.real, path.imag], 1) + rng.normal(0, 4, 2)
        return stroke

    return [
        Sample([sample_random_walk() for _ in range(rng.integers(1, 4))], JUNK, "", "synthetic") for _ in range(count)
    ]
