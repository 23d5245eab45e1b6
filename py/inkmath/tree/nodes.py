"""The layout tree of a formula. Every recognised symbol is one `Atom` in it.

Class and field names are public: `to_json` derives the `tree` of a result from them.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args

from ..catalogue import Symbol
from ..catalogue.formula_symbols import BRACES

type SpaceWidth = Literal["thin", "word", "quad", "qquad"]
type Environment = Literal["matrix", "aligned", "substack", "lines"]


class Atom(NamedTuple):
    """One symbol. `symbol_index` is its index in the formula's list of symbols."""

    symbol: Symbol
    symbol_index: int


class Word(NamedTuple):
    """A run of upright letters.

    Attributes:
        text: The characters. Only with `is_text` may they include spaces, also at either end.
        letters: The symbols that spell `text`. Spaces have none.
        is_text: True for prose (`\\text`), False for a function name or `\\mathrm`.
    """

    text: str
    letters: tuple[Atom, ...]
    is_text: bool = False


class Space(NamedTuple):
    """Explicit horizontal space. It has no symbol."""

    width: SpaceWidth


class Scripts(NamedTuple):
    """A base with a subscript, a superscript or both. With `limits`, they are set under and over the base.

    Limits also express the labels of an arrow (`\\xrightarrow`) and the annotation of a horizontal brace.
    """

    base: Node
    sub: Row
    sup: Row
    limits: bool


class Fraction(NamedTuple):
    """A fraction or, if `bar` is None, a binomial coefficient including its parentheses."""

    bar: Atom | None
    numerator: Row
    denominator: Row


class Root(NamedTuple):
    """A radical. The `degree` of a square root is empty."""

    sign: Atom
    radicand: Row
    degree: Row


class Accent(NamedTuple):
    """An accent, line or horizontal brace over or under `base`. The label of `mark` is a key of `ACCENTS`."""

    mark: Atom
    base: Row


class Boxed(NamedTuple):
    """A row inside a rectangular frame."""

    frame: Atom
    body: Row


class Fenced(NamedTuple):
    """Delimiters that stretch to the height of `body`. One of them may be None.

    A left brace alone around a `Table` is `cases`, and a right bar alone is an evaluation bar.
    Parentheses whose `body` starts with the word "mod" are `\\pmod`.
    """

    left: Atom | None
    body: Row
    right: Atom | None


class Table(NamedTuple):
    """Lines of cells. A cell may be empty, and lines may differ in length.

    Attributes:
        lines: The cells of each line.
        environment: "matrix" has centred columns (left-aligned in `cases`); "aligned" has alternately right- and
            left-aligned columns; "substack" is the lines of a limit; "lines" is left-aligned lines.
        rules: For each vertical rule, the number of columns to its left, in ascending order.
    """

    lines: tuple[tuple[Row, ...], ...]
    environment: Environment = "matrix"
    rules: tuple[int, ...] = ()


# A plain union, for isinstance.
Node = Atom | Word | Space | Scripts | Fraction | Root | Accent | Boxed | Fenced | Table
type Row = tuple[Node, ...]
_NODE_TYPES = frozenset(get_args(Node))

MAX_DEPTH = 40
"""The limit on rows nested in rows. It bounds the recursion of the writers, and of the compilers that read them."""

EMPTY_BASE = Word("", ())
"""The base of a prescript, `{}` in LaTeX."""

FUNCTIONS = frozenset(
    (
        "arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log "
        "max min sec sin sinh sup tan tanh Pr"
    ).split()
)
"""The function names that both LaTeX and Typst define."""

_LIMIT_FUNCTIONS = frozenset(["det", "gcd", "inf", "lim", "liminf", "limsup", "max", "min", "sup", "Pr"])


def iter_descendants(tree: Any) -> Iterator[Node]:
    """Yield every node in a node or a row, in pre-order."""
    stack = [tree]
    while stack:
        subtree = stack.pop()
        subtree_type = type(subtree)
        if subtree_type is tuple:
            stack += reversed(subtree)
        elif subtree_type in _NODE_TYPES:
            yield subtree
            if subtree_type is not Atom:
                stack += reversed(subtree)


