"""Choose which glyphs of a line are inline formulas.

The line network scores each glyph alone. Dynamic programming adds what authors do: a formula starts and ends at a space
or at punctuation, its brackets balance, and it ends in neither a comma nor an operator.
"""

import re
from itertools import pairwise

import numpy as np

from ..arrays import Mask
from .config import SpanConfig
from .line_features import OPERATOR_CHARACTERS

END_OF_PROOF = "□"
_OPENING_PUNCTUATION = "([“‘-–—/"
_CLOSING_PUNCTUATION = ".,;:!?)]”’-–—/"
_LONE_LETTER = re.compile(r"(?![aAIà])[^\W\d_][,;:]?|[a-z]\.|\ufffd[.,;:]?")
_SUFFIXES = ("th", "st", "nd", "s")
_BRACKET_DEPTHS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def select_math_glyphs(text: str, has_space: Mask, logits: np.ndarray, config: SpanConfig, open_count: int = 0) -> Mask:
    """Return the best-scoring selection of the glyphs of `text`.

    Args:
        text: The line's characters, without spaces.
        has_space: Whether a space precedes each.
        logits: The line network's logit that each is in a formula.
        config: The penalties, in the same unit.
        open_count: The brackets that a formula left open at the end of the previous line.
    """
    count = len(text)
    is_math = np.zeros(count, bool)
    gains = logits.clip(-config.max_logit, config.max_logit) + config.logit_bias
    gains[_find_lone_letters(text, has_space)] += config.lone_letter_bonus
    if text[-1] == END_OF_PROOF:
        gains[-1] = -2 * config.max_logit
    if gains.max() <= 0:
        return is_math
    start_costs, end_costs = _compute_boundary_costs(text, has_space, config)
    sums = np.pad(gains.cumsum(dtype=np.float64), (1, 0))
    depths = np.append(0, np.cumsum([_BRACKET_DEPTHS.get(character, 0) for character in text]))

    best_scores = np.zeros(count + 2)  # entry i is for the glyphs before i, if glyph i - 1 is prose
    starts = np.full(count + 1, -1)  # of the formula that ends before each glyph, in the best solution
    for stop in range(1, count + 1):
        best_scores[stop + 1] = best_scores[stop]
        if gains[max(stop - config.max_gap_glyphs, 0) : stop].max() <= 0:
            continue
        first = max(stop - config.max_span_glyphs, 0)
        imbalances = depths[stop] - depths[first:stop]
        imbalances[0] += open_count * (first == 0)
        if stop == count and text[-1] in OPERATOR_CHARACTERS:  # it continues on the next line
            imbalances = np.minimum(imbalances, 0)
        imbalance_costs = config.imbalance_cost * (imbalances != 0)
        scores = best_scores[first:stop] - sums[first:stop] - start_costs[first:stop] - imbalance_costs
        score = scores.max() + sums[stop] - end_costs[stop - 1]
        if score > best_scores[stop + 1]:
            best_scores[stop + 1], starts[stop] = score, first + scores.argmax()

    stop = count
    while stop > 0:
        if starts[stop] >= 0:
            is_math[starts[stop] : stop] = True
            stop = int(starts[stop])
        stop -= 1
    return is_math


def count_open_brackets(text: str) -> int:
    """Return how many more brackets of any shape `text` opens than it closes, or 0."""
    return max(sum(_BRACKET_DEPTHS.get(character, 0) for character in text), 0)


def _find_lone_letters(text: str, has_space: Mask) -> list[int]:
    """Return the indices of the letters that stand alone and are not a word, an initial or a label."""
    starts = [0, *(np.flatnonzero(has_space[1:]) + 1).tolist()]
    words = (text[start:stop] for start, stop in pairwise([*starts, len(text)]))
    return [start for start, word in zip(starts, words, strict=True) if _LONE_LETTER.fullmatch(word)]


def _compute_boundary_costs(text: str, has_space: Mask, config: SpanConfig) -> tuple[np.ndarray, np.ndarray]:
    """Return the cost of a formula that starts with each glyph, and of one that ends with it."""
    is_word_start = [True, *has_space[1:].tolist(), True]
    start_costs, end_costs = np.full((2, len(text)), config.span_cost / 2)
    for index, character in enumerate(text):
        if not is_word_start[index] and text[index - 1] not in _OPENING_PUNCTUATION:
            start_costs[index] += config.inside_word_cost
        if character in ".,;:)=" and index > 0:
            start_costs[index] += config.dangling_cost
        following = text[index + 1 : index + 3]
        if not is_word_start[index + 1] and following[0] not in _CLOSING_PUNCTUATION:
            end_costs[index] += config.inside_word_cost / (2 if following.startswith(_SUFFIXES) else 1)
        is_full_stop = character == "." and text[index - 2 : index] != ".."
        if character in ",;(" or is_full_stop or (character in "=<>:" and index < len(text) - 1):
            end_costs[index] += config.dangling_cost
    return start_costs, end_costs
