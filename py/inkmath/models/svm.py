"""Inference in NumPy for one-against-one support vector machines exported from scikit-learn.

Each function takes standardised features (batch_size, feature_count) and returns logits
(batch_size, class_count) that rank the classes as scikit-learn's decision function does.
"""

import numpy as np

from ..arrays import Floats, compute_offsets, dot_rows
from .layers import Weights
from .validation import check_indices, check_shape

_LOGITS_PER_MARGIN = 4.0


def apply_linear_svm(weights: Weights, features: Floats) -> Floats:
    """Apply one hyperplane for each pair of classes. `normals` lists them in upper-triangle order."""
    class_count = len(weights["intercepts"])
    is_upper_triangle = np.arange(class_count)[:, None] < np.arange(class_count)
    margins = np.zeros((len(features), class_count, class_count), np.float32)
    margins[:, is_upper_triangle] = dot_rows(features, weights["normals"])
    return _convert_margins_to_logits(margins + weights["intercepts"])


def apply_rbf_svm(weights: Weights, features: Floats) -> Floats:
    """Apply one RBF-kernel machine for each pair of classes.

    The support vectors are sorted by class. As in LIBSVM, each has one coefficient against every
    other class, so `dual` has shape (class_count - 1, vector_count).
    """
    cross_terms = dot_rows(features, weights["vectors"]) * 2 - weights["squares"]
    negative_squared_distances = cross_terms - (features**2).sum(1, keepdims=True)
    kernel = np.exp(negative_squared_distances * weights["gamma"])  # (batch_size, vector_count)
    vector_counts = weights["counts"].astype(np.intp)
    class_count = len(vector_counts)
    contributions = np.zeros((len(features), class_count, class_count), np.float32)
    for class_index, start in enumerate(compute_offsets(vector_counts)):
        vectors = slice(start, start + vector_counts[class_index])
        against_others = dot_rows(kernel[:, vectors], weights["dual"][:, vectors])  # (batch_size, class_count - 1)
        contributions[:, class_index, :class_index] = against_others[:, :class_index]
        contributions[:, class_index, class_index + 1 :] = against_others[:, class_index:]
    margins = np.triu(contributions + contributions.transpose(0, 2, 1), 1)
    return _convert_margins_to_logits(margins + weights["intercepts"])


def validate_linear_svm(weights: Weights, feature_count: int) -> int:
    """Check the arrays of `apply_linear_svm`, and return the number of classes."""
    class_count = _validate_intercepts(weights)
    check_shape(weights, "normals", class_count * (class_count - 1) // 2, feature_count)
    return class_count


def validate_rbf_svm(weights: Weights, feature_count: int) -> int:
    """Check the arrays of `apply_rbf_svm`, and return the number of classes."""
    class_count = _validate_intercepts(weights)
    (vector_count,) = check_shape(weights, "squares", None)
    check_indices(weights, "counts", class_count, vector_count + 1)
    check_shape(weights, "vectors", vector_count, feature_count)
    check_shape(weights, "dual", class_count - 1, vector_count)
    check_shape(weights, "gamma", 1)
    return class_count


def _validate_intercepts(weights: Weights) -> int:
    class_count, _ = check_shape(weights, "intercepts", None, None)
    check_shape(weights, "intercepts", class_count, class_count)
    return class_count


def _convert_margins_to_logits(upper_margins: Floats) -> Floats:
    """Rank classes by votes, then by summed margin. `upper_margins` is (batch_size, class_count, class_count)."""
    margins = upper_margins - upper_margins.transpose(0, 2, 1)
    margin_sums = margins.sum(2)
    tie_breakers = margin_sums / (3 * (abs(margin_sums) + 1))
    votes = (margins > 0).sum(2) + tie_breakers
    ranks = votes.argsort(1, kind="stable").argsort(1)
    # Votes carry no confidence, so each rank takes its logit from pairwise coupling of the margins.
    coupled_logits = -np.log(np.exp(np.minimum(-_LOGITS_PER_MARGIN * margins, 60)).sum(2))
    logits: Floats = np.take_along_axis(np.sort(coupled_logits, 1), ranks, 1) + ranks * 1e-4
    return logits
