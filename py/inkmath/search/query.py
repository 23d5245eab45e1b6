"""Match a query against recognised formulas. The browser uses this module without the file cache."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple, get_args

from ..catalogue.formula_symbols import resolve_formula_symbol
from ..errors import InputError
from ..tree.nodes import Atom, Node, Row, to_json
from .matching import WILDCARD, count_matches
from .normalisation import list_labels, normalise_row, parse_query

_NODE_TYPES = {node_type.__name__.lower(): node_type for node_type in get_args(Node)}


class IndexedFormula(NamedTuple):
    """What a search needs of a formula."""

    score: float
    labels: str  # of the atoms in `tree`, one on each line
    tree: str  # the normalised tree, as JSON


def index_formula(tree: list[Any], score: float) -> IndexedFormula:
    """Prepare a formula for searching, from the `tree` and the `score` of its result."""
    row = normalise_row(_decode_tree(json.dumps(tree)))
    return IndexedFormula(score, "\n".join(list_labels(row)), json.dumps(to_json(row)))


class Query:
    """A subexpression in LaTeX, in which `?` stands for one or more terms.

    Args:
        latex: The subexpression.
        extra_commands: Commands outside the catalogue to accept as symbols.

    Raises:
        InputError: `latex` cannot be parsed or has no symbols.
    """

    def __init__(self, latex: str, extra_commands: Collection[str] = ()) -> None:
        self._pattern = parse_query(latex, extra_commands)
        self._labels = list_labels(self._pattern)
        if not self._labels:
            raise InputError("the LaTeX of the query has no symbols")
        self._required_labels = set(self._labels) - {WILDCARD}

    def score(self, formula: IndexedFormula) -> float | None:
        """Return None if `formula` lacks the query. The score grows with the query's fraction of the formula."""
        labels = formula.labels.split("\n")
        if not self._required_labels.issubset(labels):
            return None
        match_count = count_matches(self._pattern, _decode_tree(formula.tree))
        if not match_count:
            return None
        size_ratio = len(self._labels) / len(labels)
        coverage = min(match_count * size_ratio, 1)
        confidence: float = formula.score**size_ratio
        return round((1 + coverage) / 2 * confidence, 4)


def _decode_tree(text: str) -> Row:
    """Invert `to_json` on JSON text, except that every atom has index 0."""
    return tuple(json.loads(text, object_hook=_decode_node))


def _decode_node(fields: dict[str, Any]) -> Node:
    type_name = fields.pop("type")
    if type_name == "symbol":
        return _create_atom(fields["id"])
    node: Node = _NODE_TYPES[type_name](**{name: _convert_lists(value) for name, value in fields.items()})
    return node


def _convert_lists(value: Any) -> Any:
    """Convert a list to a tuple. Only the lines of a table are nested lists."""
    if not isinstance(value, list):
        return value
    return tuple(map(_convert_lists, value) if value and isinstance(value[0], list) else value)


@lru_cache(4096)
def _create_atom(label: str) -> Atom:
    return Atom(resolve_formula_symbol(label), 0)
