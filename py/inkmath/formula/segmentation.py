"""Segment primitives (strokes or connected components) into symbols by greedy correlation clustering.

The input is `pair_logits`, a symmetric matrix (primitive_count, primitive_count) of the logits that
two primitives belong to the same symbol. A segmentation's score is their sum within its segments.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .config import SegmentationConfig

type Segment = tuple[int, ...]
"""The indices of one symbol's primitives, in ascending order."""

MAX_SEGMENT_SIZE = 24


class SegmentationEdit(NamedTuple):
    """A merge of two segments, a split of one, or a move of one primitive."""

    loss: float  # the decrease in the segmentation's score, in logits
    removed: tuple[Segment, ...]
    added: tuple[Segment, ...]

    def apply_to(self, segments: Sequence[Segment]) -> list[Segment]:
        """Return the edited segments, sorted by first primitive."""
        unchanged = [segment for segment in segments if segment not in self.removed]
        return sorted([*unchanged, *self.added])


def segment_primitives(
    pair_logits: Floats, fixed_segments: Sequence[Segment], config: SegmentationConfig
) -> list[Segment]:
    """Merge the two segments with the largest gain in score, until no gain is positive.

    Returns:
        A partition of the primitives that includes `fixed_segments`, sorted by first primitive.
    """
    primitive_count = len(pair_logits)
    gains = pair_logits.clip(-config.max_pair_logit, config.max_pair_logit).astype(np.float64)
    np.fill_diagonal(gains, -np.inf)
    fixed_primitives = [primitive for segment in fixed_segments for primitive in segment]
    gains[fixed_primitives] = gains[:, fixed_primitives] = -np.inf
    clusters = {primitive: [primitive] for primitive in range(primitive_count) if primitive not in fixed_primitives}
    while True:
        target, source = divmod(int(gains.argmax()), primitive_count)
        if not gains[target, source] > 0:
            break
        if len(clusters[target]) + len(clusters[source]) > MAX_SEGMENT_SIZE:
            gains[target, source] = gains[source, target] = -np.inf
            continue
        clusters[target] += clusters.pop(source)
        gains[target] = gains[:, target] = gains[target] + gains[source]
        gains[source] = gains[:, source] = -np.inf
    segments = [tuple(sorted(cluster)) for cluster in clusters.values()]
    return sorted([*fixed_segments, *segments])


def propose_edits(
    pair_logits: Floats, segments: Sequence[Segment], config: SegmentationConfig
) -> list[SegmentationEdit]:
    """Return the edits of `segments` whose loss is below `config.max_edit_loss`, in ascending order of loss."""
    pair_logits = pair_logits.clip(-config.max_pair_logit, config.max_pair_logit)
    np.fill_diagonal(pair_logits, 0)
    membership = np.zeros((len(segments), len(pair_logits)), np.float32)
    for index, segment in enumerate(segments):
        membership[index, list(segment)] = 1
    primitive_affinity = membership @ pair_logits  # (segment_count, primitive_count)
    segment_affinity = primitive_affinity @ membership.T  # (segment_count, segment_count)
    edits = [
        *_propose_merges(segment_affinity, segments, config.max_edit_loss),
        *_propose_splits(pair_logits, segments),
        *_propose_moves(primitive_affinity, segments, config.max_edit_loss),
    ]
    return sorted(edit for edit in edits if edit.loss < config.max_edit_loss)


def _propose_merges(affinity: Floats, segments: Sequence[Segment], max_loss: float) -> Iterator[SegmentationEdit]:
    for first, second in np.argwhere(np.triu(affinity > -max_loss, 1)).tolist():
        merged = tuple(sorted(segments[first] + segments[second]))
        if len(merged) <= MAX_SEGMENT_SIZE:
            yield SegmentationEdit(-float(affinity[first, second]), (segments[first], segments[second]), (merged,))


def _propose_splits(pair_logits: Floats, segments: Sequence[Segment]) -> Iterator[SegmentationEdit]:
    """Split off each proper prefix, and each single primitive."""
    for segment in segments:
        prefixes = [segment[:length] for length in range(1, len(segment))]
        interior_primitives = [(primitive,) for primitive in segment[1:-1]]
        for subset in [*prefixes, *interior_primitives]:
            remainder = tuple(primitive for primitive in segment if primitive not in subset)
            loss = float(pair_logits[list(subset)][:, list(remainder)].sum())
            yield SegmentationEdit(loss, (segment,), (subset, remainder))


def _propose_moves(affinity: Floats, segments: Sequence[Segment], max_loss: float) -> Iterator[SegmentationEdit]:
    for source_index, source in enumerate(segments):
        if len(source) == 1:  # moving its only primitive is a merge
            continue
        losses = affinity[source_index, list(source)] - affinity[:, list(source)]  # (segment_count, len(source))
        for target_index, position in np.argwhere(losses < max_loss).tolist():
            target = segments[target_index]
            if target_index != source_index and len(target) < MAX_SEGMENT_SIZE:
                new_source = source[:position] + source[position + 1 :]
                new_target = tuple(sorted((*target, source[position])))
                loss = float(losses[target_index, position])
                yield SegmentationEdit(loss, (source, target), (new_source, new_target))
