import pytest

from inkmath import Recognizer
from inkmath.ink import preprocess_ink
from inkmath.recognizer import ink_symbols
from tests.support.synthetic_inputs import CUSTOM_SYMBOL, SYMBOLS, jitter_strokes, render_formula


def test_added_and_removed_examples_take_effect_immediately():
    recognizer = Recognizer()

    def predict_label(ink):
        return recognizer.recognize(ink).candidates[0].latex

    example_id = recognizer.gallery.add(CUSTOM_SYMBOL, "\\myop")
    assert (predict_label(jitter_strokes(CUSTOM_SYMBOL, 1)), predict_label(SYMBOLS["\\alpha"])) == ("\\myop", "\\alpha")
    recognizer.gallery.remove(example_id)
    assert predict_label(jitter_strokes(CUSTOM_SYMBOL, 1)) != "\\myop"


def test_each_gallery_edit_embeds_only_the_examples_that_it_changes(monkeypatch):
    recognizer, query = Recognizer(), jitter_strokes(CUSTOM_SYMBOL, 9)
    gallery = recognizer.gallery
    ids = [gallery.add(ink, label) for label, ink in [*SYMBOLS.items(), ("\\myop", CUSTOM_SYMBOL)]]
    recognizer.recognize(query)
    row_counts = []
    monkeypatch.setattr(
        ink_symbols, "preprocess_ink", lambda inks: row_counts.append(len(inks)) or preprocess_ink(inks)
    )
    gallery.remove(ids[0])
    gallery.relabel(ids[-1], "\\other")
    gallery.add(jitter_strokes(CUSTOM_SYMBOL, 2), None)
    result = recognizer.recognize(query)
    assert sorted(row_counts) == [1, 2]  # the query, and the two examples
    expected = Recognizer(gallery=gallery.export()).recognize(query)
    assert result.candidates[0].id == expected.candidates[0].id == "\\other"
    assert result.candidates[0].score == pytest.approx(expected.candidates[0].score, abs=1e-4)


def test_taught_example_overrides_predicted_label():
    recognizer = Recognizer()
    recognizer.gallery.add(SYMBOLS["\\alpha"], "\\propto")
    assert recognizer.recognize(jitter_strokes(SYMBOLS["\\alpha"], 1)).candidates[0].latex == "\\propto"


def test_image_can_be_taught():
    recognizer = Recognizer()
    recognizer.gallery.add(render_formula("Q\\!\\!\\!W", 40), "\\logo")
    assert recognizer.recognize(render_formula("Q\\!\\!\\!W", 30)).candidates[0].latex == "\\logo"


def test_batch_labelling_labels_ink_and_images_from_one_example_per_class(recognizer):
    class_inks = [CUSTOM_SYMBOL, SYMBOLS["\\alpha"], SYMBOLS["\\forall"]]
    inputs = [jitter_strokes(ink, seed) for seed in range(12) for ink in class_inks]
    inputs += [render_formula(symbol, size) for size in (20, 26, 32, 40) for symbol in ("\\xi", "\\oplus")]
    predictions = recognizer.label(inputs, ["a", "b", "c", *[None] * 33, "d", "e", *[None] * 6])
    assert "".join(prediction.label for prediction in predictions) == "abc" * 12 + "de" * 4


@pytest.mark.parametrize("sample_count", [6, 15])
def test_class_without_a_labelled_example_gets_low_confidence(recognizer, sample_count):
    inputs = [jitter_strokes(SYMBOLS[name], seed) for name in ("\\alpha", "\\forall") for seed in range(sample_count)]
    predictions = recognizer.label(inputs, ["a", *[None] * (len(inputs) - 1)])
    assert all(prediction.label == "a" and prediction.confidence > 0.9 for prediction in predictions[:sample_count])
    assert all(prediction.confidence < 0.1 for prediction in predictions[sample_count:])
