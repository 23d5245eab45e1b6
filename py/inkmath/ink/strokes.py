"""Validate strokes, in any of the layouts that applications save, and convert them to `Ink`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..io.json_text import parse_json
from ..limits import MAX_COORDINATE, MAX_POINTS, MAX_STROKES, check_limit

type Ink = list[Floats]
"""Strokes in writing order, each (points, 2) float64 with y down. Some may be empty, never all."""

MAX_POINT_VALUES = 8
"""A point has x and y, then at most time, pressure, tilt and the like. A longer row is a coordinate column."""

_EXPECTED_SHAPE = "a list of strokes, each a list of [x, y] points"
_STROKES_KEYS = ("strokes", "ink", "drawing")  # inkmath's, Google Input Tools', Quick Draw's


def coerce_ink(strokes: Any) -> Ink:
    """Validate and convert a list of strokes, or an object that holds one under "strokes".

    A stroke is a list of `[x, y, ...]` or `{"x", "y"}` points, `{"points": [...]}`, or columns:
    `[xs, ys]`, `[xs, ys, times]` or `{"x": xs, "y": ys}`.
    """
    if isinstance(strokes, Mapping):
        strokes = next((strokes[key] for key in _STROKES_KEYS if key in strokes), None)
    if not isinstance(strokes, list | tuple | np.ndarray):
        raise InputError(f'expected "strokes": {_EXPECTED_SHAPE}')
    try:
        check_limit(len(strokes), MAX_STROKES, "strokes")
        strokes = [stroke.get("points", stroke) if isinstance(stroke, dict) else stroke for stroke in strokes]
        check_limit(sum(map(len, strokes)), MAX_POINTS, "points")
    except TypeError:
        raise InputError(f"expected {_EXPECTED_SHAPE}") from None
    is_columnar = _detect_columns(strokes)
    ink = [_convert_stroke(stroke, number, is_columnar) for number, stroke in enumerate(strokes, 1)]
    point_count = sum(map(len, ink))
    check_limit(point_count, MAX_POINTS, "points")
    if not point_count:
        raise InputError("there is no ink")
    if not abs(np.concatenate(ink)).max() <= MAX_COORDINATE:  # NaN fails this too
        raise InputError(f"coordinates must be finite numbers within ±{MAX_COORDINATE:g}")
    return ink


def _detect_columns(strokes: list[Any]) -> bool:
    """Whether every stroke is `[xs, ys, ...]`. Raises if the layout is ambiguous."""
    row_counts = set(map(len, strokes)) - {0}
    if len(row_counts) != 1 or not row_counts <= {2, 3, 4}:
        return False
    try:
        tables = [np.array(stroke, np.float64) for stroke in strokes if len(stroke)]
    except TypeError, ValueError, OverflowError:
        return False
    if any(table.ndim != 2 for table in tables):
        return False
    row_lengths = {table.shape[1] for table in tables}
    if len(row_lengths) > 1 or max(row_lengths) > MAX_POINT_VALUES:
        return True
    if max(row_lengths) <= 3:
        return False

    # Every stroke has the same 4 to 8 values per row, so only the values can tell the layouts apart.
    rows = np.concatenate(tables)
    is_unit_range = ((rows >= 0) & (rows <= 1)).all(0)
    has_pressure_column = is_unit_range[2:].any() and not is_unit_range[:2].all()
    if has_pressure_column:
        return False
    if row_counts != {2}:
        return all((table[2, 1:] >= table[2, :-1]).all() for table in tables)  # the third row holds timestamps
    raise InputError(
        f"each stroke has 2 rows of {max(row_lengths)} values, which could be two points or [xs, ys]:"
        ' write points as [x, y], or strokes as {"x": xs, "y": ys}'
    )


def _convert_stroke(stroke: Any, number: int, is_columnar: bool) -> Floats:
    """Return an array of shape (point_count, 2). `number` counts from 1, for the error message."""
    if len(stroke) == 0:
        return np.empty((0, 2))
    try:
        if isinstance(stroke, dict) or is_columnar:
            points = np.array(_get_xy(stroke), np.float64).T
        elif isinstance(stroke, np.ndarray):
            points = stroke[:, :2].astype(np.float64)
        elif set(map(type, stroke)) == {list} and set(map(len, stroke)) == {2}:  # the page's layout, without a loop
            points = np.array(stroke, np.float64)
        else:
            points = np.array([_get_xy(point) for point in stroke], np.float64)
        if points.shape[1:] == (2,):
            return np.ascontiguousarray(points)
    except TypeError, ValueError, LookupError, OverflowError:
        pass
    raise InputError(f"stroke {number} is not a list of [x, y] points")


def _get_xy(record: Any) -> Any:
    if not isinstance(record, dict):
        return record[:2]
    return (record["X"], record["Y"]) if "X" in record else (record["x"], record["y"])


def parse_json_ink(data: bytes | str) -> Ink:
    """Parse JSON text in any layout that `coerce_ink` accepts."""
    return coerce_ink(parse_json(data))


def compute_bounding_box(ink: Ink) -> Floats:
    """Return (x0, y0, x1, y1) of all points, shape (4,)."""
    points = np.concatenate(ink)
    return np.concatenate([points.min(0), points.max(0)])
