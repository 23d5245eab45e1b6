"""Turn placed formulas into strokes, with the distortions of a hand and of an input device. Works on whole batches."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Indices, Points, compute_offsets
from ...catalogue.formula_symbols import BAR, FRAME, ROOT
from ...formula.geometry import compute_boxes, estimate_typical_size
from ...formula.stroke_tokens import PackedStrokes
from ..augmentation.ink_distortion import distort_points, sample_complex_noise
from ..augmentation.pen_artefacts import add_pen_artefacts
from .formula_graph import PlacedFormula
from .sample_index import SampleIndex

_SPANNING_LABELS = frozenset([BAR, FRAME, ROOT, "\\bar", "\\underline", "\\overbrace", "\\underbrace"])
_STRENGTH_RANGE = (0.2, 1.7)
_REORDER_PROBABILITY = 0.08
_MOUSE_FRACTION = 0.35
_STEEP_FRACTION = 0.12  # of formulas, written on a slope three times the usual


def render_strokes(
    formulas: Sequence[PlacedFormula],
    samples: SampleIndex,
    rng: np.random.Generator,
    mouse_fraction: float = _MOUSE_FRACTION,
) -> tuple[PackedStrokes, Indices]:
    """Return the strokes, symbol by symbol, and each symbol's stroke count, which is at most its drawing's."""
    formula_ids = np.arange(len(formulas)).repeat([len(formula.boxes) for formula in formulas])  # (symbol_count,)
    points, stroke_sizes, stroke_counts = _draw_symbols(formulas, samples, rng)
    points = _transform_formulas(points, formula_ids, rng)  # (symbol_count, sample_count)

    stroke_formula_ids = formula_ids.repeat(stroke_counts)
    boxes = np.split(compute_boxes(points.ravel(), stroke_sizes), compute_offsets(np.bincount(stroke_formula_ids))[1:])
    units = np.array(list(map(estimate_typical_size, boxes))) * np.exp(rng.normal(0, 0.08, len(formulas)))
    points = points / units[formula_ids, None]

    order = _rank_strokes(formulas, stroke_counts, stroke_formula_ids, rng)
    strokes = PackedStrokes(points.ravel(), stroke_sizes, order, stroke_formula_ids)
    return _subsample_as_mouse(strokes, mouse_fraction, rng), stroke_counts


def _draw_symbols(
    formulas: Sequence[PlacedFormula], samples: SampleIndex, rng: np.random.Generator
) -> tuple[Points, Indices, Indices]:
    """Return points (symbol_count, sample_count) in the symbols' boxes, stroke sizes and stroke counts."""
    traces = samples.traces.select_rows(np.array([id_ for formula in formulas for id_ in formula.sample_ids]))
    low, high = np.array([box for formula in formulas for box in formula.boxes], float).view(complex).T
    size = high - low
    longer_side = np.maximum(np.maximum(size.real, size.imag), 1e-9)
    stretch = (np.stack([size.real, size.imag]) * 2 / longer_side + 0.02) / (traces.extent.T + 0.02)
    stretched = traces.points.real * stretch[0, :, None] + 1j * traces.points.imag * stretch[1, :, None]

    # A symbol that spans others must still do so after distortion.
    is_spanning = np.array([label in _SPANNING_LABELS for formula in formulas for label in formula.graph.labels])
    is_slender = np.minimum(size.real, size.imag) < 0.22 * longer_side
    strength = rng.uniform(*_STRENGTH_RANGE, len(size)) * np.where(is_spanning, 0.25, np.where(is_slender, 0.55, 1))
    points, stroke_sizes, stroke_counts = distort_points(
        add_pen_artefacts(traces._replace(points=stretched.astype(np.complex64)), rng, strength),
        rng,
        strength,
        _REORDER_PROBABILITY,
        splits_strokes=False,
    )

    drawn = compute_boxes(points, np.full(len(size), stretched.shape[1]))
    drawn_side = np.maximum((drawn[:, 2:] - drawn[:, :2]).max(1), 1) ** 0.7 * 2**0.3
    scale = longer_side / drawn_side * np.exp(rng.normal(0, 0.05, len(size)) * strength)
    jitter_radius = np.minimum(longer_side, size.imag * 2 + longer_side * 0.1) * 0.03 * strength
    centres = (low + high) / 2 + sample_complex_noise(rng, len(size)) * jitter_radius
    return points.reshape(stretched.shape) * scale[:, None] + centres[:, None], stroke_sizes, stroke_counts


def _transform_formulas(points: Points, formula_ids: Indices, rng: np.random.Generator) -> Points:
    """Give each formula a slant, a width and a slope, about its first point."""
    formula_count = formula_ids[-1] + 1
    points = points - points[compute_offsets(np.bincount(formula_ids)), 0][formula_ids, None]
    parameters = rng.normal(0, [[0.02], [0.01], [0.12], [0.12]], (4, formula_count))
    parameters[:2] *= np.where(rng.random(formula_count) < _STEEP_FRACTION, 3, 1)
    rotation, slope, slant, log_width = parameters[:, formula_ids, None]
    x = points.real * np.exp(log_width) + slant * points.imag
    transformed: Points = (x + 1j * (points.imag + slope * x)) * np.exp(1j * rotation)
    return transformed


def _rank_strokes(
    formulas: Sequence[PlacedFormula], stroke_counts: Indices, stroke_formula_ids: Indices, rng: np.random.Generator
) -> Floats:
    """Return each stroke's rank in time. Now and then a stroke or a whole symbol is added late."""
    symbol_times = [times for formula in formulas for times in formula.times]
    stroke_times = [
        times[min(stroke, len(times) - 1)]
        for times, count in zip(symbol_times, stroke_counts.tolist(), strict=True)
        for stroke in range(count)
    ]
    ranks = np.lexsort((stroke_times, stroke_formula_ids)).argsort()
    is_late = (rng.random(len(ranks)) < 0.004) | (rng.random(len(stroke_counts)) < 0.01).repeat(stroke_counts)
    delays = rng.choice([1.5, 3.5, 8.5, 200.5], len(stroke_counts)).repeat(stroke_counts)
    order: Floats = (ranks + is_late * delays).astype(np.float32)
    return order


def _subsample_as_mouse(strokes: PackedStrokes, mouse_fraction: float, rng: np.random.Generator) -> PackedStrokes:
    """Report some formulas as a fast mouse does: on whole pixels, and with few points in a small symbol."""
    formula_count = strokes.formula_ids[-1] + 1
    intervals = np.where(rng.random(formula_count) < mouse_fraction, rng.uniform(0.08, 0.3, formula_count), 1e-6)
    interval = intervals[strokes.formula_ids].repeat(strokes.sizes)  # (point_count,)
    starts = compute_offsets(strokes.sizes)
    report_counts = np.floor((abs(np.diff(strokes.points, prepend=0)) / interval).cumsum())
    is_reported = np.diff(report_counts, prepend=-1) > 0
    is_reported[starts] = is_reported[starts - 1] = True
    held = strokes.points[np.maximum.accumulate(np.arange(len(is_reported)) * is_reported)]
    pixel = interval / 8
    return strokes._replace(points=np.round(held / pixel) * pixel)
