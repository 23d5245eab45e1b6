"""Batch labelling: label propagation over the k-nearest-neighbour graph of the embeddings."""

import numpy as np

from ..algorithms.knn_graph import build_knn_graph
from ..algorithms.label_propagation import estimate_kernel_width
from ..algorithms.sparse_propagation import SparseLabelPropagation
from ..arrays import Floats, Indices
from .config import BatchLabellingConfig

_MIN_PROBABILITY_RANGE = 1e-6  # a label distribution with a smaller range is a tie


class BatchGraph:
    """The graph of at least two unit `embeddings`, shape (sample_count, width)."""

    def __init__(self, embeddings: Floats) -> None:
        graph = build_knn_graph(embeddings)
        self._propagation = SparseLabelPropagation(graph, estimate_kernel_width(graph))

    def infer_labels(self, labels: Indices) -> tuple[Indices, Floats]:
        """Return each sample's class id, or -1 if no label reaches it, and the confidence. Shapes are (sample_count,).

        Soft labels only choose among the classes that have a labelled sample. The probability that a sample is in
        one of those at all is a sigmoid of its minimax path distance to a labelled sample.

        Args:
            labels: Class ids from 0, and -1 where unknown. A call is faster if few have changed since the last.
        """
        if labels.max() < 0:
            return labels, np.zeros(len(labels))
        classes, distributions = self._propagation.propagate(labels)
        path_distances = self._propagation.compute_minimax_distances(labels >= 0)
        config = BatchLabellingConfig()
        known_class_probabilities = 1 / (1 + np.exp((path_distances - config.radius) / config.transition_width))
        is_decided = (np.ptp(distributions, axis=1) > _MIN_PROBABILITY_RANGE) | (len(classes) == 1)
        is_decided &= known_class_probabilities > 0
        best_classes = np.where(is_decided, np.take(classes, distributions.argmax(1)), -1)
        return best_classes, distributions.max(1) * known_class_probabilities * is_decided
