import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from inkmath import propagate_labels
from inkmath.algorithms.knn_graph import select_nearest_neighbours
from inkmath.algorithms.sparse_propagation import SparseLabelPropagation

EACH_SOLVER = pytest.mark.parametrize("method", ["direct", "iterative"])
KEMPE_TABLE_1 = [
    [0, 12.2173, 11.4545, 8.2100, 13.3168, 12.5839],
    [12.2173, 0, 12.8870, 14.1745, 8.0128, 14.2519],
    [11.4545, 12.8870, 0, 12.5719, 14.2443, 11.0181],
    [8.2100, 14.1745, 12.5719, 0, 13.6796, 13.8002],
    [13.3168, 8.0128, 14.2443, 13.6796, 0, 14.9521],
    [12.5839, 14.2519, 11.0181, 13.8002, 14.9521, 0],
]
KEMPE_TABLE_2 = [*np.eye(3).tolist(), [0.7963, 0.0893, 0.1144], [0.1059, 0.8386, 0.0555], [0.3277, 0.1654, 0.5069]]


def make_spirals():
    radius, targets = np.tile(np.linspace(1, 4, 70), 3), np.repeat(range(3), 70)
    positions = radius * np.exp(1j * (radius * 1.5 + targets * 2 * np.pi / 3))
    points = np.stack([positions.real, positions.imag], 1) + np.random.default_rng(0).normal(0, 0.02, (210, 2))
    return points, targets, np.where(np.arange(210) % 70 == 35, targets, -1)


@EACH_SOLVER
def test_kempe_table_2_is_reproduced_from_table_1(method):
    assert propagate_labels(KEMPE_TABLE_1, [0, 1, 2, -1, -1, -1], 2, method=method).round(4).tolist() == KEMPE_TABLE_2


@EACH_SOLVER
def test_interleaved_spirals_are_separated_where_k_means_fails(method):
    points, targets, labels = make_spirals()
    assert (propagate_labels(cdist(points, points), labels, 0.1, method=method).argmax(1) == targets).all()
    assert adjusted_rand_score(targets, KMeans(3, random_state=0).fit_predict(points)) < 0.2


def test_estimated_kernel_width_is_invariant_to_scale():
    points, targets, labels = make_spirals()
    at_small_scale, at_large_scale = (
        propagate_labels(cdist(points, points) * scale, labels, neighbours=6) for scale in (1e-6, 1e6)
    )
    assert at_small_scale == approx(at_large_scale, abs=1e-6) and (at_small_scale.argmax(1) == targets).all()


def test_sparse_solver_agrees_with_direct_solver():
    points, _, labels = make_spirals()
    distances = cdist(points, points)
    direct = propagate_labels(distances, labels, 0.5, neighbours=14, normalise_mass=True)
    knn_graph = select_nearest_neighbours(distances + np.diag([np.inf] * len(points)), 14)
    assert SparseLabelPropagation(knn_graph, 0.5).propagate(np.array(labels))[1] == approx(direct, abs=2e-3)


def test_incremental_updates_equal_a_full_solve():
    points, _, labels = make_spirals()
    labels = np.array(labels)
    knn_graph = select_nearest_neighbours(cdist(points, points) + np.diag([np.inf] * len(points)), 14)
    incremental = SparseLabelPropagation(knn_graph, 0.5)
    incremental.propagate(labels)
    first, second = np.flatnonzero(labels < 0)[[5, 60]]
    # Add a label, add a class, replace the only label of that class, remove a label, and change nothing.
    for node, label in [(first, 2), (second, 7), (second, 0), (first, -1), (first, -1)]:
        labels[node] = label
        expected_classes, expected = SparseLabelPropagation(knn_graph, 0.5).propagate(labels)
        classes, distributions = incremental.propagate(labels)
        assert classes == expected_classes
        assert distributions == approx(expected, abs=2e-3)


@EACH_SOLVER
@pytest.mark.parametrize("gap", [np.inf, 1e6])
def test_unreachable_nodes_get_a_uniform_distribution(method, gap):
    distances = [[0, 1, gap, gap], [1, 0, gap, gap], [gap, gap, 0, 1], [gap, gap, 1, 0]]
    assert propagate_labels(distances, [0, 1, -1, -1], 1, method=method)[2:] == approx(0.5)
