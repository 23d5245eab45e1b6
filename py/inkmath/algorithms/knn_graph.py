"""k-nearest-neighbour graphs."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, dot_rows, iter_batch_slices

DEFAULT_NEIGHBOUR_COUNT = 10
_BATCH_SIZE = 256  # rows of the distance matrix in memory at a time


class KnnGraph(NamedTuple):
    """Each node's nearest neighbours, in ascending order of distance."""

    indices: Indices  # (node_count, neighbour_count)
    distances: Floats  # (node_count, neighbour_count)


def select_nearest_neighbours(distances: Floats, neighbour_count: int) -> KnnGraph:
    """Select the `neighbour_count` smallest entries in each row of `distances`, or all if there are fewer."""
    neighbour_count = min(neighbour_count, distances.shape[1])
    rows = np.arange(len(distances))[:, None]
    unsorted_indices = distances.argpartition(neighbour_count - 1, 1)[:, :neighbour_count]
    order = distances[rows, unsorted_indices].argsort(1, kind="stable")
    indices = unsorted_indices[rows, order]
    return KnnGraph(indices, distances[rows, indices])


def build_knn_graph(embeddings: Floats, neighbour_count: int = DEFAULT_NEIGHBOUR_COUNT) -> KnnGraph:
    """Find each embedding's nearest neighbours by cosine distance.

    Args:
        embeddings: Unit vectors, shape (sample_count, width), with sample_count at least 2.
        neighbour_count: Reduced to sample_count - 1 if it is larger.
    """
    batches = []
    for batch in iter_batch_slices(len(embeddings), _BATCH_SIZE):
        distances = np.maximum(1 - dot_rows(embeddings[batch], embeddings), 0)
        np.fill_diagonal(distances[:, batch], np.inf)
        batches.append(select_nearest_neighbours(distances, min(neighbour_count, len(embeddings) - 1)))
    return KnnGraph(*map(np.concatenate, zip(*batches, strict=True)))


def symmetrise_graph(graph: KnnGraph) -> tuple[Indices, Indices, Floats]:
    """Add the reverse of every edge, and remove duplicates.

    Returns:
        Each node's edge count (node_count,), then the destination and distance of each edge
        (edge_count,), sorted by source node.
    """
    node_count, neighbour_count = graph.indices.shape
    sources = np.arange(node_count, dtype=np.int64).repeat(neighbour_count)
    destinations = graph.indices.ravel().astype(np.int64)
    edge_keys = np.concatenate([sources * node_count + destinations, destinations * node_count + sources])
    order = edge_keys.argsort(kind="stable")
    order = order[np.diff(edge_keys[order], prepend=-1) > 0]
    sources, destinations = np.divmod(edge_keys[order], node_count)
    distances = np.tile(graph.distances.ravel(), 2)[order]
    return np.bincount(sources.astype(np.intp)), destinations.astype(np.intp), distances
