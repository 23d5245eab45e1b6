import json
from pathlib import Path

import numpy as np
import pytest

from inkmath import InputError
from inkmath.ink import coerce_ink, preprocess_ink
from inkmath.inputs import coerce_input
from tests.support.synthetic_inputs import CIRCLE, SYMBOLS

FIXTURES = Path(__file__).parents[2] / "fixtures/inputs"
STROKES = json.loads((FIXTURES / "ref.json").read_text())["strokes"]


def read_strokes(value):
    return [stroke.tolist() for stroke in coerce_input(value)]


@pytest.mark.parametrize(
    "name", ["google-xyt.json", "xyobj.json", *(path.name for path in FIXTURES.glob("[cu]*.inkml"))]
)
def test_fixture_gives_reference_strokes(name):
    for actual, expected in zip(coerce_input(FIXTURES / name), STROKES, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_trace_without_commas_is_refused():
    with pytest.raises(InputError, match=r"trace 1 .* commas"):
        coerce_input(FIXTURES / "nocomma.inkml")


@pytest.mark.parametrize(
    "document",
    [
        [{"penColor": "black", "points": [{"time": 1, "y": y, "x": x} for x, y in stroke]} for stroke in STROKES],
        {"strokes": [[{"X": x, "Y": y} for x, y in stroke] for stroke in STROKES]},
        {"strokes": [{"x": [x for x, _ in stroke], "y": [y for _, y in stroke]} for stroke in STROKES]},
        {"word": "x", "drawing": [np.transpose(stroke).tolist() for stroke in STROKES]},
    ],
    ids=["signature_pad", "upper case", "named columns", "quick draw"],
)
def test_json_layout_gives_reference_strokes(document):
    assert read_strokes(json.dumps(document).encode()) == STROKES


@pytest.mark.parametrize(
    ("strokes", "expected"),
    [
        ([[[0, 1], [2, 3]]], [[[0, 1], [2, 3]]]),
        ([[[0, 1, 0], [2, 3, 1], [4, 5, 6]]], [[[0, 1], [2, 3], [4, 5]]]),
        ([[[0, 1, 7, 0.5], [2, 3, 9, 0.5]]], [[[0, 1], [2, 3]]]),
        ([[[9, 8, 7, 6], [5, 4, 3, 2], [0, 10, 20, 30]]], [[[9, 5], [8, 4], [7, 3], [6, 2]]]),
        ([[[9], [5]], [[1, 2], [3, 4]]], [[[9, 5]], [[1, 3], [2, 4]]]),
    ],
)
def test_short_strokes_are_parsed_as_points_or_columns(strokes, expected):
    assert read_strokes(strokes) == expected


def test_ambiguous_layout_is_refused():
    with pytest.raises(InputError, match=r"two points or \[xs, ys\]"):
        coerce_ink([[[9, 8, 7, 6], [5, 4, 3, 2]]])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
@pytest.mark.parametrize("label", ["+", "=", "\\alpha", "\\therefore"])
def test_stroke_arrays_are_ink(label, dtype):
    strokes = np.round(SYMBOLS[label]).clip(0).astype(dtype)
    with_time = np.dstack([strokes, np.indices(strokes.shape[:2], dtype)[1]])
    for value in (strokes, list(strokes), with_time):
        assert read_strokes(value) == strokes.tolist()


def test_bare_stroke_array_is_refused():
    with pytest.raises(InputError, match=r"pass \[stroke\]"):
        coerce_input(np.array(CIRCLE))


def test_no_stroke_is_dropped_past_32():
    angles = np.linspace(0, 2 * np.pi, 160)
    dashes = np.split(np.stack([np.cos(angles), np.sin(angles)], 1) * 50, 40)
    distant_dot = [[250, 0]]
    assert preprocess_ink([coerce_ink([*dashes, distant_dot])]).extent[0] == pytest.approx([2, 2 / 3], abs=0.01)
