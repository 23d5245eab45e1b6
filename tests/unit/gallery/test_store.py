import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkmath import Gallery, InputError
from inkmath.gallery import store
from inkmath.gallery.examples import create_example
from inkmath.limits import MAX_BATCH_INPUTS, MAX_FILE_BYTES
from tests.support.datasets import ROOT

VERSION_1 = (ROOT / "tests/fixtures/gallery-version-1.json").read_bytes()  # written by release 0.1.0
UNLABELLED = create_example([[[0, 0], [1, 2]]], None)
EXAMPLES = {
    "unlabelled": UNLABELLED,
    "guess": UNLABELLED._replace(guess="g", confidence=0.9),
    "other guess": UNLABELLED._replace(guess="h", confidence=0.2),
    "label": UNLABELLED._replace(label="a"),
    "other label": UNLABELLED._replace(label="b"),
}


def encode_with_fields(**fields):
    content = json.loads(VERSION_1)
    content["examples"][2] |= fields
    return json.dumps(content).encode()


def test_version_1_file_round_trips_with_the_same_ids():
    gallery = Gallery()
    assert gallery.import_(VERSION_1) == 3
    assert json.loads(gallery.export()) == json.loads(VERSION_1)


def test_version_1_batch_export_keeps_its_labels():
    gallery = Gallery()
    gallery.import_(encode_with_fields(label="x", confidence=0.97, file="a.json"))
    assert (gallery.list()[2].label, gallery.list()[2].file) == ("x", "a.json")


@pytest.mark.parametrize(
    ("stored", "incoming", "expected_by_policy"),
    [
        ("unlabelled", "guess", ["guess", "guess", "guess"]),
        ("guess", "unlabelled", ["guess", "guess", "unlabelled"]),
        ("guess", "other guess", ["other guess", "other guess", "other guess"]),
        ("guess", "label", ["label", "label", "label"]),
        ("label", "unlabelled", ["label", "label", "unlabelled"]),
        ("label", "guess", ["label", "label", "guess"]),
        ("label", "other label", ["label", "other label", "other label"]),
        ("label", "label", ["label", "label", "label"]),
    ],
)
def test_merge_rule(stored, incoming, expected_by_policy):
    for policy, expected in zip(["keep_labels", "replace_labels", "replace_all"], expected_by_policy, strict=True):
        two_merges, one_merge = Gallery(), Gallery()
        two_merges.merge([EXAMPLES[stored]])
        assert two_merges.merge([EXAMPLES[incoming]], policy) == (expected != stored)
        assert one_merge.merge([EXAMPLES[stored], EXAMPLES[incoming]], policy) == 1
        assert two_merges.list() == one_merge.list() == [EXAMPLES[expected]]


def test_guess_round_trips_and_is_no_support_example_until_confirmed():
    original, gallery = Gallery(), Gallery()
    original.merge([EXAMPLES["guess"]])
    gallery.import_(original.export())
    [example] = gallery.list()
    assert (example.label, example.guess, example.confidence) == (None, "g", 0.9)
    assert gallery.list_support_examples() == []
    gallery.relabel(example.id, "g")
    [example] = gallery.list_support_examples()
    assert (example.label, example.guess, example.confidence) == ("g", None, None)


@pytest.mark.parametrize("confidence", [None, "0.5", -0.1, 14, float("nan")])
def test_invalid_confidence_is_refused(confidence):
    with pytest.raises(InputError, match='example 3: the "confidence"'):
        Gallery().import_(encode_with_fields(guess="x", confidence=confidence))


@given(
    st.sampled_from(["label", "strokes", "picture", "guess"]),
    st.from_type(None | int | list[int] | dict[str, int]).filter(lambda value: value is not None),
)
def test_field_of_the_wrong_type_is_refused_and_changes_nothing(field, value):
    gallery = Gallery()
    with pytest.raises(InputError, match="example 3"):
        gallery.import_(encode_with_fields(confidence=0.5, **{field: value}))
    assert gallery.list() == []
    assert gallery.import_(encode_with_fields(confidence=0.5)) == 3


def test_gallery_file_may_exceed_the_limit_of_other_files(tmp_path):
    assert MAX_BATCH_INPUTS * 256**2 * 4 / 3 < store.MAX_GALLERY_BYTES
    path = tmp_path / "large.json"
    path.write_bytes(VERSION_1.ljust(MAX_FILE_BYTES + 1))
    assert Gallery().import_(path) == 3
    path.unlink()


def test_export_refuses_a_file_that_import_would_refuse(tmp_path, monkeypatch):
    gallery, path = Gallery(), tmp_path / "gallery.json"
    gallery.import_(VERSION_1)
    monkeypatch.setattr(store, "MAX_GALLERY_BYTES", len(gallery.export(path)))
    gallery.add([[[5, 5]]], "x")
    with pytest.raises(InputError, match="bytes in a gallery file"):
        gallery.export(path)
    assert Gallery().import_(path) == 3


@given(st.lists(st.lists(st.tuples(*[st.floats(-1e12, 1e12)] * 2), min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_exported_drawing_reopens_unchanged(strokes):
    original, reopened = Gallery(), Gallery()
    example_id = original.add(strokes, "x")
    reopened.import_(original.export())
    [example] = reopened.list()
    assert example.id == example_id
    assert [[tuple(point) for point in stroke.tolist()] for stroke in example.item] == strokes


def test_image_size_may_be_written_with_a_decimal_point():
    gallery = Gallery()
    gallery.import_(VERSION_1.replace(b'"width":8,', b'"width":8.0,'))
    assert json.loads(gallery.export()) == json.loads(VERSION_1)
    with pytest.raises(InputError, match='example 2: "picture" needs integer "width"'):
        gallery.import_(VERSION_1.replace(b'"width":8,', b'"width":8.5,'))
