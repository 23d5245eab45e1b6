"""Recognise a single symbol in digital ink."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Floats
from ..features import INK_FEATURE_EXTRACTORS
from ..ink import Ink, preprocess_ink
from ..models.validation import InvalidModelError
from .symbol_recognizer import SymbolRecognizer


class InkSymbolRecognizer(SymbolRecognizer):
    """The `symbol` model component."""

    accepts_images = False

    def _create_dummy_input(self) -> Ink:
        return [np.eye(2)]

    def extract_features(self, inputs: Sequence[Any]) -> Floats:
        """Use the feature set that the model's header names."""
        feature_set = self.classifier.model.header.get("features")
        if not isinstance(feature_set, str) or feature_set not in INK_FEATURE_EXTRACTORS:
            raise InvalidModelError(f"unknown features {feature_set!r}")
        return INK_FEATURE_EXTRACTORS[feature_set](preprocess_ink(inputs))
