"""Build the layout tree from labelled symbols and the edges of their layout graph."""

import itertools
from collections.abc import Sequence

from ..catalogue.formula_symbols import ACCENTS, BAR, BRACES, FRAME, ROOT, resolve_formula_symbol
from ..limits import check_limit
from .fences import stretch_delimiters
from .geometry import Geometry
from .graph import Edge, Relation
from .nodes import (
    MAX_DEPTH,
    Accent,
    Atom,
    Boxed,
    Fraction,
    Node,
    Root,
    Row,
    Scripts,
    Table,
    Word,
    count_columns,
    count_primes,
    get_base,
    get_label,
    get_sole_table,
    is_operator,
    iter_descendants,
    replace_base,
)
from .tables import add_rule, align_lines, extract_rules
from .words import insert_spaces, join_words

_CLOSING_BRACKETS = {"(": ")", "[": "]"}
_PLAIN_KINDS = frozenset(["ord", "op", "bin", "rel", "open", "close", "punct"])
_NEXT_INTEGRALS = {"\\int": "\\iint", "\\iint": "\\iiint"}
_MIN_STAGGER = 0.8  # the offset between staggered scripts, in widths of the later one's first symbol


def build_tree(
    labels: Sequence[str],
    edges: Sequence[Edge],
    boxes: Sequence[Sequence[float]] | None = None,
    is_typeset: bool = False,
) -> Row:
    """Return the tree of a formula. Any spanning set of edges gives one that prints every symbol.

    Args:
        labels: The label of each symbol.
        edges: A parent for each symbol except one, with at most one child in each relation.
        boxes: The (x0, y0, x1, y1) of each symbol, with y pointing down. They give alignment points, vertical rules
            and the gaps around words.
        is_typeset: Whether positions are exact, so that they also give explicit spaces and staggered scripts.

    Raises:
        InputError: Rows are nested more than `MAX_DEPTH` deep.
    """
    root = (set(range(len(labels))) - {edge.child for edge in edges}).pop()
    return _Builder(labels, edges, Geometry(boxes, is_typeset)).build_row(root, depth=0)


