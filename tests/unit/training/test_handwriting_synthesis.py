"""The synthetic writer, on random polylines in place of real ink."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from inkmath.datasets.ink_dataset import InkDataset, Sample
from inkmath.datasets.latex_dataset import LatexFormula
from inkmath.training.synthesis.formula_graph import NO_PARENT
from inkmath.training.synthesis.formula_sampler import pack_formula_graphs, select_covering_labels
from inkmath.training.synthesis.handwriting_labels import EVERYDAY_LABELS, FUNCTION_LABELS, create_handwriting_graph
from inkmath.training.synthesis.handwriting_style import load_layout_statistics
from inkmath.training.synthesis.ink_rendering import render_strokes
from inkmath.training.synthesis.layout_sampler import sample_layout
from inkmath.training.synthesis.layout_statistics import fit_layout_statistics
from inkmath.training.synthesis.rare_constructs import ConstructGenerator
from inkmath.training.tasks.ink_formulas import DataConfig, HandwritingSampler
from inkmath.tree import Relation
from inkmath.tree.latex_parser import parse_latex

LABELS = sorted({*EVERYDAY_LABELS, *FUNCTION_LABELS, "\\sqrt{}", "\\{", "\\}", "\\ldots", "\\square", "\\prime"})


@pytest.fixture(scope="module")
def sampler():
    rng = np.random.default_rng(0)
    samples = [Sample(list(rng.random((n, 6, 2))), label, f"w{n}", "synthetic") for label in LABELS for n in (1, 2)]
    formulas = [LatexFormula(r"\hat{x}+\overline{y_1}+\sqrt{2}", "book", "page", True)]
    return HandwritingSampler(InkDataset(samples), pack_formula_graphs(formulas, FUNCTION_LABELS, 200), DataConfig())


def create_graph(latex):
    return create_handwriting_graph(parse_latex(latex), FUNCTION_LABELS)


def write_repeatedly(sampler, latex, count=100):
    return [sample_layout(create_graph(latex), sampler.samples, Random(seed)) for seed in range(count)]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\mathbf{x}\le\boldsymbol{\varepsilon}", r"x \leq \epsilon"),
        (r"\mathsfit{p}", "p"),
        (r"\sinh\mathscr{L}\ln 2", r"\sin h \mathcal{L} l n 2"),
        (r"\operatorname{cosin}", r"\cos i n"),
        (r"a\coloneqq b", "a : b ="),
    ],
)
def test_graph_has_the_labels_that_a_hand_writes(latex, expected):
    assert create_graph(latex).labels == expected.split()


def test_binomial_is_written_as_a_column_vector():
    def describe(graph):
        links = zip(graph.labels, graph.parents, graph.relations, strict=True)
        return {(label, graph.labels[parent], relation) for label, parent, relation in links if parent != NO_PARENT}

    assert describe(create_graph(r"\binom{n}{k}")) == describe(create_graph(r"\begin{pmatrix}n\\k\end{pmatrix}"))


def test_generated_constructs_can_all_be_written(sampler):
    generator = ConstructGenerator(["x^2", "\\frac{1}{n}"], Random(0))
    graphs = [create_graph(generator.generate()) for _ in range(300)]
    relations = {relation for graph in graphs if graph for relation in graph.relations}
    assert relations == set(Relation) and sum(graph is None for graph in graphs) < 10


@pytest.mark.parametrize(
    ("latex", "upper", "lower"),
    [
        (r"\frac{a}{b}", "a", "-"),
        (r"\frac{a}{b}", "-", "b"),
        ("x_a^b", "b", "a"),
        (r"\hat{a}", r"\hat", "a"),
        (r"\overline{ab}", r"\bar", "b"),
        (r"\begin{pmatrix}a&b\\c&d\end{pmatrix}", "b", "d"),
    ],
)
def test_symbols_are_stacked_as_their_relations_say(sampler, latex, upper, lower):
    for formula in write_repeatedly(sampler, latex):
        boxes = dict(zip(formula.graph.labels, formula.boxes, strict=True))
        assert boxes[upper][3] < boxes[lower][1] + 0.05


def test_brackets_and_roots_span_their_content(sampler):
    for formula in write_repeatedly(sampler, r"\begin{bmatrix}a&b\\c&d\end{bmatrix}\sqrt{z}"):
        boxes = dict(zip(formula.graph.labels, formula.boxes, strict=True))
        for bracket in "[]":
            assert boxes[bracket][1] < boxes["a"][3] + 0.2 and boxes[bracket][3] > boxes["c"][1] - 0.2
        assert boxes["["][0] < boxes["a"][0] < boxes["b"][0] < boxes["]"][0]
        assert boxes["\\sqrt{}"][0] < boxes["z"][0] and boxes["\\sqrt{}"][1] < boxes["z"][1]


def test_statistics_fitted_to_synthetic_layouts_match_their_source(sampler):
    formulas = write_repeatedly(sampler, r"1+23\frac{45}{67}8", 300)
    fitted, source = fit_layout_statistics(formulas), load_layout_statistics()
    for name in ("gap digit digit", "gap digit operator", "gap fraction above", "scale fraction"):
        assert fitted["lengths"][name].mean == pytest.approx(source["lengths"][name][0], abs=0.1), name
    assert next(iter(fitted["orders"]["fraction"])) == "above self below"


def test_rendered_strokes_are_finite_and_counted(sampler):
    rng = Random(0)
    formulas = [sampler.sample_formula(rng) for _ in range(50)]
    strokes, stroke_counts = render_strokes(formulas, sampler.samples, np.random.default_rng(0))
    assert np.isfinite(strokes.points).all() and strokes.sizes.sum() == len(strokes.points)
    assert len(stroke_counts) == sum(len(formula.boxes) for formula in formulas)
    assert stroke_counts.sum() == len(strokes.sizes)


@pytest.mark.parametrize("task", ["group", "layout"])
def test_batch_depends_only_on_the_seed(sampler, task):
    first, second, other = (sampler.sample_batch(task, {48: 4}, np.random.default_rng(seed))[0] for seed in (1, 1, 2))
    np.testing.assert_array_equal(first[0].features, second[0].features)
    assert not np.array_equal(first[0].features, other[0].features)


def test_covering_labels_skip_those_without_ink():
    counts = Counter({"a": 80, "no ink": 10, "b": 6, "c": 3, "d": 1})
    assert select_covering_labels(counts, 0.88, lambda label: label != "no ink") == ["a", "b", "c"]