def get_base(node: Node) -> Node:
    """Return `node` without its outermost scripts or limits."""
    return node.base if isinstance(node, Scripts) else node


def replace_base(node: Node, base: Node) -> Node:
    """Return `base` with the outermost scripts or limits of `node`."""
    return node._replace(base=base) if isinstance(node, Scripts) else base


def get_label(node: Node) -> str:
    """Return the symbol id of an atom that may have scripts but no limits, or "" for any other node."""
    if isinstance(node, Atom):
        return node.symbol.id
    if isinstance(node, Scripts) and not node.limits and isinstance(node.base, Atom):
        return node.base.symbol.id
    return ""


def get_fence_labels(node: Fenced) -> tuple[str, str]:
    """Return the symbol ids of the left and right delimiters, with "" for a missing one."""
    return (node.left.symbol.id if node.left else "", node.right.symbol.id if node.right else "")


def get_sole_table(row: Row) -> Table | None:
    """Return the table that is all of `row`, or None."""
    return row[0] if len(row) == 1 and isinstance(row[0], Table) else None


def count_columns(table: Table) -> int:
    """Return the number of cells in the longest line."""
    return max(map(len, table.lines), default=0)


def is_operator(node: Node) -> bool:
    """Return whether `node` is a large operator or a function that takes limits, such as lim."""
    if isinstance(node, Word):
        return node.text in _LIMIT_FUNCTIONS and not node.is_text
    return isinstance(node, Atom) and node.symbol.kind == "op"


def is_brace(node: Node) -> bool:
    """Return whether `node` is a horizontal brace."""
    return isinstance(node, Accent) and node.mark.symbol.id in BRACES


def is_mod(node: Node) -> bool:
    """Return whether `node` is the operator "mod"."""
    return isinstance(node, Word) and node.text == "mod" and not node.is_text


def has_default_limits(base: Node) -> bool:
    """Return whether display style sets the scripts of `base` under and over it. It does not for integrals."""
    is_integral = isinstance(base, Atom) and "int" in base.symbol.id
    return is_brace(base) or (is_operator(base) and not is_integral)


def has_explicit_limits(node: Scripts) -> bool:
    """Return whether `node` has limits that need markup, because its base takes none by convention."""
    return node.limits and not is_operator(node.base) and not is_brace(node.base)


def is_labelled_arrow(node: Scripts) -> bool:
    """Return whether `node` is an arrow that stretches to the width of the label over it."""
    is_arrow = isinstance(node.base, Atom) and node.base.symbol.id in ("\\rightarrow", "\\leftarrow")
    return is_arrow and node.limits and bool(node.sup)


def is_angle(node: Scripts) -> bool:
    """Return whether `node` is a digit whose only script is a ring, which is a degree sign."""
    is_ring = len(node.sup) == 1 and isinstance(node.sup[0], Atom) and node.sup[0].symbol.id == "\\circ"
    return is_ring and not node.sub and get_label(node).isdecimal()


def is_wide(accent: Accent) -> bool:
    """Return whether `accent` spans more than one symbol."""
    if len(accent.base) != 1:
        return bool(accent.base)
    base = accent.base[0]
    if isinstance(base, Accent):
        return is_wide(base)
    return len(base.text) > 1 if isinstance(base, Word) else not isinstance(base, Atom)


def count_primes(row: Row) -> int:
    """Return the length of `row` if it holds only primes, else 0."""
    return len(row) if all(isinstance(node, Atom) and node.symbol.group == "\\prime" for node in row) else 0


def to_json(tree: Any) -> Any:
    """Convert a row to a list, and a node to a dictionary with its `type` and its fields."""
    if isinstance(tree, Atom):
        return {"type": "symbol", "id": tree.symbol.id, "symbol": tree.symbol_index}
    if type(tree) in _NODE_TYPES:
        fields = {name: to_json(value) for name, value in zip(tree._fields, tree, strict=True)}
        return {"type": type(tree).__name__.lower(), **fields}
    return [to_json(subtree) for subtree in tree] if isinstance(tree, tuple) else tree
