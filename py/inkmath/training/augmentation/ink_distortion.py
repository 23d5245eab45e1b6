"""Random distortions of a batch of drawings, which imitate the variation of handwriting and of mouse input.

Points are complex arrays of shape (drawing_count, sample_count), normalised to [-1, 1].
"""

import numpy as np

from ...arrays import Floats, Indices, Mask, Points, compute_offsets
from ...ink import Traces, resample_strokes

_FULL_TURN = 6.283  # radians


def sample_complex_noise(rng: np.random.Generator, *shape: int) -> Points:
    """Return an array of `shape` whose real and imaginary parts are independent standard normals."""
    return rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0]


def apply_random_affine(points: Points, rng: np.random.Generator, strength: Floats | float) -> Points:
    """Stretch, shear and rotate each drawing about the origin. `strength` is a scalar or (drawing_count, 1)."""
    rotation, shear, log_stretch = rng.standard_normal((3, len(points), 1), np.float32) * strength
    x = points.real * np.exp(0.13 * log_stretch) + 0.13 * shear * points.imag
    transformed: Points = (x + 1j * points.imag) * np.exp(0.06j * rotation)
    return transformed


def distort_traces(
    traces: Traces, rng: np.random.Generator, strength: Floats, reorder_probability: Floats | float
) -> Traces:
    """Apply `distort_points`, and resample the result."""
    return resample_strokes(*distort_points(traces, rng, strength, reorder_probability))


def distort_points(
    traces: Traces,
    rng: np.random.Generator,
    strength: Floats,
    reorder_probability: Floats | float,
    splits_strokes: bool = True,
) -> tuple[Points, Indices, Indices]:
    """Distort each drawing independently.

    Args:
        traces: The drawings.
        rng: The source of the distortions.
        strength: Scales the geometric distortions, and is typically near 1. Shape (drawing_count,).
        reorder_probability: The probability that a drawing's strokes are shuffled and some reversed.
        splits_strokes: Whether strokes may be split as well as joined. Nothing else increases their number.

    Returns:
        The arguments of `resample_strokes`: all points, each stroke's size and each drawing's stroke count.
    """
    strength = strength[:, None].astype(np.float32)
    is_stroke_end = _perturb_pen_lifts(traces, rng, 0.03 if splits_strokes else 0)
    stroke_sizes = count_stroke_points(is_stroke_end)
    stroke_counts = is_stroke_end.sum(1)
    points = _jitter_strokes(traces.points, stroke_sizes, rng, strength)
    for _ in range(2):
        points = _apply_sinusoidal_warp(points, rng, strength)
    points += _sample_drift(traces, rng, strength)
    points = apply_random_affine(points, rng, strength)
    _simulate_mouse_sampling(points, is_stroke_end, rng, strength)
    is_reordered = np.asarray(rng.random(len(points)) < reorder_probability)
    point_order, stroke_sizes = _shuffle_strokes(stroke_sizes, stroke_counts, rng, is_reordered)
    return points.ravel()[point_order], stroke_sizes, stroke_counts


def count_stroke_points(is_stroke_end: Mask) -> Indices:
    """Return the number of points in each stroke of a batch, shape (stroke_count,)."""
    return np.diff(np.flatnonzero(is_stroke_end), prepend=-1)


def _perturb_pen_lifts(traces: Traces, rng: np.random.Generator, split_probability: float) -> Mask:
    """Return `is_stroke_end` with some long strokes joined across small gaps, and some split."""
    drawing_count, sample_count = traces.points.shape
    is_stroke_end = traces.is_stroke_end.copy()
    is_on_long_strokes = np.minimum(traces.stroke_length[:, 1:], traces.stroke_length[:, :-1]) > 0.8
    is_small_gap = abs(np.diff(traces.points)) < 0.2
    is_joined = rng.random((drawing_count, 1)) < 0.15
    is_stroke_end[:, :-1] &= ~(is_small_gap & is_on_long_strokes & is_joined)
    can_split = (is_stroke_end.sum(1) < 8) & is_on_long_strokes.all(1)
    split_rows = np.flatnonzero((rng.random(drawing_count) < split_probability) & can_split)
    is_stroke_end[split_rows, rng.integers(8, sample_count - 8, len(split_rows))] = True
    return is_stroke_end


