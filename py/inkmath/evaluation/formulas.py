"""CROHME's measures for handwritten formulas, and its label-graph files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..datasets.crohme import LabelledFormula
from ..recognizer import FormulaResult

# CROHME has one class for a dot, at any height, and one for an ellipsis.
_CROHME_LABELS = {"\\cdot": ".", "\\cdots": "\\ldots"}
_LABEL_GRAPH_SPELLINGS = {",": "COMMA", "<": "\\lt", ">": "\\gt", "\\sqrt{}": "\\sqrt"}
_FAILURE_ERROR_COUNT = 1 << 20  # exceeds every error tolerance


class FormulaOutcome(NamedTuple):
    """The comparison of one prediction with its ground truth. A ground truth without a valid layout is an error."""

    error_count: int  # wrong or missing symbols and relations
    is_structure_correct: bool  # the segmentation and the relations, ignoring labels
    is_segmentation_correct: bool
    symbol_count: int  # in the ground truth
    segmented_count: int  # symbols with the correct strokes
    labelled_count: int  # symbols with the correct strokes and label


def compare_formula(result: FormulaResult, target: LabelledFormula) -> FormulaOutcome:
    """Compare `result` with the ground truth `target`. Symbols are identified by their stroke indices."""
    segments = [tuple(symbol.strokes) for symbol in result.symbols]
    predicted_labels = (_to_crohme_label(symbol.candidates[0].id) for symbol in result.symbols)
    labels = dict(zip(segments, predicted_labels, strict=True))
    expected_labels = dict(zip(target.segments, map(_to_crohme_label, target.labels), strict=True))
    edges = {(segments[parent], segments[child], relation) for parent, child, relation in result.edges}
    expected_edges = {
        (target.segments[parent], target.segments[child], relation.name.lower())
        for parent, child, relation in target.edges or []
    }
    labelled_count = len(labels.items() & expected_labels.items())
    symbol_error_count = max(len(labels), len(expected_labels)) - labelled_count
    edge_error_count = max(len(edges - expected_edges), len(expected_edges - edges))
    has_layout = target.edges is not None
    is_segmentation_correct = labels.keys() == expected_labels.keys()
    return FormulaOutcome(
        error_count=symbol_error_count + edge_error_count if has_layout else _FAILURE_ERROR_COUNT,
        is_structure_correct=has_layout and is_segmentation_correct and edges == expected_edges,
        is_segmentation_correct=is_segmentation_correct,
        symbol_count=len(expected_labels),
        segmented_count=len(labels.keys() & expected_labels.keys()),
        labelled_count=labelled_count,
    )


def compare_failure(target: LabelledFormula) -> FormulaOutcome:
    """Return the outcome of a formula for which the recogniser gave no result."""
    return FormulaOutcome(_FAILURE_ERROR_COUNT, False, False, len(target.segments), segmented_count=0, labelled_count=0)


def _to_crohme_label(label: str) -> str:
    return _CROHME_LABELS.get(label, label)


def summarise_outcomes(outcomes: Sequence[FormulaOutcome]) -> dict[str, float]:
    """Return the formula count, then percentages of formulas, then percentages of symbols."""
    formula_count = len(outcomes)
    symbol_count = sum(outcome.symbol_count for outcome in outcomes)
    fractions = {
        "exactly right": sum(outcome.error_count == 0 for outcome in outcomes) / formula_count,
        "within 1 error": sum(outcome.error_count <= 1 for outcome in outcomes) / formula_count,
        "within 2 errors": sum(outcome.error_count <= 2 for outcome in outcomes) / formula_count,
        "structure right": sum(outcome.is_structure_correct for outcome in outcomes) / formula_count,
        "grouping right": sum(outcome.is_segmentation_correct for outcome in outcomes) / formula_count,
        "symbols grouped": sum(outcome.segmented_count for outcome in outcomes) / symbol_count,
        "symbols grouped and labelled": sum(outcome.labelled_count for outcome in outcomes) / symbol_count,
    }
    return {"formulas": formula_count} | {name: round(fraction * 100, 2) for name, fraction in fractions.items()}


def is_label_graph(data: bytes) -> bool:
    """Return whether `data` is an output of `format_label_graph`, not a ground truth or another system's file."""
    return data.startswith(b"O, s0, ") and all(re.match(rb"[OR], s\d+, ", line) for line in data.splitlines())


def format_label_graph(result: FormulaResult, trace_ids: Sequence[str]) -> str:
    """Return `result` as an `.lg` file in LgEval's object and relation format. `trace_ids` names each stroke."""
    lines = []
    for index, symbol in enumerate(result.symbols):
        label = _to_crohme_label(symbol.candidates[0].id)
        strokes = ", ".join(trace_ids[stroke] or str(stroke) for stroke in symbol.strokes)
        lines.append(f"O, s{index}, {_LABEL_GRAPH_SPELLINGS.get(label, label.replace(',', 'COMMA'))}, 1.0, {strokes}")
    lines += [f"R, s{parent}, s{child}, {relation.title()}, 1.0" for parent, child, relation in result.edges]
    return "\n".join(lines) + "\n"
