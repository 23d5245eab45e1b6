import pytest

from inkmath import Gallery, InputError

VERSION_1 = b"""{"format": "inkmath-gallery", "version": 1, "examples": [
  {"id": "a", "label": "\\\\myop", "strokes": [[[0, 0], [1, 2]]]},
  {"id": "b", "label": null, "picture": {"width": 2, "height": 1, "darkness": "AP8="}}]}"""


def test_version_1_ink_and_image_survive_import_and_export():
    gallery, copy = Gallery(), Gallery()
    assert gallery.import_(VERSION_1) == copy.import_(gallery.export()) == 2
    ink_example, image_example = copy.list()
    assert (ink_example.label, ink_example.item[0].tolist()) == ("\\myop", [[0, 0], [1, 2]])
    assert (image_example.label, image_example.item.intensity.tolist()) == (None, [[0, 255]])


def test_import_merges_and_preserves_existing_labels():
    gallery = Gallery()
    gallery.add([[[0, 0], [1, 2]]], "x")
    assert gallery.import_(VERSION_1) == 1
    assert [example.label for example in gallery.list()] == ["x", None]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (VERSION_1[:-20], "JSON"),
        (VERSION_1.replace(b'"version": 1', b'"version": 2'), "version 2"),
        (VERSION_1.replace(b"AP8=", b"AP8A"), "example 2"),
        (b"[]", "not an inkmath gallery"),
    ],
)
def test_invalid_file_leaves_the_gallery_unchanged(data, cause):
    gallery = Gallery()
    example_id = gallery.add([[[5, 5]]], "x")
    with pytest.raises(InputError, match=cause):
        gallery.import_(data)
    assert [example.id for example in gallery.list()] == [example_id]
    assert gallery.import_(VERSION_1) == 2
