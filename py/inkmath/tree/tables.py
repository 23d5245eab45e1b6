"""Refine the tables of a layout: vertical rules, alignment points and binomial coefficients."""

import re
from collections.abc import Sequence

from .geometry import Geometry
from .nodes import Atom, Node, Row, Table, count_columns, get_label
from .syntax import get_kind

_MIN_RULE_HEIGHT = 0.75  # as a fraction of the table's height; an absolute value spans one line
# The largest offset between relations that line up, in widths of the first one.
_TYPESET_ALIGNMENT_TOLERANCE = 0.4
_HANDWRITTEN_ALIGNMENT_TOLERANCE = 1.5
_BINOMIAL_ARGUMENT = re.compile(r"[0-9nkmrijN]{1,3}([-+][0-9nkmrijN]{1,2}){0,2}")


def extract_rules(table: Table, geometry: Geometry) -> Table:
    """Turn the bars of `table` that separate columns into `rules`.

    Such a bar is a whole inner cell of the first line, or is at the edge of a cell and as tall as the table.
    """
    table = _extract_rule_cells(table)
    for line_index, line in enumerate(table.lines):
        for column, cell in enumerate(line):
            edges = [(cell[0], cell[1:]), (cell[-1], cell[:-1])] if cell else []
            for bar, remainder in edges:
                if not _is_bar((bar,)):
                    continue
                lines = [list(cells) for cells in table.lines]
                lines[line_index][column : column + 1] = [remainder] if remainder else []
                reduced = table._replace(lines=tuple(tuple(cells) for cells in lines if cells))
                if ruled := add_rule(reduced, bar, geometry):
                    return extract_rules(ruled, geometry)
    return table


def _is_bar(cell: Row) -> bool:
    return len(cell) == 1 and isinstance(cell[0], Atom) and cell[0].symbol.id in ("|", "\\mid")


def _extract_rule_cells(table: Table) -> Table:
    first_line = table.lines[0]
    columns = [
        column
        for column in range(1, len(first_line) - 1)
        if _is_bar(first_line[column]) and not _is_bar(first_line[column - 1]) and not _is_bar(first_line[column + 1])
    ]
    if not columns:
        return table
    lines = tuple(
        tuple(cell for column, cell in enumerate(line) if not (column in columns and _is_bar(cell)))
        for line in table.lines
    )
    rules = {column - removed_count for removed_count, column in enumerate(columns)}
    return table._replace(lines=lines, rules=tuple(sorted({*table.rules, *rules})))


def add_rule(table: Table, bar: Node, geometry: Geometry) -> Table | None:
    """Return `table` with a new rule where `bar` is, or None unless it is a tall bar between two of its columns."""
    if not _is_bar((bar,)) or len(table.lines) < 2:
        return None
    bar_box, table_box = geometry.get_box(bar), geometry.get_box(table)
    if not bar_box or not table_box or bar_box.height < _MIN_RULE_HEIGHT * table_box.height:
        return None
    longest_line = max(table.lines, key=len)
    cell_boxes = map(geometry.get_box, longest_line)
    rule = sum(box.left + box.right < bar_box.left + bar_box.right for box in cell_boxes if box)
    if not 0 < rule < count_columns(table) or rule in table.rules:
        return None
    return table._replace(rules=tuple(sorted((*table.rules, rule))))


def align_lines(table: Table, geometry: Geometry) -> Table:
    """Return a table of one column as `aligned` if the relations of its lines line up, else as plain lines."""
    rows = [line[0] for line in table.lines]
    tolerance = _TYPESET_ALIGNMENT_TOLERANCE if geometry.is_typeset else _HANDWRITTEN_ALIGNMENT_TOLERANCE
    for node in rows[0] if len(rows) > 1 else ():
        anchor = geometry.get_box(node) if get_kind(node) == "rel" else None
        if not anchor:
            continue
        indices = [_find_alignment_point(row, anchor.left, tolerance * anchor.width, geometry) for row in rows]
        if None not in indices:
            return Table(tuple((row[:index], row[index:]) for row, index in zip(rows, indices, strict=True)), "aligned")
    return table._replace(environment="lines")


def _find_alignment_point(row: Row, x: float, tolerance: float, geometry: Geometry) -> int | None:
    """Return the index of the relation within `tolerance` of `x`, or 0 if `row` continues a sum to the right of `x`."""
    offsets = {
        index: abs(box.left - x)
        for index, node in enumerate(row)
        if get_kind(node) == "rel" and (box := geometry.get_box(node))
    }
    if offsets and min(offsets.values()) <= tolerance:
        return min(offsets, key=offsets.__getitem__)
    box = geometry.get_box(row)
    return 0 if box and get_kind(row[0]) == "bin" and box.left >= x - tolerance else None


def is_binomial(table: Table) -> bool:
    """Return whether a handwritten table in parentheses is more likely "n choose k" than a column vector."""
    if [len(line) for line in table.lines] != [1, 1]:
        return False
    top, bottom = (_spell_cell(line[0]) for line in table.lines)
    if not (_BINOMIAL_ARGUMENT.fullmatch(top) and _BINOMIAL_ARGUMENT.fullmatch(bottom)):
        return False
    if top.isdecimal() and bottom.isdecimal():
        return int(top) > max(int(bottom), 2) and int(bottom) > 0
    return top not in ("0", "1")


def _spell_cell(cell: Sequence[Node]) -> str:
    return "".join(get_label(node) if isinstance(node, Atom) else "?" for node in cell)
