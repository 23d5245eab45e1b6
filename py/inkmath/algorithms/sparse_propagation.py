"""Label propagation on a k-nearest-neighbour graph, with incremental updates when a few labels change."""

from functools import partial

import numpy as np

from ..arrays import Floats, Indices, Mask, compute_offsets
from .knn_graph import KnnGraph, symmetrise_graph
from .label_propagation import TINY, normalise_distributions, regularise_degrees

_TOLERANCE = 1e-6  # of the preconditioned residual

_dot_columns = partial(np.einsum, "pc,pc->c")


class SparseLabelPropagation:
    """`propagate_labels` with `neighbours` and `normalise_mass`, for graphs too large for a dense matrix.

    The harmonic solution is linear in the values of the labelled nodes. Setting k labels therefore takes a solve
    with k right-hand sides, not one for each class. Removing a label takes a full solve.

    Args:
        graph: Its edges are used in both directions.
        t: The heat kernel's width.
    """

    def __init__(self, graph: KnnGraph, t: float) -> None:
        edge_counts, self._destinations, self._distances = symmetrise_graph(graph)
        self._edge_offsets = compute_offsets(edge_counts)
        affinities = np.exp(-self._distances.astype(np.float64) / t)
        self._degrees = regularise_degrees(np.add.reduceat(affinities, self._edge_offsets))[:, None]

        # Nodes with the same number of edges form a dense bucket, which takes one `einsum`.
        self._buckets = []
        for edge_count in np.flatnonzero(np.bincount(edge_counts)):
            nodes = np.flatnonzero(edge_counts == edge_count)
            edges = self._edge_offsets[nodes, None] + np.arange(edge_count)
            self._buckets.append((nodes, self._destinations[edges], affinities[edges]))

        self._labels: Indices = np.full(len(edge_counts), -1, np.intp)
        self._solution_by_class: dict[int, Floats] = {}

    def propagate(self, labels: Indices) -> tuple[list[int], Floats]:
        """Infer label distributions.

        Args:
            labels: Class ids from 0, and -1 where unknown; at least one is known. Shape (node_count,).

        Returns:
            The sorted ids that occur in `labels`, and rows that sum to 1, shape (node_count, class_count).
        """
        is_unlabelled = labels < 0
        classes = sorted(set(labels[~is_unlabelled].tolist()))
        changed_nodes = np.flatnonzero(labels != self._labels)
        if len(changed_nodes) >= len(classes) or is_unlabelled[changed_nodes].any():
            solution = self._solve(labels[:, None] == classes, is_unlabelled)
        else:
            zeros = np.zeros(len(labels))
            solution = np.stack([self._solution_by_class.get(class_id, zeros) for class_id in classes], 1)
            responses = self._solve(np.arange(len(labels))[:, None] == changed_nodes, is_unlabelled)
            solution += responses @ ((labels[changed_nodes, None] == classes) - solution[changed_nodes])
        self._labels = labels.copy()
        self._solution_by_class = dict(zip(classes, solution.T, strict=True))
        return classes, normalise_distributions(solution, is_unlabelled, normalise_mass=True)

    def compute_minimax_distances(self, is_source: Mask) -> Floats:
        """Return the longest edge on each node's best path to a source, or infinity. Shapes are (node_count,)."""
        path_distances: Floats = np.where(is_source, 0, np.inf).astype(self._distances.dtype)
        while True:
            edge_distances = np.maximum(path_distances.take(self._destinations), self._distances)
            relaxed = np.minimum.reduceat(edge_distances, self._edge_offsets)
            if not (relaxed < path_distances).any():
                return path_distances
            path_distances = np.minimum(path_distances, relaxed)

    def _solve(self, boundary_values: Mask, is_unlabelled: Mask) -> Floats:
        """Extend each column of `boundary_values`, shape (node_count, column_count), harmonically.

        Conjugate gradients with a Jacobi preconditioner need about the square root of the paper's iteration count.
        """
        labelled_nodes = np.flatnonzero(~is_unlabelled)

        def multiply_by_affinity(values: Floats) -> Floats:
            products = np.empty_like(values)
            for nodes, neighbours, affinities in self._buckets:
                products[nodes] = np.einsum("pn,pnc->pc", affinities, values.take(neighbours, 0))
            products[labelled_nodes] = 0
            return products

        solution = boundary_values.astype(np.float64)
        residual = multiply_by_affinity(solution)
        direction = np.zeros_like(solution)
        squared_norms = np.ones(solution.shape[1])
        for _ in range(4 * len(solution)):
            preconditioned_residual = residual / self._degrees
            if abs(preconditioned_residual).max(initial=0) < _TOLERANCE:
                break
            previous_squared_norms = squared_norms
            squared_norms = _dot_columns(residual, preconditioned_residual)
            direction *= squared_norms / (previous_squared_norms + TINY)
            direction += preconditioned_residual
            laplacian_direction = direction * self._degrees - multiply_by_affinity(direction)
            step_sizes = squared_norms / (_dot_columns(direction, laplacian_direction) + TINY)
            solution += step_sizes * direction
            residual -= step_sizes * laplacian_direction
        return solution
