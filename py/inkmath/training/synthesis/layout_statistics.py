"""Fit the synthetic writer's sizes, gaps, offsets and stroke orders to real layouts.

`python -m inkmath.training.synthesis.layout_statistics DATA...` rewrites `layout_statistics.json`.
Lengths are in ems of the row that holds the parent symbol, with y down.
"""

import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from ...arrays import merge_boxes
from ...catalogue.formula_symbols import BAR, ROOT
from ...datasets.ink_dataset import load_ink_dataset
from ...io.files import write_file
from ...tree import Relation
from .formula_graph import Box, PlacedFormula, iterate_chain, place_labelled_formula
from .glyph_metrics import DOTS, LETTER_CLASSES, get_glyph_metrics
from .handwriting_style import (
    AXIS_HEIGHT,
    GAP_OFFSET,
    STATISTICS_PATH,
    Gaussian,
    get_gap_name,
    get_script_name,
    get_statistics_keys,
)

_MIN_SAMPLE_COUNT = 30
_ITERATION_COUNT = 3
_MIN_SIZE = 0.01  # em; a tap has no extent
_SAME_CELL = (Relation.CELL, Relation.LINE)

type _Statistics = dict[str, Gaussian]
type _Measurements = Iterator[tuple[str, float]]


class _Frame(NamedTuple):
    """The font size and the baseline at one point of a row, in the formula's units."""

    em: float
    baseline: float


def fit_layout_statistics(formulas: Sequence[PlacedFormula]) -> dict[str, Any]:
    """Return the content of `layout_statistics.json`.

    Font sizes and baselines are latent, so they and the symbols' mean sizes are estimated in turn.
    """
    statistics: _Statistics = {}
    for _ in range(_ITERATION_COUNT):
        values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for formula_index, formula in enumerate(formulas):
            for name, value in _FormulaMeasurer(formula, statistics).measure_lengths():
                values[name][formula_index].append(value)
        statistics = {
            name: _fit_gaussian(list(by_formula.values()))
            for name, by_formula in sorted(values.items())
            if sum(map(len, by_formula.values())) >= _MIN_SAMPLE_COUNT
        }
    orders: dict[str, Counter[str]] = defaultdict(Counter)
    for formula in formulas:
        for construct, order in _measure_orders(formula):
            orders[construct][order] += 1
    return {"lengths": statistics, "orders": {name: dict(counts.most_common()) for name, counts in orders.items()}}


def _fit_gaussian(values_by_formula: Sequence[list[float]]) -> Gaussian:
    """Split a robust variance into a part shared within a formula and a part for each symbol."""
    low, mean, high = np.percentile(np.concatenate(values_by_formula), [7, 50, 93]).tolist()
    std = (high - low) / 2.95
    limit = 2.5 * std
    clipped = [[min(max(value - mean, -limit), limit) for value in values] for values in values_by_formula]
    products = [values[0] * values[-1] for values in clipped if len(values) > 1]
    covariance = fmean(products) if len(products) >= _MIN_SAMPLE_COUNT else std**2 / 2
    shared = min(max(covariance, 0), 0.8 * std**2)
    return Gaussian(round(mean, 3), round(math.sqrt(shared), 3), round(math.sqrt(std**2 - shared), 3))


