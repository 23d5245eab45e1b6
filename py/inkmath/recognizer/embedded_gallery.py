"""A classifier's outputs for the examples of a gallery, updated incrementally."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Indices, iter_batch_slices
from ..gallery import Example, Gallery
from ..inputs import Input
from ..models import Classifier

_CACHED_LOGIT_COUNT = 24  # for each unlabelled example; the other classes have negligible probability


class ExampleOutputs(NamedTuple):
    """One row for each example. The rows of `top_classes` and `top_logits` are zero for a labelled one."""

    embeddings: Floats  # (example_count, width)
    top_classes: Indices  # (example_count, k)
    top_logits: Floats  # (example_count, k)


class EmbeddedGallery:
    """Runs `classifier` once on each example of `gallery` that is no guess and that `accepts_example`.

    Attributes:
        examples: The embedded examples by id, in the order of the rows of `get_outputs`.
    """

    def __init__(
        self,
        gallery: Gallery,
        classifier: Classifier,
        extract_features: Callable[[Sequence[Any]], Floats],
        accepts_example: Callable[[Input], bool],
        batch_size: int,
    ) -> None:
        self._gallery = gallery
        self._classifier = classifier
        self._extract_features = extract_features
        self._accepts_example = accepts_example
        self._batch_size = batch_size
        self._revision = 0
        self._chunks: list[ExampleOutputs] = []
        self.examples: dict[str, Example] = {}

    def update(self) -> None:
        """Apply the gallery's changes since the last call. Adding examples takes time in proportion to their count."""
        changes = self._gallery.list_changes(self._revision)
        if not self.examples.keys().isdisjoint(changes):
            is_retained = np.array([example_id not in changes for example_id in self.examples])
            self._chunks = [ExampleOutputs._make(array[is_retained] for array in self.get_outputs())]
            self.examples = {id_: example for id_, example in self.examples.items() if id_ not in changes}
        added = [
            example
            for example in changes.values()
            if example and example.guess is None and self._accepts_example(example.item)
        ]
        for batch in iter_batch_slices(len(added), self._batch_size):
            self._chunks.append(self._compute_outputs(added[batch]))
            self.examples.update((example.id, example) for example in added[batch])
        self._revision = self._gallery.revision

    def get_outputs(self) -> ExampleOutputs:
        """Return the outputs of `examples`, which must not be empty."""
        if len(self._chunks) > 1:
            self._chunks = [ExampleOutputs._make(map(np.concatenate, zip(*self._chunks, strict=True)))]
        return self._chunks[0]

    def _compute_outputs(self, examples: Sequence[Example]) -> ExampleOutputs:
        features = self._extract_features([example.item for example in examples])
        logit_count = min(_CACHED_LOGIT_COUNT, len(self._classifier.classes))
        top_classes = np.zeros((len(examples), logit_count), np.intp)
        top_logits = np.zeros(top_classes.shape, np.float32)
        rows = [row for row, example in enumerate(examples) if not example.label]
        if not rows:
            return ExampleOutputs(self._classifier.embed(features, with_style=True), top_classes, top_logits)
        logits, embeddings = self._classifier.predict(features, with_style=True)
        top_classes[rows] = logits[rows].argpartition(-logit_count, 1)[:, -logit_count:]
        top_logits[rows] = np.take_along_axis(logits[rows], top_classes[rows], 1)
        return ExampleOutputs(embeddings, top_classes, top_logits)
