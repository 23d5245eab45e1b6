"""The reference glyphs of each class: shape context matching, and label propagation from the matches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..algorithms.label_propagation import solve_harmonic_system
from ..arrays import Bytes, Floats, Indices, Points, select_top_k
from ..features.shape_context import compute_shape_contexts, match_shapes
from ..image.point_sampling import sample_edge_points
from .config import ReferenceMatchingConfig

_DEFAULT_CONFIG = ReferenceMatchingConfig()


class ReferenceMatch(NamedTuple):
    """The result of matching a query shape with one reference glyph."""

    points: Points  # (point_count,): of the reference
    distance: float
    correspondences: Indices  # (point_count,): as returned by `match_shapes`


def compute_soft_labels(
    matches: Sequence[ReferenceMatch],
    match_classes: Indices,
    classes: Indices,
    config: ReferenceMatchingConfig = _DEFAULT_CONFIG,
) -> Floats:
    """Propagate labels from the matched references to the query, with equal mass for each class.

    Args:
        matches: The query's match with each reference.
        match_classes: The class index of each reference, shape (match_count,).
        classes: The class indices to score, shape (class_count,).
        config: Supplies the kernel width.

    Returns:
        The query's label distribution, shape (class_count,).
    """
    distances = np.array([match.distance for match in matches])
    edge_weights = np.exp((distances.min() - distances) / config.kernel_width)
    membership = match_classes[:, None] == classes  # (match_count, class_count)
    label_affinity = edge_weights @ (membership / np.maximum(membership.sum(0), 1))
    soft_labels: Floats = solve_harmonic_system(np.zeros((1, 1)), label_affinity[None])[0]
    return soft_labels


class ReferenceGlyphs:
    """The contour points of a few rendered glyphs for each class.

    Args:
        points: Shape (reference_count, point_count, 2).
        classes: The class index of each reference, shape (reference_count,).
        config: The tuned constants.
    """

    def __init__(self, points: Bytes, classes: Indices, config: ReferenceMatchingConfig = _DEFAULT_CONFIG) -> None:
        self.points = (points[..., 0] + 1j * points[..., 1]).astype(np.complex64)
        self.classes = classes.reshape(len(points)).astype(np.intp)
        self.config = config

    def match_classes(self, points: Points, classes: Indices) -> tuple[Indices, list[ReferenceMatch]]:
        """Match the query `points` with every reference of `classes`. Returns each reference's class and match."""
        indices = np.flatnonzero((self.classes[:, None] == classes).any(1))
        query_contexts = compute_shape_contexts(points)
        matches = [
            ReferenceMatch(reference, *match_shapes(query_contexts, compute_shape_contexts(reference)))
            for reference in self.points[indices]
        ]
        return self.classes[indices], matches

    def rescore_shortlist(self, scores: Floats, intensity: Floats) -> None:
        """Redistribute the total score of the top classes according to their shape context distances.

        Args:
            scores: The classifier's scores, shape (class_count,). Modified in place.
            intensity: The query glyph, shape (height, width).
        """
        config = self.config
        shortlist = select_top_k(scores, config.shortlist_size)
        shortlist = shortlist[scores[shortlist] > scores.max() * config.min_relative_score]
        if len(shortlist) < 2:
            return
        match_classes, matches = self.match_classes(sample_edge_points(intensity), shortlist)
        soft_labels = compute_soft_labels(matches, match_classes, shortlist, config)
        fused_scores = scores[shortlist] * (soft_labels + config.soft_label_offset) ** config.soft_label_exponent
        scores[shortlist] = fused_scores * (scores[shortlist].sum() / fused_scores.sum())
