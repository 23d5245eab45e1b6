"""Estimate whether an input is one symbol or a formula, without a formula model.

`python -m inkmath.training.tasks.mode_classifier` fits the two small MLPs in `mode_classifier.json`.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..catalogue import JUNK
from ..features.mode_features import compute_component_boxes, extract_confidence_features, extract_layout_features
from ..image import IntensityImage
from ..ink.polylines import compute_stroke_boxes
from ..inputs import Input
from ..models.layers import Weights, apply_mlp
from .config import ModeConfig

WEIGHTS_PATH = Path(__file__).with_suffix(".json")


@cache
def _load_weights() -> Weights:
    arrays = json.loads(WEIGHTS_PATH.read_bytes())
    return {name: np.array(values) for name, values in arrays.items()}


def compute_primitive_boxes(source: Input) -> Floats:
    """Return the boxes of the non-empty strokes or the connected components, shape (primitive_count, 4)."""
    if isinstance(source, IntensityImage):
        return compute_component_boxes(source)
    return compute_stroke_boxes([stroke for stroke in source if len(stroke)])


def extract_mode_features(boxes: Sequence[Floats], logits: Floats, classes: Sequence[str]) -> Floats:
    """Return the MLP's input, shape (input_count, feature_count).

    Args:
        boxes: For each input, the result of `compute_primitive_boxes`.
        logits: The symbol classifier's output, shape (input_count, class_count).
        classes: The symbol classifier's classes.
    """
    layout_features = np.array([extract_layout_features(input_boxes.tolist()) for input_boxes in boxes])
    confidence_features = extract_confidence_features(logits, classes.index(JUNK) if JUNK in classes else None)
    return np.concatenate([layout_features, confidence_features], 1)


def predict_formula_probabilities(
    inputs: Sequence[Input], logits: Floats, classes: Sequence[str], config: ModeConfig
) -> Floats:
    """Return the probability that each of `inputs`, which have one type, is several symbols, shape (input_count,).

    `logits` and `classes` are the symbol classifier's. A single stroke is always one symbol.
    """
    is_image = isinstance(inputs[0], IntensityImage)
    mlp_name = "image" if is_image else "ink"
    probabilities = np.zeros(len(inputs))
    undecided_boxes = {}
    for index, source in enumerate(inputs):
        if not is_image and len(source) == 1:
            continue
        if isinstance(source, IntensityImage) and source.capture and source.capture.refusal:
            probabilities[index] = 1  # formula mode refuses it with the cause
            continue
        boxes = compute_primitive_boxes(source)
        if len(boxes) > config.max_symbol_primitives:
            probabilities[index] = 1
        elif len(boxes) >= (1 if is_image else 2):
            undecided_boxes[index] = boxes
    if indices := list(undecided_boxes):
        features = extract_mode_features(list(undecided_boxes.values()), logits[indices], classes)
        formula_logits = apply_mlp(_load_weights(), mlp_name, features)[:, 0]
        probabilities[indices] = np.exp(-np.logaddexp(0, -formula_logits))
    return probabilities