class _FormulaMeasurer:
    """Yields the quantities that `LayoutSampler` draws, under the same names."""

    def __init__(self, formula: PlacedFormula, statistics: _Statistics) -> None:
        self.labels = formula.graph.labels
        self.boxes = formula.boxes
        self.children = formula.graph.get_children()
        self.root = formula.graph.get_root()
        self.statistics = statistics

    def measure_lengths(self) -> _Measurements:
        starts = [child for slots in self.children for relation, child in slots.items() if relation != Relation.RIGHT]
        for start in [self.root, *starts]:
            row = list(iterate_chain(self.children, start))
            for position, index in enumerate(row):
                if frame := self._estimate_frame(row, position, is_left_out=True):
                    yield from self._measure_glyph(index, frame)
                if frame := self._estimate_frame(row, position):
                    yield from self._measure_gap(index, frame.em)
                    yield from self._measure_scripts(index, frame)
                yield from self._measure_construct(index, frame)

    def _get_mean(self, quantity: str, label: str) -> float:
        names = (f"{quantity} {key}" for key in get_statistics_keys(label))
        return next((self.statistics[name].mean for name in names if name in self.statistics), 0.0)

    def _estimate_frame(self, row: Sequence[int], position: int, is_left_out: bool = False) -> _Frame | None:
        """Estimate from the letters and digits nearest to `row[position]`, which `is_left_out` excludes."""
        letters = [
            (abs(other - position), index)
            for other, index in enumerate(row)
            if get_glyph_metrics(self.labels[index]).shape_class in LETTER_CLASSES
            and self.boxes[index][3] > self.boxes[index][1]
            and not (is_left_out and other == position)
        ]
        if len(letters) < 1 + is_left_out:
            return None
        nearest = [index for _, index in sorted(letters)[:6]]
        ems = []
        for index in nearest:
            metrics = get_glyph_metrics(self.labels[index])
            expected_size = metrics.size * math.exp(self._get_mean("size", self.labels[index]))
            ems.append(metrics.measure_size(self.boxes[index]) / expected_size)
        em = median(ems)
        baselines = []
        for index in nearest[:2]:
            expected_centre = get_glyph_metrics(self.labels[index]).centre + self._get_mean("shift", self.labels[index])
            baselines.append(_get_centre(self.boxes[index])[1] - expected_centre * em)
        return _Frame(em, fmean(baselines))

    def _estimate_row_frame(self, start: int) -> _Frame | None:
        return self._estimate_frame(list(iterate_chain(self.children, start)), 0)

    def _get_extent(self, index: int, excluded: Sequence[int] = _SAME_CELL) -> Box:
        """Return the box of a symbol and its descendants, without its children in the `excluded` relations."""
        children = (child for relation, child in self.children[index].items() if relation not in excluded)
        return merge_boxes([self.boxes[index], *(self._get_extent(child, ()) for child in children)])

    def _measure_glyph(self, index: int, frame: _Frame) -> _Measurements:
        label = self.labels[index]
        if label == ROOT or (label == BAR and Relation.ABOVE in self.children[index]):
            return
        metrics = get_glyph_metrics(label)
        box = self.boxes[index]
        size = max(box[2] - box[0], box[3] - box[1]) if label in DOTS else metrics.measure_size(box)
        for key in get_statistics_keys(label):
            yield f"size {key}", math.log(max(size / frame.em, _MIN_SIZE) / metrics.size)
            yield f"shift {key}", (_get_centre(box)[1] - frame.baseline) / frame.em - metrics.centre

    def _measure_gap(self, index: int, em: float) -> _Measurements:
        following = self.children[index].get(Relation.RIGHT)
        if following is None or Relation.TABLE in self.children[index]:
            return
        excluded = (Relation.RIGHT, *_SAME_CELL)
        gap = self._get_extent(following, excluded)[0] - self._get_extent(index, excluded)[2]
        yield get_gap_name(self.labels[index], self.labels[following]), _log_gap(gap / em)

    def _measure_scripts(self, index: int, frame: _Frame) -> _Measurements:
        box = self.boxes[index]
        for relation, edge in ((Relation.SUP, box[1]), (Relation.SUB, box[3])):
            start = self.children[index].get(relation)
            if start is None or not (script := self._estimate_row_frame(start)):
                continue
            name = get_script_name(self.labels[index], relation)
            yield f"scale {name}", math.log(script.em / frame.em)
            yield f"shift {name}", (script.baseline - AXIS_HEIGHT * script.em - edge) / frame.em
            yield f"gap {name}", _log_gap((self._get_extent(start)[0] - box[2]) / frame.em)

    def _measure_construct(self, index: int, frame: _Frame | None) -> _Measurements:
        slots = self.children[index]
        if Relation.TABLE in slots:
            yield from self._measure_table(index)
        elif self.labels[index] == ROOT:
            yield from self._measure_root(index)
        elif self.labels[index] == BAR:
            yield from self._measure_stack(index, "fraction", frame)
        else:
            yield from self._measure_stack(index, "limit", frame)

    def _measure_stack(self, index: int, name: str, frame: _Frame | None) -> _Measurements:
        """Measure the rows over and under a fraction bar or an operator."""
        if not frame:
            return
        box = self.boxes[index]
        widths = []
        for relation in (Relation.ABOVE, Relation.BELOW):
            if (start := self.children[index].get(relation)) is None:
                continue
            extent = self._get_extent(start)
            widths.append(extent[2] - extent[0])
            gap = box[1] - extent[3] if relation == Relation.ABOVE else extent[1] - box[3]
            yield f"gap {name} {relation.name.lower()}", _log_gap(gap / frame.em)
            yield f"offset {name}", (_get_centre(extent)[0] - _get_centre(box)[0]) / frame.em
            if inner := self._estimate_row_frame(start):
                yield f"scale {name}", math.log(inner.em / frame.em)
        if name == "fraction" and len(widths) == 2:
            yield "overhang fraction", (box[2] - box[0] - max(widths)) / frame.em
            yield "shift fraction", (_get_centre(box)[1] - frame.baseline) / frame.em

    def _measure_root(self, index: int) -> _Measurements:
        start = self.children[index].get(Relation.INSIDE)
        if start is None or not (frame := self._estimate_row_frame(start)):
            return
        box = self.boxes[index]
        extent = self._get_extent(start)
        yield "gap root left", _log_gap((extent[0] - box[0]) / frame.em)
        yield "gap root top", _log_gap((extent[1] - box[1]) / frame.em)
        yield "overhang root right", (box[2] - extent[2]) / frame.em
        yield "overhang root bottom", (box[3] - extent[3]) / frame.em
        degree = self.children[index].get(Relation.ABOVE)
        if degree is not None and (degree_frame := self._estimate_row_frame(degree)):
            degree_extent = self._get_extent(degree)
            yield "scale root index", math.log(degree_frame.em / frame.em)
            yield "offset root index", (degree_extent[2] - box[0]) / frame.em
            yield "shift root index", (degree_extent[3] - box[1]) / frame.em

    def _measure_table(self, bracket: int) -> _Measurements:
        first = self.children[bracket][Relation.TABLE]
        line_starts = iterate_chain(self.children, first, Relation.LINE)
        lines = [list(iterate_chain(self.children, start, Relation.CELL)) for start in line_starts]
        frames = {cell: frame for line in lines for cell in line if (frame := self._estimate_row_frame(cell))}
        if not frames:
            return
        em = median(frame.em for frame in frames.values())
        extents = [[self._get_extent(cell) for cell in line] for line in lines]
        for upper, lower in pairwise(map(merge_boxes, extents)):
            yield "gap table line", _log_gap((lower[1] - upper[3]) / em)
        columns = [merge_boxes(column) for column in zip(*extents, strict=False)]
        for left, right in pairwise(columns):
            yield "gap table column", _log_gap((right[0] - left[2]) / em)
        for line in extents:
            for cell, column in zip(line, columns, strict=False):
                yield "offset table cell", (_get_centre(cell)[0] - _get_centre(column)[0]) / em
        for line_cells in lines:
            for left_cell, right_cell in pairwise(cell for cell in line_cells if cell in frames):
                yield "shift table cell", (frames[right_cell].baseline - frames[left_cell].baseline) / em / math.sqrt(2)
        table = self._get_extent(first, ())
        box = self.boxes[bracket]
        yield "gap table bracket", _log_gap((table[0] - box[2]) / em)
        yield "overhang table bracket", (table[1] - box[1]) / em
        yield "overhang table bracket", (box[3] - table[3]) / em


