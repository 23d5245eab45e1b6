"""Read InkML (W3C Recommendation, 2011): its strokes, and the pins that inkmath saves with them."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

import numpy as np

from ..errors import InputError
from ..io.json_text import decode_text
from ..limits import MAX_INK_BYTES, MAX_NESTING, MAX_POINTS, MAX_STROKES, check_limit
from .inkml_context import Context, ElementsById, map_to_canvas, resolve_context
from .inkml_trace import check_separators, decode_points, split_trace
from .inkml_views import TRACE_DATA_TAGS, TraceRange, ViewResolver
from .strokes import Ink, coerce_ink

PIN_ANNOTATION = "inkmath-pin"
"""The annotation type that makes a `<traceGroup>` a pin. Ground truth has other types, and is never a pin."""

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CHUNK_SIZE = 1 << 16
_MAX_TRACES = 20 * MAX_STROKES  # with continuations, pen-up traces and unused definitions


class InkML(NamedTuple):
    """A document's strokes and pins, and what a dataset loader needs to find their annotations."""

    ink: Ink
    trace_ids: list[str]  # of each stroke's first trace
    root: Element  # with namespaces removed from the tags
    pins: list[dict[str, Any]]  # each with `strokes` and `label`


def read_inkml(data: bytes) -> InkML:
    """Parse a document, or raise an `InputError` that names what is invalid or unsupported."""
    check_limit(len(data), MAX_INK_BYTES, "bytes of ink")
    root = _find_ink_element(_parse_xml(data))
    _check_label_encoding(root)
    elements = {id_: element for element in root.iter() if (id_ := get_element_id(element))}
    elements |= {id_: trace for trace in root.iter("trace") if (id_ := get_element_id(trace))}  # CROHME reuses ids
    contexts = dict(_assign_contexts(root, Context(), elements))
    points = _decode_traces(contexts)

    resolver = ViewResolver(elements, {trace: len(values) for trace, values in points.items()})
    segments = _list_drawn_segments(root, resolver)
    check_limit(sum(len(segment.points) for segment in segments), MAX_POINTS, "points")
    stroke_indices = _assign_strokes(segments, elements)
    mapped_segments = map_to_canvas(
        [points[trace][indices.start : indices.stop] for trace, indices in segments],
        [contexts[segment.trace] for segment in segments],
    )
    strokes: dict[int, Ink] = {}
    trace_ids: dict[int, str] = {}
    for segment, values in zip(segments, mapped_segments, strict=True):
        strokes.setdefault(stroke_indices[segment], []).append(values)
        trace_ids.setdefault(stroke_indices[segment], get_element_id(segment.trace))
    ink = coerce_ink([np.concatenate(chunks) for chunks in strokes.values()])
    return InkML(ink, list(trace_ids.values()), root, list(_read_pins(root, resolver, stroke_indices)))


def get_element_id(element: Element) -> str:
    """Return the `xml:id` of `element`, or the plain `id` that CROHME uses, or an empty string."""
    return element.get(_XML_ID) or element.get("id") or ""


class _DepthLimitedTreeBuilder(TreeBuilder):
    """Builds the tree without namespaces, and raises past `MAX_NESTING`."""

    depth = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self.depth += 1
        check_limit(self.depth, MAX_NESTING, "levels of nesting")
        return super().start(tag.rpartition("}")[2], attrs)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


def _parse_xml(data: bytes) -> Element:
    # Markup and traces are ASCII, so an undecodable byte in an annotation does not affect the ink.
    text = decode_text(data, "replace").lstrip()
    if "<!ENTITY" in text:
        raise InputError("XML entity definitions are not supported")
    parser = XMLParser(target=_DepthLimitedTreeBuilder())
    try:
        for start in range(0, len(text), _CHUNK_SIZE):  # in chunks, so that deep nesting is refused early
            parser.feed(text[start : start + _CHUNK_SIZE])
        return parser.close()
    except ParseError as error:
        raise InputError(f"not valid XML: {error}") from None


def _find_ink_element(root: Element) -> Element:
    if root.tag == "svg":
        raise InputError("SVG can be read only by a browser's image decoder: convert the file to PNG")
    ink_elements = [root] if root.tag == "ink" else list(root.iter("ink"))  # Office wraps its ink in EMMA
    if not ink_elements:
        raise InputError(f"not InkML: the document is <{root.tag}>, not <ink>")
    if len(ink_elements) > 1:
        raise InputError(f"the document has {len(ink_elements)} <ink> elements: save each as a separate file")
    return ink_elements[0]


