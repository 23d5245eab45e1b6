"""Recognise images of handwriting: trace their strokes, and pass these to the recognisers of ink."""

import cmath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from ..errors import InputError
from ..formula.image_primitives import NO_FORMULA
from ..formula.pins import Pin, resolve_pins
from ..formula.stroke_screening import screen_strokes
from ..formula.writing_order import arrange_strokes, compute_traced_boxes, convert_to_ink, find_lines
from ..gallery import Gallery
from ..image import IntensityImage
from ..ink import Ink
from ..ink.polylines import compute_stroke_boxes
from ..inputs import Input
from ..limits import MAX_FORMULA_PRIMITIVES, check_limit
from ..models import Model
from .config import ModeConfig, RecognizerConfig, SymbolConfig
from .ink_detector import InkDetector, TracedStrokes
from .ink_formulas import InkFormulaRecognizer
from .ink_symbols import InkSymbolRecognizer
from .multiline import MultilineRecognizer
from .ranking import VocabularyKey
from .results import FormulaResult, FormulaSymbol
from .symbol_recognizer import SymbolPrediction

_DIRT_LABELS = frozenset([".", "\\cdot", "-", "|", ",", "\\prime", "\\ldots", "\\cdots"])
_NO_INK_MESSAGE = f"{NO_FORMULA}: the image has no ink but ruled lines and specks"


class TracedSymbolRecognizer(InkSymbolRecognizer):
    """The `symbol` model component on images. It learns from both the drawings and the images of the gallery."""

    def __init__(self, model: Model, gallery: Gallery, config: SymbolConfig, detector: InkDetector) -> None:
        self.detector = detector
        super().__init__(model, gallery, config)

    def accepts_example(self, source: Input) -> bool:
        """Accept every example."""
        return True

    def extract_features(self, inputs: Sequence[Any]) -> Floats:
        """Trace the images among `inputs` first."""
        return super().extract_features([self._trace_symbol(source) for source in inputs])

    def recognize(
        self, inputs: Sequence[Any], vocabulary: VocabularyKey, top: int, mode_config: ModeConfig
    ) -> list[SymbolPrediction]:
        """As in the base class. Auto mode decides on the traced strokes."""
        return super().recognize([self._trace_symbol(source) for source in inputs], vocabulary, top, mode_config)

    def _trace_symbol(self, source: Input) -> Ink:
        if isinstance(source, IntensityImage):
            strokes = self.detector.analyse_image(source).main_strokes[:MAX_FORMULA_PRIMITIVES]
        else:  # a drawn example must have the stroke order and direction that its tracing would
            strokes = [stroke @ [1, 1j] for stroke in source if len(stroke)]
        return convert_to_ink(arrange_strokes(strokes)[0]) if strokes else [np.zeros((1, 2))]


class ScreenedStrokes(NamedTuple):
    """One interpretation of an image as strokes."""

    traced: TracedStrokes
    is_speck: Mask  # (stroke_count,)
    skew: float  # radians

    def create_ink(self, is_retained: Mask) -> tuple[Ink, list[int]]:
        """Return the retained strokes upright and in writing order, and the index of each in `traced.strokes`."""
        indices = np.flatnonzero(is_retained).tolist()
        rotation = cmath.rect(1, -self.skew)
        strokes, order = arrange_strokes([self.traced.strokes[index] * rotation for index in indices])
        return convert_to_ink(strokes), [indices[position] for position in order]


