"""Other readings of a whole formula: another label for one symbol, another layout or another segmentation."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..formula.layout_decoder import decode_alternative_layout
from ..formula.parser import Parse
from ..formula.segmentation import Segment
from ..tree import Edge
from .results import Candidate

_MIN_PROBABILITY_RATIO = 0.02


class Hypothesis(NamedTuple):
    """One reading of a formula."""

    probability_ratio: float  # to the best reading, at most 1
    segments: Sequence[Segment]
    labels: Sequence[str]
    edges: Sequence[Edge]


def propose_hypotheses(
    parse: Parse, candidates: Sequence[Sequence[Candidate]], class_labels: Sequence[str]
) -> list[Hypothesis]:
    """Return the plausible readings that differ from the best in one decision, most probable first.

    Args:
        parse: The best parse.
        candidates: The ranked candidates of each of its segments.
        class_labels: The label that each of the parser's classes has in the vocabulary.
    """
    hypotheses = (
        hypothesis._replace(probability_ratio=min(hypothesis.probability_ratio, 1))
        for hypothesis in _iter_hypotheses(parse, candidates, class_labels)
        if hypothesis.probability_ratio >= _MIN_PROBABILITY_RATIO
    )
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.probability_ratio)


def _iter_hypotheses(
    parse: Parse, candidates: Sequence[Sequence[Candidate]], class_labels: Sequence[str]
) -> Iterator[Hypothesis]:
    labels = [ranked[0].id for ranked in candidates]
    for index, (best, *others) in enumerate(candidates):
        for other in others:
            if other.score >= _MIN_PROBABILITY_RATIO * best.score > 0:
                relabelled = [*labels[:index], other.id, *labels[index + 1 :]]
                yield Hypothesis(other.score / best.score, parse.segments, relabelled, parse.layout.edges)

    if layout := decode_alternative_layout(parse.layout, _MIN_PROBABILITY_RATIO):
        ratio = math.exp(min(layout.log_prob - parse.layout.log_prob, 0))
        yield Hypothesis(ratio, parse.segments, labels, layout.edges)

    label_by_segment = dict(zip(parse.segments, labels, strict=True))
    for log_ratio, runner_up in parse.runners_up:
        class_ids = runner_up.label_log_probs.argmax(1).tolist()
        runner_up_labels = [
            label_by_segment.get(segment, class_labels[class_id])
            for segment, class_id in zip(runner_up.segments, class_ids, strict=True)
        ]
        yield Hypothesis(math.exp(log_ratio), runner_up.segments, runner_up_labels, runner_up.layout.edges)
