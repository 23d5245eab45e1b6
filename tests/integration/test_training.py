import numpy as np
import pytest

from inkmath import Recognizer
from inkmath.cli import main
from inkmath.datasets.ink_dataset import load_ink_dataset
from inkmath.models import serialise_model
from inkmath.models.serialisation import WEIGHTS_DIRECTORY
from inkmath.training.estimators import InkFeatures
from inkmath.training.trainers.classical import GRIDS, ClassicalConfig, export_model, fit_classical
from tests.support.synthetic_inputs import (
    CIRCLE,
    FRACTION,
    FRACTION_LATEX,
    SYMBOLS,
    format_annotated_fraction,
    format_inkml,
    jitter_strokes,
    write_dataset,
)


@pytest.fixture
def dataset_path(tmp_path):
    return write_dataset(tmp_path / "ink.jsonl")


@pytest.mark.parametrize("class_count", [2, len(SYMBOLS)])
@pytest.mark.parametrize("classifier", GRIDS)
def test_exported_model_agrees_with_scikit_learn(dataset_path, classifier, class_count):
    samples = [
        sample for sample in load_ink_dataset([dataset_path]).samples if sample.label in list(SYMBOLS)[:class_count]
    ]
    pipeline = fit_classical(samples, config := ClassicalConfig(classifier))
    exported = Recognizer(serialise_model(export_model(pipeline, config, samples)))
    random_inks = [list(np.random.default_rng(seed).normal(size=(2, 5, 2))) for seed in range(60)]
    predictions = [result.candidates[0].id for result in exported.recognize_symbols(random_inks)]
    assert np.mean(predictions == pipeline.predict(InkFeatures().transform(random_inks))) > 0.96


@pytest.mark.parametrize(
    "options", ["--steps 40", "--classifier svm-rbf --features davila --grid-search --balance 1.5 --layers 3"]
)
def test_trained_model_recognises_new_samples(dataset_path, tmp_path, options):
    model = tmp_path / "model.npz"
    assert main(["train", str(dataset_path), "--out", str(model), *options.split()]) == 0
    results = Recognizer(model).recognize_symbols([jitter_strokes(ink, 99) for ink in SYMBOLS.values()])
    assert [result.candidates[0].id for result in results] == list(SYMBOLS)


def test_training_on_a_gallery_is_determined_by_the_seed(dataset_path, tmp_path):
    recognizer = Recognizer()
    for sample in load_ink_dataset([dataset_path]).samples:
        recognizer.gallery.add(sample.ink, sample.label)
    recognizer.gallery.export(gallery := tmp_path / "gallery.json")
    for name, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        main(["train", str(gallery), "--out", str(tmp_path / name), "--classifier", "forest", "--seed", seed])
    a, b, c = (Recognizer(tmp_path / name).recognize([CIRCLE]) for name in "abc")
    assert a == b != c


@pytest.mark.full
def test_formula_model_continues_training_on_ink_with_only_a_latex_label(tmp_path, capsys):
    (notes := tmp_path / "notes").mkdir()
    for name, latex in (("right", FRACTION_LATEX), ("wrong", "\\sqrt{y}")):
        (notes / f"{name}.inkml").write_text(format_inkml(FRACTION, f'<annotation type="truth">{latex}</annotation>'))
    initial_model, model = WEIGHTS_DIRECTORY / "formula.npz", tmp_path / "model.npz"
    options = ["--part", "formula", "--initial-model", str(initial_model), "--steps", "4", "--source", "own"]
    assert main(["train", str(notes), *options, "--out", str(model)]) == 0
    output, errors = capsys.readouterr()
    assert "wrong.inkml" in errors and "right.inkml" not in errors
    assert "CROHME" in output and "own ink" in output
    assert Recognizer(model).recognize(FRACTION, "formula").latex == FRACTION_LATEX


@pytest.mark.full
@pytest.mark.parametrize("component", ["formula", "picture", "picture-formula"])
def test_other_model_components_can_be_trained(tmp_path, component):
    (ink := tmp_path / "f.inkml").write_text(format_annotated_fraction())
    arguments = ["train", *[str(ink)] * (component == "formula"), "--part", component, "--steps", "4"]
    assert main([*arguments, "--out", str(tmp_path / "model.npz")]) == 0
    assert Recognizer().load(tmp_path / "model.npz") == component
