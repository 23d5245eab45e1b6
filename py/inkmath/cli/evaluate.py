"""`inkmath evaluate`."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath

from ..datasets.image_dataset import stream_images
from ..datasets.ink_dataset import InkDataset, is_symbol_label, load_ink_dataset
from ..errors import InputError
from ..evaluation import report
from ..evaluation.formulas import is_label_graph
from ..evaluation.scoring import Evaluation, evaluate_formulas, evaluate_symbols
from .common import create_recognizer, load_vocabulary, print_error, print_json
from .outputs import check_output

_TITLE_PREFIX = "inkmath on "


def run(arguments: Namespace) -> int:
    """Print the metrics, and name every file that is not in them. Return 1 if a file could not be read."""
    if arguments.report:
        page_path = arguments.report / report.PAGE_NAME
        _check_output(arguments, page_path, "a report", partial(report.is_report, _TITLE_PREFIX))
    dataset = load_ink_dataset(arguments.data)
    graph_paths = _assign_graph_paths(dataset, arguments)
    try:
        _check_options(dataset, arguments)
        evaluation = _evaluate_dataset(dataset, arguments)
    finally:
        for message in dataset.format_messages():
            print_error(message)
    if arguments.report:
        title = _TITLE_PREFIX + ", ".join(PurePath(path).name for path in arguments.data)
        sections = [report.render_table("Scores", [evaluation.metrics]), *evaluation.report_sections]
        graphs = {graph_paths[name]: graph.encode() for name, graph in evaluation.label_graphs.items()}
        print_error(f"wrote {report.write_report(arguments.report, title, sections, graphs)}")
    if arguments.json:
        print_json(evaluation.metrics)
    else:
        print("\n".join(f"{name:<30}{value:>8g}" for name, value in evaluation.metrics.items()))
    return int(bool(dataset.unreadable))


def _check_output(arguments: Namespace, path: Path, description: str, is_replaceable: Callable[[bytes], bool]) -> None:
    inputs = filter(None, [*arguments.model, arguments.gallery, arguments.vocabulary])
    check_output(path, f"{description} of inkmath evaluate", is_replaceable, inputs=inputs, force=arguments.force)


def _assign_graph_paths(dataset: InkDataset, arguments: Namespace) -> dict[str, Path]:
    """Return a distinct, checked `.lg` path for each handwritten formula, by name."""
    if not arguments.report or arguments.mode != "formula":
        return {}
    paths = {}
    used_stems = set()
    for index, formula in enumerate(dataset.formulas + dataset.latex_formulas):
        stem = PurePath(formula.name).stem
        while stem.casefold() in used_stems:
            stem = f"{stem}-{index}"
        used_stems.add(stem.casefold())
        paths[formula.name] = arguments.report / "lg" / f"{stem}.lg"
        _check_output(arguments, paths[formula.name], "a label graph", is_label_graph)
    return paths


def _check_options(dataset: InkDataset, arguments: Namespace) -> None:
    """Refuse an option that would have no effect."""
    for option, is_given, mode in (
        ("--junk", arguments.junk, "symbol"),
        ("--true-grouping", arguments.true_grouping, "formula"),
    ):
        if is_given and arguments.mode != mode:
            raise InputError(f"{option} needs --mode {mode}")
        if is_given and not dataset.formulas:
            raise InputError(f"{option} needs InkML formulas that give the strokes of each symbol")


def _evaluate_dataset(dataset: InkDataset, arguments: Namespace) -> Evaluation:
    recognizer = create_recognizer(arguments)
    vocabulary = load_vocabulary(arguments)
    images = stream_images(arguments.data, dict(dataset.image_labels))
    if arguments.mode == "formula":
        return evaluate_formulas(recognizer, dataset, images, vocabulary, true_grouping=arguments.true_grouping)
    if formula_count := sum(not is_symbol_label(latex) for _, latex in dataset.image_labels):
        print_error(f"{formula_count:,} image labels are not single symbols: formulas need --mode formula")
    return evaluate_symbols(recognizer, dataset, images, vocabulary, add_junk=arguments.junk)
