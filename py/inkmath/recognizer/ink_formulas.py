"""Recognise a formula in digital ink."""

from typing import Any

import numpy as np

from ..arrays import Floats, softmax
from ..catalogue.formula_symbols import get_plain_label
from ..catalogue.vocabulary import Usage, load_usage
from ..formula.ink_primitives import InkPrimitives
from ..formula.parser import Primitives
from ..models import Model
from .config import InkFormulaConfig
from .formula_recognizer import FormulaRecognizer
from .ranking import Ranking
from .score_fusion import EXCLUDED_LOGIT
from .symbol_recognizer import SymbolRecognizer


class InkFormulaRecognizer(FormulaRecognizer):
    """The `formula` model component."""

    is_typeset = False

    def __init__(self, model: Model, symbol_recognizer: SymbolRecognizer, config: InkFormulaConfig) -> None:
        super().__init__(model, symbol_recognizer, config)
        usage = load_usage()
        counts = [usage.get(get_plain_label(label), Usage()).latex for label in self.parser.classes]
        self._log_prior = np.log(np.add(counts, config.prior_pseudocount), dtype=np.float32)
        if symbol_recognizer.classifier.has_own_prior:
            self._log_prior[:] = 0

    def extract_primitives(self, source: Any) -> tuple[Primitives, None]:
        """The primitives are the strokes."""
        return InkPrimitives(source), None

    def compute_shape_probabilities(self, logits: Floats, scores: Floats, ranking: Ranking) -> Floats:
        """Use the prior of handwritten formulas, in which x is far more frequent than X."""
        log_prior = np.where(self.fusion.get_classifier_mask(ranking), self._log_prior, EXCLUDED_LOGIT)
        return softmax(logits[:, self.fusion.classifier_indices] + log_prior)
