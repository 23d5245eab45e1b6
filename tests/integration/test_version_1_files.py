"""Version 1 model and gallery files load, and give the results that release 0.1.0 gave.

That release wrote every fixture, `expected.json` included: never regenerate them with later code. The networks have
small random weights, and the scikit-learn classifiers were trained on nine synthetic drawings. The `digits` vocabulary
has a uniform prior, so the scores depend on the files alone.
"""

import json
from pathlib import Path

import pytest

from inkmath import Recognizer
from inkmath.catalogue.vocabulary import load_usage
from inkmath.image.config import NormalisationConfig, RestorationConfig
from inkmath.recognizer.config import FusionConfig, ImageFormulaConfig, InkFormulaConfig, RecognizerConfig
from tests.support.synthetic_inputs import FRACTION, SYMBOLS

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"
MODEL_DIRECTORY = FIXTURE_DIRECTORY / "models-version-1"
EXPECTED = json.loads((MODEL_DIRECTORY / "expected.json").read_text())
COMPONENTS = ("symbol", "picture", "formula", "picture-formula")
SCORE_TOLERANCE = 1e-3


def get_scores(result):
    return {candidate.id: candidate.score for candidate in result.candidates}


@pytest.mark.parametrize("model_name", ["symbol", "adaboost", "forest", "svm-linear", "svm-rbf", "picture"])
def test_symbol_model_gives_the_released_scores(model_name):
    sample = MODEL_DIRECTORY / "symbol.png" if model_name == "picture" else SYMBOLS["\\alpha"]
    result = Recognizer(MODEL_DIRECTORY / f"{model_name}.npz").recognize(sample, vocabulary="digits")
    assert get_scores(result) == pytest.approx(EXPECTED[model_name], abs=SCORE_TOLERANCE)


@pytest.mark.parametrize(
    ("model_name", "sample"), [("formula", FRACTION), ("picture-formula", MODEL_DIRECTORY / "formula.png")]
)
def test_formula_model_gives_the_released_segmentation_scores_and_layout(model_name, sample, monkeypatch):
    released_usage = {id_: usage._replace(latex=usage.crohme) for id_, usage in load_usage().items()}
    monkeypatch.setattr("inkmath.recognizer.ink_formulas.load_usage", lambda: released_usage)
    released_fusion = FusionConfig(classifier_weight=0.2, min_uncertainty=0.0)
    released_image_config = ImageFormulaConfig(
        fusion=FusionConfig(classifier_weight=0.05, min_uncertainty=0.0),
        normalisation=NormalisationConfig(restoration=RestorationConfig(max_small_glyph_size=0)),
    )
    released_ink_config = InkFormulaConfig(fusion=released_fusion, prior_pseudocount=200)
    config = RecognizerConfig(ink_formula=released_ink_config, image_formula=released_image_config)
    recognizer = Recognizer(config=config)
    for component in COMPONENTS:
        assert recognizer.load(MODEL_DIRECTORY / f"{component}.npz") == component
    result = recognizer.recognize(sample, "formula", vocabulary="digits")
    expected = EXPECTED[model_name]
    for symbol, expected_symbol in zip(result.symbols, expected["symbols"], strict=True):
        assert symbol.strokes == expected_symbol["strokes"]
        assert get_scores(symbol) == pytest.approx(expected_symbol["scores"], abs=SCORE_TOLERANCE)
    assert result.as_dict()["edges"] == expected["edges"]


def test_gallery_gives_the_released_labels(recognizer):
    with_gallery = Recognizer(gallery=FIXTURE_DIRECTORY / "gallery-version-1.json")
    ink_example, image_example, unlabelled_example = with_gallery.gallery.list()
    assert with_gallery.recognize(ink_example.item).candidates[0].id == "\\myop"
    assert with_gallery.recognize(image_example.item).candidates[0].id == "I"
    assert unlabelled_example.label is None
    assert recognizer.recognize(image_example.item).candidates[0].id != "I"
