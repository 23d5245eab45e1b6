import itertools

import numpy as np
import pytest

from inkmath.formula.config import SegmentationConfig
from inkmath.formula.segmentation import MAX_SEGMENT_SIZE, propose_edits, segment_primitives

CONFIG = SegmentationConfig()


def build_pair_logits(primitive_count, logits_by_pair):
    pair_logits = np.full((primitive_count, primitive_count), -9, np.float32)
    for (first, second), logit in logits_by_pair.items():
        pair_logits[first, second] = pair_logits[second, first] = logit
    return pair_logits


def compute_score(pair_logits, segments):
    return sum(pair_logits[pair] for segment in segments for pair in itertools.combinations(segment, 2))


def test_non_adjacent_primitives_with_positive_logit_merge():
    pair_logits = build_pair_logits(4, {(0, 3): 2})
    assert segment_primitives(pair_logits, [], CONFIG) == [(0, 3), (1,), (2,)]


@pytest.mark.parametrize(("outer_logit", "expected"), [(-4, [(0, 1), (2,)]), (-2, [(0, 1, 2)])])
def test_merge_uses_summed_logits_rather_than_transitivity(outer_logit, expected):
    pair_logits = build_pair_logits(3, {(0, 1): 5, (1, 2): 3, (0, 2): outer_logit})
    assert segment_primitives(pair_logits, [], CONFIG) == expected


def test_clipping_stops_one_pair_from_outweighing_two():
    logits = {(0, 1): 12, (0, 2): 12, (1, 2): 12, (0, 3): 8, (1, 3): 8, (2, 3): -1000}
    assert segment_primitives(build_pair_logits(4, logits), [], CONFIG) == [(0, 1, 2, 3)]


def test_fixed_segments_are_neither_split_nor_extended():
    pair_logits = build_pair_logits(4, {(1, 2): 9, (2, 3): 1})
    assert segment_primitives(pair_logits, [(0, 1)], CONFIG) == [(0, 1), (2, 3)]


def test_segment_size_is_limited():
    segments = segment_primitives(np.ones((MAX_SEGMENT_SIZE + 3,) * 2), [], CONFIG)
    assert sorted(map(len, segments)) == [3, MAX_SEGMENT_SIZE]


def test_edit_loss_equals_decrease_in_score():
    noise = np.random.default_rng(0).normal(0, 1, (8, 8))
    pair_logits = noise + noise.T
    segments = segment_primitives(pair_logits, [], CONFIG)
    edits = propose_edits(pair_logits, segments, CONFIG)
    merge, split, move = (2, 1), (1, 2), (2, 2)
    assert {(len(edit.removed), len(edit.added)) for edit in edits} == {merge, split, move}
    assert edits == sorted(edits) and edits[-1].loss < CONFIG.max_edit_loss
    for edit in edits:
        edited = edit.apply_to(segments)
        assert sorted(itertools.chain(*edited)) == list(range(8))
        expected_loss = compute_score(pair_logits, segments) - compute_score(pair_logits, edited)
        assert edit.loss == pytest.approx(expected_loss, abs=1e-5)
