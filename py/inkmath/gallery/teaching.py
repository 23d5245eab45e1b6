"""Rescore a classifier's prediction with the examples that the user has taught.

The query and its nearest examples form a small graph. Each unlabelled node also has an edge to a "dongle" node that
holds the classifier's scores for it (Zhu, Ghahramani and Lafferty, 2003). Label propagation on that graph gives the
new scores. The cost is one product with the examples' embeddings, and a linear solve of bounded size.
"""

from typing import NamedTuple

import numpy as np

from ..algorithms.label_propagation import solve_harmonic_system
from ..arrays import Floats, Indices, dot_rows, select_top_k
from .config import KernelConfig


class SupportSet(NamedTuple):
    """A gallery's examples of one input type, embedded and scored by one model."""

    embeddings: Floats  # (example_count, width): unit vectors
    labels: Indices  # (example_count,): label indices, or -1 if unlabelled
    counts: Indices  # (example_count,): the number of examples with the same label
    predicted_classes: Indices  # (example_count, k): the classifier's top classes
    predicted_scores: Floats  # (example_count, k): their scores
    classifier_weights: Floats  # (label_count,): the factor on the classifier's score for each label
    class_count: int  # label indices below this are the classifier's classes


def rescore_with_support_set(
    scores: Floats, embedding: Floats, support_set: SupportSet, config: KernelConfig
) -> Floats:
    """Return the scores of one query after label propagation, shape (label_count,).

    Args:
        scores: The classifier's scores for the query, shape (label_count,).
        embedding: The query's unit vector, shape (width,).
        support_set: The gallery's examples.
        config: The tuned constants.
    """
    similarities = dot_rows(support_set.embeddings, embedding[None])[:, 0]
    neighbours = select_top_k(similarities, config.neighbour_count)
    is_labelled = support_set.labels[neighbours] >= 0
    labelled, unlabelled = neighbours[is_labelled], neighbours[~is_labelled]
    labels = support_set.labels[labelled]

    # The node order is: the query, the unlabelled neighbours, the labelled neighbours.
    nodes = np.concatenate([embedding[None], support_set.embeddings[unlabelled], support_set.embeddings[labelled]])
    unlabelled_count = len(unlabelled) + 1
    node_similarities = dot_rows(nodes[:unlabelled_count], nodes).astype(np.float64)
    affinity = np.exp((node_similarities + (config.radius - 1)) / config.kernel_width)
    is_known_label = labels < support_set.class_count
    label_scores = np.where(is_known_label, scores[labels] + config.min_score, config.unknown_label_score)
    count_weights = support_set.counts[labelled] ** -config.class_count_exponent
    example_weights = label_scores**config.label_score_exponent * count_weights

    # Each dongle node and each labelled neighbour is a class of its own, which keeps the linear system small.
    identity = np.eye(unlabelled_count)
    unlabelled_affinity = affinity[:, :unlabelled_count] * (1 - identity) * config.unlabelled_weight
    label_affinity = np.concatenate([identity, affinity[:, unlabelled_count:] * example_weights], 1)
    if len(unlabelled):
        node_weights = solve_harmonic_system(unlabelled_affinity, label_affinity)[0]
    else:  # the solution for one unlabelled node
        node_weights = label_affinity[0] / label_affinity.sum()

    unlabelled_votes = support_set.predicted_scores[unlabelled] * node_weights[1:unlabelled_count, None]
    votes = np.concatenate([node_weights[unlabelled_count:], unlabelled_votes.ravel()])
    vote_labels = np.concatenate([labels, support_set.predicted_classes[unlabelled].ravel()])
    # A class's examples replace a fraction of the classifier's score for it. The total is then restored.
    classifier_scores = scores * node_weights[0] * support_set.classifier_weights
    result: Floats = classifier_scores + np.bincount(vote_labels, votes, len(scores))
    result *= (scores.sum() * node_weights[0] + votes.sum()) / (result.sum() + 1e-30)
    return result
