"""Pins: user constraints that fix some primitives as one symbol, and optionally its label."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..catalogue.formula_symbols import ROOT, resolve_formula_symbol
from ..errors import InputError
from ..limits import MAX_STROKES, check_limit
from .segmentation import MAX_SEGMENT_SIZE, Segment

_MAX_OVERHANG = 0.25  # the fraction of a primitive's width or height that may lie past each side of a pin's box


class Pin(NamedTuple):
    """Fixes `strokes`, or the contents of `box` (x0, y0, x1, y1), as one symbol with an optional `label`."""

    strokes: Sequence[int] | None = None
    box: Sequence[float] | None = None
    label: str | None = None


def resolve_pins(
    pins: Iterable[Pin | Mapping[str, Any]], primitive_ids: Sequence[int], boxes: Floats
) -> dict[Segment, str | None]:
    """Return the label of each pinned segment. A pin replaces every earlier pin that it overlaps.

    Args:
        pins: `Pin`s, or mappings with the same fields.
        primitive_ids: The value by which `Pin.strokes` refers to each primitive.
        boxes: The primitives' bounding boxes, shape (primitive_count, 4).
    """
    if isinstance(pins, str | Mapping) or not isinstance(pins, Iterable):
        raise InputError(f"pins must be a list, got {type(pins).__name__}")
    labels: dict[Segment, str | None] = {}
    for pin_count, value in enumerate(pins, 1):
        check_limit(pin_count, MAX_STROKES, "pins")
        pin = Pin(*map(value.get, Pin._fields)) if isinstance(value, Mapping) else value
        try:
            segment, label = _resolve_pin(pin, primitive_ids, boxes)
        except InputError:
            raise
        except TypeError, ValueError, AttributeError:
            segment, label = (), None
        if not segment:
            raise InputError(f"pin {pin_count} must give strokes that exist, or a box that holds some")
        check_limit(len(segment), MAX_SEGMENT_SIZE, "strokes in a pin")
        labels = {other: other_label for other, other_label in labels.items() if set(other).isdisjoint(segment)}
        labels[segment] = label
    return labels


def _resolve_pin(pin: Pin, primitive_ids: Sequence[int], boxes: Floats) -> tuple[Segment, str | None]:
    label = None if pin.label is None else resolve_formula_symbol(pin.label).id
    if pin.strokes is None:
        return _select_primitives_in_box(pin.box, boxes, label), label
    indices = {primitive_ids.index(stroke) for stroke in pin.strokes}
    return tuple(sorted(indices)), label


def _select_primitives_in_box(box: Any, boxes: Floats, label: str | None) -> Segment:
    low, high = np.array(box, float).reshape(2, 2)
    margins = (boxes[:, 2:] - boxes[:, :2]) * _MAX_OVERHANG
    is_inside = ((boxes[:, :2] + margins >= low) & (boxes[:, 2:] - margins <= high)).all(1)
    indices = np.flatnonzero(is_inside)
    if label == ROOT and len(indices):  # a radical's box includes its radicand; the sign is the largest primitive
        return (int(indices[margins[indices].sum(1).argmax()]),)
    return tuple(indices.tolist())
