"""Vocabularies: sets of symbols, each with its own prior.

`usage.tsv` holds the data that defines the named vocabularies: each symbol's count in the training splits of CROHME
and Detexify, whether KaTeX renders its command, and its frequency in open LaTeX (see `training.symbol_usage`).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..errors import InputError
from .symbols import SYMBOL_TABLE_PATH, Symbol, load_symbols, resolve_symbol

USAGE_TABLE_PATH = SYMBOL_TABLE_PATH.with_name("usage.tsv")
VOCABULARIES = ("default", "crohme", "detexify", "digits", "typst", "katex")

OPEN_VOCABULARIES = ("default", "typst", "katex")
"""The vocabularies that also include accents and user-defined symbols."""

type Vocabulary = str | Iterable[str] | None
"""A name, or commands and characters. None is `default`."""

_STANDARD_PACKAGES = (None, "amsmath", "amssymb")
_MIN_COMMON_COUNT = 500
_COUNT_EXPONENTS = {"crohme": 1.0, "detexify": 0.7}


@dataclass(frozen=True)
class PriorConfig:
    """The default prior, as chosen by `python -m inkmath.training.select_symbol_config`.

    It is a mixture of a lookup distribution, in which rare symbols are frequent, and a writing distribution, in which
    x and 2 are. Lookup weights are in units of Detexify's counts, which are at most 50.
    """

    writing_fraction: float = 0.25
    writing_count_exponent: float = 1.0
    keyboard_weight: float = 30.0  # of an ASCII character, which Detexify may lack and few would look up
    blackboard_weight: float = 50.0  # of a \mathbb letter, which Detexify has as \mathds
    standard_pseudo_count: float = 12.0  # of a command of `_STANDARD_PACKAGES` that Detexify lacks
    nonstandard_pseudo_count: float = 4.0
    nonstandard_package_factor: float = 0.75
    text_mode_factor: float = 0.8
    homoglyph_factor: float = 0.8  # for each command of a homoglyph group except the most common
    long_arrow_factor: float = 0.4  # a drawing has no absolute size, so any arrow resembles its long form


class Usage(NamedTuple):
    """One row of `usage.tsv`."""

    crohme: int = 0
    detexify: int = 0
    katex: int = 0
    latex: int = 0  # per million written symbols

    @property
    def is_common(self) -> bool:
        """Whether the symbol is among the 140 or so that make up nearly all of written mathematics."""
        return self.latex >= _MIN_COMMON_COUNT


@cache
def load_usage() -> dict[str, Usage]:
    """Return the usage of every catalogue symbol, by id."""
    lines = USAGE_TABLE_PATH.read_text("utf-8").splitlines()[1:]
    rows = {row[0]: Usage(*map(int, row[1:])) for line in lines if (row := line.split("\t"))}
    return {id_: rows.get(id_, Usage()) for id_ in load_symbols()}


def compute_vocabulary_prior(vocabulary: Vocabulary, extra_labels: Iterable[str] = ()) -> dict[str, float]:
    """Return the prior probability of each symbol in a vocabulary, by id.

    Args:
        vocabulary: A name in `VOCABULARIES`, an iterable of commands and characters, or None for "default".
        extra_labels: Labels outside the catalogue that `vocabulary` may list, such as those of a gallery.
    """
    if vocabulary is None or isinstance(vocabulary, str):
        weights = _compute_named_weights("default" if vocabulary is None else vocabulary)
    else:
        weights = _compute_listed_weights(vocabulary, set(extra_labels))
    total = sum(weights.values())
    return {id_: weight / total for id_, weight in weights.items()}


def _compute_named_weights(name: str) -> dict[str, float]:
    symbols = load_symbols()
    match name:
        case "default":
            return _compute_default_prior()
        case "crohme" | "detexify":
            counts = {id_: getattr(usage, name) for id_, usage in load_usage().items()}
            return {id_: count ** _COUNT_EXPONENTS[name] for id_, count in counts.items() if count}
        case "digits":
            return dict.fromkeys("0123456789", 1.0)
        case "typst":  # one entry for each name
            id_by_typst_name = {symbol.typst: symbol.id for symbol in reversed(symbols.values()) if symbol.typst}
            return {id_: _compute_default_prior()[id_] for id_ in id_by_typst_name.values()}
        case "katex":
            return {id_: weight for id_, weight in _compute_default_prior().items() if load_usage()[id_].katex}
    raise InputError(f"unknown vocabulary {name!r}: the names are {', '.join(VOCABULARIES)}")


def _compute_listed_weights(entries: Iterable[str], extra_labels: set[str]) -> dict[str, float]:
    """Return the default prior of the listed symbols. A label outside the catalogue gets the mean weight."""
    weights = {}
    for entry in entries:
        id_ = resolve_symbol(entry).id
        if id_ not in load_symbols() and id_ not in extra_labels:
            raise InputError(f"the vocabulary lists {entry!r}, which is not a known symbol")
        weights[id_] = _compute_default_prior().get(id_, 1 / len(_compute_default_prior()))
    if not weights:
        raise InputError("the vocabulary is empty")
    return weights


def assign_homoglyphs(listed_ids: Iterable[str]) -> dict[str, str]:
    """Map each unlisted symbol to the listed one with its character or, failing that, in its homoglyph group.

    Among several such listed symbols, the one with the highest default prior is chosen.
    """
    symbols = load_symbols()
    listed = {id_: symbols[id_] for id_ in listed_ids if id_ in symbols}
    by_ascending_prior = sorted(listed.values(), key=lambda symbol: _compute_default_prior()[symbol.id])
    by_both = {(symbol.unicode, symbol.group): symbol.id for symbol in by_ascending_prior}
    by_character = {symbol.unicode: symbol.id for symbol in by_ascending_prior if symbol.unicode}
    by_group = {symbol.group: symbol.id for symbol in by_ascending_prior}
    targets = {}
    for id_, symbol in symbols.items():
        character = symbol.unicode or ""
        target = by_both.get((character, symbol.group)) or by_character.get(character) or by_group.get(symbol.group)
        if target and id_ not in listed:
            targets[id_] = target
    return targets


@cache
def _compute_default_prior() -> dict[str, float]:
    return compute_mixture_prior(PriorConfig())


def compute_mixture_prior(config: PriorConfig) -> dict[str, float]:
    """Return the default prior of every catalogue symbol under `config`. It uses open data only."""
    lookup_weights = {id_: _compute_lookup_weight(symbol, config) for id_, symbol in load_symbols().items()}
    writing_weights = {id_: usage.latex**config.writing_count_exponent for id_, usage in load_usage().items()}
    lookup_scale = (1 - config.writing_fraction) / sum(lookup_weights.values())
    writing_scale = config.writing_fraction / sum(writing_weights.values())
    return {id_: lookup_weights[id_] * lookup_scale + writing_weights[id_] * writing_scale for id_ in lookup_weights}


def is_standard(symbol: Symbol) -> bool:
    """Return whether `symbol` is a math-mode command of LaTeX itself, amsmath or amssymb."""
    return symbol.package in _STANDARD_PACKAGES and symbol.latex is not None and symbol.latex_mode != "text"


def _compute_lookup_weight(symbol: Symbol, config: PriorConfig) -> float:
    """Return the unnormalised lookup frequency: the Detexify count or a pseudo-count, times discount factors."""
    has_standard_package = symbol.package in _STANDARD_PACKAGES and symbol.latex is not None
    pseudo_count = config.standard_pseudo_count if has_standard_package else config.nonstandard_pseudo_count
    weight = float(load_usage()[symbol.id].detexify or pseudo_count)
    if symbol.id.startswith("\\mathbb"):
        weight = config.blackboard_weight
    if len(symbol.id) == 1 and symbol.id.isascii():
        weight = max(config.keyboard_weight, load_usage()[symbol.id].detexify)
    if not has_standard_package:
        weight *= config.nonstandard_package_factor
    if symbol.latex_mode == "text":
        weight *= config.text_mode_factor
    if symbol.id.lower().startswith("\\long"):
        weight *= config.long_arrow_factor
    if symbol.group != symbol.id:
        weight *= config.homoglyph_factor
    return weight
