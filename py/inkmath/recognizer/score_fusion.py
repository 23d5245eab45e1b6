"""Combine the layout network's label probabilities, which use context, with the single-symbol classifier's."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..catalogue.formula_symbols import ACCENTS, get_plain_label, resolve_formula_symbol
from .config import FusionConfig
from .ranking import Ranking

EXCLUDED_LOGIT = -40.0


class ScoreFusion:
    """Maps between three label sets: the parser's classes, the classifier's classes and a ranking's labels.

    Attributes:
        classifier_indices: Shape (parser_class_count,): each parser class's index in the classifier, or -1.
    """

    def __init__(self, parser_classes: Sequence[str], classifier_classes: Sequence[str], config: FusionConfig) -> None:
        self.config = config
        self._parser_classes = parser_classes
        index_by_label = {label: index for index, label in enumerate(classifier_classes)}
        self.classifier_indices = np.array([index_by_label.get(get_plain_label(label), -1) for label in parser_classes])
        self._cached_label_indices: tuple[Ranking, Indices] | None = None

    def get_label_indices(self, ranking: Ranking) -> Indices:
        """Return each parser class's index in `ranking.labels`: its own, an allowed homoglyph's, or -1."""
        if not self._cached_label_indices or self._cached_label_indices[0] is not ranking:
            indices = np.array([_find_allowed_index(label, ranking) for label in self._parser_classes])
            self._cached_label_indices = ranking, indices
        return self._cached_label_indices[1]

    def get_classifier_mask(self, ranking: Ranking) -> Mask:
        """Return whether each parser class is a classifier class that `ranking` allows."""
        mask: Mask = (self.classifier_indices >= 0) & ranking.allowed[self.classifier_indices]
        return mask

    def fuse_scores(
        self,
        context_log_probs: Floats,
        shape_probabilities: Floats,
        classifier_scores: Floats,
        ranking: Ranking,
        is_listed_vocabulary: bool,
    ) -> Floats:
        """Return the fused scores, shape (symbol_count, label_count).

        Args:
            context_log_probs: From the layout network, shape (symbol_count, parser_class_count).
            shape_probabilities: From the classifier, shape (symbol_count, parser_class_count).
            classifier_scores: From the classifier, shape (symbol_count, label_count).
            ranking: Defines the labels.
            is_listed_vocabulary: Whether the caller listed the symbols. Those that are not parser classes then keep
                their whole classifier score.
        """
        config = self.config
        label_indices = self.get_label_indices(ranking)
        shape_log_probs = np.log(shape_probabilities + 1e-6) * (self.classifier_indices >= 0)
        log_ratios = (shape_log_probs - context_log_probs).clip(-config.max_log_ratio, config.max_log_ratio)
        logits = context_log_probs + config.classifier_weight * log_ratios * ranking.allowed[self.classifier_indices]
        shifted_logits = np.maximum(logits - logits.max(1, keepdims=True), -60)  # denormal numbers are slow
        weights = np.exp(shifted_logits) * (label_indices >= 0)
        probabilities = weights / (weights.sum(1, keepdims=True) + 1e-30)
        scores = np.zeros_like(classifier_scores)
        np.add.at(scores.T, label_indices, probabilities.T)
        if is_listed_vocabulary:
            classifier_only_scores = classifier_scores.copy()
            classifier_only_scores[:, label_indices[label_indices >= 0]] = 0
            fused: Floats = scores * (1 - classifier_only_scores.sum(1, keepdims=True)) + classifier_only_scores
            return fused
        return scores * (1 - config.classifier_only_fraction) + classifier_scores * config.classifier_only_fraction


def _find_allowed_index(label: str, ranking: Ranking) -> int:
    plain_label = get_plain_label(label)
    variants = [label] if label in ACCENTS else [label, plain_label, resolve_formula_symbol(plain_label).group]
    for variant in variants:
        index = ranking.index_by_label.get(variant, -1)
        if index >= 0 and ranking.allowed[index]:
            return index
    return -1