class HandwrittenFormulaRecognizer:
    """The `picture-handwriting` model component. A result's stroke indices are those of the traced strokes."""

    def __init__(self, model: Model, symbol_recognizer: TracedSymbolRecognizer, config: RecognizerConfig) -> None:
        line_recognizer = InkFormulaRecognizer(model, symbol_recognizer, config.traced_formula)
        self.parser = line_recognizer.parser
        self.config = config.handwriting
        self._ink_recognizer = MultilineRecognizer(line_recognizer, config.lines)
        self._detector = symbol_recognizer.detector
        self._screening_weights = model.select_arrays("group.")

    def recognize(
        self, image: IntensityImage, vocabulary: VocabularyKey, top: int, pins: Iterable[Any]
    ) -> FormulaResult:
        """As `FormulaRecognizer.recognize`. While the result is doubtful, other tracings vote too, without `pins`."""
        attempts = []
        votes: dict[str, float] = defaultdict(float)
        for screened in self._iter_interpretations(image):
            result = self._recognize_strokes(screened, vocabulary, top, [])
            attempts.append((screened, result))
            votes[result.latex] += result.score
            if (
                votes[result.latex] >= self.config.max_retry_score
                or len(screened.is_speck) > self.config.max_retry_strokes
            ):
                break
        if not attempts:
            raise InputError(_NO_INK_MESSAGE)
        screened, result = max(attempts, key=lambda attempt: (votes[attempt[1].latex], attempt[1].score))
        mean_score = np.mean([symbol.candidates[0].group_score for symbol in result.symbols])
        if image.capture and image.capture.refusal and mean_score < self.config.min_cluttered_score:
            raise InputError(image.capture.refusal)
        pin_list = list(pins)
        if not pin_list and all(symbol.candidates[0].id in _DIRT_LABELS for symbol in result.symbols):
            raise InputError(_NO_INK_MESSAGE)
        return self._recognize_strokes(screened, vocabulary, top, pin_list) if pin_list else result

    def trace_ink(self, image: IntensityImage) -> Ink:
        """Return the strokes of `image` as the networks first see them: upright, in order and without specks."""
        for screened in self._iter_interpretations(image):
            return screened.create_ink(~screened.is_speck)[0]
        raise InputError(_NO_INK_MESSAGE)

    def _iter_interpretations(self, image: IntensityImage) -> Iterator[ScreenedStrokes]:
        """Yield the strokes of `image` at each ink threshold that gives some, the default one first."""
        config = self.config
        analysis = self._detector.analyse_image(image)
        pixels = analysis.pixels
        is_ruled = pixels.ruling_strength > config.min_ruling_strength
        for threshold in (None, *config.retry_ink_thresholds):
            traced = analysis.traced if threshold is None else analysis.trace_strokes(threshold)
            check_limit(len(traced.strokes), MAX_FORMULA_PRIMITIVES, "strokes in a formula")
            if not traced.strokes:
                continue
            ruling_angle = pixels.ruling_angle if is_ruled else 0
            rotation = cmath.rect(1, -ruling_angle)
            speck_logits, skew = screen_strokes(
                self._screening_weights, [stroke * rotation for stroke in traced.strokes]
            )
            is_speck = speck_logits > max(config.speck_threshold, float(speck_logits.min()))
            yield ScreenedStrokes(traced, is_speck, ruling_angle + skew * (abs(skew) > config.min_skew))

    def _recognize_strokes(
        self, screened: ScreenedStrokes, vocabulary: VocabularyKey, top: int, pins: Sequence[Any]
    ) -> FormulaResult:
        """A pin on specks alone restores them."""
        boxes = compute_traced_boxes(screened.traced.strokes) + np.array([-1, -1, 1, 1]) * screened.traced.pen_width / 2
        is_retained = ~screened.is_speck
        pinned_segments = []
        for segment, label in resolve_pins(pins, range(len(boxes)), boxes).items():
            indices = [index for index in segment if is_retained[index]] or list(segment)
            is_retained[indices] = True
            pinned_segments.append((indices, label))
        ink, stroke_ids = screened.create_ink(is_retained)
        ink_pins = [Pin(list(map(stroke_ids.index, indices)), label=label) for indices, label in pinned_segments]
        has_lines = len(find_lines(compute_stroke_boxes(ink))) > 1
        recognizer = self._ink_recognizer if has_lines else self._ink_recognizer.line_recognizer
        result = recognizer.recognize(ink, vocabulary, top, ink_pins)
        symbols = []
        for symbol in result.symbols:
            ids = sorted(stroke_ids[index] for index in symbol.strokes)
            box = [*boxes[ids, :2].min(0).tolist(), *boxes[ids, 2:].max(0).tolist()]
            symbols.append(FormulaSymbol(ids, box, symbol.candidates))
        return result._replace(symbols=symbols)