class _Builder:
    def __init__(self, labels: Sequence[str], edges: Sequence[Edge], geometry: Geometry) -> None:
        self.geometry = geometry
        self.atoms = [Atom(resolve_formula_symbol(label), index) for index, label in enumerate(labels)]
        self.children: list[dict[Relation, int]] = [{} for _ in labels]
        for parent, child, relation in sorted(edges):
            self.children[parent][relation] = child
        for atom, children in zip(self.atoms, self.children, strict=True):
            # Lines over an opening bracket are the table in it, which resembles a binomial.
            above = children.get(Relation.ABOVE)
            has_table_above = above is not None and self.starts_table(above) and Relation.BELOW not in children
            if has_table_above and atom.symbol.kind == "open" and Relation.TABLE not in children:
                children[Relation.TABLE] = children.pop(Relation.ABOVE)

    def pop_chain(self, start: int | None, relation: Relation) -> list[int]:
        """Return `start` and the symbols that follow it in `relation`, and remove the edges between them."""
        indices = []
        while start is not None:
            indices.append(start)
            start = self.children[start].pop(relation, None)
        return indices

    def build_row(self, start: int, depth: int, is_in_cases: bool = False) -> Row:
        check_limit(depth, MAX_DEPTH, "levels of nesting in the formula")
        if self.starts_table(start):
            return (self.build_table(start, depth, is_delimited=False),)
        nodes: list[Node] = []
        for index in self.pop_chain(start, Relation.RIGHT):
            if self.starts_table(index):
                nodes.append(self.build_table(index, depth, is_delimited=False))
            else:
                nodes += self.build_nodes(index, depth + 1)
        if len(nodes) == 1 and isinstance(nodes[0], Atom):  # as most scripts are
            return (nodes[0],)
        nodes = _attach_primes(self.merge_columns_and_rules(nodes))
        if not self.geometry.is_typeset:
            nodes = _merge_integrals(nodes)
        nodes = join_words(nodes, self.geometry, is_in_cases)
        nodes = insert_spaces(nodes, self.geometry, is_in_cases)
        return stretch_delimiters(nodes, self.geometry.is_typeset)

    def starts_table(self, index: int) -> bool:
        return bool(self.children[index].keys() & {Relation.CELL, Relation.LINE})

    def build_table(self, start: int, depth: int, is_delimited: bool, is_cases: bool = False) -> Table:
        cell_starts = [self.pop_chain(first, Relation.CELL) for first in self.pop_chain(start, Relation.LINE)]
        lines = tuple(tuple(self.build_row(index, depth + 1, is_cases) for index in line) for line in cell_starts)
        table = extract_rules(Table(lines), self.geometry)
        return align_lines(table, self.geometry) if count_columns(table) == 1 and not is_delimited else table

    def build_nodes(self, index: int, depth: int) -> Row:
        """Return the node of a symbol with its child rows, followed by the child rows that it has no use for."""
        atom, children = self.atoms[index], self.children[index]
        if not children and atom.symbol.kind in _PLAIN_KINDS and atom.symbol.id not in (ROOT, FRAME):
            return (atom,)
        tables: Row = ()
        if Relation.TABLE in children:
            label = atom.symbol.id
            is_delimited = atom.symbol.kind == "open" or label in ("|", "\\|")
            tables = (self.build_table(children.pop(Relation.TABLE), depth - 1, is_delimited, label == "\\{"),)
        rows = {relation: self.build_row(child, depth) for relation, child in children.items()}
        node = _build_base(atom, rows)
        node = self.attach_scripts(node, rows.pop(Relation.SUB, ()), rows.pop(Relation.SUP, ()))
        return (node, *tables, *itertools.chain(*rows.values()))

    def attach_scripts(self, node: Node, subscript: Row, superscript: Row) -> Node:
        if not subscript and not superscript:
            return node
        if isinstance(node, Scripts) and is_operator(node.base):
            return node._replace(sub=node.sub + subscript, sup=node.sup + superscript)
        if is_operator(node):
            return Scripts(node, _stack_lines(subscript), _stack_lines(superscript), limits=False)
        # The scripts of a delimiter are limits, as on an evaluation bar, or a column vector.
        is_delimiter = isinstance(node, Atom) and (node.symbol.kind == "open" or node.symbol.id == "|")
        if not is_delimiter and not count_primes(superscript):
            if self.starts_after(subscript, superscript):
                return Scripts(Scripts(node, (), superscript, limits=False), subscript, (), limits=False)
            if self.starts_after(superscript, subscript):
                return Scripts(Scripts(node, subscript, (), limits=False), (), superscript, limits=False)
        return Scripts(node, subscript, superscript, limits=False)

    def starts_after(self, second: Row, first: Row) -> bool:
        """Return whether the typeset row `second` starts only where `first` has ended."""
        first_box = self.geometry.get_box(first)
        if not self.geometry.is_typeset or not first_box or not self.geometry.get_box(second):
            return False
        leading_box = min(
            self.geometry.boxes[node.symbol_index] for node in iter_descendants(second) if isinstance(node, Atom)
        )
        offset = leading_box.left - first_box.left
        return leading_box.left > first_box.right and offset > _MIN_STAGGER * leading_box.width

    def merge_columns_and_rules(self, nodes: list[Node]) -> list[Node]:
        """Complete the structures whose last symbol follows them in the row: binomials, columns and ruled tables."""
        merged: list[Node] = []
        is_binomial_open = False
        for node in nodes:
            previous = merged[-1] if merged else None
            if previous and is_binomial_open and get_label(node) == ")":
                merged[-1] = replace_base(node, previous)
            elif isinstance(previous, Table) and (table := add_rule(previous, node, self.geometry)):
                merged[-1] = table
            elif isinstance(previous, Scripts) and _is_bracketed_column(previous, node):
                merged[-1:] = [previous.base, Table(((previous.sup,), (previous.sub,))), node]
            else:
                merged.append(node)
            is_binomial_open = isinstance(node, Fraction) and not node.bar
        return merged


