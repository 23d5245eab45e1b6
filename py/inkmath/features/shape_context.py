"""Shape contexts (Belongie, Malik and Puzicha, 2002), as in section 4 of Kempe's paper.

Each point has a log-polar histogram of the other points' relative positions. The distance between
two shapes is the cost of the optimal one-to-one matching of their points, which takes cubic time at worst.
"""

from typing import NamedTuple

import numpy as np

from ..algorithms.linear_assignment import solve_assignment
from ..arrays import Floats, Indices, Points

ANGLE_BIN_COUNT = 12
RADIAL_BIN_COUNT = 5
_BIN_COUNT = ANGLE_BIN_COUNT * RADIAL_BIN_COUNT
_RADIAL_BIN_EDGES = np.array([0.2, 0.4, 0.8, 1.6], np.float32)  # in units of the mean distance between points


class ShapeMatch(NamedTuple):
    """The optimal matching of two shapes."""

    distance: float  # the total cost
    correspondences: Indices  # (point_count,): the reference point matched to each query point


def compute_shape_contexts(points: Points) -> Floats:
    """Map `points` (..., point_count) to histograms (..., point_count, 60) of radius by angle, each summing to 1."""
    point_count = points.shape[-1]
    offsets = points[..., None, :] - points[..., :, None]
    radii = abs(offsets)
    radii /= radii.mean((-1, -2), keepdims=True) + 1e-9
    # Angle bins are centred on the axes, because many glyph edges are horizontal or vertical.
    angles = np.angle(offsets + 0j) * (ANGLE_BIN_COUNT / (2 * np.pi))
    angle_bins = np.floor(angles + 0.5).astype(np.intp) % ANGLE_BIN_COUNT
    bins = _RADIAL_BIN_EDGES.searchsorted(radii) * ANGLE_BIN_COUNT + angle_bins
    flat_indices = np.arange(points.size).reshape(*points.shape, 1) * _BIN_COUNT + bins
    is_other_point = ~np.eye(point_count, dtype=bool)
    counts = np.bincount(flat_indices[..., is_other_point].ravel(), minlength=points.size * _BIN_COUNT)
    return (counts.reshape(*points.shape, -1) / max(point_count - 1, 1)).astype(np.float32)


def compute_chi_squared_costs(query: Floats, reference: Floats) -> Floats:
    """Return half the sum of (g - h)^2 / (g + h) for each pair of histograms, shape (len(query), len(reference)).

    Each row of `query` and `reference` must sum to 1.
    """
    # The sum equals 2 - 4 * sum(gh / (g + h)), which takes two passes over the pairs instead of four.
    reciprocal_sums = 1 / (query + np.float32(1e-9))[:, None] + 1 / (reference + np.float32(1e-9))
    costs: Floats = 1 - 2 * np.einsum("ijk->ij", np.reciprocal(reciprocal_sums, out=reciprocal_sums))
    return np.maximum(costs, 0)


def match_shapes(query: Floats, reference: Floats) -> ShapeMatch:
    """Match two shapes by their shape contexts, each of shape (point_count, 60)."""
    costs = compute_chi_squared_costs(query, reference)
    correspondences = solve_assignment(costs)
    distance = costs[np.arange(len(costs)), correspondences].sum()
    return ShapeMatch(float(distance), correspondences)
