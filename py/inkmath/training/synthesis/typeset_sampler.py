"""Draw formulas to typeset: real LaTeX and generated rare constructs, with some symbols renamed."""

import contextlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from tqdm import tqdm

from ...catalogue.formula_symbols import ACCENTS, OTHER_GLYPH, resolve_formula_symbol
from ...datasets.latex_dataset import LatexFormula
from ...errors import InputError
from ...tree import Edge
from ...tree.flatten import flatten_tree
from ...tree.latex_parser import parse_latex
from ...tree.nodes import (
    Atom,
    Fenced,
    Fraction,
    Node,
    Row,
    Scripts,
    Table,
    Word,
    get_sole_table,
    has_default_limits,
    is_operator,
)
from .rare_constructs import select_terms
from .typeset_constructs import TypesetConstructGenerator
from .typeset_labels import fold_font_variant, get_class_label, list_other_labels, select_classes

MAX_SYMBOL_COUNT = 96
# The shares of the formulas. Research papers have the densest notation, and the dataset has few of them.
_POOL_WEIGHTS = {"papers": 0.21, "display": 0.33, "inline": 0.29, "generated": 0.17}
_PAPER_SOURCE = "arxiv"
_RENAMING_PROBABILITY = 0.4  # of a formula
_SYMBOL_RENAMING_PROBABILITIES = {"letter": 0.3, "digit": 0.2, "bin": 0.25, "rel": 0.45, "op": 0.3, "accent": 0.3}
_OTHER_GLYPH_PROBABILITY = 0.1  # of a renamed sign
_FREQUENCY_EXPONENT = 0.25  # flattens the distribution of replacements
_EQUATION_NUMBER_PROBABILITY = 0.04
_LETTER = re.compile(r"[A-Za-z]|\\(math\w+|boldsymbol|text)\{.+\}")
_NO_REPLACEMENT = ("-", "\\sqrt{}", "\\underline", "\\overbrace", "\\underbrace", "\\prime", "\\mid", "\\_", ":")


class TypesetFormula(NamedTuple):
    """A tree to set, and its ground truth."""

    row: Row
    is_display: bool
    labels: list[str]  # the class of each symbol
    edges: list[Edge]


class CorpusStatistics(NamedTuple):
    """The result of parsing every formula once."""

    symbol_counts: list[int]  # of each formula; 0 if no edges express it
    label_counts: Counter[str]


def compute_corpus_statistics(formulas: Sequence[LatexFormula]) -> CorpusStatistics:
    """Parse `formulas`, and count their symbols."""
    statistics = CorpusStatistics([], Counter())
    for formula in tqdm(formulas, "parsing LaTeX", mininterval=2):
        labels: list[str] = []
        with contextlib.suppress(InputError):
            labels, _ = flatten_tree(_parse_formula(formula.latex))
        statistics.symbol_counts.append(len(labels))
        statistics.label_counts.update(labels)
    return statistics


def _parse_formula(latex: str) -> Row:
    return parse_latex(latex.replace("\\coloneqq", ":="))


