"""Recognise handwriting line by line, and cache each line's result, so that a new stroke costs one line's parse."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..formula.geometry import estimate_typical_size
from ..formula.pins import Pin, resolve_pins
from ..formula.segmentation import Segment
from ..ink import Ink
from ..ink.config import LineConfig
from ..ink.lines import split_lines
from ..ink.polylines import compute_stroke_boxes
from ..limits import MAX_FORMULA_PRIMITIVES, check_limit
from ..tree import Edge, Relation, build_tree
from .alternatives import Hypothesis
from .formula_assembly import MAX_ALTERNATIVE_COUNT, write_alternatives
from .formula_recognizer import FormulaRecognizer
from .markup import write_markup
from .ranking import VocabularyKey
from .results import FormulaResult, FormulaSymbol

_MAX_CACHED_LINES = 200  # more than one input can have
_MAX_SYMBOLS_WITH_ALTERNATIVES = 100  # each alternative costs another tree of all the lines


class _Line(NamedTuple):
    result: FormulaResult
    hypotheses: Sequence[Hypothesis]  # the best first
    primitives: Sequence[int]  # for each index in their segments, the index among all lines' strokes


class MultilineRecognizer:
    """Wraps `line_recognizer`, which still receives whole any ink that is not plainly several lines."""

    def __init__(self, line_recognizer: FormulaRecognizer, config: LineConfig) -> None:
        self.line_recognizer = line_recognizer
        self._config = config
        self._recognize_line = lru_cache(_MAX_CACHED_LINES)(self._recognize_uncached_line)

    def recognize(self, ink: Ink, vocabulary: VocabularyKey, top: int, pins: Iterable[Any]) -> FormulaResult:
        """As `FormulaRecognizer.recognize`. Stroke indices, in `pins` and in the result, refer to all of `ink`."""
        stroke_ids = [index for index, stroke in enumerate(ink) if len(stroke)]
        check_limit(len(stroke_ids), MAX_FORMULA_PRIMITIVES, "strokes in a formula")
        boxes = compute_stroke_boxes(ink)[stroke_ids]
        lines = split_lines(boxes, estimate_typical_size(boxes), self._config)
        if len(lines) == 1:
            return self.line_recognizer.recognize(ink, vocabulary, top, pins)

        pinned_segments = resolve_pins(pins, stroke_ids, boxes)
        gallery_revision = self.line_recognizer.symbol_recognizer.gallery.revision
        recognized_lines = []
        for line in _join_pinned_lines(lines, pinned_segments):
            line_ids = [stroke_ids[index] for index in line]
            stroke_bytes = tuple(ink[stroke_id].tobytes() for stroke_id in line_ids)
            line_pins = tuple(
                Pin(tuple(map(line.index, segment)), label=label)
                for segment, label in pinned_segments.items()
                if segment[0] in line
            )
            result, hypotheses = self._recognize_line(stroke_bytes, line_pins, vocabulary, top, gallery_revision)
            recognized_lines.append(_Line(_reindex_strokes(result, line_ids), hypotheses, line))
        return _join_lines(recognized_lines, boxes) if len(recognized_lines) > 1 else recognized_lines[0].result

    def _recognize_uncached_line(
        self, stroke_bytes: Sequence[bytes], pins: Sequence[Pin], vocabulary: VocabularyKey, top: int, _revision: int
    ) -> tuple[FormulaResult, list[Hypothesis]]:
        """The arguments are the cache key, which is why the strokes are bytes and the gallery's revision is given."""
        ink: Ink = [np.frombuffer(data).reshape(-1, 2) for data in stroke_bytes]
        return self.line_recognizer.recognize_hypotheses(ink, vocabulary, top, pins)


def _join_pinned_lines(lines: Sequence[Indices], pinned_segments: Collection[Segment]) -> list[list[int]]:
    """Join the lines between which a pin has strokes on both sides."""
    line_indices = np.zeros(sum(map(len, lines)), np.intp)
    for line_index, line in enumerate(lines):
        line_indices[line] = line_index
    for segment in pinned_segments:
        spanned = line_indices[list(segment)]
        line_indices[(line_indices > spanned.min()) & (line_indices <= spanned.max())] = spanned.min()
    return [np.flatnonzero(line_indices == line_index).tolist() for line_index in sorted(set(line_indices.tolist()))]


def _reindex_strokes(result: FormulaResult, stroke_ids: Sequence[int]) -> FormulaResult:
    """Copy the symbols' lists too, so that a caller who edits them does not change the cache."""
    symbols = [
        FormulaSymbol([stroke_ids[index] for index in symbol.strokes], list(symbol.box), list(symbol.candidates))
        for symbol in result.symbols
    ]
    return result._replace(symbols=symbols)


def _join_lines(lines: Sequence[_Line], stroke_boxes: Floats) -> FormulaResult:
    """Write the tree of the whole. Each of its alternatives differs in one line."""
    symbols = [symbol for line in lines for symbol in line.result.symbols]
    best = _chain_hypotheses(lines, {})
    markup = write_markup(build_tree(best.labels, best.edges, [symbol.box for symbol in symbols]))
    score = round(prod(line.result.score for line in lines), 6)
    replacements = [(index, other) for index, line in enumerate(lines) for other in line.hypotheses[1:]]
    replacements.sort(key=lambda replacement: -replacement[1].probability_ratio)
    count = MAX_ALTERNATIVE_COUNT if len(symbols) <= _MAX_SYMBOLS_WITH_ALTERNATIVES else 0
    hypotheses = [_chain_hypotheses(lines, {index: other}) for index, other in replacements[:count]]
    return FormulaResult(
        **markup._asdict(),
        score=score,
        symbols=symbols,
        edges=[(parent, child, relation.name.lower()) for parent, child, relation in best.edges],
        alternatives=write_alternatives(hypotheses, stroke_boxes, markup.latex, score, is_typeset=False),
    )


def _chain_hypotheses(lines: Sequence[_Line], replacements: Mapping[int, Hypothesis]) -> Hypothesis:
    """Chain each line's best hypothesis, or the one in `replacements` at its index, with LINE edges."""
    segments: list[Segment] = []
    labels: list[str] = []
    edges: list[Edge] = []
    previous_line_start = None
    for index, line in enumerate(lines):
        hypothesis = replacements.get(index, line.hypotheses[0])
        offset = len(labels)
        line_edges = [Edge(parent + offset, child + offset, relation) for parent, child, relation in hypothesis.edges]
        segments += [tuple(line.primitives[primitive] for primitive in segment) for segment in hypothesis.segments]
        labels += hypothesis.labels
        edges += line_edges
        (line_start,) = set(range(offset, len(labels))).difference(edge.child for edge in line_edges)
        if previous_line_start is not None:
            edges.append(Edge(previous_line_start, line_start, Relation.LINE))
        next_line_starts = {parent: child for parent, child, relation in line_edges if relation == Relation.LINE}
        while line_start in next_line_starts:  # the parser found several lines in this one
            line_start = next_line_starts[line_start]
        previous_line_start = line_start
    return Hypothesis(prod(other.probability_ratio for other in replacements.values()), segments, labels, edges)