def _measure_orders(formula: PlacedFormula) -> Iterator[tuple[str, str]]:
    """Yield (construct, order): the names of a symbol's relations, and `self`, in the order of writing."""
    for index, slots in enumerate(formula.graph.get_children()):
        label = formula.graph.labels[index]
        starts = {Relation(relation).name.lower(): min(formula.times[child]) for relation, child in slots.items()}
        starts["self"] = min(formula.times[index])
        constructs = {
            "fraction" if label == BAR else "limits": ("self", "above", "below"),
            "scripts": ("sub", "sup"),
            "root": ("self", "inside"),
            "root index": ("self", "inside", "above"),
            "brackets": ("self", "table", "right"),
            "table": ("cell", "line"),
        }
        for construct, members in constructs.items():
            if all(member in starts for member in members):
                yield construct, " ".join(sorted(members, key=starts.__getitem__))


def _get_centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _log_gap(gap: float) -> float:
    """Gaps are log-normal after a shift that allows for overlap."""
    return math.log(max(gap + GAP_OFFSET, 0.02))


def main(paths: Sequence[str]) -> None:
    """Fit to the labelled formulas in `paths` and write one statistic to a line."""
    placed = (place_labelled_formula(formula, 0) for formula in load_ink_dataset(paths, for_training=True).formulas)
    sections = [
        f'"{section}": {{\n' + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()) + "\n}"
        for section, entries in fit_layout_statistics([formula for formula in placed if formula]).items()
    ]
    write_file(STATISTICS_PATH, ("{" + ",\n".join(sections) + "}\n").encode())


if __name__ == "__main__":
    main(sys.argv[1:])
