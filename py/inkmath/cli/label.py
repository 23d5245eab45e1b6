"""`inkmath label`."""

import csv
import sys
from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from ..gallery import Example, Gallery
from ..gallery.examples import create_example
from ..recognizer import Recognizer
from ..recognizer.results import Labelled
from .common import create_recognizer, list_input_files, print_error, print_json
from .outputs import check_output


def run(arguments: Namespace) -> int:
    """Label the files from the gallery's examples, and merge both into the gallery `--out`."""
    if arguments.accept is not None and not (arguments.out and 0 <= arguments.accept <= 1):
        raise InputError(f"--accept needs --out and a confidence from 0 to 1, got {arguments.accept}")
    recognizer = create_recognizer(arguments)
    if not any(example.label for example in recognizer.gallery.list()):
        raise InputError(f"{arguments.gallery}: the gallery has no labelled example")
    files = _exclude_file(list_input_files(arguments.files), arguments.gallery)
    if arguments.out:
        files = _check_output_gallery(arguments, files)

    examples: dict[Path, Example] = {}
    errors: dict[Path, str] = {}
    for file in files:
        try:
            examples[file] = create_example(file, None)
        except InputError as error:
            errors[file] = str(error)
    results = _predict_labels(recognizer, examples)

    # The file is written before any output, because a closed pipe ends the command.
    if arguments.out:
        annotated = [_annotate_example(examples[file], result, arguments.accept) for file, result in results.items()]
        _merge_into_file(arguments, recognizer.gallery, annotated)
    for file, message in errors.items():
        print_error(f"{file}: {message}")
    if arguments.json:
        for file in files:
            print_json({"file": str(file)} | ({"error": errors[file]} if file in errors else results[file]._asdict()))
    else:
        _print_csv(results)
    return int(bool(errors))


def _exclude_file(files: list[Path], excluded: str | Path) -> list[Path]:
    return [file for file in files if not (file.exists() and file.samefile(excluded))]


def _is_gallery_file(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        Gallery().import_(path)
    except InputError:
        return False
    return True


def _check_output_gallery(arguments: Namespace, files: list[Path]) -> list[Path]:
    """Refuse an `--out` that can be neither merged into nor replaced. Returns `files` without the output gallery."""
    is_gallery = _is_gallery_file(arguments.out)
    check_output(
        arguments.out,
        "a valid inkmath gallery",
        lambda _: False,
        inputs=[*files, *arguments.model],
        force=arguments.force or is_gallery,  # merging loses nothing
    )
    return _exclude_file(files, arguments.out) if is_gallery else files


def _predict_labels(recognizer: Recognizer, examples: dict[Path, Example]) -> dict[Path, Labelled]:
    """Propagate labels over one graph of the gallery's examples and `examples`."""
    nodes = {example.id: example for example in recognizer.gallery.list_support_examples()}
    for example in examples.values():
        nodes.setdefault(example.id, example)
    results = recognizer.label([node.item for node in nodes.values()], [node.label for node in nodes.values()])
    results_by_id = dict(zip(nodes, results, strict=True))
    return {file: results_by_id[example.id] for file, example in examples.items()}


def _annotate_example(example: Example, result: Labelled, min_confidence: float | None) -> Example:
    """Store `result` as a guess, or as the label if its confidence is at least `min_confidence`."""
    if result.label is None or result.given:
        return example
    if min_confidence is not None and result.confidence >= min_confidence:
        return example._replace(label=result.label)
    return example._replace(guess=result.label, confidence=result.confidence)


def _merge_into_file(arguments: Namespace, source: Gallery, annotated: list[Example]) -> None:
    """Merge into `--out`. Labels in `source` replace those in the file; the inferred ones in `annotated` never do."""
    output = Gallery()
    try:
        if arguments.out.exists() and arguments.out.stat().st_size:
            output.import_(arguments.out)
    except InputError as error:
        if not arguments.force:
            raise InputError(f"{arguments.out}: {error}") from None
    previous_labels = {example.id: example.label for example in output.list() if example.label}
    output.merge(source.list(), "replace_labels")
    output.merge(annotated)
    output.export(arguments.out)
    for example in output.list():
        if (previous_label := previous_labels.get(example.id, example.label)) != example.label:
            print_error(f"{arguments.out}: relabelled {previous_label} to {example.label}, as in {arguments.gallery}")


def _print_csv(results: dict[Path, Labelled]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["file", "label", "confidence"])
    for file, result in sorted(results.items(), key=lambda entry: entry[1].confidence):
        writer.writerow([_escape_cell(str(file)), _escape_cell(result.label or ""), result.confidence])


def _escape_cell(cell: str) -> str:
    """Prefix a cell that a spreadsheet would evaluate as a formula."""
    return f"'{cell}" if len(cell) > 1 and cell.lstrip()[:1] in ("=", "+", "-", "@") else cell
