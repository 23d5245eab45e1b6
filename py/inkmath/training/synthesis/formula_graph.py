"""Formulas as flat symbol layout graphs, with and without positions. Synthesis passes these between its stages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...arrays import merge_boxes
from ...datasets.crohme import LabelledFormula
from ...tree import Edge, Relation

NO_PARENT = -1
LIMIT_VARIANTS: dict[int, int] = {
    Relation.SUB: Relation.BELOW,
    Relation.SUP: Relation.ABOVE,
    Relation.BELOW: Relation.SUB,
    Relation.ABOVE: Relation.SUP,
}
"""The other relation in which the same limit of an operator may be written."""

type Box = tuple[float, float, float, float]
"""x0, y0, x1, y1, with y down."""

type Children = list[dict[int, int]]
"""For each symbol, the index of its child in each `Relation` that it has."""


class FormulaGraph(NamedTuple):
    """A symbol layout tree as parallel lists with one entry per symbol."""

    labels: list[str]
    parents: list[int]  # NO_PARENT for the root
    relations: list[int]  # the `Relation` to the parent; 0 for the root

    def get_root(self) -> int:
        """Return the index of the symbol without a parent."""
        return self.parents.index(NO_PARENT)

    def get_children(self) -> Children:
        """Return the inverse of `parents` and `relations`."""
        children: Children = [{} for _ in self.labels]
        for child, parent in enumerate(self.parents):
            if parent != NO_PARENT:
                children[parent][self.relations[child]] = child
        return children


class PlacedFormula(NamedTuple):
    """A formula whose symbols have ink, a position and a writing order."""

    graph: FormulaGraph
    sample_ids: list[int]  # each symbol's drawing in the `SampleIndex`
    boxes: list[Box]
    times: list[Sequence[float]]  # when each symbol's strokes are written; further strokes follow the last


def create_graph(labels: Sequence[str], edges: Sequence[Edge]) -> FormulaGraph:
    """Convert a spanning set of `edges` over `labels`."""
    parents = [NO_PARENT] * len(labels)
    relations = [0] * len(labels)
    for parent, child, relation in edges:
        parents[child] = parent
        relations[child] = int(relation)
    return FormulaGraph(list(labels), parents, relations)


def iterate_chain(children: Children, start: int | None, relation: int = Relation.RIGHT) -> Iterator[int]:
    """Yield `start` and the symbols that follow it through `relation`."""
    while start is not None:
        yield start
        start = children[start].get(relation)


def place_labelled_formula(formula: LabelledFormula, first_sample_id: int) -> PlacedFormula | None:
    """Convert real ink with its ground truth, or return None if the ground truth has no valid layout.

    Args:
        formula: A formula with each symbol's strokes.
        first_sample_id: The sample id of its first symbol. The others count up from it.
    """
    slots = {(edge.parent, edge.relation) for edge in formula.edges or []}
    if formula.edges is None or len(slots) != len(formula.labels) - 1:
        return None
    boxes: list[Box] = []
    for strokes in formula.segments:
        corners = [(*formula.ink[stroke].min(0).tolist(), *formula.ink[stroke].max(0).tolist()) for stroke in strokes]
        boxes.append(merge_boxes(corners))
    graph = create_graph(_restore_centred_dots(formula.labels, formula.latex), formula.edges)
    sample_ids = list(range(first_sample_id, first_sample_id + len(boxes)))
    return PlacedFormula(graph, sample_ids, boxes, list(formula.segments))


def _restore_centred_dots(labels: Sequence[str], latex: str) -> list[str]:
    """CROHME labels `\\cdot` as `.` and `\\cdots` as `\\ldots`; its LaTeX tells them apart."""
    replacements = {}
    if set(re.findall(r"\\cdot(?!s)|\.", latex)) == {"\\cdot"}:
        replacements["."] = "\\cdot"
    if set(re.findall(r"\\[cl]?dots", latex)) == {"\\cdots"}:
        replacements["\\ldots"] = "\\cdots"
    return [replacements.get(label, label) for label in labels]
