"""Inference in NumPy for random forests and boosted trees exported from scikit-learn.

The nodes of all trees are concatenated in preorder, so a node's left child is the next node.
`right_steps` is the offset to its right child, and 0 for a leaf. Each leaf has `leaf_sizes`
entries in `leaf_classes` and `leaf_votes`.
"""

import numpy as np

from ..arrays import Floats, Indices, compute_offsets, concatenate_ranges
from .layers import Weights
from .validation import InvalidModelError, check_indices, check_shape

_MAX_TREE_DEPTH = 1000


def add_leaf_offsets(weights: Weights) -> Weights:
    """Return `weights` with `leaf_starts`. Files store only the sizes, which compress far better."""
    return {**weights, "leaf_starts": compute_offsets(weights["leaf_sizes"].astype(np.intp))}


def apply_tree_ensemble(weights: Weights, features: Floats) -> Floats:
    """Return the log of each class's fraction of the vote, shape (batch_size, class_count).

    Args:
        weights: The result of `add_leaf_offsets`.
        features: Standardised, shape (batch_size, feature_count).
    """
    class_count = int(weights["class_count"][0])
    leaves = _find_leaves(weights, features).ravel()
    leaf_sizes = weights["leaf_sizes"][leaves].astype(np.intp)
    entries = concatenate_ranges(weights["leaf_starts"][leaves], leaf_sizes)
    sample_indices = (np.arange(len(leaves)) // len(weights["roots"])).repeat(leaf_sizes)
    flat_indices = sample_indices * class_count + weights["leaf_classes"][entries]
    votes = np.bincount(flat_indices, weights["leaf_votes"][entries], len(features) * class_count)
    logits: Floats = np.log(votes.reshape(-1, class_count).astype(np.float32) + 1e-4)
    return logits


def validate_tree_ensemble(weights: Weights, feature_count: int) -> int:
    """Check the stored arrays of an ensemble, and return the number of classes."""
    (entry_count,) = check_shape(weights, "leaf_votes", None)
    (node_count,) = check_shape(weights, "thresholds", None)
    check_shape(weights, "class_count", 1)
    class_count = int(weights["class_count"][0])
    check_indices(weights, "roots", None, node_count)
    check_indices(weights, "features", node_count, feature_count)
    check_indices(weights, "right_steps", node_count, node_count)
    check_indices(weights, "leaf_sizes", node_count, class_count + 1)
    check_indices(weights, "leaf_classes", entry_count, class_count)
    if (np.arange(node_count) + weights["right_steps"]).max() >= node_count:
        raise InvalidModelError(f"array 'right_steps' points past the last of {node_count} nodes")
    if weights["leaf_sizes"].sum() != entry_count:
        raise InvalidModelError(f"array 'leaf_sizes' must sum to {entry_count}, the length of 'leaf_votes'")
    return class_count


def _find_leaves(weights: Weights, features: Floats) -> Indices:
    """Return the leaf that each sample reaches in each tree, shape (batch_size, tree_count)."""
    nodes: Indices = np.tile(weights["roots"].astype(np.intp), (len(features), 1))
    sample_indices = np.arange(len(features))[:, None]
    for _ in range(_MAX_TREE_DEPTH):
        right_steps = weights["right_steps"][nodes].astype(np.intp)
        if not right_steps.any():
            return nodes
        left_steps = np.minimum(right_steps, 1)
        goes_left = features[sample_indices, weights["features"][nodes]] <= weights["thresholds"][nodes]
        nodes += np.where(goes_left, left_steps, right_steps)
    raise InvalidModelError(f"a tree is deeper than {_MAX_TREE_DEPTH} levels")
