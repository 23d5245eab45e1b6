"""Real drawings of single symbols, indexed by the formula classes that they can stand for."""

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np

from ...catalogue import resolve_symbol
from ...catalogue.formula_symbols import ACCENTS, ROOT, get_plain_label
from ...datasets.ink_dataset import Sample
from ...ink import preprocess_ink
from .handwriting_labels import get_handwriting_label

_CANDIDATE_COUNT = 10  # drawings tried for a symbol that is stretched
_MIN_OWN_SAMPLE_COUNT = 150  # a class with fewer borrows the drawings of its homoglyphs
_BORROWED_FRACTION = 0.15  # of a class's drawings, where it has enough of its own
_SAME_WRITER_PROBABILITY = 0.5
_SAME_DRAWING_PROBABILITY = 0.6  # for a repeated symbol; the copies are distorted differently

# Ink cut out of formulas is more like the input than ink drawn to look one symbol up.
_SOURCE_WEIGHTS = {"mathwriting": 3.0, "mathnote": 0.5, "pendigits": 0.3, "omniglot": 0.5, "synthetic": 0.4}
_DEFAULT_SOURCE_WEIGHT = 1.0

# Classes that handwriting distinguishes by size, position and context alone. Each borrows the others' drawings.
_SAME_SHAPE = [
    *map(list, ("cC", "oO0", "sS", "uU", "vV", "wW", "xX", "zZ", "pP")),
    *map(str.split, (r"\Delta \triangle", r"\Sigma \sum", r"\Pi \prod", r"\| \parallel", r". \cdot \dot")),
    *map(str.split, (r"\cup \bigcup", r"\cap \bigcap", r"\oplus \bigoplus", r"\otimes \bigotimes")),
    *map(str.split, (r"\vee \bigvee \check", r"\wedge \bigwedge \hat", r"\ldots \cdots", r"\sim \tilde")),
    *map(str.split, (r"\rightarrow \longrightarrow \vec", r"- \bar \underline")),
]
# Further drawings of a class: (label, clockwise rotation in degrees).
_BORROWED = {
    "1": [("|", 5)],
    "I": [("|", 0)],
    "k": [("K", 0)],
    "l": [("\\ell", 0), ("|", 0)],
    "x": [("\\times", 0)],
    "\\Phi": [("\\phi", 0)],
    "\\Psi": [("\\psi", 0)],
    "\\circ": [("o", 0)],
    "\\mathring": [("o", 0)],
    "\\prime": [("/", -20)],
    "\\vdots": [("\\ldots", 90)],
    "\\ddots": [("\\ldots", 40)],
    "\\ddot": [(":", -90)],
    "\\overbrace": [("\\{", 90)],
    "\\underbrace": [("\\{", -90)],
    "\\parallel": [("\\|", 15)],
    "\\top": [("\\perp", 180)],
    "\\supset": [("\\subset", 180)],
}


