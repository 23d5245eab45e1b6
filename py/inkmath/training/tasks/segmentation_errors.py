"""Plausible segmentation errors, from which the layout network learns to tell a segment that is not one symbol."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ..synthesis.formula_graph import FormulaGraph
from ..trainers.relation_transformer import UNKNOWN

_SPLIT_PROBABILITY = 0.45
_MOVE_PROBABILITY = 0.3  # that a merge becomes the move of one primitive instead
_MAX_MERGED_SIZE = 12

type Segments = list[list[int]]


class LayoutExample(NamedTuple):
    """The tokens of one formula for the layout network."""

    segments: Segments
    targets: list[tuple[int, int, int, int]]  # for each segment, the fields of `Targets`


def create_layout_example(
    segments: Segments, class_ids: Sequence[int], graph: FormulaGraph, error: tuple[list[int], Segments] | None
) -> LayoutExample:
    """Return the ground truth, or with `error` (from `sample_segmentation_error`) a version without layout targets."""
    removed, added = error or ([], [])
    retained = [index for index in range(len(segments)) if index not in removed]
    targets = [(class_ids[i], UNKNOWN if removed else graph.parents[i], graph.relations[i], 0) for i in retained]
    return LayoutExample([segments[i] for i in retained] + added, targets + [(UNKNOWN, UNKNOWN, 0, 1)] * len(added))


def sample_segmentation_error(segments: Segments, boxes: Floats, rng: Random) -> tuple[list[int], Segments]:
    """Split a segment, merge two near ones, or move a primitive between them.

    Args:
        segments: Each symbol's primitives.
        boxes: Shape (symbol_count, 4), in units of the typical primitive size.
        rng: The source of the choice.

    Returns:
        The indices of the removed segments, and the added segments. Both are empty if no error is possible.
    """
    divisible = [index for index, segment in enumerate(segments) if len(segment) > 1]
    if divisible and (rng.random() < _SPLIT_PROBABILITY or len(segments) == 1):
        index = rng.choice(divisible)
        cut = rng.randrange(1, len(segments[index]))
        return [index], [segments[index][:cut], segments[index][cut:]]
    if len(segments) == 1:
        return [], []
    gaps = np.maximum(boxes[:, None, :2] - boxes[:, 2:], boxes[:, :2] - boxes[:, None, 2:]).max(2)
    pair_weights = np.triu(np.exp(-6 * np.clip(gaps, 0, 5)), 1)
    first, second = divmod(rng.choices(range(pair_weights.size), pair_weights.ravel().tolist())[0], len(segments))
    merged = segments[first] + segments[second]
    cut = len(segments[first]) + rng.choice([-1, 1])
    if len(merged) > _MAX_MERGED_SIZE:
        return [], []
    if 0 < cut < len(merged) and rng.random() < _MOVE_PROBABILITY:
        return [first, second], [merged[:cut], merged[cut:]]
    return [first, second], [merged]
