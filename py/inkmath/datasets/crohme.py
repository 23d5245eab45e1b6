"""The ground truth in annotated InkML: CROHME's symbols and MathML layout, and the LaTeX label of any dialect."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..catalogue import resolve_symbol
from ..ink import Ink
from ..ink.inkml import InkML, get_element_id
from ..tree import Edge, Relation
from .provenance import UNSTATED, get_inkml_source

_SCRIPT_RELATIONS = {
    "msub": (Relation.SUB,),
    "msup": (Relation.SUP,),
    "msubsup": (Relation.SUB, Relation.SUP),
    "munder": (Relation.BELOW,),
    "mover": (Relation.ABOVE,),
    "munderover": (Relation.BELOW, Relation.ABOVE),
}
_ARGUMENT_RELATIONS = {"mfrac": (Relation.ABOVE, Relation.BELOW), "mroot": (Relation.INSIDE, Relation.ABOVE)}


@dataclass(frozen=True)
class LabelledFormula:
    """A handwritten formula and its ground truth. With only a LaTeX label, `segments` and `labels` are empty."""

    name: str
    writer: str
    ink: Ink
    trace_ids: list[str]
    segments: list[tuple[int, ...]]  # the stroke indices of each symbol
    labels: list[str]
    edges: list[Edge] | None  # None if the layout is absent or invalid
    latex: str = ""
    source: str = UNSTATED  # a key of SOURCES


def get_annotation(element: Element, *types: str) -> str:
    """Return the text of the first of the annotation `types` that `element` has, or an empty string."""
    texts = {child.get("type"): (child.text or "").strip() for child in element.findall("annotation")}
    return next((texts[annotation_type] for annotation_type in types if texts.get(annotation_type)), "")


def strip_math_delimiters(latex: str) -> str:
    """Remove the `$`, `$$`, `\\(` or `\\[` around a label. The symbols `$` and `\\$` are kept."""
    latex = latex.strip()
    if latex.startswith(("\\(", "\\[")) and latex.endswith(("\\)", "\\]")):
        return latex[2:-2].strip()
    if not latex.startswith("$"):
        return latex
    stripped = latex.strip("$ ")
    if (len(stripped) - len(stripped.rstrip("\\"))) % 2:  # the last backslash escapes a dollar sign or a space
        is_dollar_sign = latex.lstrip("$ ").startswith(stripped + "$")
        stripped = stripped + "$" if is_dollar_sign else stripped[:-1].rstrip()
    return stripped or latex


def read_ground_truth(name: str, document: InkML) -> LabelledFormula:
    """Extract the ground truth of the file `name`. Symbols without ink and views of missing traces are ignored."""
    root = document.root
    stroke_indices = {trace_id: index for index, trace_id in enumerate(document.trace_ids) if len(document.ink[index])}
    segments: list[tuple[int, ...]] = []
    labels = []
    symbol_indices = {}
    for group in root.iter("traceGroup"):
        trace_ids = [view.get("traceDataRef", "").lstrip("#") for view in group.findall("traceView")]
        trace_ids += map(get_element_id, group.findall("trace"))
        strokes = sorted({stroke_indices[trace_id] for trace_id in trace_ids if trace_id in stroke_indices})
        if strokes and (label := get_annotation(group, "truth")):
            for link in group.findall("annotationXML"):
                symbol_indices[link.get("href", "").lstrip("#")] = len(segments)
            segments.append(tuple(strokes))
            labels.append(resolve_symbol(strip_math_delimiters(label)).id)
    stem = PurePath(name).stem
    # MathBrush names no writer, but the file names of one writer differ only in their last number.
    writer = get_annotation(root, "writer") or stem.rpartition("-")[0] or stem
    math = next(root.iter("math"), None)
    edges = None if math is None else _LayoutParser(symbol_indices).parse(math, len(segments))
    latex = strip_math_delimiters(get_annotation(root, "normalizedLabel", "truth", "label"))
    source = get_inkml_source(get_annotation(root, "UI"), get_annotation(root, "copyright"))
    return LabelledFormula(name, writer, document.ink, document.trace_ids, segments, labels, edges, latex, source)


class _BaselineNode(NamedTuple):
    """A symbol on a baseline, or a table, which is represented by the first symbol of its first cell."""

    symbol_index: int
    is_table: bool = False


class _LayoutParser:
    """Converts presentation MathML to the edges of a symbol layout tree."""

    def __init__(self, symbol_indices: dict[str, int]) -> None:
        self._symbol_indices = symbol_indices  # by the id of the MathML element
        self._edges: list[Edge] = []

    def parse(self, math: Element, symbol_count: int) -> list[Edge] | None:
        """Return the edges, or None unless they form a spanning tree of the symbols."""
        try:
            root = self._parse_row([math])
        except LookupError, ValueError:
            return None
        is_spanning = sorted([root, *(edge.child for edge in self._edges)]) == list(range(symbol_count))
        return self._edges if is_spanning else None

    def _parse_row(self, elements: Iterable[Element]) -> int:
        """Add the edges of one baseline, and return the index of its first symbol."""
        first, *others = [node for element in elements for node in self._parse_element(element)]
        if first.is_table and others:
            raise ValueError("a table that starts a row must be the whole row")
        parent = first.symbol_index
        for previous, node in itertools.pairwise([first, *others]):
            if not node.is_table:
                self._edges.append(Edge(parent, node.symbol_index, Relation.RIGHT))
                parent = node.symbol_index
            elif previous.is_table:
                raise ValueError("adjacent tables need a symbol between them")
            else:
                self._edges.append(Edge(parent, node.symbol_index, Relation.TABLE))
        return first.symbol_index

    def _parse_element(self, element: Element) -> list[_BaselineNode]:
        """Add the edges inside `element`, and return the nodes that it puts on the enclosing baseline."""
        children = list(element)
        if element.tag in ("math", "mrow", "mstyle"):
            return [node for child in children for node in self._parse_element(child)]
        if element.tag == "mtable":
            return [_BaselineNode(self._parse_table(element), is_table=True)]
        if element.tag in _SCRIPT_RELATIONS:
            nodes = self._parse_element(children.pop(0))
            relations = _SCRIPT_RELATIONS[element.tag]
        else:
            nodes = [_BaselineNode(self._symbol_indices[get_element_id(element)])]
            relations = _ARGUMENT_RELATIONS.get(element.tag, ())
        parent, is_table = nodes[-1]
        if is_table:
            raise ValueError("a table without a closing bracket cannot have scripts")
        if element.tag == "msqrt":
            self._edges.append(Edge(parent, self._parse_row(children), Relation.INSIDE))
        else:
            for child, relation in zip(children, relations, strict=True):
                self._edges.append(Edge(parent, self._parse_row([child]), relation))
        return nodes

    def _parse_table(self, table: Element) -> int:
        """Add the edges of an `mtable`, and return the index of its first symbol. Only trailing cells may be empty."""
        line_starts = []
        for line in table:
            cells = list(line)
            while cells and not any(map(get_element_id, cells[-1].iter())):
                cells.pop()
            cell_starts = [self._parse_row(cell) for cell in cells]
            self._edges += [Edge(*pair, Relation.CELL) for pair in itertools.pairwise(cell_starts)]
            line_starts += cell_starts[:1]
        self._edges += [Edge(*pair, Relation.LINE) for pair in itertools.pairwise(line_starts)]
        return line_starts[0]