class SampleIndex:
    """Drawings by class and writer.

    Attributes:
        traces: Each drawing, resampled; a sample id is a row. The ids of `samples` are their indices.
        aspects: Each drawing's width / height.
    """

    def __init__(self, samples: Sequence[Sample], classes: Iterable[str]) -> None:
        """Index `samples` for those of `classes` that they, or their homoglyphs, give ink for."""
        self._samples = list(samples)
        self._ids_by_label: dict[str, list[int]] = defaultdict(list)
        self._ids_by_writer: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._labels_by_group: dict[str, set[str]] = defaultdict(set)
        for sample_id, sample in enumerate(samples):
            if sample.label.startswith("\\mathfrak"):  # a careful copy of the type, which no formula has
                continue
            label = sample.role if sample.role in ACCENTS else get_handwriting_label(sample.label)
            self._ids_by_label[label].append(sample_id)
            self._ids_by_writer[label, sample.writer].append(sample_id)
            self._labels_by_group[resolve_symbol(label).group].add(label)
        self._pools = {label: pool for label in classes if (pool := self._build_pool(label))[0]}
        self.traces = preprocess_ink([sample.ink for sample in self._samples], smooth=False)
        self.aspects: list[float] = ((self.traces.extent[:, 0] + 0.02) / (self.traces.extent[:, 1] + 0.02)).tolist()
        root_ids, _ = self._pools.get(ROOT, ([], []))
        self._hook_fractions = {index: _measure_hook_fraction(self.traces.points[index]) for index in root_ids}
        self._writers = [sample.writer for sample in self._samples]
        del self._samples  # the raw ink would be copied to every data loader process

    def has_ink(self, label: str) -> bool:
        """Return whether `label` is a class with at least one drawing."""
        return label in self._pools

    def sample_ids(self, label: str, count: int, rng: Random) -> list[int]:
        """Draw `count` sample ids for a class, balanced between sources."""
        ids, cumulative_weights = self._pools[label]
        return rng.choices(ids, cum_weights=cumulative_weights, k=count)

    def get_writer(self, sample_id: int) -> str:
        """Return who drew a sample."""
        return self._writers[sample_id]

    def get_writer_ids(self, label: str, writer: str) -> list[int]:
        """Return one writer's drawings of a class, which may be none."""
        return self._ids_by_writer.get((label, writer), [])

    def get_hook_fraction(self, sample_id: int) -> float:
        """Return the fraction of a root sign's width that lies left of its overline."""
        return self._hook_fractions[sample_id]

    def _build_pool(self, label: str) -> tuple[list[int], list[float]]:
        """Return a class's sample ids and their cumulative weights."""
        own = self._ids_by_label[label]
        lenders = {other for labels in _SAME_SHAPE if label in labels for other in labels}
        if len(own) < _MIN_OWN_SAMPLE_COUNT:
            lenders |= self._labels_by_group[resolve_symbol(get_plain_label(label)).group]
        borrowed = [sample_id for other in sorted(lenders - {label}) for sample_id in self._ids_by_label[other]]
        for other, degrees in _BORROWED.get(label, []):
            borrowed += [self._add_rotated(sample_id, degrees) for sample_id in self._ids_by_label[other]]
        borrowed_fraction = max(_BORROWED_FRACTION, 0.55 - 0.45 * len(own) / _MIN_OWN_SAMPLE_COUNT)
        weights = self._weigh_samples(own, 1 - borrowed_fraction) + self._weigh_samples(borrowed, borrowed_fraction)
        return own + borrowed, list(accumulate(weights))

    def _weigh_samples(self, ids: Sequence[int], total: float) -> list[float]:
        """Return weights that sum to `total`. A source's part grows with the square root of its size."""
        sources = [self._samples[sample_id].source for sample_id in ids]
        counts = Counter(sources)
        weights = [_SOURCE_WEIGHTS.get(source, _DEFAULT_SOURCE_WEIGHT) / counts[source] ** 0.5 for source in sources]
        unit = total / (sum(weights) or 1)
        return [weight * unit for weight in weights]

    def _add_rotated(self, sample_id: int, degrees: float) -> int:
        sample = self._samples[sample_id]
        self._samples.append(sample._replace(ink=[stroke @ _get_rotation(degrees) for stroke in sample.ink]))
        return len(self._samples) - 1


@cache
def _get_rotation(degrees: float) -> np.ndarray:
    turn = cmath.rect(1, math.radians(degrees))
    return np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])


def _measure_hook_fraction(points: np.ndarray) -> float:
    """Args: points: One root sign as complex points, shape (sample_count,)."""
    x, y = points.real, points.imag
    is_overline = (y < y.min() + 0.3 * np.ptp(y) + 1e-6) & (x >= x[y.argmax()])
    return float((x[is_overline].min(initial=x.max()) - x.min()) / (np.ptp(x) + 1e-6))


class SampleSelector:
    """Chooses the drawings of one formula, so that a repeated symbol is in one hand."""

    def __init__(self, index: SampleIndex, rng: Random) -> None:
        self._index = index
        self._rng = rng
        self._keeps_writer = rng.random() < _SAME_WRITER_PROBABILITY
        self._writer: str | None = None
        self._chosen: dict[str, int] = {}

    def select(self, label: str) -> int:
        """Return a sample id for one occurrence of `label`."""
        first = self._chosen.get(label)
        if first is None:
            ids = self._index.get_writer_ids(label, self._writer) if self._writer else []
            first = self._rng.choice(ids) if ids else self._index.sample_ids(label, 1, self._rng)[0]
            self._chosen[label] = first
            if self._keeps_writer and not self._writer:
                self._writer = self._index.get_writer(first)
            return first
        ids = self._index.get_writer_ids(label, self._index.get_writer(first))
        if len(ids) > 2 and first in ids:
            return self._rng.choice(ids)
        if self._rng.random() < _SAME_DRAWING_PROBABILITY:
            return first
        return self._index.sample_ids(label, 1, self._rng)[0]

    def select_by_aspect(self, label: str, aspect: float) -> int:
        """Return a sample id whose width / height is near `aspect`."""
        candidates = self._index.sample_ids(label, _CANDIDATE_COUNT // 2, self._rng)
        return min(candidates, key=lambda sample_id: abs(math.log(self._index.aspects[sample_id] / aspect)))

    def select_root(self, hook_fraction: float) -> int:
        """Return the sample id of a root sign whose hook takes about `hook_fraction` of its width."""
        candidates = self._index.sample_ids(ROOT, _CANDIDATE_COUNT, self._rng)
        return min(candidates, key=lambda sample_id: abs(self._index.get_hook_fraction(sample_id) - hook_fraction))