def _build_base(atom: Atom, rows: dict[Relation, Row]) -> Node:
    """Return the node of `atom` without its scripts, and remove the rows that it uses from `rows`."""
    label = atom.symbol.id
    above, below = rows.pop(Relation.ABOVE, ()), rows.pop(Relation.BELOW, ())
    if label == BAR and (above or below):
        return Fraction(atom, above, below)
    if label == "(" and above and below:
        return Fraction(None, above, below)
    if label == ROOT:
        return Root(atom, rows.pop(Relation.INSIDE, ()) + below, above)
    if label in BRACES and above and below:
        if ACCENTS[label].is_below:
            return Scripts(Accent(atom, above), _stack_lines(below), (), limits=True)
        return Scripts(Accent(atom, below), (), _stack_lines(above), limits=True)
    if label in ACCENTS:
        return Accent(atom, below + above)
    node: Node = atom
    if label == FRAME:
        node = Boxed(atom, rows.pop(Relation.INSIDE, ()))
    elif atom.symbol.kind in ("function", "upright"):
        node = Word(atom.symbol.unicode or "", (atom,))
    if len(above) == 1 and isinstance(accent := above[0], Accent) and _has_no_base(accent):
        node, above = _apply_accent(accent, node), ()
    return Scripts(node, _stack_lines(below), _stack_lines(above), limits=True) if above or below else node


def _stack_lines(limit: Row) -> Row:
    """Return a limit, as a `substack` if it is a table of lines."""
    table = get_sole_table(limit)
    if not table or table.environment == "matrix":
        return limit
    return (Table(tuple((sum(line, ()),) for line in table.lines), "substack"),)


def _has_no_base(accent: Accent) -> bool:
    """Return whether `accent` holds only accent symbols. Otherwise it is an accented expression."""
    return all(isinstance(node, Accent) and _has_no_base(node) for node in accent.base)


def _apply_accent(accent: Accent, base: Node) -> Accent:
    """Put `base` under an accent that is its child. The accents on that accent are in `accent.base` so far."""
    if len(accent.base) == 1 and isinstance(outer := accent.base[0], Accent):
        return _apply_accent(outer, Accent(accent.mark, (base,)))
    return Accent(accent.mark, (base, *accent.base))


def _is_bracketed_column(opening: Scripts, closing: Node) -> bool:
    """Return whether a bracket with two scripts is followed directly by its partner, as in [_q^p]."""
    expected_label = _CLOSING_BRACKETS.get(get_label(opening.base)) if isinstance(opening.base, Atom) else None
    return bool(opening.sub and opening.sup) and get_label(closing) == expected_label


def _merge_integrals(nodes: list[Node]) -> list[Node]:
    """Make adjacent integral signs one symbol, if only the last has limits. It keeps that sign's symbol index."""
    merged: list[Node] = []
    for node in nodes:
        sign = get_base(node)
        previous_label = merged[-1].symbol.id if merged and isinstance(merged[-1], Atom) else ""
        if isinstance(sign, Atom) and sign.symbol.id == "\\int" and previous_label in _NEXT_INTEGRALS:
            symbol = resolve_formula_symbol(_NEXT_INTEGRALS[previous_label])
            merged[-1] = replace_base(node, sign._replace(symbol=symbol))
        else:
            merged.append(node)
    return merged


def _attach_primes(nodes: list[Node]) -> list[Node]:
    """Make a prime that follows a node its superscript. Handwriting often has it on the baseline."""
    attached: list[Node] = []
    for node in nodes:
        if not attached or not count_primes((node,)) or count_primes((attached[-1],)):
            attached.append(node)
            continue
        previous = attached[-1]
        if not isinstance(previous, Scripts) or previous.limits:
            previous = Scripts(previous, (), (), limits=False)
        attached[-1] = previous._replace(sup=(*previous.sup, node))
    return attached
