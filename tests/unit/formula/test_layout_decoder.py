import numpy as np
import pytest

from inkmath.formula.config import LayoutDecoderConfig
from inkmath.formula.layout_decoder import (
    RELATION_COUNT,
    break_cycles,
    build_relation_masks,
    compute_label_penalties,
    decode_layout,
)
from inkmath.tree import Edge, Relation

CONFIG = LayoutDecoderConfig()


def get_slot(parent, relation=Relation.RIGHT):
    return parent * RELATION_COUNT + relation


def test_cycle_without_root_is_broken_at_member_that_loses_least():
    root_slot = get_slot(3)
    slots = np.array([get_slot(2), get_slot(0), get_slot(1)])
    scores = np.zeros((3, root_slot + 1))
    scores[:, root_slot] = [-5, -1, -3]
    assert break_cycles(slots, scores).tolist() == [get_slot(2), root_slot, get_slot(1)]


def test_cycle_attaches_to_free_slot_of_rooted_symbol():
    root_slot = get_slot(4)
    slots = np.array([root_slot, get_slot(0), get_slot(3), get_slot(2)])
    scores = np.full((4, root_slot + 1), -9.0)
    scores[3, get_slot(0)] = 0  # occupied by symbol 1
    scores[3, get_slot(2, Relation.SUB)] = 0  # would form another cycle
    scores[3, get_slot(1, Relation.SUP)] = -2
    assert break_cycles(slots, scores).tolist() == [root_slot, get_slot(0), get_slot(3), get_slot(1, Relation.SUP)]


@pytest.mark.parametrize("symbol_count", [1, 2, 3, 8, 33])
def test_random_logits_decode_to_spanning_tree(symbol_count):
    rng = np.random.default_rng(symbol_count)
    noise = rng.normal(0, 5, (symbol_count, symbol_count, RELATION_COUNT))
    pair_logits = noise + noise.swapaxes(0, 1)  # symmetry favours cycles of length 2
    token_logits = rng.normal(0, 1, (symbol_count, RELATION_COUNT + 2))
    edges = decode_layout(pair_logits, token_logits, np.ones((symbol_count, RELATION_COUNT)), CONFIG).edges
    assert len({(edge.parent, edge.relation) for edge in edges}) == len(edges) == symbol_count - 1
    connected = set(range(symbol_count)) - {edge.child for edge in edges}
    assert len(connected) == 1
    for _ in edges:
        connected |= {edge.child for edge in edges if edge.parent in connected}
    assert len(connected) == symbol_count


def test_labels_that_violate_grammar_are_penalised():
    masks = build_relation_masks(["x", "\\sqrt{}"])
    penalties = compute_label_penalties([Edge(0, 1, Relation.INSIDE)], 2, masks, CONFIG)
    assert penalties.tolist() == [[-CONFIG.grammar_penalty, 0], [0, -CONFIG.grammar_penalty]]
