"""Metrics for single symbols. Ranks count commands, not homoglyph groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, iter_batch_slices
from ..catalogue import JUNK
from ..recognizer import Recognizer
from ..recognizer.image_symbols import ImageSymbolRecognizer
from ..recognizer.ranking import VocabularyKey
from ..recognizer.symbol_recognizer import SymbolRecognizer

# From the slide "Ambiguous classes" of Davila, Ludi and Zanibbi (2014).
AMBIGUOUS_CLASSES = (
    {"X", "x", "\\times"},
    {"1", "|", "(", ")", ","},
    {",", ")", "\\prime", "/"},
    {"C", "c"},
    {"P", "p"},
    {"V", "v"},
    {"S", "s"},
    {"9", "q"},
    {"0", "o"},
)
_BATCH_SIZE = 512
_CALIBRATION_BIN_COUNT = 15
_UNRANKED = 1 << 20  # the rank of a target that the model cannot predict


@dataclass(frozen=True)
class SymbolMetrics:
    """The result for each input. Every array has shape (input_count,)."""

    targets: list[str]
    predictions: list[str]
    ranks: Indices  # of the target, from 0
    group_scores: Floats  # of the top homoglyph group
    group_correct: Floats  # 1 if that group holds the target, else 0

    def compute_top_k_accuracy(self, count: int) -> float:
        """Return the percentage of inputs whose target is among the top `count` predictions."""
        return float((self.ranks < count).mean() * 100)

    def count_confusions(self) -> Counter[tuple[str, str]]:
        """Return the confusion matrix, by (target, prediction)."""
        return Counter(zip(self.targets, self.predictions, strict=True))

    def compute_class_accuracies(self) -> dict[str, float]:
        """Return the top-1 percentage of each target label."""
        confusion = self.count_confusions()
        return {label: confusion[label, label] / count * 100 for label, count in sorted(Counter(self.targets).items())}

    def compute_lenient_accuracy(self) -> float:
        """Return the top-1 percentage, counting a confusion within one of `AMBIGUOUS_CLASSES` as correct."""
        correct_count = sum(
            count
            for (target, prediction), count in self.count_confusions().items()
            if target == prediction or any({target, prediction} <= classes for classes in AMBIGUOUS_CLASSES)
        )
        return correct_count / len(self.targets) * 100

    def compute_calibration_error(self) -> float:
        """Return the expected calibration error of `group_scores`, over bins of equal width."""
        bins = np.minimum((self.group_scores * _CALIBRATION_BIN_COUNT).astype(int), _CALIBRATION_BIN_COUNT - 1)
        return float(abs(np.bincount(bins, self.group_correct - self.group_scores)).sum() / len(bins))

    def summarise(self) -> dict[str, float]:
        """Return the input count, the accuracies as percentages, and the calibration error."""
        accuracies = {f"top-{count}": self.compute_top_k_accuracy(count) for count in (1, 5, 10)}
        accuracies["mean per class"] = float(np.mean(list(self.compute_class_accuracies().values())))
        accuracies["ambiguous forgiven"] = self.compute_lenient_accuracy()
        return {
            "symbols": len(self.targets),
            **{name: round(accuracy, 2) for name, accuracy in accuracies.items()},
            "calibration error": round(self.compute_calibration_error(), 3),
        }


def compute_symbol_metrics(
    recognizer: Recognizer, inputs: Sequence[Any], targets: Sequence[str], vocabulary: VocabularyKey = "default"
) -> SymbolMetrics:
    """Score drawings and images, in any mix. Junk is a possible prediction only if some ground truth is junk."""
    batches: dict[SymbolRecognizer, list[int]] = {}
    for index, source in enumerate(inputs):
        symbol_recognizer = recognizer.get_symbol_recognizer(source)
        if isinstance(symbol_recognizer, ImageSymbolRecognizer):
            symbol_recognizer = symbol_recognizer.get_handwriting_recognizer(source) or symbol_recognizer
        batches.setdefault(symbol_recognizer, []).append(index)
    batch_metrics = [
        _score_one_type(
            symbol_recognizer, [inputs[index] for index in indices], [targets[index] for index in indices], vocabulary
        )
        for symbol_recognizer, indices in batches.items()
    ]
    order = np.argsort(np.concatenate(list(batches.values())))
    predictions = [label for metrics in batch_metrics for label in metrics.predictions]
    return SymbolMetrics(
        list(targets),
        [predictions[index] for index in order],
        np.concatenate([metrics.ranks for metrics in batch_metrics])[order],
        np.concatenate([metrics.group_scores for metrics in batch_metrics])[order],
        np.concatenate([metrics.group_correct for metrics in batch_metrics])[order],
    )


def _score_one_type(
    symbol_recognizer: SymbolRecognizer, inputs: Sequence[Any], targets: Sequence[str], vocabulary: VocabularyKey
) -> SymbolMetrics:
    """Score inputs that are all drawings, all typeset images or all handwritten images."""
    has_junk = JUNK in targets
    predictions, ranks, top_group_scores, is_group_correct = [], [], [], []
    for batch in iter_batch_slices(len(inputs), _BATCH_SIZE):
        batch_scores, ranking = symbol_recognizer.compute_scores(inputs[batch], vocabulary)
        if has_junk and JUNK in ranking.index_by_label:
            batch_scores[:, ranking.index_by_label[JUNK]] = 1 - batch_scores.sum(1)
        for scores, target in zip(batch_scores, targets[batch], strict=True):
            target_index = ranking.index_by_label.get(target)
            group_scores = np.bincount(ranking.groups, scores)
            predictions.append(ranking.labels[scores.argmax()])
            ranks.append(_compute_rank(scores, target_index))
            top_group_scores.append(group_scores.max())
            is_group_correct.append(target_index is not None and group_scores.argmax() == ranking.groups[target_index])
    return SymbolMetrics(
        list(targets), predictions, np.array(ranks), np.array(top_group_scores), np.array(is_group_correct, float)
    )


def _compute_rank(scores: Floats, index: int | None) -> int:
    """Return the position of `index` in descending order of `scores`. Ties keep index order."""
    if index is None or not scores[index] > 0:
        return _UNRANKED
    return int((scores > scores[index]).sum() + (scores[:index] == scores[index]).sum())