def _jitter_strokes(points: Points, stroke_sizes: Indices, rng: np.random.Generator, strength: Floats) -> Points:
    """Apply a small random similarity transform to each stroke, about its centroid."""

    def broadcast_to_points(stroke_values: Points) -> Points:
        return stroke_values.repeat(stroke_sizes).reshape(points.shape)

    centroids = (np.add.reduceat(points.ravel(), compute_offsets(stroke_sizes)) / stroke_sizes).astype(np.complex64)
    factors, translations = sample_complex_noise(rng, 2, len(stroke_sizes))
    offsets = points - broadcast_to_points(centroids)
    displacements = offsets * broadcast_to_points(factors) * 0.045 + broadcast_to_points(translations) * 0.03
    jittered: Points = points + displacements * strength
    return jittered


def _apply_sinusoidal_warp(points: Points, rng: np.random.Generator, strength: Floats) -> Points:
    wave_vectors = sample_complex_noise(rng, len(points), 1) * 1.8
    phases = rng.random((len(points), 1), np.float32) * _FULL_TURN
    directions = sample_complex_noise(rng, len(points), 1)
    warped: Points = points + np.sin((points * wave_vectors).real + phases) * directions * (0.035 * strength)
    return warped


def _sample_drift(traces: Traces, rng: np.random.Generator, strength: Floats) -> Points:
    """Return displacements that vary with time, so that loops do not close exactly. Dots get none."""
    drawing_count, sample_count = traces.points.shape
    frequencies, phases = rng.random((2, drawing_count, 1), np.float32)
    times = np.linspace(0, 14, sample_count, dtype=np.float32)
    waves = np.sin(times * frequencies + phases * _FULL_TURN)
    directions = sample_complex_noise(rng, drawing_count, 1)
    drift: Points = waves * directions * (0.014 * strength**2) * (traces.stroke_length > 0.3)
    return drift


def _simulate_mouse_sampling(points: Points, is_stroke_end: Mask, rng: np.random.Generator, strength: Floats) -> None:
    """Subsample some drawings and round them to a pixel grid, in place. Stroke endpoints are kept."""
    rows = np.flatnonzero(rng.random(len(points)) < 0.1 * strength[:, 0])
    indices = np.arange(points.shape[1])
    strides = rng.integers(1, 6, (len(rows), 1))
    is_sampled = (indices % strides == 0) | is_stroke_end[rows] | np.roll(is_stroke_end[rows], 1, 1)
    last_sampled_indices = np.maximum.accumulate(indices * is_sampled, 1)
    subsampled = np.take_along_axis(points[rows], last_sampled_indices, 1)
    pixels_per_unit = rng.uniform(8, 40, (len(rows), 1))
    points[rows] = np.round(subsampled * pixels_per_unit) / pixels_per_unit


def _shuffle_strokes(
    stroke_sizes: Indices, stroke_counts: Indices, rng: np.random.Generator, is_reordered: Mask
) -> tuple[Indices, Indices]:
    """Return a permutation of all points, and the stroke sizes in that order. `is_reordered` selects drawings."""
    is_shuffled = is_reordered.repeat(stroke_counts)
    drawing_indices = np.arange(len(stroke_counts)).repeat(stroke_counts)
    sort_keys = np.where(is_shuffled, rng.random(len(stroke_sizes)), 0) + drawing_indices
    stroke_order = sort_keys.argsort(kind="stable")
    is_reversed = is_shuffled & (rng.random(len(stroke_sizes)) < 0.6)
    starts = compute_offsets(stroke_sizes)[stroke_order]
    sizes = stroke_sizes[stroke_order]
    indices_in_stroke = np.arange(sizes.sum()) - compute_offsets(sizes).repeat(sizes)
    first_points = np.where(is_reversed, starts + sizes - 1, starts)
    directions = np.where(is_reversed, -1, 1)
    return first_points.repeat(sizes) + indices_in_stroke * directions.repeat(sizes), sizes
