"""The ground truth of rendered training formulas."""

import shutil
from random import Random

import numpy as np
import pytest
from PIL import Image

from inkmath.catalogue.formula_symbols import OTHER_GLYPH
from inkmath.datasets.latex_dataset import LatexFormula
from inkmath.training.rendering.colour_coding import MAX_COLOUR_CODED_SYMBOLS, decode_label_map, encode_colour
from inkmath.training.rendering.coloured_latex import ColouredLatexWriter
from inkmath.training.rendering.coloured_typst import ColouredTypstWriter
from inkmath.training.rendering.engines import typeset_with_tex, typeset_with_typst
from inkmath.training.rendering.font_setups import COMPUTER_MODERN, HELD_OUT_SETUPS, TRAINING_SETUPS
from inkmath.training.rendering.formula_images import Rendering, simulate_capture
from inkmath.training.synthesis.typeset_labels import fold_font_variant
from inkmath.training.synthesis.typeset_sampler import MAX_SYMBOL_COUNT, TypesetSampler, compute_corpus_statistics
from inkmath.tree import Relation
from inkmath.tree.flatten import flatten_tree
from inkmath.tree.latex_parser import parse_latex

SOURCES = [
    r"\hat{x}_i^2+\frac{a}{\sqrt[3]{b}}",
    r"\binom{n}{k}=\left[\begin{array}{c|c}1&2\\3&4\end{array}\right]",
    r"\underbrace{a+b}_{\text{data fit}}\xrightarrow{f}\boxed{y}",
    r"\sum_{\substack{i<n\\j<m}}\lim_{t\to0}\overline{uv}",
]
# The sign of the offset from a parent's centre to its child's, in x and in y; 0 for either.
DIRECTIONS = {
    Relation.RIGHT: (1, 0),
    Relation.SUP: (1, -1),
    Relation.SUB: (1, 1),
    Relation.ABOVE: (0, -1),
    Relation.BELOW: (0, 1),
    Relation.CELL: (1, 0),
    Relation.LINE: (0, 1),
}
needs_tex = [pytest.mark.full, pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")]


def test_every_colour_decodes_to_its_symbol():
    colours = b"".join(encode_colour(index) + b"\x80" for index in range(MAX_COLOUR_CODED_SYMBOLS))
    label_map = decode_label_map(Image.frombytes("RGBA", (MAX_COLOUR_CODED_SYMBOLS, 1), colours), [])
    assert label_map[0].tolist() == list(range(1, MAX_COLOUR_CODED_SYMBOLS + 1))
    assert MAX_SYMBOL_COUNT <= MAX_COLOUR_CODED_SYMBOLS


@pytest.mark.parametrize("engine", ["typst", pytest.param("tex", marks=needs_tex)])
def test_each_symbol_has_pixels_where_its_relation_says(engine):
    rows = list(map(parse_latex, SOURCES))
    if engine == "tex":
        sources = [ColouredLatexWriter(row, Random(0), "tex").write(True) for row in rows]
        document = typeset_with_tex([source.source for source in sources], COMPUTER_MODERN.font)
    else:
        sources = [ColouredTypstWriter(row, Random(0)).write(True) for row in rows]
        document = typeset_with_typst([source.source for source in sources], "New Computer Modern Math")
    for row, source, page_index in zip(rows, sources, document.page_indices, strict=True):
        labels, edges = flatten_tree(row)
        label_map = decode_label_map(document.rasterise_page(page_index, 50), source.shared_colours)
        assert np.bincount(label_map.ravel(), minlength=len(labels) + 1).min() > 10
        centres = [np.argwhere(label_map == index + 1).mean(0)[::-1] for index in range(len(labels))]
        for parent, child, relation in edges:
            offsets = (centres[child] - centres[parent]) * DIRECTIONS.get(relation, (0, 0))
            assert offsets.min() >= 0, (labels[parent], labels[child], relation)


@pytest.mark.parametrize("latex", [pytest.param(["x", r"\unknown", "y^2"], marks=needs_tex)])
def test_formula_that_tex_rejects_has_no_page(latex):
    assert typeset_with_tex(latex, COMPUTER_MODERN.font).page_indices == [0, None, 2]


@pytest.mark.parametrize("capture", ["skew", "scan", "photo"])
def test_label_map_follows_a_warping_capture(capture):
    label_map = np.zeros((60, 200), np.uint8)
    label_map[20:40, 20:40], label_map[20:40, 160:180] = 1, 2
    rendering = Rendering(Image.fromarray(np.uint8(255) * (label_map > 0)), label_map, 30, capture)
    image, warped_map = simulate_capture(rendering, Random(1))
    for index in (0, 1):
        assert np.mean(np.asarray(image)[warped_map == index] < 90) > 0.9


@pytest.mark.parametrize(
    ("label", "variants", "expected"),
    [
        (r"\mathbf{\theta}", None, r"\theta"),
        (r"\mathbf{\Gamma}", None, r"\boldsymbol{\Gamma}"),
        (r"\mathsf{T}", frozenset(), r"\text{T}"),
        (r"\mathscr{L}", frozenset(["mathcal"]), r"\mathcal{L}"),
        (r"\mathbb{R}", frozenset(["mathbb"]), r"\mathbb{R}"),
    ],
)
def test_variant_that_a_font_lacks_is_folded(label, variants, expected):
    assert fold_font_variant(label, variants) == expected


def test_sampler_labels_a_rare_glyph_as_other_and_sets_inline_limits_as_scripts():
    formulas = [LatexFormula(r"\sum_i a=b", "book", "chapter", is_display=False)]
    sampler = TypesetSampler(formulas, compute_corpus_statistics(formulas))
    rng = Random(0)
    samples = [sampler.sample(COMPUTER_MODERN.variants, rng) for _ in range(400)]
    labels = {label for sample in samples for label in sample.labels}
    assert OTHER_GLYPH in labels and labels <= set(sampler.classes)
    relations = [
        sample.edges[0].relation for sample in samples if sample.labels[0] == r"\sum" and not sample.is_display
    ]
    assert relations.count(Relation.SUB) > 4 * relations.count(Relation.BELOW)


def test_no_training_font_is_of_a_held_out_family():
    fonts = " ".join(setup.font for setup in TRAINING_SETUPS).lower()
    assert [family for family in (*HELD_OUT_SETUPS, "Kurier") if family.lower() in fonts] == []
