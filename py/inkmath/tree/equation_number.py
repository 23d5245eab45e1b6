"""Find the equation number at the right of a typeset formula."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..catalogue.formula_symbols import resolve_formula_symbol
from .geometry import Box
from .graph import Edge

_MIN_GAP = 0.9  # in heights of the parenthesis, which is one em; a quad is the least that authors leave
_MAX_SYMBOL_COUNT = 12
_NUMBER = re.compile(r"\((([A-Z]{1,4}[.-]?)?\d+([.-]\d+)*\.?[a-z]?'*|\*{1,3})\)")
_PLAIN_CHARACTERS = str.maketrans("−∗′⋅", "-*'.")


class EquationNumber(NamedTuple):
    """An equation number, whose symbols are those from `start` to the end."""

    tag: str  # without the parentheses
    start: int


def find_equation_number(
    labels: Sequence[str], edges: Sequence[Edge], boxes: Sequence[Sequence[float]]
) -> EquationNumber | None:
    """Return the parenthesised number that a wide gap separates from the rest of the formula, if there is one.

    Args:
        labels: The label of each symbol, from left to right.
        edges: The layout graph. No symbol of the formula may be a child of the number.
        boxes: The (x0, y0, x1, y1) of each symbol.
    """
    starts = [index for index in range(max(len(labels) - _MAX_SYMBOL_COUNT, 1), len(labels)) if labels[index] == "("]
    if not starts:
        return None
    start = starts[-1]
    text = "".join(resolve_formula_symbol(label).unicode or "?" for label in labels[start:])
    match = _NUMBER.fullmatch(text.translate(_PLAIN_CHARACTERS))
    parenthesis = Box(*boxes[start])
    gap = parenthesis.left - max(Box(*box).right for box in boxes[:start])
    if not match or gap < _MIN_GAP * parenthesis.height:
        return None
    if any(parent >= start > child for parent, child, _ in edges):
        return None
    return EquationNumber(match[1], start)
