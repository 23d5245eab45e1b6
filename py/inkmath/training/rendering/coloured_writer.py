"""What the LaTeX and Typst writers of colour-coded formulas share."""

from abc import ABC, abstractmethod
from random import Random

from ...tree.fences import is_tall
from ...tree.nodes import Atom, Node, Row, Scripts, get_label, iter_descendants
from ...tree.syntax import pair_delimiters
from .colour_coding import ColouredSource, SharedColour


class ColouredWriter(ABC):
    """Writes one tree with a colour for each symbol, and draws the typographic choices that a tree does not record.

    Args:
        row: A tree whose atoms' indices count up from 0. The symbols are numbered as by `flatten_tree`.
        rng: The source of the choices.
    """

    def __init__(self, row: Row, rng: Random) -> None:
        self.row = row
        self.rng = rng
        self.shared_colours: list[SharedColour] = []
        self.delimiter_sizes: dict[int, int] = {}  # by symbol index: 1 for `\big` to 4 for `\Bigg`
        self._symbol_count = sum(isinstance(node, Atom) for node in iter_descendants(row))

    def write(self, is_display: bool) -> ColouredSource:
        """Return the source of the formula, in display or inline style."""
        return ColouredSource(self.wrap_formula(self.write_row(self.row), is_display), self.shared_colours)

    @abstractmethod
    def wrap_formula(self, body: str, is_display: bool) -> str:
        """Return the source that sets `body` in display or inline style."""

    @abstractmethod
    def write_node(self, node: Node) -> str:
        """Return the source of `node`. Raise `InputError` if the engine cannot set it."""

    @abstractmethod
    def sample_extra_space(self) -> str:
        """Return the source of a space that an author might add between two nodes."""

    def write_row(self, row: Row) -> str:
        """Return the source of `row`."""
        self._sample_delimiter_sizes(row)
        sources: list[str] = []
        for node in row:
            if sources and self.rng.random() < 0.02:
                sources.append(self.sample_extra_space())
            sources.append(self.write_node(node))
        return " ".join(sources)

    def allocate_symbol(self) -> int:
        """Return the index of the next symbol that has no atom: a binomial's parenthesis or a vertical rule."""
        self._symbol_count += 1
        return self._symbol_count - 1

    def _sample_delimiter_sizes(self, row: Row) -> None:
        pairs = pair_delimiters(row)
        sizes = {}
        for start, end in pairs.items():
            if is_tall(row[start:end]):
                sizes[start] = sizes[end] = self.rng.choice([0, 0, 0, 1, 2, 2, 3, 3, 4])
            elif self.rng.random() < (0.2 if any(start < inner < end for inner in pairs) else 0.02):
                sizes[start] = sizes[end] = self.rng.choice([1, 1, 1, 2])
        for index, node in enumerate(row):
            if index not in pairs.values() and isinstance(node, Scripts) and get_label(node) == "|":
                sizes[index] = self.rng.randrange(4)
            base = node.base if isinstance(node, Scripts) else node
            if sizes.get(index) and isinstance(base, Atom):
                self.delimiter_sizes[base.symbol_index] = sizes[index]
