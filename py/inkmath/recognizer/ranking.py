"""Convert a classifier's logits to ranked candidates under one vocabulary."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..arrays import Floats, select_top_k, softmax
from ..catalogue import JUNK, Vocabulary, load_symbols
from ..catalogue.formula_symbols import resolve_formula_symbol
from ..catalogue.vocabulary import (
    OPEN_VOCABULARIES,
    Usage,
    assign_homoglyphs,
    compute_vocabulary_prior,
    is_standard,
    load_usage,
)
from ..errors import InputError
from ..limits import MAX_VOCABULARY, check_limit
from ..models import Classifier
from .config import RankingConfig
from .results import Candidate, create_candidate

type VocabularyKey = str | tuple[str, ...]
"""A vocabulary in hashable form: its name, or its entries."""

_EXCLUDED_LOGIT = -1e4
_MIN_SWAPPED_SCORE = 1e-3
_NEGLIGIBLE_SCORE = 1e-8  # results are rounded to six decimals


def create_vocabulary_key(vocabulary: Vocabulary) -> VocabularyKey:
    """Validate a caller's `vocabulary` and return its hashable form."""
    if vocabulary is None:
        return "default"
    if isinstance(vocabulary, str):
        return vocabulary
    entries = tuple(vocabulary) if isinstance(vocabulary, Iterable) else (vocabulary,)
    check_limit(len(entries), MAX_VOCABULARY, "entries in a vocabulary")
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError("a vocabulary is a name, or a list of commands or characters")
    return entries


class Ranking:
    """The prior and the label set of one vocabulary.

    Attributes:
        labels: The classifier's classes, then the `extra_labels` that are not among them.
        allowed: Shape (label_count,): whether the vocabulary has each label.
        groups: Shape (label_count,): each label's homoglyph group index.
        log_prior: Shape (class_count,): added to the classifier's logits.
        label_indices: Shape (class_count,): the label to which each class's probability is added.
    """

    def __init__(
        self, classifier: Classifier, vocabulary: VocabularyKey, extra_labels: Sequence[str], config: RankingConfig
    ) -> None:
        classes = classifier.classes
        is_open = vocabulary in OPEN_VOCABULARIES
        is_listed = not isinstance(vocabulary, str)
        self.labels = list(dict.fromkeys([*classes, *extra_labels]))
        self.index_by_label = {label: index for index, label in enumerate(self.labels)}

        prior = compute_vocabulary_prior(vocabulary, self.labels)
        if is_open:  # an open vocabulary includes the user's own symbols
            prior |= {label: 1 / len(prior) for label in self.labels if label not in load_symbols()}
        prior.pop(JUNK, None)
        self.allowed = np.array([label in prior for label in self.labels])
        if not self.allowed.any():
            raise InputError("the model knows none of the vocabulary's symbols")
        self._allowed_indices = np.flatnonzero(self.allowed)
        self._allowed_factors = self.allowed.astype(np.float32)
        self.label_indices = np.arange(len(classes))
        if is_listed:
            prior = self._pool_homoglyphs(classes, prior)
        self._pooled_classes = np.flatnonzero(self.label_indices != np.arange(len(classes)))

        prior[JUNK] = config.junk_prior
        class_prior = np.array([prior.get(label, 0) for label in classes], np.float32)
        log_prior = 0 if classifier.has_own_prior else np.log(class_prior + 1e-30)
        self.log_prior = np.where(class_prior > 0, log_prior, _EXCLUDED_LOGIT).astype(np.float32)

        self._logit_bonuses = np.zeros(len(classes), np.float32)
        if (is_open or is_listed) and not classifier.has_own_prior:
            usage = load_usage()
            is_common = [usage.get(label, Usage()).is_common for label in classes]
            self._logit_bonuses[is_common] = config.common_symbol_logit_bonus

        symbols = [resolve_formula_symbol(label) for label in self.labels]
        group_indices: dict[str, int] = {}
        self.groups = np.array([group_indices.setdefault(symbol.group, len(group_indices)) for symbol in symbols])
        self._group_count = len(group_indices)
        self._standard_homoglyphs = {
            index: self.index_by_label[symbol.group]
            for index, symbol in enumerate(symbols)
            if is_open
            and symbol.group in prior
            and symbol.group in self.index_by_label
            and not is_standard(symbol)
            and is_standard(resolve_formula_symbol(symbol.group))
        }

    def _pool_homoglyphs(self, classes: Sequence[str], prior: dict[str, float]) -> dict[str, float]:
        """Point `label_indices` of unlisted homoglyphs at listed classes, and return a prior that includes them."""
        targets = assign_homoglyphs(label for label in classes if label in prior)
        for index, label in enumerate(classes):
            self.label_indices[index] = self.index_by_label[targets.get(label, label)]
        return compute_vocabulary_prior([*prior, *targets], self.labels)

    def compute_scores(self, logits: Floats) -> Floats:
        """Convert `logits`, shape (input_count, class_count), to scores of shape (input_count, label_count).

        Each row sums to 1 minus the probability that the input is junk.
        """
        logits = logits + self.log_prior
        for row in logits:
            best_class = row.argmax()
            row[best_class] += self._logit_bonuses[best_class]
        scores = softmax(logits)
        if extra_label_count := len(self.labels) - scores.shape[1]:
            scores = np.concatenate([scores, np.zeros((len(scores), extra_label_count), np.float32)], 1)
        if len(self._pooled_classes):
            np.add.at(scores.T, self.label_indices[self._pooled_classes], scores.T[self._pooled_classes])
        scores *= self._allowed_factors
        return scores

    def prefer_standard(self, scores: Floats) -> None:
        """Swap entries of `scores`, shape (label_count,), so that a standard command outranks its homoglyphs.

        The input cannot distinguish them, and the standard command needs no package.
        """
        for index in (scores > _MIN_SWAPPED_SCORE).nonzero()[0].tolist():
            standard_index = self._standard_homoglyphs.get(index)
            if standard_index is not None and scores[standard_index] < scores[index]:
                scores[standard_index], scores[index] = scores[index], scores[standard_index]

    def select_candidates(self, scores: Floats, top: int) -> list[Candidate]:
        """Return the `top` allowed labels for one input's `scores`, shape (label_count,)."""
        # Few labels have a score that is not negligible, so the others are sorted only if `top` reaches them.
        indices = (scores > _NEGLIGIBLE_SCORE).nonzero()[0]
        group_totals = np.bincount(self.groups[indices], scores[indices], self._group_count)
        indices = indices[self.allowed[indices]]
        if len(indices) < top:
            indices = self._allowed_indices
        indices = indices[select_top_k(scores[indices], top)]
        score_pairs = np.minimum((scores[indices], group_totals[self.groups[indices]]), 1).round(6).tolist()
        labels = [self.labels[index] for index in indices.tolist()]
        return list(map(create_candidate, labels, *score_pairs, strict=True))
