"""The 102 features of Davila, Ludi and Zanibbi (ICFHR 2014), over a batch.

They depend on the final shape more than on the stroke order: 11 global features, 30 crossing
features, a 25-bin fuzzy histogram of points and a 36-bin fuzzy histogram of orientations. The
symbol's region is the square from -1 to 1.
"""

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..ink import Traces

_REGION_COUNT = 5
_LINES_PER_REGION = 9
_MIN_CORNER_ANGLE = np.pi / 4


def extract_davila_features(traces: Traces) -> Floats:
    """Return all the features, shape (drawing_count, 102)."""
    extractors = (extract_global_features, extract_crossings, extract_fuzzy_histogram, extract_fuzzy_orientations)
    return np.concatenate([extract(traces) for extract in extractors], 1, dtype=np.float32)


def extract_global_features(traces: Traces) -> Floats:
    """Return shape (drawing_count, 11).

    The columns are the stroke count, aspect ratio, centroid (2) and covariance of x and y, then the
    total and the mean per stroke of angular change, of length and of sharp points.
    """
    steps = traces.compute_steps()
    stroke_counts = traces.is_stroke_end.sum(1)
    width, height = traces.extent.T + 1e-6
    centroids = traces.points.mean(1)
    offsets = traces.points - centroids[:, None]
    covariance = (offsets.real * offsets.imag).mean(1)
    # Adding zero clears the sign of -0, whose angle would be pi.
    turning_angles = np.angle(steps[:, 1:] * steps[:, :-1].conj() + 0j)
    sharp_point_counts = _count_corners(turning_angles) + 2 * stroke_counts
    columns = [stroke_counts, width / (width + height), centroids.real, centroids.imag, covariance]
    for total in (abs(turning_angles).sum(1), abs(steps).sum(1), sharp_point_counts):
        columns += [total, total / stroke_counts]
    return np.stack(columns, 1)


def extract_crossings(traces: Traces) -> Floats:
    """Return shape (drawing_count, 30), flattened from (horizontal or vertical, count or first or last, region).

    Each value is the mean over a region's nine scan lines. A line that crosses no stroke has its
    first crossing at 1 and its last at -1, which no real pair of crossings can have.
    """
    x, y = traces.points.real, traces.points.imag
    is_pen_down = ~traces.is_stroke_end[:, :-1]
    return np.concatenate([_scan_lines(y, x, is_pen_down), _scan_lines(x, y, is_pen_down)], 1)


def extract_fuzzy_histogram(traces: Traces) -> Floats:
    """Return the points' mean membership of each node of a 5 x 5 grid, row by row: shape (drawing_count, 25)."""
    drawing_count, sample_count = traces.points.shape
    row_membership = _compute_membership(traces.points.imag, 5)
    column_membership = _compute_membership(traces.points.real, 5)
    counts = row_membership.transpose(0, 2, 1) @ column_membership  # (drawing_count, 5, 5)
    histogram: Floats = counts.reshape(drawing_count, -1) / sample_count
    return histogram


def extract_fuzzy_orientations(traces: Traces) -> Floats:
    """Return shape (drawing_count, 36), flattened from (row, column, angle).

    Each value is the fraction of the total length that lies near a node of a 3 x 3 grid and runs at
    0, 45, 90 or 135 degrees, clockwise with y down.
    """
    steps = traces.compute_steps()
    midpoints = traces.points + steps / 2
    lengths = abs(steps)
    bin_distances = (np.angle(steps)[..., None] / (np.pi / 4) - np.arange(4) + 2) % 4 - 2
    angle_weights = np.maximum(1 - abs(bin_distances), 0) * lengths[..., None]  # (drawing_count, sample_count, 4)
    row_membership = _compute_membership(midpoints.imag, 3)
    column_membership = _compute_membership(midpoints.real, 3)
    node_weights = (row_membership[..., None] * column_membership[..., None, :]).reshape(*steps.shape, 9)
    binned_lengths = node_weights.transpose(0, 2, 1) @ angle_weights  # (drawing_count, 9, 4)
    total_lengths = np.maximum(lengths.sum(1, keepdims=True), 1e-9)
    histogram: Floats = binned_lengths.reshape(len(steps), -1) / total_lengths
    return histogram


def _count_corners(turning_angles: Floats) -> Indices:
    """Count runs of sharp turns. Adjacent angles are summed, because smoothing spreads a corner over them."""
    is_sharp = abs(turning_angles[:, 1:] + turning_angles[:, :-1]) > _MIN_CORNER_ANGLE
    counts: Indices = (is_sharp[:, 1:] & ~is_sharp[:, :-1]).sum(1) + is_sharp[:, 0]
    return counts


def _scan_lines(normal: Floats, tangential: Floats, is_pen_down: Mask) -> Floats:
    """Return (drawing_count, 15), given the points' coordinates normal and tangential to the scan lines."""
    line_count = _REGION_COUNT * _LINES_PER_REGION
    line_positions = ((np.arange(line_count) * 2 + 1) / line_count - 1).astype(np.float32)
    is_past_line = normal[:, None, :] > line_positions[:, None]  # (drawing_count, line_count, sample_count)
    is_crossing = (is_past_line[..., 1:] != is_past_line[..., :-1]) & is_pen_down[:, None]
    drawings, lines, samples = is_crossing.nonzero()
    start, end = (drawings, samples), (drawings, samples + 1)
    fractions = (line_positions[lines] - normal[start]) / (normal[end] - normal[start])
    crossing_positions = tangential[start] + fractions * (tangential[end] - tangential[start])

    statistics = np.empty((3, len(normal) * line_count), np.float32)
    counts, first_crossings, last_crossings = statistics
    flat_indices = drawings * line_count + lines
    counts[:] = np.bincount(flat_indices, minlength=len(counts))
    first_crossings[:] = 1
    last_crossings[:] = -1
    np.minimum.at(first_crossings, flat_indices, crossing_positions)
    np.maximum.at(last_crossings, flat_indices, crossing_positions)
    means = statistics.reshape(3, -1, _REGION_COUNT, _LINES_PER_REGION).mean(3)
    features: Floats = means.transpose(1, 0, 2).reshape(len(normal), -1)
    return features


def _compute_membership(coordinates: Floats, node_count: int) -> Floats:
    """Return (..., node_count): the paper's (w - |x - node|) / w within a cell of width w, and 0 outside it."""
    grid_coordinates = (coordinates[..., None] + 1) * ((node_count - 1) / 2)
    return np.maximum(1 - abs(grid_coordinates - np.arange(node_count, dtype=np.float32)), 0)
