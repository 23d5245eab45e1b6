"""Match a pattern against a formula. Both are trees from `normalise_row`.

The cost is the pattern's length times the formula's, at each depth.
"""

from ..tree.nodes import Accent, Atom, Boxed, Fraction, Node, Root, Row, Scripts, Table, Word

WILDCARD = "?"
"""The label that stands for one or more nodes."""


def count_matches(pattern: Row, row: Row) -> int:
    """Return the number of nodes of `row`, at any depth, at which a match of `pattern` ends."""
    count = len(_find_match_ends(pattern, row, set(range(len(row))), allow_last_scripts=True))
    for node in row:
        if not isinstance(node, Atom):
            base, sub, sup = _split_scripts(node)
            count += sum(count_matches(pattern, child) for child in (*_get_child_rows(base), sub, sup) if child)
    return count


def _find_match_ends(pattern: Row, row: Row, starts: set[int], allow_last_scripts: bool = False) -> set[int]:
    """Return the index after the last node of each match that begins at an index in `starts`.

    With `allow_last_scripts`, the last node may have scripts that the pattern lacks, so (a+b) matches in (a+b)^2.
    """
    indices = starts
    for position, expected in enumerate(pattern, 1):
        if not indices:
            break
        is_wildcard = _is_wildcard(_split_scripts(expected)[0])
        if is_wildcard:
            indices = set(range(min(indices), len(row)))
        allow_scripts = is_wildcard or (allow_last_scripts and position == len(pattern))
        indices = {
            index + 1 for index in indices if index < len(row) and _match_node(expected, row[index], allow_scripts)
        }
    return indices


def _match_node(expected: Node, node: Node, allow_scripts: bool) -> bool:
    if isinstance(expected, Atom) and isinstance(node, Atom):  # the most frequent case
        return expected.symbol.id in (node.symbol.id, WILDCARD)
    expected_base, expected_sub, expected_sup = _split_scripts(expected)
    base, sub, sup = _split_scripts(node)
    return (
        _match_base(expected_base, base)
        and ((allow_scripts and not expected_sub) or _match_row(expected_sub, sub))
        and ((allow_scripts and not expected_sup) or _match_row(expected_sup, sup))
    )


def _match_base(expected: Node, base: Node) -> bool:
    if isinstance(expected, Atom):
        return expected.symbol.id == WILDCARD or (isinstance(base, Atom) and base.symbol.id == expected.symbol.id)
    if isinstance(expected, Word):  # a pre-script, which a formula holds as a script of the node before it
        return True
    if type(expected) is not type(base):
        return False
    if not isinstance(expected, Table) and expected[0] != base[0]:  # the bar, radical sign, accent or frame
        return False
    expected_rows, rows = _get_child_rows(expected), _get_child_rows(base)
    return len(expected_rows) == len(rows) and all(map(_match_row, expected_rows, rows, strict=True))


def _match_row(pattern: Row, row: Row) -> bool:
    return len(row) in _find_match_ends(pattern, row, {0})


def _is_wildcard(node: Node) -> bool:
    return isinstance(node, Atom) and node.symbol.id == WILDCARD


def _split_scripts(node: Node) -> tuple[Node, Row, Row]:
    return (node.base, node.sub, node.sup) if isinstance(node, Scripts) else (node, (), ())


def _get_child_rows(node: Node) -> tuple[Row, ...]:
    if isinstance(node, Table):
        return node.lines[0]
    return node[1:] if isinstance(node, Fraction | Root | Accent | Boxed) else ()
