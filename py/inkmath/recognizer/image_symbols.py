"""Recognise a single typeset symbol in an image."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats
from ..features.glyphs import extract_glyph_features
from ..gallery import Gallery
from ..gallery.reference_glyphs import ReferenceGlyphs
from ..image import IntensityImage
from ..image.point_sampling import POINT_COUNT
from ..models import Model
from ..models.validation import check_indices, check_shape
from .config import ModeConfig, SymbolConfig
from .ranking import VocabularyKey
from .symbol_recognizer import SymbolPrediction, SymbolRecognizer

_MAX_GLYPH_SIDE = 96  # pixels

type HandwritingRouter = Callable[[IntensityImage], SymbolRecognizer | None]
"""Returns the recogniser of handwritten symbols if the image is handwritten."""


def prepare_glyph(image: IntensityImage) -> Floats:
    """Return the intensities of `image` at the resolution of feature extraction, shape (rows, columns)."""
    return image.downsample_to(_MAX_GLYPH_SIDE).to_float()


class ImageSymbolRecognizer(SymbolRecognizer):
    """The `picture` model component: a classifier, and reference glyphs that rescore its shortlist."""

    accepts_images = True

    def __init__(
        self, model: Model, gallery: Gallery, config: SymbolConfig, get_handwriting_recognizer: HandwritingRouter
    ) -> None:
        super().__init__(model, gallery, config)
        self.get_handwriting_recognizer = get_handwriting_recognizer
        reference_count = check_indices(model.arrays, "reference.classes", None, len(self.classifier.classes))
        check_shape(model.arrays, "reference.points", reference_count, POINT_COUNT, 2)
        self.references = ReferenceGlyphs(model.arrays["reference.points"], model.arrays["reference.classes"])

    def recognize(
        self, inputs: Sequence[Any], vocabulary: VocabularyKey, top: int, mode_config: ModeConfig
    ) -> list[SymbolPrediction]:
        """As in the base class, but an image of handwriting is delegated. A scene gets low scores."""
        predictions: dict[int, SymbolPrediction] = {}
        for index, image in enumerate(inputs):
            if delegate := self.get_handwriting_recognizer(image):
                (predictions[index],) = delegate.recognize([image], vocabulary, top, mode_config)
        if indices := [index for index in range(len(inputs)) if index not in predictions]:
            typeset_predictions = super().recognize([inputs[index] for index in indices], vocabulary, top, mode_config)
            predictions.update(zip(indices, typeset_predictions, strict=True))
        return [predictions[index] for index in range(len(inputs))]

    def _create_dummy_input(self) -> IntensityImage:
        return IntensityImage(np.full((2, 2), 255, np.uint8))

    def extract_features(self, inputs: Sequence[Any]) -> Floats:
        """Return the glyph features, shape (input_count, GLYPH_FEATURE_COUNT)."""
        return extract_glyph_features([prepare_glyph(image) for image in inputs])[0]

    def rescore_shortlist(self, scores: Floats, source: Any) -> None:
        """Rescore by shape-context distance to the reference glyphs."""
        self.references.rescore_shortlist(scores, prepare_glyph(source))