class TypesetSampler:
    """An endless supply of formulas.

    Args:
        formulas: Real LaTeX. If it is empty, every formula is generated.
        statistics: Those of `formulas`.
        inherited_classes: Classes to keep, however rare they are.
    """

    def __init__(
        self, formulas: Sequence[LatexFormula], statistics: CorpusStatistics, inherited_classes: Iterable[str] = ()
    ) -> None:
        self.classes = select_classes(statistics.label_counts, inherited_classes)
        self._class_set = frozenset(self.classes)
        self._terms = select_terms(formula.latex for formula in formulas)
        source_sizes = Counter(formula.source for formula in formulas)
        pools: dict[str, dict[str, float]] = defaultdict(dict)
        for formula, symbol_count in zip(formulas, statistics.symbol_counts, strict=True):
            if 0 < symbol_count <= MAX_SYMBOL_COUNT:
                pool = "papers" if formula.source == _PAPER_SOURCE else "display" if formula.is_display else "inline"
                # The dataset lists a formula once, however often it occurs, so the shortest are underrepresented.
                length_weight = (
                    6 if symbol_count == 1 else 2 if symbol_count <= 5 else min((30 / symbol_count) ** 1.2, 1)
                )
                pools[pool][formula.latex] = length_weight * source_sizes[formula.source] ** -0.3
        self._pools = {name: _WeightedChoice(weights) for name, weights in pools.items()}
        self._pool_names = _WeightedChoice({name: _POOL_WEIGHTS[name] for name in (*pools, "generated")})

        replacement_weights: dict[str, dict[str, float]] = defaultdict(dict)
        for label in self.classes:
            replacement_weights[_get_family(label)][label] = (
                statistics.label_counts[label] + 30
            ) ** _FREQUENCY_EXPONENT
        self._replacements = {family: _WeightedChoice(weights) for family, weights in replacement_weights.items()}
        self._other_labels = defaultdict(list)
        for label in list_other_labels(self.classes):
            self._other_labels[_get_family(label)].append(label)

    def sample(self, variants: frozenset[str], rng: Random) -> TypesetFormula:
        """Draw one formula for a font that has `variants`; see `FontSetup`."""
        while True:
            with contextlib.suppress(InputError):
                formula = self._sample_candidate(variants, rng)
                if 0 < len(formula.labels) <= MAX_SYMBOL_COUNT:
                    return formula

    def _sample_candidate(self, variants: frozenset[str], rng: Random) -> TypesetFormula:
        pool = self._pool_names.sample(rng)
        if pool == "generated":
            latex = TypesetConstructGenerator(self._terms, rng).generate()
        else:
            latex = self._pools[pool].sample(rng)
        is_display = rng.random() < (0.3 if pool == "inline" else 0.93)
        row = _parse_formula(latex)
        if pool != "inline" and not get_sole_table(row) and rng.random() < _EQUATION_NUMBER_PROBABILITY:
            row += parse_latex("\\qquad" * rng.randint(1, 8) + f"({_generate_equation_number(rng)})")

        is_renamed = rng.random() < _RENAMING_PROBABILITY
        names: dict[str, str] = {}

        def rename_label(label: str) -> str:
            if label not in names:
                names[label] = fold_font_variant(
                    self._sample_replacement(label, rng) if is_renamed else label, variants
                )
            return names[label]

        row = _Restyler(rename_label, rng).restyle(row, is_display)
        labels, edges = flatten_tree(row)
        class_labels = [label if label in self._class_set else OTHER_GLYPH for label in map(get_class_label, labels)]
        return TypesetFormula(row, is_display, class_labels, edges)

    def _sample_replacement(self, label: str, rng: Random) -> str:
        family = _get_family(label)
        if rng.random() >= _SYMBOL_RENAMING_PROBABILITIES.get(family, 0):
            return label
        other_probability = _OTHER_GLYPH_PROBABILITY * (0.2 if family == "letter" else 1)
        if self._other_labels[family] and rng.random() < other_probability:
            return rng.choice(self._other_labels[family])
        return self._replacements[family].sample(rng)


class _WeightedChoice:
    def __init__(self, weights: dict[str, float]) -> None:
        self._values = list(weights)
        self._cumulative_weights = list(itertools.accumulate(weights.values()))

    def sample(self, rng: Random) -> str:
        return rng.choices(self._values, cum_weights=self._cumulative_weights)[0]


def _get_family(label: str) -> str:
    """Return the name of the set of symbols that can stand where `label` does."""
    if label in (*_NO_REPLACEMENT, OTHER_GLYPH, "\\boxed"):
        return ""
    if label in ACCENTS:
        return "accent"
    if label.isdigit():
        return "digit"
    kind = resolve_formula_symbol(label).kind
    is_named_sign = kind == "ord" and label[1:].isalpha() and "dots" not in label
    return "letter" if _LETTER.fullmatch(label) or is_named_sign else kind


def _generate_equation_number(rng: Random) -> str:
    number = str(rng.randrange(1, rng.choice([10, 10, 100])))
    prefix = rng.choice(["", "", f"{rng.randrange(1, 15)}.", f"{rng.randrange(1, 10)}.", "\\mathrm{A}."])
    return prefix + number + rng.choice(["", "", "", "", "\\mathrm{a}", "\\mathrm{b}"])


class _Restyler:
    """Copies a tree with renamed and renumbered atoms, and with limits where the style of each row sets them."""

    def __init__(self, rename_label: Callable[[str], str], rng: Random) -> None:
        self._rename_label = rename_label
        self._rng = rng
        self._indices = itertools.count()

    def restyle(self, tree: Any, is_display: bool) -> Any:
        match tree:
            case Atom(symbol):
                return Atom(resolve_formula_symbol(self._rename_label(symbol.id)), next(self._indices))
            case Word(letters=letters):
                return tree._replace(letters=tuple(map(self._renumber, letters)))
            case Fenced(left, body, right):
                left, right = (delimiter and self._renumber(delimiter) for delimiter in (left, right))
                return Fenced(left, self.restyle(body, is_display), right)
            case Scripts(base, sub, sup, limits):
                base = self.restyle(base, is_display)
                if is_operator(base):
                    limits = self._rng.random() < (0.94 if is_display and has_default_limits(base) else 0.1)
                return Scripts(base, self.restyle(sub, False), self.restyle(sup, False), limits)
            case Fraction():
                is_display = False
            case Table():
                tree = tree._replace(rules=tree.rules[:1])  # all the rules of a table get one colour
                is_display &= tree.environment == "aligned"
        if isinstance(tree, Node):
            return type(tree)(*(self.restyle(field, is_display) for field in tree))
        return tuple(self.restyle(subtree, is_display) for subtree in tree) if isinstance(tree, tuple) else tree

    def _renumber(self, atom: Atom) -> Atom:
        return atom._replace(symbol_index=next(self._indices))
