"""The default ink features: Gaussian-pooled maps of stroke orientation, direction, endpoints and curvature.

Each point's channel values are pooled onto a grid by one small matrix product. The aspect ratio is
partly normalised first, so that the curve of a bracket or the head of a long arrow spans several
cells. The original extent is among the global features.

Shapes: N is the number of drawings, and S the number of samples in each.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Mask, Points, dot_rows
from ..ink import SAMPLE_COUNT, Traces

_FINE_GRID_SIDE = 9  # for the orientation channels
_COARSE_GRID_SIDE = 6  # for the event channels
_GRID_SIDES = (_FINE_GRID_SIDE, _COARSE_GRID_SIDE)
_ORIENTATION_CHANNEL_COUNT = 4
_EVENT_CHANNEL_COUNT = 7
_MAX_DOT_LENGTH = 0.4
_STROKE_COUNT_BINS = np.arange(1, 7)
_STROKE_COUNT_FEATURES = (abs(np.arange(SAMPLE_COUNT + 1)[:, None] - _STROKE_COUNT_BINS).clip(0, 2) / 2).astype("f")
_TRAJECTORY_INDICES = np.linspace(0, SAMPLE_COUNT - 1, 16).round().astype(np.intp)


def _tile_over_samples(values: ArrayLike) -> Floats:
    """Repeat a vector along a new last axis of length S. Without broadcasting, NumPy runs one vectorised loop."""
    return np.asarray(values, np.float32)[:, None].repeat(SAMPLE_COUNT, 1)


_CELL_CENTRES = _tile_over_samples(np.concatenate([np.linspace(-1, 1, side) for side in _GRID_SIDES]))
_KERNEL_EXPONENTS = _tile_over_samples(np.repeat([-(((side - 1) * 0.62) ** 2) for side in _GRID_SIDES], _GRID_SIDES))
_MIN_EXPONENTS = np.full_like(_CELL_CENTRES, -20)  # denormal numbers are slow
_EVENT_SCALES = _tile_over_samples([1, 1, 0.3, 0.3, 0.4, 0.4, 0.15])

MAP_FEATURE_COUNT = (
    _ORIENTATION_CHANNEL_COUNT * _FINE_GRID_SIDE**2
    + _EVENT_CHANNEL_COUNT * _COARSE_GRID_SIDE**2
    + 2 * len(_TRAJECTORY_INDICES)
    + len(_STROKE_COUNT_BINS)
    + 6  # extent, centroid and standard deviation
)


def extract_map_features(traces: Traces) -> Floats:
    """Return features of about unit magnitude, shape (N, MAP_FEATURE_COUNT)."""
    drawing_count = len(traces.points)
    steps = traces.compute_steps()
    step_lengths = abs(steps)
    tangents = steps * (1 / (step_lengths + 1e-6))
    endpoints = (traces.find_stroke_starts() | traces.is_stroke_end).astype(np.float32)
    line_weights = np.minimum(traces.stroke_length / _MAX_DOT_LENGTH, 1)  # 0 on a tap, 1 on a line
    line_ends = endpoints * line_weights
    dots = endpoints - line_ends

    midpoints = (traces.points + steps * 0.5).view(np.float32).reshape(drawing_count, SAMPLE_COUNT, 2)
    positions, centroid, deviation = _normalise_positions(midpoints.swapaxes(1, 2).copy(), step_lengths + 0.2 * dots)
    kernels = _compute_kernels(positions)

    orientations = _compute_orientation_channels(steps, tangents)
    events = _compute_event_channels(steps, tangents, line_weights, line_ends, dots, traces.is_stroke_end)
    orientation_maps = _pool_channels(orientations, kernels[:, :, :_FINE_GRID_SIDE])
    event_maps = _pool_channels(events, kernels[:, :, _FINE_GRID_SIDE:])
    maps = np.concatenate([orientation_maps, event_maps], 1)
    maps /= np.sqrt(abs(maps) * 0.25 + 0.0025)  # a smooth signed square root, which damps retraced lines

    stroke_counts = np.add.reduce(traces.is_stroke_end, 1, np.intp)
    global_features = (
        positions.take(_TRAJECTORY_INDICES, 2).reshape(drawing_count, -1) * 0.5,
        _STROKE_COUNT_FEATURES.take(stroke_counts, 0),
        np.log(traces.extent + 0.1),
        centroid * 2,
        deviation * 3,
    )
    return np.concatenate([maps, *global_features], 1)


def _compute_kernels(positions: Floats) -> Floats:
    """Return the Gaussian weight of `positions` (N, 2, S) at each cell centre of both grids, shape (N, 2, cells, S)."""
    kernels: Floats = positions[:, :, None, :].repeat(len(_CELL_CENTRES), 2)
    kernels -= _CELL_CENTRES
    kernels *= kernels
    kernels *= _KERNEL_EXPONENTS
    np.maximum(kernels, _MIN_EXPONENTS, out=kernels)
    return np.exp(kernels, out=kernels)


def _compute_orientation_channels(steps: Points, tangents: Points) -> Floats:
    """Return the step length in each of four undirected orientations, shape (N, 4, S)."""
    doubled_angles = steps * tangents  # equal for a stroke and its reverse
    opposite_angles = -doubled_angles
    channels = _stack_channels(doubled_angles.real, doubled_angles.imag, opposite_angles.real, opposite_angles.imag)
    return np.maximum(channels, 0, out=channels)


def _compute_event_channels(
    steps: Points, tangents: Points, line_weights: Floats, line_ends: Floats, dots: Floats, is_stroke_end: Mask
) -> Floats:
    """Return shape (N, 7, S), from arguments of shape (N, S)."""
    turns = np.zeros(steps.shape, np.complex64)
    np.multiply(tangents[:, 1:], tangents[:, :-1].conj(), out=turns[:, 1:])
    turns *= line_weights
    channels = _stack_channels(
        steps.real,  # signed direction
        steps.imag,
        line_ends,
        line_ends * (np.float32(0.5) - is_stroke_end),  # positive at pen-down, negative at pen-up
        dots,
        abs(turns) - turns.real,  # corners
        turns.imag,  # signed curvature
    )
    channels *= _EVENT_SCALES
    return channels


def _stack_channels(*channels: Floats) -> Floats:
    """Stack arrays of shape (N, S) to (N, C, S), in a third of the time of `np.stack`."""
    return np.concatenate(channels, 1).reshape(-1, len(channels), SAMPLE_COUNT)


def _normalise_positions(coordinates: Floats, masses: Floats) -> tuple[Floats, Floats, Floats]:
    """Partly centre and rescale each axis of `coordinates` (N, 2, S), by its moments under `masses` (N, S).

    Returns:
        Grid positions (N, 2, S), and the centroid and standard deviation, each (N, 2).
    """
    weights = (masses / np.add.reduce(masses, 1, keepdims=True))[:, None]
    centroid = np.vecdot(coordinates, weights, keepdims=True)
    offsets = coordinates - centroid
    deviation = np.sqrt(np.vecdot(offsets * offsets, weights, keepdims=True))
    half_extent = np.maximum.reduce(abs(coordinates), 2, keepdims=True)
    scale = np.sqrt(np.maximum(half_extent * 0.66 + deviation * 0.825, 0.044))
    return (coordinates - centroid * 0.4) / scale, centroid[..., 0], deviation[..., 0]


def _pool_channels(channels: Floats, kernels: Floats) -> Floats:
    """Pool `channels` (N, C, S) with separable `kernels` (N, x or y, side, S), giving (N, C * side * side)."""
    drawing_count = len(channels)
    row_weighted = (channels[:, :, None] * kernels[:, None, 1]).reshape(drawing_count, -1, SAMPLE_COUNT)
    maps: Floats = dot_rows(row_weighted, kernels[:, 0])  # (N, C * side, side)
    return maps.reshape(drawing_count, -1)
