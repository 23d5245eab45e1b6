"""Reduce a layout tree to what a search compares: its symbols and their arrangement."""

import itertools
import re
from collections.abc import Collection
from functools import lru_cache

from ..catalogue import Symbol, find_symbol
from ..catalogue.formula_symbols import get_plain_label, resolve_formula_symbol
from ..errors import InputError
from ..tree.latex_parser import parse_latex
from ..tree.nodes import (
    EMPTY_BASE,
    Accent,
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
    Word,
    iter_descendants,
)

# Characters that differ only in spacing, height or encoding from the labels that replace them.
_EQUIVALENT_LABELS = {
    "∣": ["|"],
    "∥": ["\\|"],
    "⋯": ["\\ldots"],
    "∗": ["*"],
    "·": ["\\cdot"],
    "'": ["\\prime"],
    "≔": [":", "="],
    "≕": ["=", ":"],
}


def parse_query(query: str, extra_commands: Collection[str] = ()) -> Row:
    """Parse and normalise `query`. It is a fragment of a formula, so `\\left` and `\\right` need not be paired."""
    try:
        row = parse_latex(query, extra_commands)
    except InputError:
        row = parse_latex(re.sub(r"\\(?:left|right)(?![A-Za-z])", r"\\big", query), extra_commands)
    return normalise_row(row)


def normalise_row(row: Row) -> Row:
    """Return `row` without spacing, delimiter sizes, upright type, alignment points or the placement of limits.

    Words and fences become plain atoms, each line of a table becomes a table of its own, and staggered scripts
    are merged. Every atom has index 0. Only the base of a pre-script that starts a row remains a `Word`.
    """
    nodes: list[Node] = []
    for node in row:
        _append_node(nodes, node)
    return tuple(nodes)


def list_labels(row: Row) -> list[str]:
    """Return the label of every atom in `row`, at any depth."""
    return [node.symbol.id for node in iter_descendants(row) if isinstance(node, Atom)]


def _append_node(nodes: list[Node], node: Node) -> None:
    match node:
        case Atom(symbol) if symbol.id == "\\degree":
            _attach_scripts(nodes, (), _normalise_label("\\circ"))
        case Atom(symbol):
            nodes += _normalise_label(symbol.id)
            if symbol.id == "." and nodes[-3:] == [nodes[-1]] * 3:
                nodes[-3:] = _normalise_label("\\ldots")
        case Word(text):
            nodes += (atom for character in "".join(text.split()) for atom in _normalise_label(character))
        case Space():
            pass
        case Scripts(base, sub, sup):
            _append_node(nodes, base)
            _attach_scripts(nodes, normalise_row(sub), normalise_row(sup))
        case Fraction(bar, numerator, denominator):
            nodes.append(Fraction(bar and Atom(bar.symbol, 0), normalise_row(numerator), normalise_row(denominator)))
        case Root(sign, radicand, degree):
            nodes.append(Root(Atom(sign.symbol, 0), normalise_row(radicand), normalise_row(degree)))
        case Accent(accent, base):
            nodes.append(Accent(Atom(accent.symbol, 0), normalise_row(base)))
        case Boxed(frame, body):
            nodes.append(Boxed(Atom(frame.symbol, 0), normalise_row(body)))
        case Fenced(left, body, right):
            for member in filter(None, (left, *body, right)):
                _append_node(nodes, member)
        case Table(lines, environment):
            for line in lines:
                cells = [tuple(itertools.chain(*line))] if environment == "aligned" else line
                nodes.append(Table((tuple(map(normalise_row, cells)),)))


def _attach_scripts(nodes: list[Node], sub: Row, sup: Row) -> None:
    base = nodes.pop() if nodes else EMPTY_BASE
    if isinstance(base, Scripts):
        sub, sup = base.sub + sub, base.sup + sup
        base = base.base
    nodes.append(Scripts(base, sub, sup, limits=False))


@lru_cache(4096)
def _normalise_label(label: str) -> tuple[Atom, ...]:
    symbol = resolve_formula_symbol(label.replace("\\boldsymbol{", "\\mathbf{"))
    if symbol.kind == "function":
        return tuple(Atom(resolve_formula_symbol(letter), 0) for letter in symbol.unicode or "")
    if labels := _EQUIVALENT_LABELS.get(symbol.unicode or ""):
        return tuple(Atom(resolve_formula_symbol(equivalent), 0) for equivalent in labels)
    return (Atom(_find_canonical_symbol(symbol), 0),)


def _find_canonical_symbol(symbol: Symbol) -> Symbol:
    """Return the most frequent command for the symbol's character, in italic if the symbol is an upright letter."""
    if symbol.kind == "upright":
        return resolve_formula_symbol(get_plain_label(symbol.id))
    if symbol.id.startswith("\\mathrm{") and (letter := find_symbol(symbol.id[len("\\mathrm{") : -1])):
        return letter
    is_catalogued = find_symbol(symbol.id) is not None
    return (is_catalogued and symbol.unicode and find_symbol(symbol.unicode)) or symbol
