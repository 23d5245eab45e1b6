"""Shape-context matching of an input with a reference glyph, as in Kempe's figures 2 to 4."""

from typing import Any

import numpy as np

from ..arrays import Points
from ..catalogue import resolve_symbol
from ..errors import InputError
from ..features.shape_context import compute_shape_contexts
from ..image import IntensityImage
from ..image.point_sampling import sample_edge_points, sample_ink_points
from ..inputs import Input
from .image_symbols import ImageSymbolRecognizer, prepare_glyph


def explain_match(source: Input, label: str, recognizer: ImageSymbolRecognizer) -> dict[str, Any]:
    """Match `source` with the nearest reference glyph of `label`.

    Returns:
        `input` and `reference`, each with `points` in [-1, 1] and their `histograms`; `partners`, the reference
        index matched with each input point; and `distance`, the cost of the matching.
    """
    label = resolve_symbol(label).id
    classes = recognizer.classifier.classes
    if label not in classes:
        raise InputError(f"there is no typeset glyph for {label}")
    if isinstance(source, IntensityImage):
        points = sample_edge_points(prepare_glyph(source))
    else:
        points = sample_ink_points(source)
    _, matches = recognizer.references.match_classes(points, np.array([classes.index(label)]))
    best_match = min(matches, key=lambda match: match.distance)
    return {
        "input": _describe_shape(points),
        "reference": _describe_shape(best_match.points),
        "partners": best_match.correspondences.tolist(),
        "distance": best_match.distance,
    }


def _describe_shape(points: Points) -> dict[str, Any]:
    coordinates = np.stack([points.real, points.imag], 1).astype(np.float64)
    coordinates -= (coordinates.min(0) + coordinates.max(0)) / 2
    coordinates /= abs(coordinates).max() or 1
    histograms = compute_shape_contexts(points).astype(np.float64)
    return {"points": coordinates.round(3).tolist(), "histograms": histograms.round(3).tolist()}
