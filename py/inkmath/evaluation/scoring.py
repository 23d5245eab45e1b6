"""Score a recogniser on a whole dataset, in symbol mode or in formula mode.

Both functions record in the `InkDataset` the files that they skip or cannot read.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ..catalogue import resolve_symbol
from ..datasets.crohme import LabelledFormula
from ..datasets.image_dataset import LabelledImage
from ..datasets.ink_dataset import InkDataset
from ..datasets.junk import sample_junk
from ..errors import InputError
from ..inputs import Input, coerce_input
from ..recognizer import FormulaResult, Pin, Recognizer
from ..recognizer.ranking import VocabularyKey
from . import report
from .formulas import FormulaOutcome, compare_failure, compare_formula, format_label_graph, summarise_outcomes
from .latex_match import count_token_errors, is_same_formula
from .symbols import compute_symbol_metrics


class Evaluation(NamedTuple):
    """The result of scoring one dataset."""

    metrics: dict[str, float]
    report_sections: list[str]  # HTML
    label_graphs: dict[str, str]  # by formula name


class FormulaPrediction(NamedTuple):
    """The prediction for one formula, and its ground truth."""

    name: str
    expected_latex: str  # empty if the file has no LaTeX label
    latex: str  # empty if recognition failed
    outcome: FormulaOutcome | None = None  # None if the file has no symbol annotations

    def is_correct(self) -> bool:
        """Use CROHME's measure if the file has symbol annotations, and LaTeX equality otherwise."""
        return not self.outcome.error_count if self.outcome else is_same_formula(self.latex, self.expected_latex)


def evaluate_symbols(
    recognizer: Recognizer,
    dataset: InkDataset,
    images: Iterable[LabelledImage],
    vocabulary: VocabularyKey,
    *,
    add_junk: bool,
) -> Evaluation:
    """Score the drawn symbols and gallery images of `dataset`, and `images`, together."""
    dataset.skip_latex_formulas("formulas with only a LaTeX label, which need --mode formula")
    samples = dataset.samples + (sample_junk(dataset.formulas) if add_junk else [])
    labelled_inputs: list[tuple[Input, str]] = [(sample.ink, sample.label) for sample in samples]
    labelled_inputs += [(sample.image, sample.label) for sample in dataset.image_samples]
    labelled_inputs += _decode_images(dataset, images)
    if not labelled_inputs:
        raise InputError("found no labelled symbols")
    inputs, labels = zip(*labelled_inputs, strict=True)
    metrics = compute_symbol_metrics(recognizer, inputs, labels, vocabulary)
    predictions_by_label: dict[str, list[str]] = {}
    for (label, prediction), count in metrics.count_confusions().most_common():
        predictions_by_label.setdefault(label, []).append(f"{prediction} ({count})")
    rows = [
        {"truth": label, "top-1": accuracy, "predictions": ", ".join(predictions_by_label[label])}
        for label, accuracy in metrics.compute_class_accuracies().items()
    ]
    sections = [report.render_confusions(metrics, inputs), report.render_table("The confusion matrix, by class", rows)]
    return Evaluation(metrics.summarise(), sections, {})


def evaluate_formulas(
    recognizer: Recognizer,
    dataset: InkDataset,
    images: Iterable[LabelledImage],
    vocabulary: VocabularyKey,
    *,
    true_grouping: bool,
) -> Evaluation:
    """Score the formulas of `dataset`, and `images`, together. A refused formula counts as incorrect."""
    refusals: list[dict[str, str]] = []

    def recognize_formula(name: str, source: object, pins: Sequence[Pin] = ()) -> FormulaResult | None:
        try:
            formula_input = coerce_input(source)
        except InputError as error:
            dataset.unreadable.append(f"{name}: {error}")
            return None
        try:
            return recognizer.recognize(formula_input, "formula", 1, vocabulary, pins)
        except InputError as error:
            refusals.append({"file": PurePath(name).name, "error": str(error)})
            return None

    formulas = dataset.formulas + dataset.latex_formulas
    formula_names = {formula.name for formula in formulas}
    symbol_files = (name for name in dataset.symbol_files if name not in formula_names)
    dataset.skip("isolated symbols, which need --mode symbol", symbol_files)
    predictions = []
    label_graphs = {}
    for formula in formulas:
        pins = [Pin(segment) for segment in formula.segments] if true_grouping else []
        result = recognize_formula(formula.name, formula.ink, pins)
        predictions.append(_compare_ink(result, formula))
        if result:
            label_graphs[formula.name] = format_label_graph(result, formula.trace_ids)
    for image in images:
        result = recognize_formula(image.name, image.data)
        predictions.append(FormulaPrediction(image.name, image.latex, result.latex if result else ""))
    if not predictions:
        raise InputError("found no labelled formulas")
    rows = [
        {"file": PurePath(prediction.name).name, "truth": prediction.expected_latex, "prediction": prediction.latex}
        for prediction in sorted(predictions, key=lambda prediction: prediction.name)
        if not prediction.is_correct()
    ]
    metrics = compute_formula_metrics(predictions)
    sections = [report.render_table("Incorrect formulas", rows)]
    if refusals:
        metrics["formulas refused"] = len(refusals)
        sections.append(report.render_table("Formulas that the recogniser refused", refusals))
    return Evaluation(metrics, sections, label_graphs)


def compute_formula_metrics(predictions: Sequence[FormulaPrediction]) -> dict[str, float]:
    """Return counts and percentages. A group of metrics that covers only some formulas is preceded by their count."""
    metrics = {
        "formulas": len(predictions),
        "exactly right": _to_percentage(sum(map(FormulaPrediction.is_correct, predictions)), len(predictions)),
    }
    if outcomes := [prediction.outcome for prediction in predictions if prediction.outcome]:
        if len(outcomes) < len(predictions):
            metrics["formulas with symbol labels"] = len(outcomes)
        metrics |= {name: value for name, value in summarise_outcomes(outcomes).items() if name not in metrics}
    if pairs := [(entry.latex, entry.expected_latex) for entry in predictions if entry.expected_latex]:
        if len(pairs) < len(predictions):
            metrics["formulas with a LaTeX label"] = len(pairs)
        error_counts, token_counts = zip(*(count_token_errors(*pair) for pair in pairs), strict=True)
        metrics["same LaTeX"] = _to_percentage(sum(is_same_formula(*pair) for pair in pairs), len(pairs))
        metrics["token error rate"] = _to_percentage(sum(error_counts), max(sum(token_counts), 1))
    return metrics


def _to_percentage(count: int, total: int) -> float:
    return round(count / total * 100, 2)


def _compare_ink(result: FormulaResult | None, formula: LabelledFormula) -> FormulaPrediction:
    outcome = None
    if formula.segments:
        outcome = compare_formula(result, formula) if result else compare_failure(formula)
    return FormulaPrediction(formula.name, formula.latex, result.latex if result else "", outcome)


def _decode_images(dataset: InkDataset, images: Iterable[LabelledImage]) -> Iterator[tuple[Input, str]]:
    for image in images:
        try:
            yield coerce_input(image.data), resolve_symbol(image.latex).id
        except InputError as error:
            dataset.unreadable.append(f"{image.name}: {error}")
