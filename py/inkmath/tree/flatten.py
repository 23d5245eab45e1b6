"""Convert a layout tree to labelled symbols and edges: the inverse of `build_tree`."""

import itertools

from ..catalogue.formula_symbols import ACCENTS, BRACES
from ..errors import InputError
from .graph import Edge, Relation
from .nodes import Accent, Atom, Boxed, Fenced, Fraction, Node, Root, Row, Scripts, Space, Table, Word

_TABLE_RELATIONS = (Relation.CELL, Relation.LINE)


def flatten_tree(row: Row) -> tuple[list[str], list[Edge]]:
    """Return the label of each symbol, and edges that give each symbol but one a parent.

    If the atoms' indices count up from 0, `labels[atom.symbol_index]` is the label of `atom`. The symbols that have no
    atom (the parentheses of a binomial and a table's vertical rules) take the unused indices, in reading order.
    Spaces and empty cells are dropped, and a pre-script becomes a script of the symbol before it.

    Raises:
        InputError: No edges express the layout, such as a pre-script that starts a row, or `{x^2}^3`.
    """
    graph = _Graph()
    graph.add_row(row)
    used_indices = set(graph.atom_indices)
    unused_indices = (index for index in itertools.count() if index not in used_indices)
    sort_keys = [next(unused_indices) if index is None else index for index in graph.atom_indices]
    order = sorted(range(len(sort_keys)), key=sort_keys.__getitem__)
    rank = {symbol: index for index, symbol in enumerate(order)}
    edges = [Edge(rank[parent], rank[child], relation) for (parent, relation), child in graph.children.items()]
    return [graph.labels[symbol] for symbol in order], edges


def is_narrow_accent(accent: Accent) -> bool:
    """Return whether the accent symbol is a child of its one base symbol, and not a member of the row."""
    label = accent.mark.symbol.id
    if label in BRACES or ACCENTS[label].is_below or len(accent.base) != 1:
        return False
    match accent.base[0]:
        case Accent() as inner:
            return is_narrow_accent(inner)
        case Word(letters=letters):
            return len(letters) == 1
        case base:
            return isinstance(base, Atom) and base.symbol.id != "-"


class _Graph:
    """Symbols are numbered in the order of their addition. A `baseline` lists the symbols of one row so far."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.atom_indices: list[int | None] = []
        self.children: dict[tuple[int, Relation], int] = {}

    def add_symbol(self, symbol: Atom | str, baseline: list[int]) -> int:
        self.labels.append(symbol if isinstance(symbol, str) else symbol.symbol.id)
        self.atom_indices.append(None if isinstance(symbol, str) else symbol.symbol_index)
        index = len(self.labels) - 1
        if baseline:
            self.add_edge(baseline[-1], index, Relation.RIGHT)
        baseline.append(index)
        return index

    def add_edge(self, parent: int, child: int | None, relation: Relation) -> None:
        if child is None:
            return
        if (parent, relation) in self.children:
            raise InputError(f"no edges express this layout: {self.labels[parent]} has two {relation.name} children")
        self.children[parent, relation] = child

    def add_row(self, row: Row) -> int | None:
        """Return the row's first symbol, or None if it has none."""
        nodes = [node for node in row if not isinstance(node, Space)]
        if len(nodes) == 1 and isinstance(nodes[0], Table):
            return self.add_table(nodes[0])
        baseline: list[int] = []
        for node in nodes:
            self.add_node(node, baseline)
        return baseline[0] if baseline else None

    def add_child_rows(self, parent: int, *rows: tuple[Relation, Row]) -> None:
        for relation, row in rows:
            self.add_edge(parent, self.add_row(row), relation)

    def add_node(self, node: Node, baseline: list[int]) -> None:
        match node:
            case Atom():
                self.add_symbol(node, baseline)
            case Word(letters=letters):
                for letter in letters:
                    self.add_symbol(letter, baseline)
            case Scripts():
                self.add_scripts(node, baseline)
            case Fraction(bar, numerator, denominator):
                parent = self.add_symbol(bar or "(", baseline)
                self.add_child_rows(parent, (Relation.ABOVE, numerator), (Relation.BELOW, denominator))
                if not bar:
                    self.add_symbol(")", baseline)
            case Root(sign, radicand, degree):
                parent = self.add_symbol(sign, baseline)
                self.add_child_rows(parent, (Relation.ABOVE, degree), (Relation.INSIDE, radicand))
            case Accent():
                self.add_accent(node, baseline)
            case Boxed(frame, body):
                self.add_child_rows(self.add_symbol(frame, baseline), (Relation.INSIDE, body))
            case Fenced(left, body, right):
                for member in (left, *body, right):
                    if member:
                        self.add_node(member, baseline)
            case Table():
                if not baseline:
                    raise InputError("no edges express this layout: a table starts a row that continues after it")
                self.add_edge(baseline[-1], self.add_table(node), Relation.TABLE)

    def add_scripts(self, scripts: Scripts, baseline: list[int]) -> None:
        start = len(baseline)
        self.add_node(scripts.base, baseline)
        if not baseline or (baseline[-1], Relation.TABLE) in self.children:
            raise InputError("no edges express this layout: a script has no base symbol")
        if not scripts.limits:
            self.add_child_rows(baseline[-1], (Relation.SUB, scripts.sub), (Relation.SUP, scripts.sup))
        elif len(baseline) == start + 1 or (len(baseline) > start and isinstance(scripts.base, Word)):
            middle = baseline[(start + len(baseline) - 1) // 2]
            self.add_child_rows(middle, (Relation.BELOW, scripts.sub), (Relation.ABOVE, scripts.sup))
        else:
            raise InputError("no edges express this layout: the base of a limit is not one symbol or word")

    def add_accent(self, accent: Accent, baseline: list[int]) -> None:
        if is_narrow_accent(accent):
            self.add_node(accent.base[0], baseline)
            topmost = len(self.labels) - 1  # the base symbol, or the last accent that was stacked on it
            self.add_edge(topmost, self.add_symbol(accent.mark, []), Relation.ABOVE)
        else:
            relation = Relation.ABOVE if ACCENTS[accent.mark.symbol.id].is_below else Relation.BELOW
            self.add_child_rows(self.add_symbol(accent.mark, baseline), (relation, accent.base))

    def add_table(self, table: Table) -> int | None:
        line_starts: list[int | None] = []
        for line_index, line in enumerate(table.lines):
            cells = [tuple(itertools.chain(*line))] if table.environment == "aligned" else line
            cell_starts: list[int | None] = []
            for column_index, cell in enumerate(cells):
                if line_index == 0 and column_index in table.rules:
                    cell_starts.append(self.add_symbol("|", []))
                cell_starts.append(start := self.add_row(cell))
                if start is not None and any((start, relation) in self.children for relation in _TABLE_RELATIONS):
                    raise InputError("no edges express this layout: a table starts a cell of another table")
            line_starts.append(self.add_chain(cell_starts, Relation.CELL))
        return self.add_chain(line_starts, Relation.LINE)

    def add_chain(self, starts: list[int | None], relation: Relation) -> int | None:
        symbols = [start for start in starts if start is not None]
        for parent, child in itertools.pairwise(symbols):
            self.add_edge(parent, child, relation)
        return symbols[0] if symbols else None
