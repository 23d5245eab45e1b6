"""Build a `FormulaResult` from a parse and its symbols' scores."""

from collections.abc import Sequence
from contextlib import suppress

from ..arrays import Floats, merge_boxes
from ..catalogue.formula_symbols import OTHER_GLYPH
from ..errors import InputError
from ..formula.parser import Parse, Primitives
from ..formula.segmentation import Segment
from ..tree import Edge, Row, build_tree, to_latex
from ..tree.equation_number import find_equation_number
from .alternatives import Hypothesis
from .markup import write_markup
from .ranking import Ranking
from .results import Candidate, FormulaAlternative, FormulaResult, FormulaSymbol, create_candidate

MAX_ALTERNATIVE_COUNT = 3


def rank_candidates(scores: Floats, pinned_label: str | None, ranking: Ranking, top: int) -> list[Candidate]:
    """Return the `top` candidates for `scores`, shape (label_count,). A `pinned_label` takes all the probability."""
    candidates = [candidate for candidate in ranking.select_candidates(scores, top) if candidate.id != OTHER_GLYPH]
    if not pinned_label:
        return candidates
    others = [candidate._replace(score=0, group_score=0) for candidate in candidates if candidate.id != pinned_label]
    return [create_candidate(pinned_label, 1, 1), *others][:top]


def assemble_formula_result(
    parse: Parse,
    primitives: Primitives,
    candidates: Sequence[list[Candidate]],
    score: float,
    hypotheses: Sequence[Hypothesis],
    is_typeset: bool,
) -> FormulaResult:
    """Build the layout tree from each symbol's best candidate, and write it in every format.

    Args:
        parse: The segments and their layout.
        primitives: What the segments index.
        candidates: The ranked candidates of each segment.
        score: The probability that the result is correct.
        hypotheses: Other readings, most probable first.
        is_typeset: Whether the input is an image of type, whose spacing is meaningful.
    """
    symbols = [
        _create_symbol(segment, primitives, segment_candidates)
        for segment, segment_candidates in zip(parse.segments, candidates, strict=True)
    ]
    labels = [symbol.candidates[0].id for symbol in symbols]
    boxes = [_get_segment_box(primitives.upright_boxes, segment) for segment in parse.segments]
    markup = write_markup(*_build_tagged_tree(labels, parse.layout.edges, boxes, is_typeset))
    return FormulaResult(
        **markup._asdict(),
        score=round(score, 6),
        symbols=symbols,
        edges=[(parent, child, relation.name.lower()) for parent, child, relation in parse.layout.edges],
        alternatives=write_alternatives(hypotheses, primitives.upright_boxes, markup.latex, score, is_typeset),
    )


def _build_tagged_tree(
    labels: Sequence[str], edges: Sequence[Edge], boxes: Sequence[list[float]], is_typeset: bool
) -> tuple[Row, str | None]:
    """Return the tree without its equation number, and that number."""
    equation_number = find_equation_number(labels, edges, boxes) if is_typeset else None
    tag, end = equation_number or (None, len(labels))
    return build_tree(labels[:end], [edge for edge in edges if edge.child < end], boxes[:end], is_typeset), tag


def write_alternatives(
    hypotheses: Sequence[Hypothesis], primitive_boxes: Floats, best_latex: str, best_score: float, is_typeset: bool
) -> list[FormulaAlternative]:
    """Return the distinct LaTeX of the first hypotheses, with scores that sum to at most 1 with `best_score`."""
    ratios: dict[str, float] = {}
    for hypothesis in hypotheses[:MAX_ALTERNATIVE_COUNT]:
        if OTHER_GLYPH in hypothesis.labels:
            continue
        boxes = [_get_segment_box(primitive_boxes, segment) for segment in hypothesis.segments]
        with suppress(InputError):  # this reading nests too deeply
            tree, _ = _build_tagged_tree(hypothesis.labels, hypothesis.edges, boxes, is_typeset)
            ratios.setdefault(to_latex(tree), hypothesis.probability_ratio)
    ratios.pop(best_latex, None)
    unit = min(best_score, (1 - best_score) / (sum(ratios.values()) or 1))
    return [FormulaAlternative(latex, round(ratio * unit, 6)) for latex, ratio in ratios.items()]


def _create_symbol(segment: Segment, primitives: Primitives, candidates: list[Candidate]) -> FormulaSymbol:
    box = _get_segment_box(primitives.boxes, segment)
    return FormulaSymbol([primitives.ids[index] for index in segment], box, candidates)


def _get_segment_box(primitive_boxes: Floats, segment: Segment) -> list[float]:
    return list(merge_boxes(primitive_boxes[list(segment)].tolist()))
