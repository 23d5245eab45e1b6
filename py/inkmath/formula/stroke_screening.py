"""Find the specks among traced strokes, and the skew of the writing.

Both are token outputs of the segmentation network of a `picture-handwriting` model. It tells a speck from the dot of
an i or a decimal point by its context.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Points
from ..models.layers import Weights
from ..models.relation_transformer import Tokens, apply_relation_transformer
from .ink_primitives import InkPrimitives
from .writing_order import arrange_strokes, convert_to_ink

SKEW_OUTPUT = 0
SPECK_OUTPUT = -1
SKEW_UNIT = math.radians(6)  # of the network's output


class Screening(NamedTuple):
    """The result of `screen_strokes`."""

    speck_logits: Floats  # (stroke_count,): that a stroke is part of no symbol
    skew: float  # the clockwise angle of the baseline, in radians


def screen_strokes(weights: Weights, strokes: Sequence[Points]) -> Screening:
    """Run the segmentation network `weights` on `strokes`, which may be in any order."""
    arranged, order = arrange_strokes(strokes)
    tokens = InkPrimitives(convert_to_ink(arranged)).tokenise_primitives()
    batch = Tokens(*(np.asarray(values, np.float32)[None] for values in tokens))
    outputs = apply_relation_transformer(weights, batch).token_logits[0, np.argsort(order)]
    ink_probabilities = 1.001 - np.tanh(outputs[:, SPECK_OUTPUT] / 2)
    skew = float((outputs[:, SKEW_OUTPUT] * ink_probabilities).sum() / ink_probabilities.sum()) * SKEW_UNIT
    return Screening(outputs[:, SPECK_OUTPUT], skew)
