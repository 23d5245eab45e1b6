"""Vary real handwritten formulas: keep their layout, and replace the ink or the labels of some symbols."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from random import Random

from ...catalogue.formula_symbols import BAR, ROOT
from ...tree import Relation
from ..synthesis.formula_graph import Box, PlacedFormula
from ..synthesis.formula_sampler import LabelSampler, get_renaming_family
from ..synthesis.glyph_metrics import DOTS, get_glyph_metrics
from ..synthesis.sample_index import SampleIndex, SampleSelector

_UNCHANGED_FRACTION = 0.2
_RENAMING_FRACTION = 0.5  # of the changed formulas
_RENAMED_LABEL_FRACTION = 0.3
_REDRAWN_LABEL_FRACTION = 0.35
_TABLE_WEIGHT = 3.0  # real matrices are scarce


class LayoutAugmenter:
    """An endless supply of formulas with real layouts."""

    def __init__(
        self,
        formulas: Sequence[PlacedFormula],
        samples: SampleIndex,
        classes: Sequence[str],
        label_counts: Counter[str],
    ) -> None:
        self._formulas = formulas
        self._samples = samples
        self._labels = LabelSampler(classes, label_counts, _get_same_size_family)
        # A formula that many people wrote is drawn less often than that many times.
        texts = [tuple(sorted(formula.graph.labels)) for formula in formulas]
        repeats = Counter(texts)
        weights = [
            repeats[text] ** -0.3 * (_TABLE_WEIGHT if Relation.TABLE in formula.graph.relations else 1)
            for text, formula in zip(texts, formulas, strict=True)
        ]
        self._cumulative_weights = list(accumulate(weights))

    def sample(self, rng: Random) -> PlacedFormula:
        """Draw one formula."""
        formula = rng.choices(self._formulas, cum_weights=self._cumulative_weights)[0]
        if rng.random() < _UNCHANGED_FRACTION:
            return formula
        renames = rng.random() < _RENAMING_FRACTION
        replacements = {}
        for label in dict.fromkeys(formula.graph.labels):
            if renames and rng.random() < _RENAMED_LABEL_FRACTION and _get_same_size_family(label):
                replacements[label] = self._labels.sample_replacement(label, rng)
            elif label not in (BAR, ROOT, *DOTS) and rng.random() < _REDRAWN_LABEL_FRACTION:
                replacements[label] = label
        selector = SampleSelector(self._samples, rng)
        labels, sample_ids = list(formula.graph.labels), list(formula.sample_ids)
        boxes, times = list(formula.boxes), list(formula.times)
        for index, old_label in enumerate(formula.graph.labels):
            if old_label in replacements:
                label = labels[index] = replacements[old_label]
                if get_renaming_family(label):
                    sample_ids[index] = selector.select(label)
                else:
                    sample_ids[index] = selector.select_by_aspect(label, self._samples.aspects[sample_ids[index]])
                boxes[index] = _reshape_box(boxes[index], self._samples.aspects[sample_ids[index]], label)
                times[index] = times[index][:1]
        return PlacedFormula(formula.graph._replace(labels=labels), sample_ids, boxes, times)


def _get_same_size_family(label: str) -> tuple[str, bool] | None:
    """Symbols of one family fill the same box."""
    metrics = get_glyph_metrics(label)
    if not get_renaming_family(label) or metrics.shape_class in ("other", "large") or metrics.aspect > 2.9:
        return None
    return metrics.shape_class, metrics.is_flat


def _reshape_box(box: Box, aspect: float, label: str) -> Box:
    """Bring `box` towards the width / height `aspect` about its centre, without running into its neighbours."""
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    if get_glyph_metrics(label).is_flat:
        height = width / aspect
    else:
        width = min(height * aspect, max(width * 1.3, width + 0.25 * height))
    centre_x, centre_y = (left + right) / 2, (top + bottom) / 2
    return centre_x - width / 2, centre_y - height / 2, centre_x + width / 2, centre_y + height / 2
