"""Analyse a row for the builder and the writers: delimiter pairs, numbers, spacing classes and spaces."""

import re

from .nodes import Atom, Fenced, Node, Row, Scripts, Space, Word, get_label, is_mod

OPENING = frozenset(["(", "[", "\\{", "\\langle", "\\lfloor", "\\lceil"])
CLOSING = frozenset([")", "]", "\\}", "\\rangle", "\\rfloor", "\\rceil"])
BARS = frozenset(["|", "\\|"])
DELIMITERS = OPENING | CLOSING | BARS

_BEFORE_OPERAND = frozenset(["bin", "sign", "rel", "open", "punct", "op"])
# "d" is a digit and "s" a digit with scripts, which ends the number.
_TOKEN = re.compile(r"d+\.(?:d*s|d+)|d*s|d+|:=|=:|.")


def get_kind(node: Node) -> str:
    """Return the spacing class of `node` out of context: a `Symbol.kind`, "text" or "space"."""
    if isinstance(node, Atom):
        return node.symbol.kind
    if isinstance(node, Scripts):
        return get_kind(node.base)
    if isinstance(node, Space):
        return "space"
    if isinstance(node, Word):
        if node.is_text:
            return "text"
        if is_mod(node):
            return "bin"
        return "function" if len(node.text) > 1 else "ord"
    return "ord"


def pair_delimiters(row: Row) -> dict[int, int]:
    """Map the index of each opening delimiter to that of its closing one, inner pairs first.

    Any bracket closes any other, as in [0, 1). A bar closes an equal bar if it follows an operand, except in a
    bra-ket. Only a closing delimiter may have scripts.
    """
    pairs: dict[int, int] = {}
    stack: list[int] = []
    for index, node in enumerate(row):
        label = get_label(node)
        if label not in DELIMITERS:
            continue
        if label in CLOSING:
            while stack and get_label(row[stack[-1]]) in BARS:
                stack.pop()
            if stack:
                pairs[stack.pop()] = index
        elif label in BARS and _closes_bar(row, index, stack):
            pairs[stack.pop()] = index
        elif isinstance(node, Atom) and (label in OPENING or label in BARS):
            stack.append(index)
    return pairs


def _closes_bar(row: Row, index: int, stack: list[int]) -> bool:
    if not stack or stack[-1] == index - 1 or get_label(row[stack[-1]]) != get_label(row[index]):
        return False
    is_in_bra = len(stack) > 1 and get_label(row[stack[-2]]) == "\\langle" and stack[-2] + 1 < stack[-1]
    is_placeholder = index - stack[-1] == 2  # as in |⋅|
    return not is_in_bra and (is_placeholder or get_kind(row[index - 1]) not in _BEFORE_OPERAND)


def get_kinds(row: Row) -> list[str]:
    """Return the spacing class of each node in context: paired bars open and close, and a unary operator is "sign"."""
    kinds = [get_kind(node) for node in row]
    if len(row) > 1:
        for start, end in pair_delimiters(row).items():
            kinds[start], kinds[end] = "open", "close"
    previous = "open"
    for index, kind in enumerate(kinds):
        if kind == "bin" and previous in _BEFORE_OPERAND and not is_mod(row[index]):
            kinds[index] = "sign"
        if kind != "space":
            previous = kinds[index]
    return kinds


def split_tokens(row: Row) -> list[range]:
    """Partition the indices of `row` into tokens: a number, := or =:, or any other single node.

    The last digit of a number may have scripts, which apply to the whole number.
    """
    if len(row) == 1:
        return [range(1)]
    codes = "".join(map(_get_token_code, row))
    return [range(*match.span()) for match in _TOKEN.finditer(codes)]


def _get_token_code(node: Node) -> str:
    label = get_label(node)
    if label.isascii() and label.isdecimal():
        return "d" if isinstance(node, Atom) else "s"
    return label if isinstance(node, Atom) and label in (".", ":", "=") else "x"


def find_spaces(row: Row) -> list[bool]:
    """Return for each node whether a person who types `row` puts a space before it."""
    if len(row) == 1:
        return [False]
    kinds = get_kinds(row)
    spaces = [False] * len(row)
    for token in split_tokens(row)[1:]:
        index = token.start
        previous, kind = kinds[index - 1], kinds[index]
        if previous == "open" or kind in ("close", "punct") or "space" in (previous, kind):
            continue
        spaces[index] = (
            bool({previous, kind} & {"bin", "rel"})
            or previous == "op"
            or (previous == "punct" and get_label(row[index - 1]) != ".")
            or (previous == "function" and kind != "open")
            or is_modulus(row[index])
        )
    return spaces


def is_modulus(node: Node) -> bool:
    """Return whether `node` is a parenthesised modulus, `\\pmod` in LaTeX."""
    if not isinstance(node, Fenced) or not node.left or not node.right or len(node.body) < 2:
        return False
    return (node.left.symbol.id, node.right.symbol.id) == ("(", ")") and is_mod(node.body[0])
