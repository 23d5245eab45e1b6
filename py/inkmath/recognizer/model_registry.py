"""Load each model component when it is first needed, and build its recogniser."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..gallery import Gallery
from ..image import IntensityImage
from ..inputs import Input
from ..models import Model, load_shipped_model
from .config import RecognizerConfig
from .image_symbols import ImageSymbolRecognizer
from .ink_symbols import InkSymbolRecognizer

if TYPE_CHECKING:
    from .multiline import MultilineRecognizer

_BASE_COMPONENTS = ("symbol", "picture", "picture-ink")  # the other recognisers hold references to theirs
_TRACED_SYMBOL = "traced symbol"  # the key of the `symbol` component's second recogniser, which takes images


class ModelRegistry:
    """The recognisers of the model components, by component name.

    Attributes:
        custom_models: The models that replace shipped ones.
    """

    def __init__(self, gallery: Gallery, config: RecognizerConfig) -> None:
        self._gallery = gallery
        self._config = config
        self.custom_models: dict[str, Model] = {}
        self._recognizers: dict[str, Any] = {}
        self._multiline_recognizer: MultilineRecognizer | None = None

    def register_model(self, model: Model) -> None:
        """Replace the component that `model` is for. An invalid model raises an error and changes nothing."""
        recognizer = self._build_recognizer(model)
        self.custom_models[model.component] = model
        if model.component in _BASE_COMPONENTS:
            self._recognizers = {name: other for name, other in self._recognizers.items() if name in _BASE_COMPONENTS}
        self._recognizers[model.component] = recognizer
        self._multiline_recognizer = None

    def get_recognizer(self, component: str) -> Any:
        """Return the recogniser of `component`, whose name determines its type."""
        if component not in self._recognizers:
            model = self.custom_models.get(component) or load_shipped_model(component)
            self._recognizers[component] = self._build_recognizer(model)
        return self._recognizers[component]

    def get_formula_recognizer(self, source: Input) -> Any:
        """Return the formula recogniser for `source`: that of ink, of handwritten images or of typeset images."""
        if not isinstance(source, IntensityImage):
            return self.get_multiline_recognizer()
        if self.is_handwritten(source):
            return self.get_recognizer("picture-handwriting")
        if source.capture and source.capture.refusal:
            raise InputError(source.capture.refusal)
        return self.get_recognizer("picture-formula")

    def is_handwritten(self, image: IntensityImage) -> bool:
        """Return whether `image` shows a handwritten formula rather than type."""
        from .image_style import is_handwritten, measure_formula_confidence

        analysis = self.get_recognizer("picture-ink").analyse_image(image)
        is_on_ruled_paper = analysis.pixels.ruling_strength > self._config.handwriting.min_ruled_paper_strength
        if is_on_ruled_paper and analysis.handwriting_logit > 0:
            return True
        return is_handwritten(
            analysis.handwriting_logit,
            lambda: measure_formula_confidence(image, self.get_recognizer("picture-formula")),
            self._config.handwriting.formula_style,
        )

    def is_plainly_handwritten(self, image: IntensityImage) -> bool:
        """Return whether the style logit alone says so. For a page, the confidence of a formula model means nothing."""
        logit: float = self.get_recognizer("picture-ink").analyse_image(image).handwriting_logit
        return logit > self._config.handwriting.page_style_logit

    def _get_traced_symbol_recognizer(self) -> Any:
        from .handwritten_images import TracedSymbolRecognizer

        if _TRACED_SYMBOL not in self._recognizers:
            model = self.get_recognizer("symbol").classifier.model
            detector = self.get_recognizer("picture-ink")
            self._recognizers[_TRACED_SYMBOL] = TracedSymbolRecognizer(
                model, self._gallery, self._config.symbol, detector
            )
        return self._recognizers[_TRACED_SYMBOL]

    def _route_handwriting(self, image: IntensityImage) -> Any:
        """Unlike `is_handwritten`, this never loads a formula model."""
        from .image_style import is_handwritten, measure_best_score, measure_glyph_confidence

        config = self._config.handwriting
        typeset = self.get_recognizer("picture")
        logit = self.get_recognizer("picture-ink").analyse_image(image).handwriting_logit
        if not is_handwritten(logit, partial(measure_glyph_confidence, image, typeset), config.symbol_style):
            return None
        traced = self._get_traced_symbol_recognizer()
        # One glyph shows little of its style, so the classifier that is more confident of its shape decides.
        is_doubtful = logit < config.symbol_style.logits[1]
        if is_doubtful and (score := measure_best_score(image, typeset)) > config.min_typeset_symbol_score:
            return traced if measure_best_score(image, traced) > score else None
        return traced

    def get_multiline_recognizer(self) -> MultilineRecognizer:
        """Return the wrapper of the `formula` component. Its cache is dropped when a model is replaced."""
        from .multiline import MultilineRecognizer  # imported late, as below

        if not self._multiline_recognizer:
            self._multiline_recognizer = MultilineRecognizer(self.get_recognizer("formula"), self._config.lines)
        return self._multiline_recognizer

    def _build_recognizer(self, model: Model) -> Any:
        config = self._config
        if model.component == "symbol":
            return InkSymbolRecognizer(model, self._gallery, config.symbol)
        if model.component == "picture":
            return ImageSymbolRecognizer(model, self._gallery, config.symbol, self._route_handwriting)
        # Imported late, so that symbol mode starts sooner.
        if model.component == "page":
            from ..document.networks import PageNetworks

            return PageNetworks(model)
        if model.component == "picture-ink":
            from .ink_detector import InkDetector

            return InkDetector(model, config.handwriting.detector)
        if model.component == "picture-handwriting":
            from .handwritten_images import HandwrittenFormulaRecognizer

            return HandwrittenFormulaRecognizer(model, self._get_traced_symbol_recognizer(), config)
        from .image_formulas import ImageFormulaRecognizer
        from .ink_formulas import InkFormulaRecognizer

        if model.component == "formula":
            return InkFormulaRecognizer(model, self.get_recognizer("symbol"), config.ink_formula)
        return ImageFormulaRecognizer(model, self.get_recognizer("picture"), config.image_formula)
