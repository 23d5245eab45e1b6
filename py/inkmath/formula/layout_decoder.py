"""Decode the layout network's logits into a spanning tree over the symbols.

A slot is a (parent, relation) pair, with index `parent * relation_count + relation`. One further
slot, the last, is the root's. Linear assignment gives each symbol a slot of its own, and any cycles
are then broken.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..algorithms.linear_assignment import solve_assignment
from ..arrays import Floats, Indices, Mask, log_softmax
from ..catalogue.formula_symbols import ACCENTS, BAR, FRAME, ROOT, resolve_formula_symbol
from ..models.relation_transformer import MASKED_LOGIT, gather_slot_logits
from ..tree import Edge, Relation
from .config import LayoutDecoderConfig

RELATION_COUNT = len(Relation)
_LABELS_WITH_ROW_BELOW = (BAR, "(", *ACCENTS, *"aiun")  # the middle letters of max, min, sup and inf
_SPACING_CLASSES_WITH_ROW_BELOW = ("op", "function", "upright", "rel")


class Layout(NamedTuple):
    """A spanning tree over symbols."""

    edges: list[Edge]
    log_prob: float
    slots: Indices  # (symbol_count,): the edges, as each symbol's slot
    scores: Floats  # (symbol_count, slot_count): what the decoder maximised
    slot_log_probs: Floats  # (symbol_count, slot_count)


class RelationMasks(NamedTuple):
    """The grammar: the relations in which each label may, and must, have a child."""

    allowed: Mask  # (label_count, RELATION_COUNT)
    required: Mask  # (label_count, RELATION_COUNT)


def build_relation_masks(labels: Sequence[str]) -> RelationMasks:
    """Return the grammar for the classes `labels`."""
    allowed = np.ones((len(labels), RELATION_COUNT), bool)
    required = np.zeros((len(labels), RELATION_COUNT), bool)
    for index, label in enumerate(labels):
        spacing_class = resolve_formula_symbol(label).kind
        allowed[index, Relation.INSIDE] = required[index, Relation.INSIDE] = label in (ROOT, FRAME)
        allowed[index, Relation.BELOW] = (
            label in _LABELS_WITH_ROW_BELOW or spacing_class in _SPACING_CLASSES_WITH_ROW_BELOW
        )
    return RelationMasks(allowed, required)


def decode_layout(
    pair_logits: Floats, token_logits: Floats, allowed_probabilities: Floats, config: LayoutDecoderConfig
) -> Layout:
    """Return a tree in which each symbol has at most one child in each relation.

    Args:
        pair_logits: Indexed by child, parent and relation; shape (symbol_count, symbol_count, RELATION_COUNT).
        token_logits: As in `TransformerOutput`, shape (symbol_count, RELATION_COUNT + 2).
        allowed_probabilities: The probability that a symbol's label allows a child in each relation,
            shape (symbol_count, RELATION_COUNT).
        config: Supplies `slot_weight`.
    """
    slot_log_probs = compute_slot_log_probs(pair_logits, token_logits)
    empty_slot_logits = token_logits[:, :RELATION_COUNT]
    parent_scores = config.slot_weight * (pair_logits - empty_slot_logits) + np.log(allowed_probabilities + 1e-3)
    scores = slot_log_probs.copy()
    scores[:, :-1] += parent_scores.reshape(len(scores), -1)
    return _assign_slots(scores, slot_log_probs)


def compute_slot_log_probs(pair_logits: Floats, token_logits: Floats) -> Floats:
    """Return each symbol's distribution over slots, shape (symbol_count, symbol_count * RELATION_COUNT + 1)."""
    is_self_loop = np.eye(len(pair_logits), dtype=bool)[..., None]
    return log_softmax(gather_slot_logits(np.where(is_self_loop, MASKED_LOGIT, pair_logits), token_logits))


def decode_alternative_layout(layout: Layout, min_probability: float) -> Layout | None:
    """Return the best tree without the least probable edge, if that is wrong with `min_probability` or more."""
    log_probs = layout.slot_log_probs[np.arange(len(layout.slots)), layout.slots]
    symbol = log_probs.argmin()
    if -np.expm1(log_probs[symbol]) < min_probability:
        return None
    scores = layout.scores.copy()
    scores[symbol, layout.slots[symbol]] = MASKED_LOGIT
    return _assign_slots(scores, layout.slot_log_probs)


def _assign_slots(scores: Floats, slot_log_probs: Floats) -> Layout:
    slots = break_cycles(solve_assignment(-scores), scores)
    root_slot = len(slots) * RELATION_COUNT
    edges = [
        Edge(slot // RELATION_COUNT, child, Relation(slot % RELATION_COUNT))
        for child, slot in enumerate(slots.tolist())
        if slot != root_slot
    ]
    return Layout(edges, float(slot_log_probs[np.arange(len(slots)), slots].sum()), slots, scores, slot_log_probs)


def break_cycles(slots: Indices, scores: Floats) -> Indices:
    """Return `slots` with no cycles.

    While a cycle remains, the member that loses least score moves to a free slot that is connected
    to the root.

    Args:
        slots: A distinct slot for each symbol, shape (symbol_count,).
        scores: Shape (symbol_count, symbol_count * RELATION_COUNT + 1).
    """
    slots = slots.copy()
    symbol_count, slot_count = scores.shape
    virtual_root = symbol_count  # the parent in the root's slot, and its own parent
    while True:
        # Pointer jumping takes each symbol to the virtual root or onto a cycle.
        ancestors = np.append(slots // RELATION_COUNT, virtual_root)
        for _ in range(symbol_count.bit_length()):
            ancestors = ancestors[ancestors]
        is_rooted = ancestors == virtual_root
        if is_rooted.all():
            return slots
        cycle_members = np.flatnonzero(np.bincount(ancestors, minlength=symbol_count + 1)[:symbol_count])
        is_available = is_rooted.repeat(RELATION_COUNT)[:slot_count]
        is_available[slots] = False
        current_scores = scores[cycle_members, slots[cycle_members], None]
        gains = np.where(is_available, scores[cycle_members] - current_scores, -np.inf)
        member_index, slot = np.unravel_index(gains.argmax(), gains.shape)
        slots[cycle_members[member_index]] = slot


def compute_label_penalties(
    edges: Sequence[Edge], symbol_count: int, masks: RelationMasks, config: LayoutDecoderConfig
) -> Floats:
    """Return logit biases (symbol_count, label_count) against labels whose grammar `edges` would violate."""
    has_child = np.zeros((symbol_count, RELATION_COUNT), np.float32)
    for edge in edges:
        has_child[edge.parent, edge.relation] = 1
    violation_counts = has_child @ ~masks.allowed.T + (1 - has_child) @ masks.required.T
    penalties: Floats = violation_counts * -config.grammar_penalty
    return penalties
