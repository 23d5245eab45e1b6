"""Decide whether an image is handwritten or typeset. This needs no model that was trained on non-commercial ink."""

from collections.abc import Callable

import numpy as np

from ..arrays import softmax
from ..errors import InputError
from ..image import IntensityImage
from ..image.components import collect_components, find_foreground_pixels, label_components
from .formula_recognizer import FormulaRecognizer
from .handwriting_config import StyleConfig
from .symbol_recognizer import SymbolRecognizer

_MAX_GLYPH_COUNT = 8
_MAX_IMAGE_SIDE = 1000  # pixels; bounds the cost of labelling connected components


def is_handwritten(logit: float, measure_confidence: Callable[[], float], config: StyleConfig) -> bool:
    """Judge by the style `logit`, and only if that is doubtful, by a typeset model's confidence in the image too."""
    if not config.logits[0] < logit < config.logits[1]:
        return logit > config.logits[0]
    doubt = max(1 - measure_confidence(), 1e-6)
    return logit > float(np.interp(np.log(doubt), np.log(config.doubts), config.logits[::-1]))


def measure_formula_confidence(image: IntensityImage, recognizer: FormulaRecognizer) -> float:
    """Return the mean score of the symbols that the typeset `recognizer` finds, or 0 if it refuses `image`."""
    try:
        symbols = recognizer.recognize(image, "default", 1, []).symbols
    except InputError:
        return 0
    return sum(symbol.candidates[0].group_score for symbol in symbols) / len(symbols)


def measure_best_score(image: IntensityImage, recognizer: SymbolRecognizer) -> float:
    """Return the score of the best homoglyph group for `image` as one symbol."""
    scores, ranking = recognizer.compute_scores([image], "default")
    return float(np.bincount(ranking.groups, scores[0]).max())


def measure_glyph_confidence(image: IntensityImage, recognizer: SymbolRecognizer) -> float:
    """Return the classifier's confidence, from 0 to 1, in the whole `image` or in its largest components."""
    pixels = find_foreground_pixels(image.downsample_to(_MAX_IMAGE_SIDE).intensity)
    components = collect_components(pixels, label_components(pixels, pixels.neighbours >= 0))
    rows, columns = pixels.get_coordinates()
    intensities = pixels.get_intensities()
    glyphs = []
    for indices in sorted(components, key=len)[-_MAX_GLYPH_COUNT:]:
        glyph_rows, glyph_columns = rows[indices] - rows[indices].min(), columns[indices] - columns[indices].min()
        glyph = np.zeros((glyph_rows.max() + 1, glyph_columns.max() + 1), np.uint8)
        glyph[glyph_rows, glyph_columns] = intensities[indices] * (255 / intensities[indices].max())
        glyphs.append(IntensityImage(glyph))
    probabilities = softmax(recognizer.predict([image, *glyphs]).logits)
    whole, *parts = np.partition(probabilities, -3)[:, -3:].sum(1).tolist()  # homoglyphs share their probability
    return float(max(whole, sum(parts) / max(len(parts), 1)))
