"""The text of InkML traces: comma-separated points, with explicit or difference-coded values."""

import re
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .inkml_context import TraceFormat

_VALUE = r"""[!'"]?\s*(?:[-+]?\s*(?:#[\dA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])"""
_TOKEN = re.compile(_VALUE + r"|\S")  # a character outside any value fails to convert later
_CODED_SYNTAX = re.compile(r"""[!'"*?#+TF]|[\d.]-|-\s""")
_MODE_PREFIXES = ("!", "'", '"')


class TraceText(NamedTuple):
    """One trace, split into points and values."""

    number: int  # from 1 in document order, for error messages
    rows: list[list[str]]
    is_coded: bool
    trace_format: TraceFormat


def split_trace(text: str, number: int, trace_format: TraceFormat) -> TraceText:
    """Tokenise the content of a `<trace>`."""
    text = " ".join(text.split())
    is_coded = _CODED_SYNTAX.search(text) is not None
    split_values = _TOKEN.findall if is_coded else str.split
    rows = [values for row in text.split(",") if (values := split_values(row))]
    return TraceText(number, rows, is_coded, trace_format)


def check_separators(traces: list[TraceText]) -> None:
    """Refuse a point that holds the values of several points.

    Many files carry undeclared channels, so a value count is valid if all points of some trace have it.
    """
    value_counts = [set(map(len, trace.rows)) for trace in traces]
    shared_counts = {
        max(counts) for trace, counts in zip(traces, value_counts, strict=True) if len(trace.rows) > len(counts) == 1
    }
    for trace, counts in zip(traces, value_counts, strict=True):
        channel_count = len(trace.trace_format.channels)
        value_count = max(counts - shared_counts, default=0)
        if value_count >= 2 * channel_count:
            raise InputError(
                f"trace {trace.number} has a point with {value_count} values for {channel_count} channels:"
                " separate points with commas"
            )


def decode_points(trace: TraceText) -> Floats:
    """Return the X and Y values, shape (point_count, 2)."""
    try:
        axes = [[row[column] for row in trace.rows] for column in trace.trace_format.columns]
        if trace.is_coded and axes[0] and any(values[0].lstrip()[0] in "'\"*" for values in axes):
            raise InputError(f"trace {trace.number} starts with a difference, not with an explicit point")
        decoded = [_decode_channel(values) if trace.is_coded else list(map(float, values)) for values in axes]
    except InputError:
        raise
    except ValueError, IndexError, OverflowError:
        raise InputError(f"trace {trace.number} has a point without a number for X and for Y") from None
    return np.array(decoded, np.float64).T


def _decode_channel(values: list[str]) -> list[float]:
    """Values are explicit (!), differences (') or second differences ("). A mode persists; * repeats a value."""
    positions = []
    mode = "!"
    position = velocity = acceleration = 0.0
    for value in values:
        text = value.replace(" ", "")
        if text.startswith(_MODE_PREFIXES):
            mode, text = text[0], text[1:]
        if text == "*":
            number = {"!": position, "'": velocity, '"': acceleration}[mode]
        else:
            number = float(int(text.replace("#", ""), 16) if "#" in text else text)
        next_position = {"!": number, "'": position + number, '"': position + velocity + number}[mode]
        acceleration = next_position - position - velocity
        velocity = next_position - position
        position = next_position
        positions.append(position)
    return positions
