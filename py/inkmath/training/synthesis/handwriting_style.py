"""One synthetic writer's habits, drawn from the statistics that `layout_statistics` fits to real layouts."""

import json
import math
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from ...tree import Relation
from .glyph_metrics import get_glyph_metrics

STATISTICS_PATH = Path(__file__).with_name("layout_statistics.json")
AXIS_HEIGHT = 0.3  # em from the baseline up to the middle of a handwritten row
GAP_OFFSET = 0.35  # em; the logarithm of a gap plus this is normal
_MAX_DEVIATION = 2.3  # standard deviations; beyond it a layout would contradict its labels
_SPREAD_RANGE = (0.45, 1.1)  # of the fitted spread, which includes estimation noise and which rendering adds to

# Symbols that the fitted data lacks, and the symbol whose departure from type they share.
_STATISTICS_ALIASES = {
    **dict.fromkeys(["\\iint", "\\iiint", "\\oint"], "\\int"),
    **dict.fromkeys(["\\prod", "\\coprod", "\\bigcup", "\\bigcap", "\\bigoplus", "\\bigotimes"], "\\sum"),
    **dict.fromkeys(["\\bigvee", "\\bigwedge"], "\\sum"),
    **dict.fromkeys(["\\Rightarrow", "\\Leftrightarrow", "\\leftarrow", "\\mapsto"], "\\rightarrow"),
    **dict.fromkeys(["\\leftrightarrow", "\\hookrightarrow", "\\longrightarrow"], "\\rightarrow"),
    **dict.fromkeys(["\\|", "\\parallel"], "|"),
    "\\setminus": "/",
    "\\vdots": "other",
    "\\ddots": "other",
    ";": "other",
}
# `=`, `+` and `-` dominate the statistics of their classes, and are written much smaller than the other members.
_CLASS_REPRESENTATIVES = {"relation": "<", "operator": "\\times"}
_SPACING_CLASSES = {
    "operator": "operator",
    "relation": "relation",
    "opening": "opening",
    "closing": "closing",
    "punctuation": "punctuation",
    "dot": "dot",
    "digit": "digit",
    "bar": "bar",
}


class Gaussian(NamedTuple):
    """A normal distribution whose variance has a part that all symbols of a formula share."""

    mean: float
    formula_std: float
    symbol_std: float


@cache
def load_layout_statistics() -> dict[str, Any]:
    """Return the fitted `lengths` (three `Gaussian` fields by name) and `orders` (counts by construct)."""
    statistics: dict[str, Any] = json.loads(STATISTICS_PATH.read_text("utf-8"))
    return statistics


@cache
def get_statistics_keys(label: str) -> tuple[str, str]:
    """Return the keys under which a symbol's size and shift are fitted, the more specific first."""
    return _STATISTICS_ALIASES.get(label, label), get_glyph_metrics(label).shape_class


def get_gap_name(left_label: str, right_label: str) -> str:
    """Return the name of the statistic for the gap between two neighbours in a row."""
    left = _SPACING_CLASSES.get(get_glyph_metrics(left_label).shape_class, "letter")
    right = _SPACING_CLASSES.get(get_glyph_metrics(right_label).shape_class, "letter")
    return f"gap {left} {right}"


def get_script_name(base_label: str, relation: int) -> str:
    """Return the suffix of the statistics for a script, which depend on the edge of the base that it is near."""
    shape_class = get_glyph_metrics(base_label).shape_class
    if relation == Relation.SUP:
        base = {"short": "short", "descender": "short", "large": "large"}.get(shape_class, "tall")
        return f"sup {base}"
    is_deep = shape_class in ("descender", "full", "closing", "bar")
    return "sub large" if shape_class == "large" else "sub deep" if is_deep else "sub level"


@cache
def _find_gaussian(*names: str) -> Gaussian:
    lengths = load_layout_statistics()["lengths"]
    return Gaussian(*next(lengths[name] for name in names if name in lengths))


class HandwritingStyle:
    """Draws lengths in ems. Repeated draws of one statistic share this writer's deviation from the mean."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._spread = rng.uniform(*_SPREAD_RANGE)
        self._deviations: dict[str, float] = {}
        self._orders: dict[str, list[str]] = {}

    def sample(self, name: str) -> float:
        """Draw the statistic `name` as it is fitted."""
        return self._sample_gaussian(_find_gaussian(name), name)

    def sample_scale(self, name: str) -> float:
        """Draw a ratio of font sizes."""
        return math.exp(self.sample(f"scale {name}"))

    def sample_gap(self, name: str) -> float:
        """Draw a gap; it is negative where boxes overlap."""
        return math.exp(self.sample(f"gap {name}")) - GAP_OFFSET

    def sample_symbol_gap(self, left_label: str, right_label: str) -> float:
        """Draw the gap between two neighbours in a row."""
        gaussian = _find_gaussian(get_gap_name(left_label, right_label), "gap letter letter")
        return math.exp(self._sample_gaussian(gaussian, "gap")) - GAP_OFFSET

    def sample_glyph(self, label: str) -> tuple[float, float]:
        """Draw a symbol's size and the y of its centre from the baseline, as in `GlyphMetrics`."""
        metrics = get_glyph_metrics(label)
        key, shape_class = get_statistics_keys(label)
        fallback = _CLASS_REPRESENTATIVES.get(shape_class, shape_class)
        size = _find_gaussian(f"size {key}", f"size {fallback}", "size other")
        shift = _find_gaussian(f"shift {key}", f"shift {fallback}", "shift other")
        return (
            metrics.size * math.exp(self._sample_gaussian(size, shape_class)),
            metrics.centre + self._sample_gaussian(shift, f"shift {shape_class}"),
        )

    def sample_order(self, construct: str) -> list[str]:
        """Return the order in which this writer writes the members of `construct`."""
        if construct not in self._orders:
            counts = load_layout_statistics()["orders"][construct]
            self._orders[construct] = self._rng.choices(list(counts), list(counts.values()))[0].split()
        return self._orders[construct]

    def _sample_gaussian(self, gaussian: Gaussian, habit: str) -> float:
        """Draw a value. Statistics with the same `habit` share the writer's deviation."""
        mean, formula_std, symbol_std = gaussian
        if habit not in self._deviations:
            self._deviations[habit] = self._rng.gauss()
        deviation = self._deviations[habit] * formula_std + self._rng.gauss() * symbol_std
        limit = _MAX_DEVIATION * math.hypot(formula_std, symbol_std)
        return mean + min(max(deviation * self._spread, -limit), limit)
