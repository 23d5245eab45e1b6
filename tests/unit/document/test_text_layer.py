import pytest

from inkmath import InputError
from inkmath.document.text_layer import TextLayer


@pytest.mark.parametrize(
    ("layer_text", "word", "is_doubtful", "expected"),
    [
        ("the modern form", "modem", True, "modern"),
        ("the modern form", "modem", False, "modem"),
        ("the G¨odel form", "Godel", False, "Gödel"),
        ("the ﬁeld form", "fleld", True, "field"),
        ("the \x0celds form", "fields", True, "fields"),
        ("the 0123# form", "fields", True, "fields"),
        ("the группа form", "rpynna", True, "группа"),
    ],
)
def test_layer_replaces_only_doubtful_words_and_accents(layer_text, word, is_doubtful, expected):
    layer = TextLayer([{"text": layer_text, "box": [0, 0, 150, 10]}, {"text": word, "box": [40, 20, 100, 30]}])
    assert layer.correct_word(word, [40, 0, 100, 12], is_doubtful) == expected


@pytest.mark.parametrize("run", [{"text": "a"}, {"text": 1, "box": [0, 0, 1, 1]}, {"text": "a", "box": [0]}, "a"])
def test_malformed_run_is_rejected(run):
    with pytest.raises(InputError, match="text_layer"):
        TextLayer([run])