def _check_label_encoding(root: Element) -> None:
    for annotation in root.iter("annotation"):
        if annotation.get("type") in ("truth", PIN_ANNOTATION) and "\ufffd" in (annotation.text or ""):
            raise InputError(f"the label {annotation.text!r} is not valid UTF-8: save the file as UTF-8")


def _assign_contexts(parent: Element, current: Context, elements: ElementsById) -> Iterator[tuple[Element, Context]]:
    """Yield each trace under `parent` with its context, in document order."""
    for element in parent:
        if element.tag in ("context", "traceFormat") and parent.tag != "definitions":
            current = resolve_context(element, current, elements)
        elif element.tag == "trace":
            yield element, resolve_context(element, current, elements)
        elif element.tag in ("traceGroup", "definitions"):
            yield from _assign_contexts(element, resolve_context(element, current, elements), elements)


def _decode_traces(contexts: dict[Element, Context]) -> dict[Element, Any]:
    """Return each trace's points, shape (point_count, 2), in the trace's own coordinates."""
    if len(contexts) > _MAX_TRACES:
        check_limit(len(contexts), MAX_STROKES, "strokes")
    check_limit(sum((trace.text or "").count(",") for trace in contexts), MAX_POINTS, "points")
    texts = [
        split_trace(trace.text or "", number, context.trace_format)
        for number, (trace, context) in enumerate(contexts.items(), 1)
    ]
    check_separators(texts)
    return dict(zip(contexts, map(decode_points, texts), strict=True))


def _list_drawn_segments(root: Element, resolver: ViewResolver) -> list[TraceRange]:
    """Return the traces outside `<definitions>`, and what views select from those inside it."""
    trace_data = [element for element in root if element.tag in TRACE_DATA_TAGS]
    direct = {trace: resolver.list_segments(trace)[0] for element in trace_data for trace in element.iter("trace")}
    selected = [segment for element in trace_data for segment in resolver.list_segments(element)]
    for segment in selected:
        if direct.get(segment.trace, segment) != segment:
            raise InputError(
                f"trace {get_element_id(segment.trace)!r} is drawn whole, but a traceView with from or to selects part"
                " of it: remove the view, or move the trace into <definitions>"
            )
    # A view of a trace that is drawn anyway only annotates it, and must not change the stroke order.
    ordered = dict.fromkeys(selected) if len(set(selected)) > len(direct) else direct.values()
    defined = {trace for definitions in root.iter("definitions") for trace in definitions.iter("trace")}
    drawn = [segment for segment in ordered if segment.trace in direct or segment.trace in defined]
    return [segment for segment in drawn if segment.trace.get("type") != "penUp"]


def _assign_strokes(segments: list[TraceRange], elements: ElementsById) -> dict[TraceRange, int]:
    """Return each segment's stroke index. A continuation trace joins the stroke of its prior trace."""
    stroke_indices: dict[TraceRange, int] = {}
    stroke_by_trace: dict[Element | None, int] = {}
    stroke_count = 0
    previous_trace = None
    for segment in segments:
        trace = segment.trace
        reference = trace.get("priorRef", "").lstrip("#")
        prior_trace = elements.get(reference) if reference else previous_trace
        is_continuation = trace.get("continuation") in ("middle", "end") and segment.points.start == 0
        if is_continuation and reference and prior_trace is None:
            raise InputError(f"priorRef refers to {reference!r}, which the file does not define")
        if is_continuation and prior_trace in stroke_by_trace:
            stroke_indices[segment] = stroke_by_trace[prior_trace]
        else:
            stroke_indices[segment] = stroke_count
            stroke_count += 1
        stroke_by_trace[trace] = stroke_indices[segment]
        previous_trace = trace
    check_limit(stroke_count, MAX_STROKES, "strokes")
    return stroke_indices


def _read_pins(
    root: Element, resolver: ViewResolver, stroke_indices: dict[TraceRange, int]
) -> Iterator[dict[str, Any]]:
    for group in root.iter("traceGroup"):
        labels = [note.text or "" for note in group.findall("annotation") if note.get("type") == PIN_ANNOTATION]
        if not labels:
            continue
        segments = resolver.list_segments(group)
        strokes = sorted({stroke_indices[segment] for segment in segments if segment in stroke_indices})
        if not strokes:
            raise InputError(f"the pin {labels[0]!r} refers to no trace that the file draws")
        yield {"strokes": strokes, "label": labels[0].strip() or None}
