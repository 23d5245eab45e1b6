"""The two networks of the `page` model component.

The line network is a dilated 1-D convolutional network over a line's image. It marks the centre of each glyph, labels
it, and marks the mathematics. The line tagger is an MLP over the measurements of a line and its neighbours.
"""

from enum import IntEnum
from typing import Any, NamedTuple

from ..models import Model
from ..models.layers import Weights, apply_linear, apply_mlp, apply_rms_norm, validate_linear, validate_mlp
from ..models.validation import InvalidModelError, check_class_count, get_class_labels
from .strips import FRAME_WIDTH, STRIP_HEIGHT


class LineKind(IntEnum):
    """The role of a line."""

    PROSE = 0
    HEADING = 1
    DISPLAY = 2
    FRAGMENT = 3  # the limits or the numerator of an inline formula
    FIGURE = 4


DILATIONS = (1, 2, 4, 1, 8)  # of the residual blocks, in frames
FRAME_SIZE = FRAME_WIDTH * STRIP_HEIGHT
HEAD_WIDTH = 2 * FRAME_WIDTH + 2 + len(LineKind)
LINE_FEATURE_COUNT = 42
CONTEXT_LINES = 2  # on each side of the line that is tagged
TAGGER_INPUT_WIDTH = (2 * CONTEXT_LINES + 1) * LINE_FEATURE_COUNT
UNKNOWN_CHARACTER = "\ufffd"


class LineOutput(NamedTuple):
    """The outputs of the line network. The leading axes are (..., frame_count)."""

    embeddings: Any  # (..., width): the input of the layer `classes`
    centre_logits: Any  # (..., FRAME_WIDTH): that a glyph is centred on each column
    math_logits: Any  # (..., FRAME_WIDTH): that each column is in a formula
    space_logits: Any  # that a space precedes the glyph
    single_symbol_logits: Any  # that the glyph is a whole formula, in the default font
    kind_logits: Any  # (..., len(LineKind))


def apply_line_network(weights: Weights, frames: Any) -> LineOutput:
    """Run the line network on `frames`, shape (batch_size, frame_count, FRAME_SIZE)."""
    hidden = apply_mlp(weights, "stem", _stack_neighbours(frames, 1))
    for index, dilation in enumerate(DILATIONS):
        hidden = hidden + apply_mlp(weights, f"block{index}_", _stack_neighbours(apply_rms_norm(hidden), dilation))
    embeddings = apply_rms_norm(hidden)
    logits = apply_linear(weights, "heads", embeddings)
    end = 2 * FRAME_WIDTH
    return LineOutput(
        embeddings=embeddings,
        centre_logits=logits[..., :FRAME_WIDTH],
        math_logits=logits[..., FRAME_WIDTH:end],
        space_logits=logits[..., end],
        single_symbol_logits=logits[..., end + 1],
        kind_logits=logits[..., end + 2 :],
    )


def apply_line_tagger(weights: Weights, windows: Any) -> tuple[Any, Any]:
    """Tag the middle line of each of `windows`, shape (line_count, TAGGER_INPUT_WIDTH).

    Returns:
        The logits of its kind (line_count, len(LineKind)), and that it starts a block (line_count,).
    """
    logits = apply_mlp(weights, "tagger", windows)
    return logits[:, :-1], logits[:, -1]


def _stack_neighbours(values: Any, distance: int) -> Any:
    """Join each frame of (batch_size, frame_count, width) with those at `distance`, or with zeros beyond the ends."""
    xp = values.__array_namespace__()
    padding = xp.zeros((values.shape[0], distance, values.shape[2]), dtype=values.dtype)
    padded = xp.concat([padding, values, padding], axis=1)
    return xp.concat([padded[:, : -2 * distance], values, padded[:, 2 * distance :]], axis=2)


class PageNetworks:
    """The validated weights of a `page` model, and the character of each class."""

    def __init__(self, model: Model) -> None:
        self.weights = model.arrays
        self.characters = get_class_labels(model.header)
        if any(len(character) != 1 or not character.isprintable() for character in self.characters):
            raise InvalidModelError("each of the header's 'classes' must be one printable character")
        width = validate_mlp(self.weights, "stem", 3 * FRAME_SIZE)
        for index in range(len(DILATIONS)):
            validate_mlp(self.weights, f"block{index}_", 3 * width, width)
        validate_linear(self.weights, "heads", width, HEAD_WIDTH)
        check_class_count(validate_linear(self.weights, "classes", width), len(self.characters))
        validate_mlp(self.weights, "tagger", TAGGER_INPUT_WIDTH, len(LineKind) + 1)
