"""Select the thresholds of `ink/config.py`: `python -m inkmath.training.editing_thresholds DATA_DIRECTORY`.

Coordinate ascent on CROHME's training formulas maximises recall on synthetic edits, minus a multiple of the fraction
of unedited formulas in which a gesture fires or a line is split.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from ..datasets.crohme import LabelledFormula
from ..datasets.ink_dataset import load_ink_dataset
from ..ink import Ink
from ..ink.config import DEFAULT_GESTURE_CONFIG, DEFAULT_LINE_CONFIG, GestureConfig, LineConfig
from ..ink.gestures import Gesture, classify_gesture
from ..ink.lines import split_lines
from ..ink.polylines import compute_stroke_boxes
from .synthesis.edits import (
    Edit,
    iter_partial_formulas,
    measure_typical_size,
    stack_lines,
    synthesise_overwrite,
    synthesise_scratch_out,
)

type Grid = Mapping[str, Sequence[float]]

_FORMULA_COUNT = 3000
_EDIT_COUNT = 600
_FALSE_GESTURE_COST = 60
_FALSE_SPLIT_COST = 200  # a missed split is only slower, as the parser also reads lines
# The first value of each gesture threshold is the most permissive.
_GESTURE_GRIDS: Mapping[str, Grid] = {
    "scratch_out": {
        "min_pass_count": (3, 4, 5),
        "min_length_ratio": (1.8, 2.0, 2.3, 2.6),
        "min_crossing_count": (1, 2, 3, 4, 5),
        "max_centre_offset": (0.45, 0.35, 0.3, 0.25),
        "dense_pass_count": (5, 6, 7, 9),
    },
    "overwrite": {
        "min_overlap": (0.25, 0.3, 0.4),
        "min_latest_overlap": (0.4, 0.45, 0.5, 0.55, 0.6),
        "min_thickness": (0.15, 0.25, 0.3, 0.35),
        "min_latest_thickness": (0.3, 0.4, 0.5),
        "retrace_tolerance": (0.04, 0.06, 0.08),
    },
}
_LINE_GRID: Grid = {
    "min_gap": (0.15, 0.3, 0.45),
    "min_finished_fraction": (0.6, 0.7, 0.8, 0.9),
    "min_numerator_fraction": (0.65, 0.8, 0.95),
    "max_limit_gap": (0.4, 0.6, 0.9, 1.2),
    "max_limit_width": (4.0, 6.0, 8.0),
    "max_limit_width_ratio": (0.5, 0.7, 0.9, 1.1),
}


def apply_edit(edit: Edit, config: GestureConfig = DEFAULT_GESTURE_CONFIG) -> Gesture | None:
    """Add the edit's strokes one by one, and return the first gesture."""
    for count, stroke in enumerate(edit.new_strokes):
        ink = edit.formula.ink + edit.new_strokes[:count]
        if gesture := classify_gesture(ink, stroke, edit.formula.segments, config):
            return gesture
    return None


def count_lines(ink: Ink, config: LineConfig = DEFAULT_LINE_CONFIG) -> int:
    """Return the number of lines into which `ink` is split."""
    boxes = compute_stroke_boxes([stroke for stroke in ink if len(stroke)])
    return len(split_lines(boxes, measure_typical_size(ink), config))


def search_grid(
    config: Any, grid: Grid, measure: Callable[[Any], tuple[float, float]], false_positive_cost: float
) -> None:
    """Print the best variant of the dataclass `config`. `measure` returns the recall and the false positive rate."""
    measurements = {}

    def compute_objective(candidate: Any) -> float:
        if candidate not in measurements:
            measurements[candidate] = measure(candidate)
        recall, false_positive_rate = measurements[candidate]
        return recall - false_positive_cost * false_positive_rate

    previous = None
    while config != previous:
        previous = config
        for name, values in grid.items():
            config = max([config, *(replace(config, **{name: value}) for value in values)], key=compute_objective)
    recall, false_positive_rate = measurements[config]
    print(f"{config}\n  recall {recall:.1%}, false positives in {false_positive_rate:.2%} of formulas", flush=True)


def select_gesture_thresholds(formulas: Sequence[LabelledFormula], rng: Random) -> None:
    """Search each gesture's grid. Only the strokes that fire under the most permissive thresholds are replayed."""
    permissive_configs = {
        kind: replace(getattr(DEFAULT_GESTURE_CONFIG, kind), **{name: values[0] for name, values in grid.items()})
        for kind, grid in _GESTURE_GRIDS.items()
    }
    permissive_config = GestureConfig(**permissive_configs)
    hard_negatives = [
        (index, step)
        for index, formula in enumerate(formulas)
        for step in iter_partial_formulas(formula)
        if classify_gesture(*step, permissive_config)
    ]
    for kind, synthesise in (("scratch_out", synthesise_scratch_out), ("overwrite", synthesise_overwrite)):
        edits = [edit for formula in formulas[:_EDIT_COUNT] if (edit := synthesise(formula, rng))]

        def measure(candidate: Any, kind: str = kind, edits: Sequence[Edit] = edits) -> tuple[float, float]:
            config = replace(DEFAULT_GESTURE_CONFIG, **{kind: candidate})
            recall = fmean(apply_edit(edit, config) is not None for edit in edits)
            gestures = [(index, classify_gesture(*step, config)) for index, step in hard_negatives]
            misfired = {index for index, gesture in gestures if gesture and gesture.kind == kind}
            return recall, len(misfired) / len(formulas)

        search_grid(getattr(DEFAULT_GESTURE_CONFIG, kind), _GESTURE_GRIDS[kind], measure, _FALSE_GESTURE_COST)


def select_line_thresholds(formulas: Sequence[LabelledFormula], rng: Random) -> None:
    """Search the grid of `LineConfig`. A positive is a pair of formulas, one under the other."""
    pairs = [stack_lines([formula.ink for formula in rng.sample(formulas, 2)], rng) for _ in range(_EDIT_COUNT)]
    never_join = LineConfig(min_gap=0.1, min_finished_fraction=0.5, min_numerator_fraction=2, max_limit_gap=0)
    hard_negatives = [formula.ink for formula in formulas if count_lines(formula.ink, never_join) > 1]

    def measure(config: LineConfig) -> tuple[float, float]:
        recall = fmean(count_lines(ink, config) == 2 for ink in pairs)
        return recall, sum(count_lines(ink, config) > 1 for ink in hard_negatives) / len(formulas)

    search_grid(DEFAULT_LINE_CONFIG, _LINE_GRID, measure, _FALSE_SPLIT_COST)


def main() -> None:
    """Print the selected thresholds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    data_directory = parser.parse_args().data_directory
    formulas = load_ink_dataset([data_directory / name / "train.tar.xz" for name in ("crohme", "matrices")]).formulas
    select_line_thresholds(formulas, Random(0))
    select_gesture_thresholds(Random(0).sample(formulas, _FORMULA_COUNT), Random(0))


if __name__ == "__main__":
    main()
