"""Label propagation: section 3 of Kempe, "Clustering of Typeset Mathematical Symbols Using
Spectral Methods and Shape Contexts".

Nodes have the affinities W = exp(-distance / t). The harmonic solution gives each unlabelled node
the weighted mean of the other nodes' label distributions, which minimises the sum of
W_ij |y_i - y_j|^2. The direct solver is cubic in the unlabelled nodes. One iteration of the others
is linear in the edges.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..errors import InputError
from .knn_graph import KnnGraph, select_nearest_neighbours

# Each degree is inflated by this fraction. A node that is connected to no label, or only through
# affinities below rounding error, then gets a uniform distribution instead of numerical noise.
_REGULARISATION = 1e-10
TINY = 1e-300  # avoids division by zero
_TOLERANCE = 1e-7
_MAX_ITERATIONS = 100_000
_KERNEL_WIDTH_NEIGHBOUR_COUNT = 7


def propagate_labels(
    distances: Any,
    labels: Any,
    t: float | None = None,
    *,
    method: str = "direct",
    neighbours: int | None = None,
    normalise_mass: bool = False,
) -> Floats:
    """Infer label distributions from a few known labels. With only `t` given, this is the paper's method.

    Args:
        distances: Symmetric, shape (node_count, node_count). Infinite where there is no edge.
        labels: Class indices from 0, and -1 where unknown. Shape (node_count,).
        t: The heat kernel's width. None estimates it from `distances`.
        method: "direct" or "iterative". The latter warns if it stops before convergence.
        neighbours: If given, only the edges between each node and this many nearest neighbours are kept.
        normalise_mass: Whether to give every class the same total over the unlabelled nodes.

    Returns:
        Rows that sum to 1, shape (node_count, class_count).
    """
    distances = np.array(distances, np.float64)
    labels = np.asarray(labels)
    _validate_arguments(distances, labels, t, method, neighbours)
    labels = labels.astype(np.intp)
    np.fill_diagonal(distances, np.inf)  # self-loops do not change the solution
    graph = select_nearest_neighbours(distances, max(neighbours or 0, _KERNEL_WIDTH_NEIGHBOUR_COUNT))
    affinity = np.exp(-distances / (t or estimate_kernel_width(graph)))
    if neighbours:
        is_neighbour = np.zeros(affinity.shape, bool)
        np.put_along_axis(is_neighbour, graph.indices[:, :neighbours], True, 1)
        affinity *= is_neighbour | is_neighbour.T
    is_unlabelled = labels < 0
    distributions = _encode_one_hot(labels)
    unlabelled_rows = affinity[is_unlabelled]
    distributions[is_unlabelled] = _SOLVERS[method](unlabelled_rows[:, is_unlabelled], unlabelled_rows @ distributions)
    return normalise_distributions(distributions, is_unlabelled, normalise_mass)


def estimate_kernel_width(graph: KnnGraph) -> float:
    """Return `t`: the median difference between the distances to a node's first and seventh neighbours.

    A difference stays informative in high dimensions, where the distances themselves concentrate.
    If every difference is 0, the result is the median positive distance, or else 1.
    """
    distances = graph.distances[:, :_KERNEL_WIDTH_NEIGHBOUR_COUNT]
    differences = np.where(np.isfinite(distances), distances, 0).max(1) - distances[:, 0]
    for values in (differences, distances.ravel()):
        positive_values = np.sort(values[np.isfinite(values) & (values > 0)])
        if len(positive_values):
            return float(positive_values[len(positive_values) // 2])
    return 1.0


def solve_harmonic_system(unlabelled_affinity: Floats, label_affinity: Floats) -> Floats:
    """Solve Y_U = L_UU^-1 W_UL Y_L for the label distributions of the unlabelled nodes.

    Args:
        unlabelled_affinity: W_UU, the edge weights; shape (unlabelled_count, unlabelled_count).
        label_affinity: W_UL Y_L, the summed edge weights to each class; shape (unlabelled_count, class_count).

    Returns:
        Shape (unlabelled_count, class_count). A row's sum is the probability that a random walk from
        that node reaches a labelled one.
    """
    transitions, absorptions = _normalise_by_degree(unlabelled_affinity, label_affinity)
    distributions: Floats = np.linalg.solve(np.eye(len(transitions)) - transitions, absorptions)
    return distributions


def solve_harmonic_iteratively(unlabelled_affinity: Floats, label_affinity: Floats) -> Floats:
    """Compute `solve_harmonic_system` as a Neumann series, whose terms follow Z <- D^-1 W_UU Z.

    The paper starts from uniform distributions. Here the unabsorbed mass is distributed uniformly at
    the end, which is equivalent. That mass bounds the error, so it is the stopping criterion.
    """
    transitions, term = _normalise_by_degree(unlabelled_affinity, label_affinity)
    distributions = term.copy()
    unabsorbed_mass = _find_nodes_connected_to_labels(transitions, term).astype(np.float64)
    for _ in range(_MAX_ITERATIONS):
        unabsorbed_mass = transitions @ unabsorbed_mass
        if unabsorbed_mass.max(initial=0) < _TOLERANCE:
            return distributions
        term = transitions @ term
        distributions += term
    warnings.warn(f"no convergence in {_MAX_ITERATIONS:,} iterations: try a larger t", RuntimeWarning, stacklevel=3)
    return distributions


_SOLVERS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "direct": solve_harmonic_system,
    "iterative": solve_harmonic_iteratively,
}


def _validate_arguments(distances: Floats, labels: Any, t: float | None, method: str, neighbours: int | None) -> None:
    if labels.ndim != 1 or distances.shape != labels.shape * 2:
        raise InputError(
            f"distances must have shape (n, n) and labels shape (n,), got {distances.shape} and {labels.shape}"
        )
    if not (distances >= 0).all():
        raise InputError(f"distances must be non-negative and not NaN, got {distances.min()}")
    if not (labels >= 0).any() or labels.min() < -1 or (labels != labels.astype(np.intp)).any():
        raise InputError("labels must be integers from -1, and at least one must be known")
    if t is not None and not 0 < t < np.inf:
        raise InputError(f"t must be positive and finite, got {t}")
    if neighbours is not None and neighbours < 1:
        raise InputError(f"neighbours must be at least 1, got {neighbours}")
    if method not in _SOLVERS:
        raise InputError(f"unknown method {method!r}: expected 'direct' or 'iterative'")


def _find_nodes_connected_to_labels(transitions: Floats, absorptions: Floats) -> Mask:
    is_connected: Mask = absorptions.sum(1) > _REGULARISATION
    while True:
        expanded = is_connected | (transitions @ is_connected > _REGULARISATION)
        if np.array_equal(expanded, is_connected):
            return is_connected
        is_connected = expanded


def _normalise_by_degree(unlabelled_affinity: Floats, label_affinity: Floats) -> tuple[Floats, Floats]:
    """Return a random walk's probabilities of moving to each unlabelled node, and of absorption by each class."""
    degrees = regularise_degrees(unlabelled_affinity.sum(1) + label_affinity.sum(1))[:, None]
    return unlabelled_affinity / degrees, label_affinity / degrees


def regularise_degrees(degrees: Floats) -> Floats:
    """Inflate the weighted degrees of the nodes, so that the Laplacian is invertible."""
    return degrees * (1 + _REGULARISATION) + TINY


def _encode_one_hot(labels: Indices) -> Floats:
    return np.asarray(labels[:, None] == np.arange(labels.max() + 1), np.float64)


def normalise_distributions(distributions: Floats, is_unlabelled: Mask, normalise_mass: bool) -> Floats:
    """Make each row sum to 1, distributing unabsorbed mass uniformly over the classes that have a labelled node."""
    distributions = distributions.clip(0, 1)
    inferred = distributions[is_unlabelled]
    absorbed_mass = np.minimum(inferred.sum(1, keepdims=True), 1)
    if normalise_mass:
        inferred = inferred / (inferred.sum(0) + TINY)
    inferred = inferred / (inferred.sum(1, keepdims=True) + TINY)
    is_class_present = distributions[~is_unlabelled].max(0)
    uniform_remainder = (1 - absorbed_mass) * is_class_present / is_class_present.sum()
    distributions[is_unlabelled] = inferred * absorbed_mass + uniform_remainder
    return distributions
