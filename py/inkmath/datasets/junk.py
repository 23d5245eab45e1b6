"""Junk as CROHME makes it: runs of one to four consecutive strokes that are not a symbol."""

from collections.abc import Sequence
from random import Random

from ..catalogue import JUNK
from .crohme import LabelledFormula
from .ink_dataset import Sample

JUNK_PER_SYMBOL = 0.9  # CROHME 2014 has 0.87 in training and 0.91 in its test


def sample_junk(formulas: Sequence[LabelledFormula], seed: int = 0) -> list[Sample]:
    """Sample `JUNK_PER_SYMBOL` stroke runs for each symbol of `formulas`, or all runs if there are fewer."""
    runs = []
    for formula in formulas:
        for length in range(1, 5):
            for start in range(len(formula.ink) - length + 1):
                ink = formula.ink[start : start + length]
                if tuple(range(start, start + length)) not in formula.segments and all(map(len, ink)):
                    runs.append(Sample(ink, JUNK, formula.writer, formula.source))
    junk_count = round(JUNK_PER_SYMBOL * sum(len(formula.segments) for formula in formulas))
    return Random(seed).sample(runs, min(junk_count, len(runs)))
