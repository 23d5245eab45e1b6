"""Accuracy on drawn symbols."""

from random import Random

from inkmath import Recognizer
from inkmath.catalogue import load_symbols
from inkmath.evaluation.symbols import compute_symbol_metrics
from inkmath.models.serialisation import WEIGHTS_DIRECTORY
from tests.bench import unseen_model
from tests.support.datasets import load_dataset, load_training_samples

COMMERCIAL_MODEL = WEIGHTS_DIRECTORY / "commercial/symbol.npz"


def evaluate_symbols(name, vocabulary, recognizer=None, transform=list):
    samples = load_dataset(name).samples
    inks, targets = [transform(sample.ink) for sample in samples], [sample.label for sample in samples]
    return compute_symbol_metrics(recognizer or Recognizer(), inks, targets, vocabulary).summarise()


def reverse_and_shuffle_strokes(ink):
    """Reverse the direction of every stroke, and shuffle the stroke order."""
    return Random(len(ink[0])).sample([stroke[::-1] for stroke in ink], len(ink))


def measure():
    commercial_recognizer = Recognizer(COMMERCIAL_MODEL)
    for name, native_vocabulary in (("detexify-test", "detexify"), ("test2014", "crohme"), ("test2016", "crohme")):
        yield from (
            (f"{name}, vocabulary {vocabulary}", evaluate_symbols(name, vocabulary))
            for vocabulary in (native_vocabulary, "default")
        )
        yield from (
            (f"{name}, vocabulary {vocabulary}, commercial", evaluate_symbols(name, vocabulary, commercial_recognizer))
            for vocabulary in (native_vocabulary, "default")
        )
    yield (
        "detexify-test reversed and shuffled",
        evaluate_symbols("detexify-test", "detexify", transform=reverse_and_shuffle_strokes),
    )
    commands = {id_ for id_, symbol in load_symbols().items() if symbol.latex}
    labels_with_real_ink = {sample.label for sample in load_training_samples()}
    yield (
        "catalogue",
        {
            "symbols": len(load_symbols()),
            "commands": len(commands),
            "without real ink": len(load_symbols().keys() - labels_with_real_ink),
        },
    )
    pairs = [
        (ink, label)
        for label in unseen_model.select_withheld_classes()["synthetic only"]
        for ink in unseen_model.load_ink_by_class()[label]
    ]
    metrics = compute_symbol_metrics(Recognizer(unseen_model.ensure_model_file()), *zip(*pairs, strict=True))
    yield "50 classes trained on synthetic ink alone", metrics.summarise()
