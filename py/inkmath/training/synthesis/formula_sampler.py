"""Draw formulas for the synthetic writer: real LaTeX and generated rare constructs, with some symbols renamed."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...arrays import Floats, Indices, compute_offsets
from ...datasets.latex_dataset import LatexFormula
from ...errors import InputError
from ...tree import Relation
from ...tree.latex_parser import parse_latex
from .formula_graph import LIMIT_VARIANTS, NO_PARENT, FormulaGraph
from .glyph_metrics import LETTER_CLASSES, get_glyph_metrics, takes_limits
from .handwriting_labels import FUNCTION_LABELS, create_handwriting_graph
from .rare_constructs import ConstructGenerator

MAX_SYMBOL_COUNT = 60
_GENERATED_FRACTION = 0.17
_TERM = re.compile(r"(?!.*(\\(begin|text|in|to|le|ge|ne|approx|equiv|sim)|[=<>,;&:.]))\S.{0,15}")
_WORD = re.compile("[a-z]{3,}")  # its letters are not renamed
_RENAMING_PROBABILITIES = {"letter": 0.3, "digit": 0.25, "operator": 0.12, "relation": 0.12, "large": 0.15}
_SCRIPT_CAPITAL_PROBABILITY = 0.12  # most people write a plain capital for a script one
_BRACKET_PAIRS = [
    ("[", "]"),
    ("\\{", "\\}"),
    ("\\langle", "\\rangle"),
    ("\\lfloor", "\\rfloor"),
    ("\\lceil", "\\rceil"),
]


class PackedGraphs(NamedTuple):
    """Formula graphs laid end to end, which data loader processes can copy quickly."""

    labels: list[str]  # the distinct labels
    symbols: Indices  # (symbol_count, 3): index into `labels`, parent, relation
    sizes: Indices  # (formula_count,)
    weights: Floats  # (formula_count,): sampling weights
    label_counts: Counter[str]  # occurrences in the real formulas


def pack_formula_graphs(
    formulas: Sequence[LatexFormula], function_labels: tuple[str, ...], generated_count: int
) -> PackedGraphs:
    """Parse `formulas` and add `generated_count` rare constructs. Those that no hand writes are left out."""
    generated = generate_rare_formulas(formulas, generated_count)
    source_sizes = Counter(formula.source for formula in formulas)
    label_ids: dict[str, int] = {}
    label_counts: Counter[str] = Counter()
    symbols: list[tuple[int, int, int]] = []
    sizes, weights = [], []
    for formula in tqdm([*formulas, *generated], "parsing LaTeX", mininterval=2):
        graph = None
        with contextlib.suppress(InputError):
            graph = create_handwriting_graph(parse_latex(formula.latex), function_labels)
        if graph and formula.source:
            label_counts.update(graph.labels)
        if graph and len(graph.labels) <= MAX_SYMBOL_COUNT:
            ids = [label_ids.setdefault(label, len(label_ids)) for label in graph.labels]
            symbols += zip(ids, graph.parents, graph.relations, strict=True)
            sizes.append(len(ids))
            weights.append(_weigh_formula(graph, formula, source_sizes[formula.source]) if formula.source else 0)
    real_weights = np.array(weights, float)
    is_generated = real_weights == 0
    all_weights = real_weights / (real_weights.sum() or 1) * (1 - _GENERATED_FRACTION)
    all_weights[is_generated] = _GENERATED_FRACTION / max(is_generated.sum(), 1)
    return PackedGraphs(list(label_ids), np.array(symbols, np.int16), np.array(sizes), all_weights, label_counts)


def generate_rare_formulas(formulas: Sequence[LatexFormula], count: int) -> list[LatexFormula]:
    """Return `count` rare constructs around terms taken from `formulas`. Their `source` is empty."""
    generator = ConstructGenerator([formula.latex for formula in formulas if _TERM.fullmatch(formula.latex)], Random(0))
    return [LatexFormula(generator.generate(), "", "", is_display=True) for _ in range(count)]


def _weigh_formula(graph: FormulaGraph, formula: LatexFormula, source_size: int) -> float:
    """Favour what people bring: formulas of 8 to 20 symbols, with two-dimensional structure, from every source."""
    symbol_count = len(graph.labels)
    length_weight = min(symbol_count / 8, 1, (20 / symbol_count) ** 1.5)
    is_stacked = Relation.BELOW in graph.relations or Relation.INSIDE in graph.relations
    return float(length_weight * (1.5 if formula.is_display else 1) * (1.5 if is_stacked else 1) * source_size**-0.3)


def select_covering_labels(label_counts: Counter[str], coverage: float, has_ink: Callable[[str], bool]) -> list[str]:
    """Return the most frequent labels with ink that make up the fraction `coverage` of all occurrences."""
    labels = []
    remaining = coverage * label_counts.total()
    for label, count in label_counts.most_common():
        if remaining > 0 and has_ink(label):
            labels.append(label)
            remaining -= count
    return labels


def get_renaming_family(label: str) -> str | None:
    """Return the name of the set of symbols that can stand where `label` does, or None if it keeps its name."""
    shape_class = get_glyph_metrics(label).shape_class
    if label in ("-", "!", "?", ":", *FUNCTION_LABELS):
        return None
    if shape_class != "digit" and shape_class in LETTER_CLASSES:
        return "letter"
    if label in ("\\infty", "\\partial", "\\nabla", "\\emptyset", "\\angle", "\\dagger", "\\#", "\\top"):
        return "letter"
    return shape_class if shape_class in _RENAMING_PROBABILITIES else None


class LabelSampler:
    """Draws replacement labels from a flattened frequency distribution, so that rare classes are trained too."""

    def __init__(self, classes: Iterable[str], label_counts: Counter[str], get_family: Callable[[str], object]) -> None:
        self._families = {label: get_family(label) for label in classes}
        members = defaultdict(list)
        for label, family in self._families.items():
            members[family].append(label)
        self._tables = {
            family: (labels, list(accumulate(_weigh_label(label, label_counts) for label in labels)))
            for family, labels in members.items()
            if family
        }

    def sample_replacement(self, label: str, rng: Random) -> str:
        """Return a class of the same family, or `label` if it has no family."""
        if not (family := self._families[label]):
            return label
        labels, cumulative_weights = self._tables[family]
        return rng.choices(labels, cum_weights=cumulative_weights)[0]


def _weigh_label(label: str, label_counts: Counter[str]) -> float:
    frequency = (label_counts[label] + 1) / (label_counts.total() + 1)
    return float((frequency + 2e-5) ** 0.3 * (0.06 if label.startswith("\\mathcal") else 1))


class FormulaSampler:
    """An endless supply of formula graphs over `classes`."""

    def __init__(self, graphs: PackedGraphs, classes: Sequence[str]) -> None:
        self._graphs = graphs
        self._offsets = compute_offsets(graphs.sizes)
        is_known = np.isin(graphs.labels, classes)[graphs.symbols[:, 0]]
        self._cumulative_weights = (graphs.weights * np.minimum.reduceat(is_known, self._offsets)).cumsum()
        self._labels = LabelSampler(classes, graphs.label_counts, get_renaming_family)
        self._bracket_pairs = [pair for pair in _BRACKET_PAIRS if set(pair) <= set(classes)]
        self._classes = frozenset(classes)

    @property
    def is_empty(self) -> bool:
        """Whether no formula consists of the given classes alone."""
        return not self._cumulative_weights[-1]

    def sample(self, rng: Random) -> FormulaGraph:
        """Draw one formula."""
        index = self._cumulative_weights.searchsorted(rng.random() * self._cumulative_weights[-1], "right")
        start = self._offsets[index]
        label_ids, parents, relations = self._graphs.symbols[start : start + self._graphs.sizes[index]].T.tolist()
        labels = [self._graphs.labels[label_id] for label_id in label_ids]
        names = self._sample_renaming(labels, rng)
        graph = FormulaGraph([names.get(label, label) for label in labels], parents, relations)
        _move_limits(graph, rng)
        return graph

    def _sample_renaming(self, labels: Sequence[str], rng: Random) -> dict[str, str]:
        families = {family for family, probability in _RENAMING_PROBABILITIES.items() if rng.random() < probability}
        word_letters = "".join(_WORD.findall("".join(label if len(label) == 1 else " " for label in labels)))
        names = {}
        for label in dict.fromkeys(labels):
            is_renamed = families and rng.random() < 0.45 and label not in word_letters
            if is_renamed and get_renaming_family(label) in families:
                names[label] = self._labels.sample_replacement(label, rng)
            elif label.startswith("\\mathcal") and rng.random() > _SCRIPT_CAPITAL_PROBABILITY:
                names[label] = label[-2] if label[-2] in self._classes else label
        if self._bracket_pairs and rng.random() < 0.04:
            names["("], names[")"] = rng.choice(self._bracket_pairs)
        return names


def _move_limits(graph: FormulaGraph, rng: Random) -> None:
    """Put the limits of each large operator beside it or under and over it, as often as CROHME's writers do."""
    is_stacked: dict[int, bool] = {}
    for index, (parent, relation) in enumerate(zip(graph.parents, graph.relations, strict=True)):
        if parent == NO_PARENT or relation not in LIMIT_VARIANTS:
            continue
        label = graph.labels[parent]
        if takes_limits(label):
            if parent not in is_stacked:
                is_stacked[parent] = rng.random() < (0.35 if label.endswith("int") else 0.82)
            if is_stacked[parent] != (relation in (Relation.ABOVE, Relation.BELOW)):
                graph.relations[index] = LIMIT_VARIANTS[relation]
