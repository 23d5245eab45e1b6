"""Davila's synthetic data: copies displaced by Perlin noise, until the classes are balanced."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices, Points
from ...ink import Traces, resample_strokes
from .ink_distortion import count_stroke_points


class PerlinConfig(NamedTuple):
    """The paper's three settings."""

    map_size: int = 2  # cells across the symbol in the coarsest layer
    layers: int = 2  # each twice as fine and half as strong as the one before
    displacement: float = 0.1  # the maximum along each axis, in symbol sizes


def sample_perlin_noise(points: Points, cell_count: int, rng: np.random.Generator) -> Floats:
    """Evaluate an independent Perlin noise map for each drawing.

    Args:
        points: Shape (drawing_count, sample_count), within the square from -1 - i to 1 + i.
        cell_count: The number of grid cells across that square.
        rng: The source of the gradients.

    Returns:
        Values from -1 to 1, with the shape of `points`.
    """
    gradients = np.exp(2j * np.pi * rng.random((len(points), cell_count + 2, cell_count + 2)))
    # Noise is zero at the grid's corners, so each map is shifted by a fraction of a cell.
    positions = (points + (1 + 1j)) * (cell_count / 2) + rng.random((len(points), 2)).view(complex) * 0.99
    columns, rows = (axis.astype(np.intp).clip(0, cell_count) for axis in (positions.real, positions.imag))
    total = np.zeros(points.shape)
    for column_step, row_step in ((0, 0), (1, 0), (0, 1), (1, 1)):
        offsets = positions - (columns + column_step + 1j * (rows + row_step))
        gradient = gradients[np.arange(len(points))[:, None], rows + row_step, columns + column_step]
        total += (
            (offsets * gradient.conj()).real * _apply_fade(1 - abs(offsets.real)) * _apply_fade(1 - abs(offsets.imag))
        )
    scaled: Floats = total * np.sqrt(2)
    return scaled


def _apply_fade(t: Floats) -> Floats:
    return t**3 * (t * (t * 6 - 15) + 10)


def displace_traces(traces: Traces, noise: PerlinConfig, rng: np.random.Generator) -> Traces:
    """Return a copy of each drawing, displaced by fractal Perlin noise and resampled."""
    strengths = 0.5 ** np.arange(noise.layers)
    shifts = np.zeros(traces.points.shape, complex)
    for layer, strength in enumerate(strengths / strengths.sum()):
        x, y = (sample_perlin_noise(traces.points, noise.map_size << layer, rng) for _ in range(2))
        shifts += (x + 1j * y) * strength
    points = traces.points + shifts * (2 * noise.displacement)
    return resample_strokes(
        points.ravel(), count_stroke_points(traces.is_stroke_end), traces.is_stroke_end.sum(1), smooth=False
    )


def select_rows_to_oversample(
    labels: Indices, fraction: float, max_class_size: int, rng: np.random.Generator
) -> Indices:
    """Return the sample indices to copy, so that every class has at least `fraction` times `max_class_size` samples.

    That product is the paper's T x |C|. Each class's samples are copied in a random cyclic order.
    """
    target_size = round(fraction * max_class_size)
    class_rows = (rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels))
    return np.concatenate([np.resize(rows, max(target_size - len(rows), 0)) for rows in class_rows])
