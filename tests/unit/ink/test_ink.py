import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkmath import InputError
from inkmath.ink import coerce_ink, preprocess_ink
from inkmath.inputs import coerce_input
from inkmath.limits import MAX_NESTING, MAX_POINTS, MAX_STROKES
from tests.support.synthetic_inputs import SYMBOLS, draw_line, format_inkml, transform_strokes

STROKE = [[10, 20], [12, 23], [15, 27]]
POINTS = st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=2)
INKS = st.lists(st.lists(POINTS, min_size=1, max_size=6), min_size=1, max_size=40)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["strokes", "x"]), inner),
)


def parse_strokes(text):
    return [stroke.tolist() for stroke in coerce_input(text.encode() if isinstance(text, str) else text)]


def format_channels(*names, attributes=""):
    return f"<traceFormat {attributes}>{''.join(f'<channel name={name!r}/>' for name in names)}</traceFormat>"


@pytest.mark.parametrize(
    "body",
    [
        "<trace>10 20, 12 23, 15 27</trace>",
        "<trace>\r\n10\t20,12 23 ,15 27,\n</trace>",
        format_channels("T", "Y", "F", "X") + "<trace>0 20 1 10, 5 23 1 12, 9 27 1 15</trace>",
        format_channels("X", "Y", "T") + "<trace>10 20, 12 23, 15 27</trace>",
        "<trace>10 20, '2 '3, 3 4</trace>",
        "<trace>10 20,'2'3,\"1\"1</trace>",
        "<trace>#A #14, '2 '3, !15 !27</trace>",
        f'<definitions><context xml:id="c">{format_channels("Y", "X")}</context></definitions>'
        '<traceGroup contextRef="#c"><traceGroup><trace>20 10, 23 12, 27 15</trace></traceGroup></traceGroup>',
        "<definitions>" + format_channels("Y", "X", attributes='xml:id="f"') + "</definitions>"
        '<context traceFormatRef="#f"/><trace>20 10, 23 12, 27 15</trace>',
        '<trace type="penUp">0 0, 1 1</trace><trace>10 20, 12 23, 15 27</trace>',
        '<definitions><trace xml:id="a">10 20, 12 23, 15 27</trace><trace xml:id="b">0 0</trace></definitions>'
        '<traceView traceDataRef="#a"/>',
    ],
)
def test_dialects_of_inkml_give_the_same_stroke(body):
    assert parse_strokes(format_inkml([], body)) == [STROKE]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "iso-8859-1", "cp1252", "shift_jis"])
def test_any_declared_encoding(encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + format_inkml([STROKE], "<annotation>°</annotation>")
    assert parse_strokes(text.encode(encoding)) == [STROKE]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_ignores_further_values(encoding):
    assert parse_strokes(json.dumps({"strokes": [[[*point, 0.5] for point in STROKE]]}).encode(encoding)) == [STROKE]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"strokes": []}', "no ink"),
        ('{"strokes": [[[NaN, 0]]]}', "finite"),
        ('{"strokes": [[[1e300, 0]]]}', "finite"),
        ('{"strokes": [[[1]]]}', "stroke 1"),
        ('{"strokes": [[[1, 2', "JSON"),
        ("<ink><trace>1 2", "XML"),
        ("<html/>", "not InkML"),
        ("<ink><trace>1 x</trace></ink>", "trace 1"),
        ('<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "entity"),
        pytest.param("[" * 5000, f"nesting: the limit is {MAX_NESTING}", id="deep JSON"),
        pytest.param("<ink>" + "<traceGroup>" * 5000, f"nesting: the limit is {MAX_NESTING}", id="deep XML"),
        pytest.param(
            format_inkml([STROKE] * (MAX_STROKES + 1)), f"strokes: the limit is {MAX_STROKES:,}", id="strokes"
        ),
        pytest.param(format_inkml([STROKE * MAX_POINTS]), f"points: the limit is {MAX_POINTS:,}", id="points"),
    ],
)
def test_invalid_ink_is_refused_with_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_strokes(text)


@given(INKS)
def test_both_formats_keep_every_point(strokes):
    assert parse_strokes(format_inkml(strokes)) == parse_strokes(json.dumps({"strokes": strokes})) == strokes


@given(JSON)
def test_any_json_stroke_is_refused_or_leaves_the_other_strokes_intact(value):
    assert parse_strokes(json.dumps({"strokes": [STROKE, STROKE]})) == [STROKE, STROKE]
    with contextlib.suppress(InputError):
        ink = parse_strokes(json.dumps({"strokes": [STROKE, value]}))
        assert ink[0] == STROKE
        assert np.isfinite(preprocess_ink([coerce_ink(ink)]).points).all()


@given(st.text("0123456789 ,.-'\"!*?#eTF<&", max_size=30))
def test_any_trace_is_refused_or_leaves_the_other_traces_intact(trace):
    assert parse_strokes(format_inkml([STROKE], "<trace>0 0</trace>")) == [[[0, 0]], STROKE]
    with contextlib.suppress(InputError):
        ink = parse_strokes(format_inkml([STROKE], f"<trace>{trace}</trace>"))
        assert ink[-1] == STROKE
        assert np.isfinite(ink[0]).all()


@given(INKS)
def test_preprocessed_ink_fits_the_square(strokes):
    points = preprocess_ink([coerce_ink(strokes)]).points
    assert max(abs(points.real).max(), abs(points.imag).max()) <= 1.001


def test_preprocessing_is_invariant_to_scale_translation_and_repeated_points():
    ink = SYMBOLS["\\rightarrow"]
    doubled = [[point for point in stroke for _ in range(2)] for stroke in ink]
    traces = preprocess_ink(
        [coerce_ink(strokes) for strokes in (ink, transform_strokes(ink, -500, 9000, 70_000), doubled)]
    )
    assert abs(traces.points - traces.points[0]).max() < 1e-4


def test_aspect_ratio_is_preserved_for_boxes_lines_and_dots():
    inks = [[draw_line((0, 0), (40, 10))], [draw_line((0, 5), (9, 5))], [[[3, 3]]]]
    assert preprocess_ink([coerce_ink(ink) for ink in inks]).extent.tolist() == [[2, 0.5], [2, 0], [0, 0]]
