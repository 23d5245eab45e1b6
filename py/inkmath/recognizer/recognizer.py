"""The facade: it validates arguments and dispatches on the mode and the input type."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, overload

from ..arrays import iter_batch_slices
from ..catalogue import Vocabulary
from ..errors import InputError
from ..formula.pins import Pin
from ..gallery import Gallery
from ..image import IntensityImage
from ..inputs import Input, coerce_input, is_pdf, load_file_bytes, partition_by_type, read_input
from ..io.files import read_file
from ..limits import MAX_STROKES
from ..models import Model, deserialise_model
from ..models.serialisation import WEIGHTS_DIRECTORY
from .batch_labeller import BatchLabeller
from .config import DEFAULT_CONFIG, RecognizerConfig
from .explain import explain_match
from .model_registry import ModelRegistry
from .ranking import VocabularyKey, create_vocabulary_key
from .results import FormulaResult, Labelled, PageResult, SymbolResult
from .symbol_recognizer import BATCH_SIZE, SymbolPrediction, SymbolRecognizer

if TYPE_CHECKING:
    from ..document.layout import PageLayout
    from .pages import PageReading, TextRuns

MODES = ("auto", "symbol", "formula", "page")

type File = str | os.PathLike[str] | bytes
type Pins = Iterable[Pin | Mapping[str, Any]]


class Recognizer:
    """Recognises handwritten or typeset symbols and formulas, and typeset pages.

    Args:
        model: A model file or a list of them. Each replaces the shipped component of the same name.
        gallery: A `Gallery`, or a gallery file to import. The file is never modified.
        config: The inference settings.
    """

    def __init__(
        self,
        model: File | Model | list[File | Model] | None = None,
        gallery: File | Gallery | None = None,
        config: RecognizerConfig = DEFAULT_CONFIG,
    ) -> None:
        self.config = config
        self.gallery = gallery if isinstance(gallery, Gallery) else Gallery()
        if gallery is not None and not isinstance(gallery, Gallery):
            self.gallery.import_(gallery if isinstance(gallery, bytes) else os.fspath(gallery))
        self._registry = ModelRegistry(self.gallery, config)
        self._last_layout: tuple[IntensityImage, PageLayout] | None = None  # from `is_page`, for `read_page`
        if model is not None:
            for file in model if isinstance(model, list) else [model]:
                self.load(file)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the arguments only, for a worker process."""
        return Recognizer, (list(self._registry.custom_models.values()), self.gallery, self.config)

    def load(self, model: File | Model) -> str:
        """Replace one model component, and return its name. An invalid file raises an error and changes nothing."""
        if not isinstance(model, Model):
            data = model if isinstance(model, bytes) else read_file(os.fspath(model))
            model = deserialise_model(data)
        self._registry.register_model(model)
        self._last_layout = None
        return model.component

    @overload
    def recognize(
        self,
        strokes_or_image: Any,
        mode: Literal["symbol"] = ...,
        top: int = ...,
        vocabulary: Vocabulary = ...,
        pins: Pins = ...,
    ) -> SymbolResult: ...
    @overload
    def recognize(
        self,
        strokes_or_image: Any,
        mode: Literal["formula"],
        top: int = ...,
        vocabulary: Vocabulary = ...,
        pins: Pins = ...,
    ) -> FormulaResult: ...
    @overload
    def recognize(
        self, strokes_or_image: Any, mode: Literal["page"], top: int = ..., vocabulary: Vocabulary = ...
    ) -> PageResult: ...
    @overload
    def recognize(
        self, strokes_or_image: Any, mode: str, top: int = ..., vocabulary: Vocabulary = ..., pins: Pins = ...
    ) -> SymbolResult | FormulaResult | PageResult: ...

    def recognize(
        self, strokes_or_image: Any, mode: str = "symbol", top: int = 10, vocabulary: Vocabulary = None, pins: Pins = ()
    ) -> SymbolResult | FormulaResult | PageResult:
        """Recognise one input.

        Args:
            strokes_or_image: Strokes, an image (an array or a Pillow image), or a file's path or bytes.
            mode: "symbol", "formula", "page", or "auto" to choose among them. With pins, "auto" is "formula".
            top: The number of candidates for each symbol.
            vocabulary: A vocabulary's name, or a list of commands or characters.
            pins: Constraints on a formula. They override the pins saved in an InkML file.
        """
        if mode not in MODES:
            raise InputError(f"unknown mode {mode!r}: it is 'auto', 'symbol', 'formula' or 'page'")
        if mode == "symbol":
            return self.recognize_symbols([strokes_or_image], top, vocabulary)[0]
        if isinstance(pins, str | Mapping) or not isinstance(pins, Iterable):
            raise InputError(f"pins must be a list, got {type(pins).__name__}")
        given_pins = list(islice(pins, MAX_STROKES + 1))  # `resolve_pins` reports the excess
        vocabulary_key = create_vocabulary_key(vocabulary)
        _check_top(top)
        value = load_file_bytes(strokes_or_image)
        if mode == "page" or (mode == "auto" and is_pdf(value)):
            if given_pins:
                raise InputError("pins apply to one formula, not to a page: crop to the formula's box")
            return _join_pages(self.iter_pages(value, top, vocabulary_key))
        source, saved_pins = read_input(value)
        all_pins = [*saved_pins, *given_pins]
        if mode == "auto" and not all_pins:
            if result := self.detect_symbols([source], top, vocabulary_key)[0]:
                return result
            if self.is_page(source):
                return _join_pages(self.iter_pages(source, top, vocabulary_key))
        recognizer = self._registry.get_formula_recognizer(source)
        formula_result: FormulaResult = recognizer.recognize(source, vocabulary_key, top, all_pins)
        return formula_result

    def iter_pages(self, pdf_or_image: Any, top: int = 10, vocabulary: Vocabulary = None) -> Iterator[PageResult]:
        """Yield the result of each page as it is read, so that memory does not grow with the length of a PDF."""
        value = load_file_bytes(pdf_or_image)
        vocabulary_key = create_vocabulary_key(vocabulary)
        if is_pdf(value):
            from ..document.pdf import iter_rendered_pages  # pdfium is not in the browser

            for page in iter_rendered_pages(value):
                yield self.read_page(page.image, page.number, page.text_layer, top, vocabulary_key).finish()
            return
        source = coerce_input(value)
        if not isinstance(source, IntensityImage):
            raise InputError("page mode reads a PDF or an image, not ink")
        yield self.read_page(source, top=top, vocabulary=vocabulary_key).finish()

    def read_page(
        self,
        image: IntensityImage | None,
        page: int = 1,
        text_layer: TextRuns | None = None,
        top: int = 10,
        vocabulary: Vocabulary = None,
    ) -> PageReading:
        """Load the models, and return an iterator that reads one page a formula at a time.

        Args:
            image: The result of `extract_page_intensity`, which is None for a blank page.
            page: The page number to report.
            text_layer: Runs of text, each with its `text` and its `box` in the units of the result's boxes.
            top: As for `recognize`.
            vocabulary: As for `recognize`.
        """
        from .pages import PageReading  # imported late, so that symbol mode starts sooner

        _check_top(top)
        vocabulary_key = create_vocabulary_key(vocabulary)
        self.get_component("page")
        formula_recognizer = self.get_component("picture-formula")
        formula_recognizer.symbol_recognizer.prepare_vocabulary(vocabulary_key)  # reports an invalid one
        recognize_formula = partial(formula_recognizer.recognize, vocabulary=vocabulary_key, top=top, pins=[])
        create_layout = partial(self._create_layout, image) if image else lambda: None
        return PageReading(create_layout, recognize_formula, page, text_layer or (), vocabulary_key == "default")

    def is_page(self, source: Input) -> bool:
        """Return whether auto mode takes `source` for a typeset paragraph or page."""
        if not isinstance(source, IntensityImage):
            return False
        from .pages import has_paragraphs

        layout = self._create_layout(source)
        is_page = has_paragraphs(layout) and not self._registry.is_plainly_handwritten(source)
        self._last_layout = (source, layout) if is_page else None
        return is_page

    def _create_layout(self, image: IntensityImage) -> PageLayout:
        from ..document.layout import PageLayout

        last_layout, self._last_layout = self._last_layout, None
        if last_layout and last_layout[0] is image:
            return last_layout[1]
        return PageLayout(image, partial(self.get_component, "page"))

    def recognize_symbols(
        self, items: Iterable[Any], top: int = 10, vocabulary: Vocabulary = None
    ) -> list[SymbolResult]:
        """Recognise each of `items` as a single symbol. Batching makes this several times faster than `recognize`."""
        inputs = [coerce_input(item) for item in items]
        predictions = self._predict_symbols(inputs, top, create_vocabulary_key(vocabulary))
        return [prediction.result for prediction in predictions]

    def detect_symbols(
        self, inputs: Sequence[Input], top: int = 10, vocabulary: VocabularyKey = "default"
    ) -> list[SymbolResult | None]:
        """Return the result of each input that auto mode takes for one symbol, and None for each formula."""
        config = self.config.mode
        indices = [
            index
            for index, source in enumerate(inputs)
            if isinstance(source, IntensityImage)
            or sum(len(stroke) > 0 for stroke in source) <= config.max_symbol_primitives
        ]
        predictions = self._predict_symbols([inputs[index] for index in indices], top, vocabulary)
        results: list[SymbolResult | None] = [None] * len(inputs)
        for index, prediction in zip(indices, predictions, strict=True):
            if prediction.formula_probability <= config.formula_threshold:
                results[index] = prediction.result
        return results

    def _predict_symbols(self, inputs: Sequence[Input], top: int, vocabulary: VocabularyKey) -> list[SymbolPrediction]:
        _check_top(top)
        predictions: dict[int, SymbolPrediction] = {}
        for indices in partition_by_type(inputs):
            recognizer = self.get_symbol_recognizer(inputs[indices[0]])
            for batch in iter_batch_slices(len(indices), BATCH_SIZE):
                batch_inputs = [inputs[index] for index in indices[batch]]
                batch_predictions = recognizer.recognize(batch_inputs, vocabulary, top, self.config.mode)
                predictions.update(zip(indices[batch], batch_predictions, strict=True))
        return [predictions[index] for index in range(len(inputs))]

    def label(self, items: Iterable[Any], labels: Sequence[str | None]) -> list[Labelled]:
        """Label many symbols from a few. `labels` has one entry for each of `items`, None where unknown."""
        return BatchLabeller([coerce_input(item) for item in items], self.get_symbol_recognizer).label(labels)

    def explain(self, strokes_or_image: Any, label: str) -> dict[str, Any]:
        """Return the matching between the input's points and those of the typeset glyph of `label`."""
        return explain_match(coerce_input(strokes_or_image), label, self.get_component("picture"))

    def compute_fingerprint(self) -> str:
        """Return a hash of the weights and the gallery, for use as a cache key."""
        labels = [(example.id, example.label) for example in self.gallery.list_support_examples()]
        digest = hashlib.blake2b(repr(labels).encode(), digest_size=12)
        for path in sorted(WEIGHTS_DIRECTORY.glob("*.npz")):
            digest.update(path.read_bytes())
        for model in self._registry.custom_models.values():
            digest.update(repr(model.header).encode())
            for array in model.arrays.values():
                digest.update(array.tobytes())
        return digest.hexdigest()

    def get_symbol_recognizer(self, source: Input) -> SymbolRecognizer:
        """Return the single-symbol recogniser for the type of `source`."""
        component = "picture" if isinstance(source, IntensityImage) else "symbol"
        recognizer: SymbolRecognizer = self.get_component(component)
        return recognizer

    def get_component(self, name: str) -> Any:
        """Return the recogniser of a model component, loading it if necessary. Its type depends on `name`."""
        return self._registry.get_recognizer(name)


def _join_pages(pages: Iterable[PageResult]) -> PageResult:
    results = list(pages)
    markdown = "\n\n".join(result.markdown for result in results if result.markdown)
    return PageResult(markdown, [formula for result in results for formula in result.formulas])


def _check_top(top: int) -> None:
    if not isinstance(top, int) or top < 1:
        raise InputError(f"top must be a whole number, 1 or more, got {top!r}")
