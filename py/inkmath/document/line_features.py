"""The measurements of a line from which the line tagger decides its kind."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .lines import Line
from .networks import CONTEXT_LINES, LINE_FEATURE_COUNT
from .transcription import Transcript, compute_sigmoid

OPERATOR_CHARACTERS = "=+-<>"  # in a formula, the line network labels every other operator and relation "="


def measure_transcript(transcript: Transcript) -> list[float]:
    """Return the features that do not depend on the line's surroundings."""
    text, is_math = transcript.text, compute_sigmoid(transcript.math_logits)
    return [
        *transcript.kind_probabilities.tolist(),
        math.log(len(text)) / 2 - 1,
        math.log1p(float((1 - is_math).sum())) / 2,
        float(is_math.mean()),
        float(is_math[0]),
        float(is_math[-1]),
        float(transcript.probabilities.mean()) * 4 - 3,
        text[0].isupper(),
        text[0].islower(),
        text[0].isdigit(),
        text[0] in "•([",
        text[0] in OPERATOR_CHARACTERS,
        text[1:2] in (".", ")") or text[2:3] == ")",
        text[-1] in ".?!",
        text[-1] in ":,;",
        text[-1] == ")",
        text[-1] in OPERATOR_CHARACTERS,
    ]


def measure_position(lines: Sequence[Line], index: int, transcript: Transcript, unit: float) -> list[float]:
    """Return the features of the position of `lines[index]` in its column. `unit` is the page's cap height."""
    line = lines[index]
    x0, y0, x1, y1 = line.box.tolist()
    left, right = line.margins
    is_first = index == 0 or lines[index - 1].column != line.column
    is_last = index == len(lines) - 1 or lines[index + 1].column != line.column
    previous = line if is_first else lines[index - 1]
    gaps = np.diff(transcript.centres)
    # An equation number would hide that the rest is centred.
    tag_index = int(gaps.argmax()) if len(gaps) and gaps.max() > 2 * unit else -1
    lengths = [
        x0 - left,
        right - x1,
        abs(x0 + x1 - left - right),
        abs(x0 + float(transcript.centres[tag_index]) - left - right),
        x1 - x0,
        float(gaps.max(initial=0)),
        x0 - int(previous.box[0]),
        4 * (y0 - int(previous.box[3])) * (not is_first),
        min(line.graphic_distance, 30 * unit),
    ]
    return [
        *(math.asinh(length / unit) / 2 for length in lengths),
        min((x0 - left) / unit, 3) / 1.5,
        min((right - x1) / unit, 2),
        (x1 - x0) / (right - left + unit),
        math.log((right - left) / unit + 1) - 3.5,
        min((line.baseline - previous.baseline) / unit, 4.5) - 2,
        min((line.baseline - y0) / unit, 4) - 1,
        min((y1 - line.baseline) / unit, 3),
        math.log(line.cap_height / unit) * 4,
        min(len(line.components) / len(transcript.text), 3) - 1,
        is_first,
        is_last,
        1,  # distinguishes a line from the padding beyond the page
    ]


def measure_line(lines: Sequence[Line], index: int, transcript: Transcript, unit: float) -> Floats:
    """Return every feature of `lines[index]`, shape (LINE_FEATURE_COUNT,)."""
    return np.array(measure_transcript(transcript) + measure_position(lines, index, transcript, unit), np.float32)


def build_windows(features: Sequence[Floats], start: int, stop: int) -> Floats:
    """Return the tagger's input for the lines from `start` to `stop`, shape (stop - start, TAGGER_INPUT_WIDTH)."""
    padding = np.zeros(LINE_FEATURE_COUNT, np.float32)
    indices = range(start - CONTEXT_LINES, stop + CONTEXT_LINES)
    rows = np.array([features[index] if 0 <= index < len(features) else padding for index in indices])
    return np.concatenate([rows[offset : offset + stop - start] for offset in range(2 * CONTEXT_LINES + 1)], 1)
