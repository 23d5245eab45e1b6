"""Synthetic edits of real formulas, with which gesture detection and line segmentation are tuned and measured."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...datasets.crohme import LabelledFormula
from ...formula.geometry import estimate_typical_size
from ...ink import Ink, compute_bounding_box
from ...ink.polylines import compute_stroke_boxes

_POINTS_PER_PASS = 12


class Edit(NamedTuple):
    """Strokes that are added to a formula, and the indices of the strokes that they are meant to remove."""

    formula: LabelledFormula
    new_strokes: Ink
    target_indices: list[int]


def iter_partial_formulas(formula: LabelledFormula) -> Iterator[tuple[Ink, Floats, list[tuple[int, ...]]]]:
    """Replay `formula`: yield the earlier strokes, the next stroke, and the ground-truth groups of the earlier ones."""
    for count in range(1, len(formula.ink)):
        yield formula.ink[:count], formula.ink[count], _truncate_segments(formula, count)


def _truncate_segments(formula: LabelledFormula, stroke_count: int) -> list[tuple[int, ...]]:
    segments = [tuple(index for index in segment if index < stroke_count) for segment in formula.segments]
    return [segment for segment in segments if segment]


def measure_typical_size(ink: Ink) -> float:
    """Return the typical size of the non-empty strokes."""
    return estimate_typical_size(compute_stroke_boxes([stroke for stroke in ink if len(stroke)]))


def synthesise_scribble(box: Floats, rng: Random) -> Floats:
    """Return a zigzag, a wave or a coil of 4 to 12 passes that roughly covers `box`, shape (point_count, 2)."""
    centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    pass_count = rng.randint(4, 12)
    phases = np.linspace(0, pass_count * np.pi, pass_count * _POINTS_PER_PASS + 1)
    style = rng.choice(["zigzag", "wave", "coil"])
    across = 1 - 2 * np.arccos(np.cos(phases)) / np.pi if style == "zigzag" else np.cos(phases)
    along = np.linspace(-1, 1, len(phases))
    if style == "coil":
        radius = rng.uniform(0.2, 0.6)
        along = along * (1 - radius / 2) + radius * np.sin(phases)
    knots = np.linspace(0, phases[-1], pass_count + 1)
    across *= np.interp(phases, knots, [rng.uniform(0.75, 1.15) for _ in knots])
    along += np.interp(phases, knots, [rng.gauss(0, 0.06) for _ in knots]) + rng.uniform(-0.35, 0.35) * across
    points = np.stack([along, across] if rng.random() < 0.6 else [across, along], 1)
    points *= [rng.choice([-1, 1]) * rng.uniform(0.95, 1.35) for _ in "xy"]
    points += [rng.gauss(0, 0.07) for _ in "xy"]
    scribble: Floats = centre + points * size / 2
    return scribble


def synthesise_scratch_out(formula: LabelledFormula, rng: Random) -> Edit:
    """Scribble over one to three consecutive symbols. A dot or a bar gets a scribble of a visible size."""
    start = rng.randrange(len(formula.segments))
    segments = sorted(formula.segments)[start : start + rng.choice([1, 1, 2, 3])]
    indices = sorted(sum(segments, ()))
    box = compute_bounding_box([formula.ink[index] for index in indices])
    padding = np.maximum(0.5 * measure_typical_size(formula.ink) - (box[2:] - box[:2]), 0) / 2
    return Edit(formula, [synthesise_scribble(box + np.concatenate([-padding, padding]), rng)], indices)


def synthesise_overwrite(formula: LabelledFormula, rng: Random) -> Edit | None:
    """Write one letter or digit of `formula` over a different one, at about its size. None if there is no pair.

    In half of the edits the formula ends at the target, as when a mistake is corrected at once.
    """
    symbols = [pair for pair in zip(formula.labels, formula.segments, strict=True) if pair[0].isalnum()]
    rng.shuffle(symbols)
    other_segments = [segment for label, segment in symbols if label != symbols[0][0]]
    if not other_segments:
        return None
    target_indices = sorted(symbols[0][1])
    target_box = compute_bounding_box([formula.ink[index] for index in target_indices])
    strokes = [formula.ink[index] for index in sorted(other_segments[0])]
    box = compute_bounding_box(strokes)
    target_size = (target_box[2:] - target_box[:2]).max()
    scale = rng.uniform(0.9, 1.3) * target_size / ((box[2:] - box[:2]).max() or 1)
    centre = (target_box[:2] + target_box[2:]) / 2 + [rng.gauss(0, 0.07) * target_size for _ in "xy"]
    if rng.random() < 0.5:
        count = target_indices[-1] + 1
        formula = replace(formula, ink=formula.ink[:count], segments=_truncate_segments(formula, count))
    return Edit(formula, [(stroke - (box[:2] + box[2:]) / 2) * scale + centre for stroke in strokes], target_indices)


def stack_lines(inks: Sequence[Ink], rng: Random) -> Ink:
    """Scale `inks` to one stroke size and put each under the last, with a gap of 0.25 to 1.5 stroke sizes."""
    page: Ink = []
    top = 0.0
    for ink in inks:
        box, size = compute_bounding_box(ink), measure_typical_size(ink)
        offset = rng.uniform(0, 1), top
        page += [(stroke - box[:2]) / size + offset for stroke in ink]
        top += (box[3] - box[1]) / size + rng.uniform(0.25, 1.5)
    return page
