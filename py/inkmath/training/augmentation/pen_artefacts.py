"""What fast writing does to a batch of drawings: rounded corners, hooks at stroke ends and missed pen lifts."""

import numpy as np

from ...arrays import Floats, Mask, Points
from ...ink import Traces
from .ink_distortion import sample_complex_noise

# Probabilities for each drawing, at a strength of 1.
_SMOOTHING_PROBABILITY = 0.3
_HOOK_PROBABILITY = 0.2
_LIGATURE_PROBABILITY = 0.06
_MAX_SMOOTHING_PASSES = 6
_HOOK_DEVIATION = 0.09  # a drawing spans -1 to 1
_MIN_LINE_LENGTH = 0.8  # a shorter stroke may be a dot
_MAX_LIGATURE_LENGTH = 1.5


def add_pen_artefacts(traces: Traces, rng: np.random.Generator, strength: Floats) -> Traces:
    """Return `traces` with no more strokes than before. `strength`, shape (drawing_count,), is typically near 1."""
    draws = rng.random((3, len(strength), 1)) / strength[:, None]
    is_endpoint = traces.find_stroke_starts() | traces.is_stroke_end
    is_on_line = traces.stroke_length > _MIN_LINE_LENGTH

    # Rare classes were mostly drawn with a mouse. Without smoothing, angular ink would be evidence for them.
    pass_counts = rng.integers(1, _MAX_SMOOTHING_PASSES + 1, draws[0].shape) * (draws[0] < _SMOOTHING_PROBABILITY)
    points = traces.points.copy()
    for index in range(_MAX_SMOOTHING_PASSES):
        _smooth_points(points, ~is_endpoint & (pass_counts > index))

    has_hook = is_endpoint & is_on_line & (draws[1] < _HOOK_PROBABILITY) & (rng.random(points.shape) < 0.5)
    points[has_hook] += sample_complex_noise(rng, int(has_hook.sum())) * _HOOK_DEVIATION

    can_join = is_on_line[:, :-1] & is_on_line[:, 1:] & (abs(np.diff(points)) < _MAX_LIGATURE_LENGTH)
    is_stroke_end = traces.is_stroke_end.copy()
    is_stroke_end[:, :-1] &= ~(can_join & (draws[2] < _LIGATURE_PROBABILITY) & (rng.random(can_join.shape) < 0.6))
    return traces._replace(points=points, is_stroke_end=is_stroke_end)


def _smooth_points(points: Points, mask: Mask) -> None:
    """Apply a three-point box filter in place where `mask` is set. Both have shape (drawing_count, sample_count)."""
    points[:, 1:-1] += mask[:, 1:-1] * (points[:, 2:] + points[:, :-2] - 2 * points[:, 1:-1]) / 3
