"""InkML contexts: the channel order, units and canvas transform that apply to a trace."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..limits import MAX_NESTING

type ElementsById = dict[str, Element]

_DEFAULT_IDS = ("DefaultContext", "DefaultTraceFormat", "DefaultCanvas", "DefaultCanvasTransform")
_MILLIMETRES_PER_UNIT = {"m": 1000, "cm": 10, "mm": 1, "himetric": 0.01, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6}


class TraceFormat(NamedTuple):
    """The channel names, and the orientation and unit of X and of Y."""

    channels: tuple[str, ...] = ("X", "Y")
    signs: tuple[int, ...] = (1, 1)
    units: tuple[str, ...] = ("", "")

    @property
    def columns(self) -> tuple[int, int]:
        """The indices of X and Y among a point's values."""
        return self.channels.index("X"), self.channels.index("Y")


class Context(NamedTuple):
    """How the values of a trace become canvas coordinates."""

    trace_format: TraceFormat = TraceFormat()
    canvas_format: TraceFormat = TraceFormat()
    mapping: Element | None = None  # of the canvas transform; None is the identity


def resolve_context(element: Element, inherited: Context, elements: ElementsById, depth: int = 0) -> Context:
    """Return the context of a `<context>`, `<traceFormat>`, `<traceGroup>` or `<trace>`.

    Args:
        inherited: Supplies whatever the element neither holds nor references.
        depth: The number of `contextRef` attributes followed so far.
    """
    if depth > MAX_NESTING:
        raise InputError("the ink's contexts have a circular contextRef")
    if element.tag == "traceFormat":
        return inherited._replace(trace_format=_parse_trace_format(element))
    context = inherited
    if element.get("contextRef"):
        base = _find_component(element, "context", elements)
        context = Context() if base is None else resolve_context(base, Context(), elements, depth + 1)
    if element.tag != "context":
        return context

    trace_format = _find_component(element, "traceFormat", elements)
    ink_source = _find_component(element, "inkSource", elements)
    if trace_format is None and ink_source is not None:
        trace_format = ink_source.find("traceFormat")
    if trace_format is not None or element.get("traceFormatRef"):
        context = context._replace(trace_format=_parse_trace_format(trace_format))
    canvas = _find_component(element, "canvas", elements)
    if canvas is not None:
        context = context._replace(canvas_format=_parse_trace_format(_find_component(canvas, "traceFormat", elements)))
    transform = _find_component(element, "canvasTransform", elements)
    if transform is not None or element.get("canvasTransformRef"):
        context = context._replace(mapping=_find_mapping(transform, elements))
    return context


def _find_component(parent: Element, tag: str, elements: ElementsById) -> Element | None:
    """Return the child `tag`, or the target of the attribute `{tag}Ref`. None stands for the default."""
    child = parent.find(tag)
    reference = parent.get(f"{tag}Ref", "").lstrip("#")
    if child is not None or not reference or reference in _DEFAULT_IDS:
        return child
    if reference not in elements:
        raise InputError(f"{tag}Ref refers to {reference!r}, which the file does not define")
    return elements[reference]


def _find_mapping(transform: Element | None, elements: ElementsById) -> Element | None:
    """Return the forward mapping of a `<canvasTransform>`, or None if it leaves coordinates unchanged."""
    mapping = None if transform is None else transform.find("mapping")
    if mapping is not None and mapping.get("mappingRef"):
        mapping = _find_component(mapping, "mapping", elements)
    if mapping is None or (mapping.get("type", "unknown") in ("identity", "unknown") and not len(mapping)):
        return None
    return mapping


def _parse_trace_format(element: Element | None) -> TraceFormat:
    if element is None:
        return TraceFormat()
    channels = list(element.iter("channel"))
    names = tuple(channel.get("name", "").upper() for channel in channels)
    if "X" not in names or "Y" not in names:
        raise InputError("a trace format lacks the X or the Y channel")
    axes = [channels[names.index(name)] for name in "XY"]
    signs = tuple(-1 if axis.get("orientation") == "-ve" else 1 for axis in axes)
    return TraceFormat(names, signs, tuple(axis.get("units", "") for axis in axes))


def map_to_canvas(strokes: list[Floats], contexts: list[Context]) -> list[Floats]:
    """Bring strokes, each of shape (point_count, 2), to one coordinate system with y down.

    Where units differ, the result is in the unit of the first stroke that has no canvas transform.
    """
    units = list(dict.fromkeys(unit for c in contexts if c.mapping is None for unit in c.trace_format.units))
    factors = dict.fromkeys(units, 1.0)
    if len(units) > 1:
        if not set(units) <= _MILLIMETRES_PER_UNIT.keys():
            names = ", ".join(unit or "none" for unit in units)
            raise InputError(f"the X and Y channels mix units that cannot be converted: {names}")
        factors = {unit: _MILLIMETRES_PER_UNIT[unit] / _MILLIMETRES_PER_UNIT[units[0]] for unit in units}

    mapped: list[Floats] = []
    for stroke, context in zip(strokes, contexts, strict=True):
        if context.mapping is None:
            scale = [factors[unit] for unit in context.trace_format.units]
            mapped.append(stroke * scale * context.trace_format.signs)
        else:
            matrix = _parse_affine(context.mapping, context)
            mapped.append((stroke @ matrix[:, :2].T + matrix[:, 2]) * context.canvas_format.signs)
    return mapped


def _parse_affine(mapping: Element, context: Context) -> Floats:
    """Return the matrix, shape (2, 3), that maps (x, y, 1) to canvas coordinates."""
    text = mapping.findtext("affine")
    if text is None:
        raise InputError(f"a canvasTransform of type {mapping.get('type')!r} is not supported, only <affine>")
    binds = mapping.findall("bind")
    sources = [name.upper() for bind in binds if (name := bind.get("source"))] or context.trace_format.channels
    targets = [name.upper() for bind in binds if (name := bind.get("target"))] or context.canvas_format.channels
    try:
        matrix = np.array([row.split() for row in text.split(",") if row.strip()], np.float64)
        xy_rows = matrix[[targets.index("X"), targets.index("Y")]]
        xy_columns = [sources.index("X"), sources.index("Y")]
        other_columns = np.delete(xy_rows[:, :-1], xy_columns, axis=1)
        if xy_rows.shape[1] <= len(sources) + 1 and not other_columns.any():
            return xy_rows[:, [*xy_columns, -1]]
    except ValueError, IndexError:
        pass
    raise InputError("the <affine> of a canvasTransform must map X and Y, plus an offset, to X and Y")
