"""Rasterise labelled ink and trace it again, as recognition would, keeping the symbol that each stroke came from."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Indices, Points, compute_offsets
from ...datasets.crohme import LabelledFormula
from ...formula.geometry import compute_boxes, estimate_typical_size
from ...formula.writing_order import arrange_strokes
from ...image import IntensityImage
from ...image.capture import Capture
from ...image.tracing import trace_strokes
from ...recognizer.ink_detector import InkDetector
from ..augmentation.ink_distortion import apply_random_affine, sample_complex_noise
from .formula_graph import FormulaGraph, PlacedFormula, place_labelled_formula
from .handwriting_labels import get_handwriting_label
from .ink_rendering import render_strokes
from .paper_rendering import simulate_handwriting_image
from .pen_rendering import densify_strokes, draw_label_map
from .sample_index import SampleIndex

SPECK = -1
_MAX_EXTENT = 60  # typical stroke sizes
_MIN_OWN_FRACTION = 0.5  # of a symbol's traced points, on strokes that are mostly its own
_BROKEN_FRACTION = 0.25  # of formulas, in which the pen skips


class LabelledStrokes(NamedTuple):
    """One formula whose strokes are concatenated."""

    points: Points  # (point_count,)
    sizes: Indices  # (stroke_count,)
    symbol_ids: Indices  # (stroke_count,): indices into `graph`, or SPECK
    graph: FormulaGraph

    def split_strokes(self) -> list[Points]:
        """Return a view of each stroke's points."""
        stops = self.sizes.cumsum().tolist()
        return [self.points[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def create_labelled_strokes(strokes: Sequence[Points], symbol_ids: Indices, graph: FormulaGraph) -> LabelledStrokes:
    """Put `strokes` in writing order, and scale them so that the typical size of those that are not specks is 1."""
    arranged, order = arrange_strokes(strokes)
    return _normalise(LabelledStrokes(np.concatenate(arranged), _count_points(arranged), symbol_ids[order], graph))


def _count_points(strokes: Sequence[Points]) -> Indices:
    return np.array([len(stroke) for stroke in strokes])


def _normalise(formula: LabelledStrokes) -> LabelledStrokes:
    unit = estimate_typical_size(compute_boxes(formula.points, formula.sizes)[formula.symbol_ids != SPECK])
    return formula._replace(points=((formula.points - formula.points[0]) / unit).astype(np.complex64))


def convert_real_formula(formula: LabelledFormula) -> LabelledStrokes | None:
    """Return the strokes of the symbols of `formula`, or None if it has no valid layout."""
    placed = place_labelled_formula(formula, 0)
    if not placed:
        return None
    strokes = [formula.ink[index] @ [1, 1j] for segment in formula.segments for index in segment]
    symbol_ids = np.arange(len(formula.segments)).repeat([len(segment) for segment in formula.segments])
    graph = placed.graph._replace(labels=list(map(get_handwriting_label, placed.graph.labels)))
    return _normalise(LabelledStrokes(np.concatenate(strokes), _count_points(strokes), symbol_ids, graph))


def iter_rendered_formulas(
    formulas: Sequence[PlacedFormula], samples: SampleIndex, rng: Generator
) -> Iterator[LabelledStrokes]:
    """Yield the ink of each of `formulas`."""
    strokes, stroke_counts = render_strokes(formulas, samples, rng, mouse_fraction=0.02)
    formula_starts = compute_offsets(np.bincount(strokes.formula_ids))[1:]
    symbol_ids = np.concatenate([np.arange(len(formula.boxes)) for formula in formulas]).repeat(stroke_counts)
    points = np.split(strokes.points, compute_offsets(strokes.sizes)[formula_starts])
    graphs = [formula.graph for formula in formulas]
    sizes = np.split(strokes.sizes, formula_starts)
    yield from map(LabelledStrokes, points, sizes, np.split(symbol_ids, formula_starts), graphs, strict=True)


def distort_symbols(formula: LabelledStrokes, rng: Generator, strength: float) -> LabelledStrokes:
    """Apply a small similarity transform to each symbol and each stroke, then an affine one to the whole."""
    points = formula.points
    stroke_ids = np.arange(len(formula.sizes))
    for group_ids, deviation in ((formula.symbol_ids + 1, 0.045), (stroke_ids, 0.02)):
        point_ids = group_ids.repeat(formula.sizes)
        counts = np.bincount(point_ids)
        sums = np.bincount(point_ids, points.real) + 1j * np.bincount(point_ids, points.imag)
        offsets = points - (sums / np.maximum(counts, 1))[point_ids]
        factors, translations = sample_complex_noise(rng, 2, len(counts)) * deviation * strength
        # A long bar or a radical must still span its operands.
        points = points + offsets / np.maximum(abs(offsets), 1) * factors[point_ids] + translations[point_ids] / 2
    points = apply_random_affine(points[None], rng, 0.4 * strength)[0]
    return formula._replace(points=points + points.imag * rng.normal(0, 0.09 * strength))


def trace_clean_formula(formula: LabelledStrokes, rng: Generator) -> LabelledStrokes | None:
    """Trace a 1-bit drawing of `formula`, which is ten times faster than `trace_simulated_image`.

    Returns:
        None if some symbol has merged with another, so that it has no stroke of its own.
    """
    if max(np.ptp(formula.points.real), np.ptp(formula.points.imag)) > _MAX_EXTENT:
        return None
    radius = rng.uniform(0.95, 1.5)
    points = formula.points * math.exp(rng.uniform(math.log(20), math.log(46)))
    points -= complex(points.real.min() - 3, points.imag.min() - 3)
    strokes = densify_strokes(points, formula.sizes)
    is_drawn = np.ones(len(strokes.points), bool)
    if rng.random() < _BROKEN_FRACTION:
        for start in rng.integers(len(is_drawn), size=1 + rng.poisson(len(is_drawn) / 600)).tolist():
            is_drawn[start : start + int(rng.integers(4, 9))] = strokes.lengths[start] < 15
    shape = int(points.imag.max()) + 4, int(points.real.max()) + 4
    symbol_ids = formula.symbol_ids[strokes.stroke_ids]
    label_map = draw_label_map(strokes.points[is_drawn], symbol_ids[is_drawn], radius, shape)
    return _label_strokes(trace_strokes(label_map >= 0), label_map, formula.graph, 0)


def trace_simulated_image(formula: LabelledStrokes, detector: InkDetector, rng: Generator) -> LabelledStrokes | None:
    """As `trace_clean_formula`, through a simulated photo, scan or screenshot. The result is upright."""
    if max(np.ptp(formula.points.real), np.ptp(formula.points.imag)) > _MAX_EXTENT:
        return None
    image = simulate_handwriting_image(formula.points, formula.sizes, rng)
    symbol_ids = formula.symbol_ids[image.strokes.stroke_ids]
    shape = image.grey.shape[0], image.grey.shape[1]
    near_labels, far_labels = (
        draw_label_map(image.strokes.points[::2], symbol_ids[::2], radius, shape)
        for radius in (1.4, image.pen_width / 2 + 2)
    )
    strokes = detector.analyse_image(IntensityImage(image.grey, capture=Capture(image.grey))).traced.strokes
    return _label_strokes(strokes, np.where(near_labels >= 0, near_labels, far_labels), formula.graph, image.angle)


def _label_strokes(
    strokes: Sequence[Points], label_map: Indices, graph: FormulaGraph, angle: float
) -> LabelledStrokes | None:
    """Give each stroke the label that most of its points have, and undo the clockwise rotation `angle`."""
    if not strokes:
        return None
    points = np.concatenate(strokes)
    stroke_ids = np.arange(len(strokes)).repeat(_count_points(strokes))
    votes = np.zeros((len(strokes), len(graph.labels) + 1))  # column 0 counts the points on no symbol
    np.add.at(votes, (stroke_ids, label_map[points.imag.astype(np.intp), points.real.astype(np.intp)] + 1), 1)
    columns = (votes * np.where(np.arange(votes.shape[1]), 1, 0.5)).argmax(1)
    own_counts = np.bincount(columns, votes[np.arange(len(strokes)), columns], votes.shape[1])
    if (own_counts <= _MIN_OWN_FRACTION * votes.sum(0))[1:].any():
        return None
    rotation = np.exp(-1j * angle)
    return create_labelled_strokes([stroke * rotation for stroke in strokes], columns + SPECK, graph)


def add_specks(formula: LabelledStrokes, rng: Random) -> tuple[list[Points], Indices]:
    """Return the strokes and symbol ids of `formula`, followed by dots, scratches and remnants of lines."""
    x, y = formula.points.real, formula.points.imag
    left, top, right, bottom = float(x.min()), float(y.min()), float(x.max()), float(y.max())
    specks = []
    for _ in range(1 + int(rng.expovariate(0.7))):
        margin = rng.choice([0.4, 1, 2, 6])
        start = complex(rng.uniform(left - margin, right + margin), rng.uniform(top - margin / 2, bottom + margin / 2))
        step = complex(rng.gauss(), rng.gauss()) * rng.choice([0, 0.02, 0.03, 0.08])
        if rng.random() < 0.2:  # along a frame or a ruled line, clear of the formula
            gap, length = rng.uniform(0.5, 2.5), rng.expovariate(0.5)
            if rng.random() < 0.75:
                start, step = complex(start.real, rng.choice([top - gap, bottom + gap])), length
            else:
                start, step = complex(rng.choice([left - 2 * gap - 1, right + 2 * gap + 1]), top - gap), length * 2j
        specks.append(start + step * np.linspace(0, 1, 4, dtype=np.complex64))
    return [*formula.split_strokes(), *specks], np.concatenate([formula.symbol_ids, np.full(len(specks), SPECK)])
