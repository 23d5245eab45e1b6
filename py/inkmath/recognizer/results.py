"""The result types. Their field names are the keys of the JSON that the command prints and the page receives."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ..catalogue.formula_symbols import resolve_formula_symbol
from ..tree import to_latex
from ..tree.markdown import to_markdown
from ..tree.nodes import Atom


class Candidate(NamedTuple):
    """One possible label of a symbol. A format that cannot express it is None."""

    id: str
    group: str  # shared by homoglyphs
    latex: str | None
    package: str | None
    latex_mode: str
    typst: str | None
    unicode: str | None
    mathml: str
    markdown: str | None
    name: str | None
    usepackage: str | None
    score: float
    group_score: float  # the sum over the homoglyphs in `group`


def create_candidate(label: str, score: float, group_score: float) -> Candidate:
    """Return the candidate for `label`, with its names from the catalogue."""
    return Candidate._make((*_get_symbol_fields(label), score, group_score))


@lru_cache(4096)
def _get_symbol_fields(label: str) -> tuple[str | None, ...]:
    symbol = resolve_formula_symbol(label)
    markdown = to_markdown(to_latex((Atom(symbol, 0),))) if symbol.latex else None
    return (
        symbol.id,
        symbol.group,
        symbol.latex,
        symbol.package,
        symbol.latex_mode,
        symbol.typst,
        symbol.unicode,
        symbol.mathml,
        markdown,
        symbol.name,
        symbol.usepackage,
    )


class SymbolResult(NamedTuple):
    """The result of symbol mode."""

    candidates: list[Candidate]  # in descending order of score
    mode: Literal["symbol"] = "symbol"

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {"mode": self.mode, "candidates": [candidate._asdict() for candidate in self.candidates]}


class FormulaSymbol(NamedTuple):
    """One symbol of a formula."""

    strokes: list[int]  # stroke indices, or for an image the indices of connected components
    box: list[float]  # x0, y0, x1, y1
    candidates: list[Candidate]

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return self._asdict() | {"candidates": [candidate._asdict() for candidate in self.candidates]}


class Markup(NamedTuple):
    """A formula in every format. The fields are those of `FormulaResult`."""

    latex: str
    packages: list[str]
    typst: str
    unicode: str
    mathml: str
    markdown: str
    tag: str | None
    tree: list[Any]
    preview: str

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return self._asdict()


class FormulaAlternative(NamedTuple):
    """Another reading of a whole formula."""

    latex: str
    score: float


class FormulaResult(NamedTuple):
    """The result of formula mode."""

    latex: str
    packages: list[str]
    typst: str
    unicode: str
    mathml: str
    score: float  # an estimate of the probability that the whole formula is correct
    tree: list[Any]
    symbols: list[FormulaSymbol]
    edges: list[tuple[int, int, str]]  # parent index, child index (both into `symbols`) and relation
    preview: str  # `mathml` with each symbol's index in `data-symbol`
    markdown: str
    tag: str | None  # the equation number without its parentheses; only `markdown` includes it
    alternatives: list[FormulaAlternative]  # at most 3, best first
    mode: Literal["formula"] = "formula"

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return self._asdict() | {
            "symbols": [symbol.as_dict() for symbol in self.symbols],
            "alternatives": [alternative._asdict() for alternative in self.alternatives],
            "edges": [list(edge) for edge in self.edges],
        }


class PageFormula(NamedTuple):
    """A formula of a page: where it is, and the fields of `FormulaResult`."""

    page: int  # from 1
    box: list[float]  # x0, y0, x1, y1: in points for a PDF, and in pixels for an image
    boxes: list[list[float]]  # one for each line of an inline formula that a line break divides; the first is `box`
    display: bool
    latex: str
    packages: list[str]
    typst: str
    unicode: str
    mathml: str
    score: float
    tree: list[Any]
    symbols: list[FormulaSymbol]
    edges: list[tuple[int, int, str]]
    preview: str
    markdown: str
    tag: str | None
    alternatives: list[FormulaAlternative]
    mode: Literal["formula"] = "formula"

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return self._asdict() | FormulaResult._make(getattr(self, name) for name in FormulaResult._fields).as_dict()


class PageResult(NamedTuple):
    """The result of page mode."""

    markdown: str
    formulas: list[PageFormula]  # in reading order
    mode: Literal["page"] = "page"

    def as_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        formulas = [formula.as_dict() for formula in self.formulas]
        return {"mode": self.mode, "markdown": self.markdown, "formulas": formulas}


class Labelled(NamedTuple):
    """The result of batch labelling for one input."""

    label: str | None
    confidence: float
    given: bool  # whether the caller supplied the label
