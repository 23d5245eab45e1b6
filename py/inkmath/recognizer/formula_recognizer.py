"""The formula pipeline shared by ink and images: parse, fuse scores, then apply the gallery and the pins."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, softmax
from ..formula.parser import FormulaParser, Parse, Primitives
from ..formula.pins import resolve_pins
from ..formula.segmentation import Segment
from ..gallery.teaching import SupportSet
from ..inputs import Input
from ..models import Model
from .alternatives import Hypothesis, propose_hypotheses
from .config import ImageFormulaConfig, InkFormulaConfig
from .formula_assembly import assemble_formula_result, rank_candidates
from .ranking import Ranking, VocabularyKey
from .results import Candidate, FormulaResult
from .score_fusion import EXCLUDED_LOGIT, ScoreFusion
from .symbol_recognizer import SymbolRecognizer

_ALTERNATIVE_LABEL_COUNT = 3  # candidates of a symbol that alternatives of the formula may use
_MIN_PROBABILITY = 1e-6


class FormulaRecognizer(ABC):
    """Recognises a formula with the networks of `model` and the single-symbol recogniser of the same input type."""

    is_typeset: bool

    def __init__(
        self, model: Model, symbol_recognizer: SymbolRecognizer, config: InkFormulaConfig | ImageFormulaConfig
    ) -> None:
        parser = FormulaParser(model, config.parser)
        self.parser = parser
        self.symbol_recognizer = symbol_recognizer
        self._classes = tuple(parser.classes)
        self.fusion = ScoreFusion(self._classes, symbol_recognizer.classifier.classes, config.fusion)
        self._calibration = config.calibration

    @abstractmethod
    def extract_primitives(self, source: Any) -> tuple[Primitives, Parse | None]:
        """Return the primitives of `source`, and their unconstrained parse if choosing them required one."""

    @abstractmethod
    def compute_shape_probabilities(self, logits: Floats, scores: Floats, ranking: Ranking) -> Floats:
        """Return the classifier's probabilities over the parser's classes, shape (symbol_count, parser_class_count).

        Args:
            logits: The classifier's logits, shape (symbol_count, classifier_class_count).
            scores: The same under the vocabulary's prior, shape (symbol_count, label_count).
            ranking: Defines the labels.
        """

    def rescore_jointly(
        self,
        scores: Floats,
        primitives: Primitives,
        parse: Parse,
        pinned_labels: Sequence[str | None],
        ranking: Ranking,
    ) -> Floats:
        """Return `scores`, shape (symbol_count, label_count), adjusted for similar symbols. By default, unchanged."""
        return scores

    def recognize(self, source: Input, vocabulary: VocabularyKey, top: int, pins: Iterable[Any]) -> FormulaResult:
        """Recognise `source`, with `top` candidates for each symbol."""
        return self.recognize_hypotheses(source, vocabulary, top, pins)[0]

    def recognize_hypotheses(
        self, source: Input, vocabulary: VocabularyKey, top: int, pins: Iterable[Any]
    ) -> tuple[FormulaResult, list[Hypothesis]]:
        """Return the result of `recognize`, and the readings behind it: its own first, then its alternatives'."""
        primitives, parse = self.extract_primitives(source)
        pinned_segments = resolve_pins(pins, primitives.ids, primitives.boxes)
        extra_labels = self._classes + self._find_unknown_labels(pinned_segments.values())
        ranking, support_set = self.symbol_recognizer.prepare_vocabulary(vocabulary, extra_labels)
        label_indices = self.fusion.get_label_indices(ranking)
        if not parse or pinned_segments or label_indices.min() < 0:
            logit_bias = partial(self._compute_logit_bias, label_indices, pinned_segments)
            parse = self.parser.parse(primitives, logit_bias, list(pinned_segments))

        scores = self._compute_label_scores(primitives, parse, ranking, support_set, not isinstance(vocabulary, str))
        pinned_labels = [pinned_segments.get(segment) for segment in parse.segments]
        scores = self.rescore_jointly(scores, primitives, parse, pinned_labels, ranking)

        candidates = [
            rank_candidates(symbol_scores, pinned_label, ranking, max(top, _ALTERNATIVE_LABEL_COUNT))
            for symbol_scores, pinned_label in zip(scores, pinned_labels, strict=True)
        ]
        score = self._compute_score(parse, [ranked[0] for ranked in candidates])
        hypotheses = propose_hypotheses(parse, candidates, [ranking.labels[index] for index in label_indices.tolist()])
        top_candidates = [ranked[:top] for ranked in candidates]
        result = assemble_formula_result(parse, primitives, top_candidates, score, hypotheses, self.is_typeset)
        best_hypothesis = Hypothesis(1, parse.segments, [ranked[0].id for ranked in candidates], parse.layout.edges)
        return result, [best_hypothesis, *hypotheses]

    def _compute_label_scores(
        self,
        primitives: Primitives,
        parse: Parse,
        ranking: Ranking,
        support_set: SupportSet | None,
        is_listed_vocabulary: bool,
    ) -> Floats:
        """Fuse the parser's labels with the classifier's and the gallery's. Returns (symbol_count, label_count)."""
        shape_probabilities = softmax(parse.label_log_probs)
        classifier_scores = np.zeros((len(parse.segments), len(ranking.labels)), np.float32)
        # The gallery and a listed vocabulary may hold symbols that the parser confidently takes for others.
        min_uncertainty = 0 if support_set or is_listed_vocabulary else self.fusion.config.min_uncertainty
        rows = np.flatnonzero(1 - shape_probabilities.max(1) >= min_uncertainty)
        if len(rows):
            inputs = primitives.extract_inputs([parse.segments[row] for row in rows.tolist()])
            logits, embeddings = self.symbol_recognizer.predict(inputs)
            classifier_scores[rows] = ranking.compute_scores(logits)
            shape_probabilities[rows] = self.compute_shape_probabilities(logits, classifier_scores[rows], ranking)
        scores = self.fusion.fuse_scores(
            parse.label_log_probs, shape_probabilities, classifier_scores, ranking, is_listed_vocabulary
        )
        if support_set:
            apply_support_set = partial(self.symbol_recognizer.apply_support_set, support_set)
            scores = np.array(list(map(apply_support_set, scores, embeddings, strict=True)))
        return scores

    def _compute_score(self, parse: Parse, best_candidates: Sequence[Candidate]) -> float:
        """Return the calibrated probability that the segmentation, every label and the layout are all correct."""
        max_label_score = 1 - self.fusion.config.classifier_only_fraction
        label_probability = math.prod(min(candidate.score / max_label_score, 1) for candidate in best_candidates)
        probability = label_probability * math.exp(parse.segmentation_log_prob + parse.layout.log_prob)
        probability = min(max(probability, _MIN_PROBABILITY), 1 - _MIN_PROBABILITY)
        logit = self._calibration.slope * math.log(probability / (1 - probability)) + self._calibration.intercept
        return 1 / (1 + math.exp(-logit))

    def _compute_logit_bias(
        self, label_indices: Indices, pinned_segments: Mapping[Segment, str | None], segments: Sequence[Segment]
    ) -> Floats:
        """Exclude the classes outside the vocabulary, and for a pinned segment every class but its label."""
        vocabulary_bias = np.where(label_indices < 0, EXCLUDED_LOGIT, 0).astype(np.float32)
        bias = np.tile(vocabulary_bias, (len(segments), 1))
        for index, segment in enumerate(segments):
            label = pinned_segments.get(segment)
            if label in self._classes:
                bias[index] = np.where(np.array(self._classes) == label, 0, EXCLUDED_LOGIT)
        return bias

    def _find_unknown_labels(self, labels: Iterable[str | None]) -> tuple[str, ...]:
        """Return those of `labels` that are classes of neither the parser nor the classifier."""
        unknown_labels = set(filter(None, labels)).difference(self._classes, self.symbol_recognizer.classifier.classes)
        return tuple(sorted(unknown_labels))
