"""Find the delimiters of a row that stretch: pairs around tall content, `cases`, moduli and evaluation bars."""

from collections.abc import Sequence

from .nodes import (
    Atom,
    Boxed,
    Fenced,
    Fraction,
    Node,
    Root,
    Row,
    Scripts,
    Space,
    Table,
    get_base,
    get_label,
    get_sole_table,
    is_mod,
    iter_descendants,
    replace_base,
)
from .syntax import BARS, CLOSING, DELIMITERS, OPENING, get_kind, get_kinds, pair_delimiters
from .tables import is_binomial

_MAX_FENCE_COUNT = 16  # in one subtree; further delimiters stay plain, which bounds the depth that fences add


def stretch_delimiters(nodes: Sequence[Node], is_typeset: bool) -> Row:
    """Return the row with `Fenced` nodes for the delimiters that stretch."""
    row = tuple(nodes)
    if DELIMITERS.isdisjoint(map(get_label, row)):
        return row
    starts = {end: start for start, end in pair_delimiters(row).items()}
    has_other_table = sum(isinstance(node, Table) for node in row) > 1
    output: list[Node] = []
    output_indices: dict[int, int] = {}
    for index, node in enumerate(row):
        output_indices[index] = len(output)
        output.append(node)
        if index in starts:
            start = output_indices[starts[index]]
            if fenced := _fence_pair(output[start:], allow_binomial=not is_typeset and not has_other_table):
                if start and isinstance(output[start - 1], Space) and is_mod(output[start + 1]):
                    start -= 1  # the space is part of \pmod
                output[start:] = [fenced]
    return _fence_unpaired(tuple(output))


def is_tall(nodes: Sequence[Node]) -> bool:
    """Return whether delimiters around `nodes` need more than their natural height."""
    return any(
        isinstance(base, Fraction | Table | Boxed)
        or (isinstance(base, Fenced) and is_tall(base.body))
        or get_kind(base) == "op"
        or (isinstance(base, Root) and any(isinstance(node, Fraction) for node in iter_descendants(base)))
        for base in map(get_base, nodes)
    )


def _can_stretch(body: Row) -> bool:
    return is_tall(body) and sum(isinstance(node, Fenced) for node in iter_descendants(body)) < _MAX_FENCE_COUNT


def _fence_pair(nodes: Sequence[Node], allow_binomial: bool) -> Node | None:
    """Return one node for a pair of delimiters and what is between them, or None if they do not stretch."""
    left, body, right = nodes[0], tuple(nodes[1:-1]), get_base(nodes[-1])
    if not isinstance(left, Atom) or not isinstance(right, Atom):
        return None
    is_parenthesised = (left.symbol.id, right.symbol.id) == ("(", ")")
    table = get_sole_table(body)
    if table and is_parenthesised and allow_binomial and is_binomial(table):
        return replace_base(nodes[-1], Fraction(None, table.lines[0][0], table.lines[1][0]))
    is_modulus = is_parenthesised and len(body) > 1 and is_mod(body[0])
    if is_modulus and not any(isinstance(node, Fenced) for node in iter_descendants(body)):
        return replace_base(nodes[-1], Fenced(left, body, right))
    return replace_base(nodes[-1], Fenced(left, body, right)) if _can_stretch(body) else None


def _fence_unpaired(row: Row) -> Row:
    """Stretch a delimiter without a partner if it is beside a table, or is an evaluation bar after a tall term."""
    pairs = pair_delimiters(row)
    paired_indices = {*pairs, *pairs.values()}
    output: list[Node] = []
    term_starts = [0]  # the index in `output` of the current term, for each open delimiter
    for index, (node, kind) in enumerate(zip(row, get_kinds(row), strict=True)):
        base = get_base(node)
        label = "" if index in paired_indices else get_label(node)
        previous = output[-1] if output else None
        is_after_opening = index - 1 not in paired_indices and isinstance(previous, Atom)
        term = tuple(output[term_starts[-1] :])
        if (
            isinstance(node, Table)
            and is_after_opening
            and isinstance(previous, Atom)
            and get_label(previous) in OPENING
        ):
            output[-1] = Fenced(previous, (node,), None)
            term_starts[-1] = len(output) - 1
        elif isinstance(base, Atom) and label in CLOSING and isinstance(previous, Table):
            output[-1] = replace_base(node, Fenced(None, (previous,), base))
        elif isinstance(base, Atom) and label == "|" and isinstance(node, Scripts) and node.sub and _can_stretch(term):
            output[term_starts[-1] :] = [node._replace(base=Fenced(None, term, base))]
        else:
            output.append(node)
            if index in pairs:
                term_starts.append(len(output))
            elif index in paired_indices:
                term_starts.pop()
            elif kind in ("bin", "sign", "rel", "punct", "space", "text", "open") or label in BARS:
                term_starts[-1] = len(output)
    return tuple(output)
