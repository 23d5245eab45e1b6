"""InkML trace groups and views: which points of which traces an element selects."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..errors import InputError
from ..limits import MAX_NESTING, MAX_STROKES, check_limit
from .inkml_context import ElementsById

TRACE_DATA_TAGS = ("trace", "traceGroup", "traceView")
_MAX_EXPANSIONS = 100 * MAX_STROKES  # views of views can grow exponentially


class TraceRange(NamedTuple):
    """Consecutive points of one trace."""

    trace: Element
    points: range


type Selection = TraceRange | list[Selection]


class ViewResolver:
    """Expands the traces, groups and views of one document."""

    def __init__(self, elements: ElementsById, point_counts: dict[Element, int]) -> None:
        self._elements = elements
        self._point_counts = point_counts
        self._expansion_count = 0

    def list_segments(self, element: Element) -> list[TraceRange]:
        """Return what a `<trace>`, `<traceGroup>` or `<traceView>` selects, in order."""
        return list(_flatten(self._expand(element, 0)))

    def _expand(self, element: Element, depth: int) -> Selection:
        self._expansion_count += 1
        check_limit(self._expansion_count, _MAX_EXPANSIONS, "trace references")
        if depth > MAX_NESTING:
            raise InputError("the ink's views have a circular traceDataRef")
        if element.tag == "trace":
            return TraceRange(element, range(self._point_counts.get(element, 0)))
        reference = element.get("traceDataRef", "").lstrip("#")
        if not reference:
            return [self._expand(child, depth + 1) for child in element if child.tag in TRACE_DATA_TAGS]
        if "#" in reference:
            raise InputError(f"a traceView refers to {reference!r}, which is in another file")
        if reference not in self._elements:
            return []  # CROHME's ground truth has views of traces that were removed
        selection = self._expand(self._elements[reference], depth + 1)
        first, last = element.get("from", ""), element.get("to", "")
        try:
            return _slice_selection(selection, _parse_path(first), _parse_path(last))
        except ValueError:
            raise InputError(
                f"the traceView of {reference!r} has an invalid range: from={first!r} to={last!r}"
            ) from None


def _parse_path(text: str) -> list[int]:
    return [int(index) for index in text.split(":")] if text else []


def _slice_selection(selection: Selection, first: list[int], last: list[int]) -> Selection:
    """`first` and `last` are inclusive paths of 1-based indices. An empty path means the start or the end."""
    if not first and not last:
        return selection
    length = len(selection.points if isinstance(selection, TraceRange) else selection)
    start = first[0] - 1 if first else 0
    stop = last[0] if last else length
    if not 0 <= start < stop <= length:
        raise ValueError("index out of range")
    if isinstance(selection, TraceRange):
        if first[1:] or last[1:]:
            raise ValueError("path is deeper than the trace data")
        return TraceRange(selection.trace, selection.points[start:stop])
    return [
        _slice_selection(selection[index], first[1:] if index == start else [], last[1:] if index == stop - 1 else [])
        for index in range(start, stop)
    ]


def _flatten(selection: Selection) -> Iterator[TraceRange]:
    if isinstance(selection, TraceRange):
        yield selection
    else:
        for child in selection:
            yield from _flatten(child)
