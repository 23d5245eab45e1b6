"""The single-symbol pipeline shared by ink and images: classify, rank, then rescore with the gallery."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, dot_rows, iter_batch_slices, softmax
from ..gallery import Gallery
from ..gallery.teaching import SupportSet, rescore_with_support_set
from ..image import IntensityImage
from ..inputs import Input
from ..models import Classifier, ClassifierOutput, Model
from ..models.validation import check_shape
from .config import ModeConfig, SymbolConfig
from .embedded_gallery import EmbeddedGallery
from .mode_classifier import predict_formula_probabilities
from .ranking import Ranking, VocabularyKey
from .results import SymbolResult

BATCH_SIZE = 128  # bounds the memory use in the browser
_MAX_CACHED_VOCABULARIES = 8


class PreparedVocabulary(NamedTuple):
    """What scoring needs for one vocabulary and one revision of the gallery."""

    ranking: Ranking
    support_set: SupportSet | None  # None if the gallery has no labelled example in the vocabulary


class SymbolPrediction(NamedTuple):
    """The result of symbol mode for one input, and the probability that it is in fact several symbols."""

    result: SymbolResult
    formula_probability: float


class SymbolRecognizer(ABC):
    """Recognises single symbols of one input type. Changes to `gallery` take effect on the next call."""

    accepts_images: bool

    def __init__(self, model: Model, gallery: Gallery, config: SymbolConfig) -> None:
        self.classifier = Classifier(model)
        self.gallery = gallery
        self.config = config
        self._kernel = config.teaching.with_style if self.classifier.has_style else config.teaching.without_style
        self._embedded_gallery = EmbeddedGallery(
            gallery, self.classifier, self.extract_features, self.accepts_example, BATCH_SIZE
        )
        self._gallery_revision = -1
        self._vocabulary_cache: dict[tuple[VocabularyKey, tuple[str, ...]], PreparedVocabulary] = {}
        feature_count = self.extract_features([self._create_dummy_input()]).shape[1]
        check_shape(model.arrays, "mean", feature_count)

    @abstractmethod
    def _create_dummy_input(self) -> Any:
        """Return a minimal input, from which the feature count is measured."""

    @abstractmethod
    def extract_features(self, inputs: Sequence[Any]) -> Floats:
        """Return the classifier's input, shape (input_count, feature_count)."""

    def rescore_shortlist(self, scores: Floats, source: Any) -> None:  # noqa: B027
        """Rescore in place the best of one input's `scores`, shape (label_count,). By default, do nothing."""

    def predict(self, inputs: Sequence[Any]) -> ClassifierOutput:
        """Return the logits of one batch, and the embeddings that `apply_support_set` takes."""
        return self.classifier.predict(self.extract_features(inputs), with_style=len(self.gallery) > 0)

    def embed_inputs(self, inputs: Sequence[Any]) -> Floats:
        """Return the embeddings without style of any number of inputs, shape (input_count, embedding_width)."""
        batches = iter_batch_slices(len(inputs), BATCH_SIZE)
        return np.concatenate([self.classifier.embed(self.extract_features(inputs[batch])) for batch in batches])

    def compute_scores(self, inputs: Sequence[Any], vocabulary: VocabularyKey) -> tuple[Floats, Ranking]:
        """Return scores of shape (input_count, label_count), and the ranking that defines the labels."""
        return self._score_output(inputs, self.predict(inputs), vocabulary)

    def recognize(
        self, inputs: Sequence[Any], vocabulary: VocabularyKey, top: int, mode_config: ModeConfig
    ) -> list[SymbolPrediction]:
        """Recognise one batch. An input that is plainly several symbols gets low scores."""
        output = self.predict(inputs)
        scores, ranking = self._score_output(inputs, output, vocabulary)
        probabilities = predict_formula_probabilities(inputs, output.logits, self.classifier.classes, mode_config)
        support_set = self.prepare_vocabulary(vocabulary).support_set
        if support_set and probabilities.any():  # a taught symbol may look like several to the classifier
            similarities = dot_rows(output.embedding, support_set.embeddings)[:, support_set.labels >= 0]
            probabilities[1 - similarities.max(1) < mode_config.max_taught_distance] = 0
        predictions = []
        for input_scores, probability in zip(scores, probabilities.tolist(), strict=True):
            if probability > mode_config.discount_threshold:
                input_scores *= max((1 - probability) / (1 - mode_config.discount_threshold), mode_config.min_discount)
            candidates = ranking.select_candidates(input_scores, top)
            predictions.append(SymbolPrediction(SymbolResult(candidates), probability))
        return predictions

    def _score_output(
        self, inputs: Sequence[Any], output: ClassifierOutput, vocabulary: VocabularyKey
    ) -> tuple[Floats, Ranking]:
        ranking, support_set = self.prepare_vocabulary(vocabulary)
        scores = ranking.compute_scores(output.logits)
        for index, source in enumerate(inputs):
            self.rescore_shortlist(scores[index], source)
            ranking.prefer_standard(scores[index])
            if support_set:
                scores[index] = self.apply_support_set(support_set, scores[index], output.embedding[index])
        return scores, ranking

    def apply_support_set(self, support_set: SupportSet, scores: Floats, embedding: Floats) -> Floats:
        """Return one input's `scores`, shape (label_count,), rescored with the gallery's examples."""
        return rescore_with_support_set(scores, embedding, support_set, self._kernel)

    def prepare_vocabulary(self, vocabulary: VocabularyKey, extra_labels: tuple[str, ...] = ()) -> PreparedVocabulary:
        """Return the cached ranking and support set. The ranking also has the gallery's labels and `extra_labels`."""
        if self._gallery_revision != self.gallery.revision or len(self._vocabulary_cache) > _MAX_CACHED_VOCABULARIES:
            self._vocabulary_cache.clear()
            self._gallery_revision = self.gallery.revision
        key = vocabulary, extra_labels
        if key not in self._vocabulary_cache:
            gallery_labels = [example.label for example in self.gallery.list() if example.label]
            ranking = Ranking(self.classifier, vocabulary, [*extra_labels, *gallery_labels], self.config.ranking)
            self._vocabulary_cache[key] = PreparedVocabulary(ranking, self._build_support_set(ranking))
        return self._vocabulary_cache[key]

    def accepts_example(self, source: Input) -> bool:
        """Return whether a gallery example with the input `source` takes part in recognition."""
        return isinstance(source, IntensityImage) == self.accepts_images

    def embed_gallery(self) -> None:
        """Run the classifier on the gallery examples that have changed, which the next result would otherwise do."""
        self._embedded_gallery.update()

    def _build_support_set(self, ranking: Ranking) -> SupportSet | None:
        self.embed_gallery()
        examples = self._embedded_gallery.examples.values()
        labels = np.array(
            [ranking.index_by_label[example.label] if example.label else -1 for example in examples], np.intp
        )
        rows = np.flatnonzero((labels < 0) | ranking.allowed[labels])
        labels = labels[rows]
        if not (labels >= 0).any():
            return None
        outputs = self._embedded_gallery.get_outputs()
        embeddings = outputs.embeddings[rows]
        top_classes, top_logits = outputs.top_classes[rows], outputs.top_logits[rows]
        top_labels = ranking.label_indices[top_classes]
        top_probabilities = softmax(top_logits + ranking.log_prior[top_classes]) * ranking.allowed[top_labels]
        label_counts = np.bincount(labels + 1, minlength=len(ranking.labels) + 1)  # index 0 counts the unlabelled
        discounted_counts = np.minimum(label_counts[1:], self._kernel.max_discounted_count)
        classifier_weights = (1 + discounted_counts) ** -self._kernel.classifier_discount_exponent
        return SupportSet(
            embeddings,
            labels,
            label_counts[labels + 1],
            top_labels,
            top_probabilities,
            classifier_weights,
            len(self.classifier.classes),
        )
