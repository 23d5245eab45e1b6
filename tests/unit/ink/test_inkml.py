import pytest

from inkmath import InputError
from inkmath.ink.inkml import read_inkml
from tests.support.synthetic_inputs import format_annotated_fraction, format_inkml

DEFINITIONS = (
    '<definitions><traceGroup xml:id="g"><trace xml:id="a">1 1, 2 2, 3 3</trace><trace>4 4, 5 5, 6 6</trace>'
    '</traceGroup><traceView xml:id="tail" traceDataRef="#a" from="2"/></definitions>'
)
FLIP = '<mapping type="affine"><affine>0 1 0, -1 0 10</affine></mapping>'


def parse_body(body):
    return read_inkml(format_inkml([], body).encode())


def format_units(x_unit, y_unit):
    return f'<traceFormat><channel name="X" units="{x_unit}"/><channel name="Y" units="{y_unit}"/></traceFormat>'


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ('traceDataRef="#a" from="2" to="2"', [[2]]),
        ('traceDataRef="#g" from="2"', [[4, 5, 6]]),
        ('traceDataRef="#g" from="1:3" to="2:2"', [[3], [4, 5]]),
        ('traceDataRef="#tail" to="1"', [[2]]),
    ],
)
def test_view_selects_points(view, expected):
    assert [stroke[:, 0].tolist() for stroke in parse_body(f"{DEFINITIONS}<traceView {view}/>").ink] == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (format_units("mm", "in") + "<trace>1 2</trace>", [[[1, 50.8]]]),
        (
            f'<definitions><canvasTransform xml:id="t">{FLIP}</canvasTransform></definitions>'
            '<context canvasTransformRef="#t"/><context/><trace>1 2</trace>'
            '<context canvasTransformRef="#DefaultCanvasTransform"/><trace>1 2</trace>',
            [[[2, 9]], [[1, 2]]],
        ),
        (
            '<trace xml:id="a" continuation="begin">1 1</trace><trace>9 9</trace>'
            '<trace continuation="end" priorRef="#a">2 2</trace>',
            [[[1, 1], [2, 2]], [[9, 9]]],
        ),
        ("<trace>1 2 0 5, 3 4 1 5</trace><trace>6 7 2 5</trace>", [[[1, 2], [3, 4]], [[6, 7]]]),
        (
            '<traceView traceDataRef="#b"/><trace>1 1</trace><trace xml:id="b">2 2</trace>',
            [[[1, 1]], [[2, 2]]],
        ),
    ],
    ids=["units", "inherited transform", "interleaved continuation", "undeclared channels", "stroke order"],
)
def test_document_gives_expected_strokes(body, expected):
    assert [stroke.tolist() for stroke in parse_body(body).ink] == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (DEFINITIONS + '<traceView traceDataRef="#a" to="9"/>', "invalid range"),
        ('<trace xml:id="a">1 1, 2 2</trace><traceView traceDataRef="#a" to="1"/>', "selects part"),
        ('<trace>1 1</trace><traceView traceDataRef="other.inkml#a"/>', "another file"),
        ('<traceView xml:id="v" traceDataRef="#v"/>', "circular"),
        (format_units("mm", "dev") + "<trace>1 2</trace>", "mm, dev"),
        ('<context><canvasTransform><mapping type="mathml"/></canvasTransform></context><trace>1 2</trace>', "mathml"),
        ("<trace>1 2, 3 4 5 6, 7 8</trace>", "commas"),
        ("<trace>1 2, 3 -4x, 5 x-6</trace>", "trace 1"),
        ('<trace continuation="end" priorRef="#a">1 2</trace>', "priorRef"),
        ('<trace>1 2</trace><traceGroup><annotation type="inkmath-pin">x</annotation></traceGroup>', "pin 'x'"),
    ],
)
def test_unsupported_document_is_refused_with_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        parse_body(body)


def test_pins_are_parsed_with_and_without_label():
    body = (
        '<trace type="penUp">0 0</trace><trace xml:id="t0">1 1</trace><trace xml:id="t1">2 2</trace>'
        '<traceGroup><annotation type="inkmath-pin">&lt;</annotation><traceView traceDataRef="#t1"/></traceGroup>'
        '<traceGroup><annotation type="inkmath-pin"/><traceView traceDataRef="#t0"/></traceGroup>'
    )
    assert parse_body(body).pins == [{"strokes": [1], "label": "<"}, {"strokes": [0], "label": None}]


def test_ground_truth_is_not_a_pin():
    assert read_inkml(format_annotated_fraction().encode()).pins == []
