"""The dataset loader: InkML, JSON Lines, galleries and labelled images, in files, directories and archives."""

import io
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..catalogue import resolve_symbol
from ..catalogue.formula_symbols import ACCENTS, BAR, get_plain_label
from ..catalogue.symbols import find_symbol
from ..errors import InputError
from ..gallery.store import FORMAT as GALLERY_FORMAT
from ..gallery.store import read_examples
from ..image import IntensityImage
from ..ink import Ink, coerce_ink
from ..ink.inkml import read_inkml
from ..inputs import IMAGE_SUFFIXES
from ..io.files import File, walk_files
from ..io.json_text import parse_json
from .crohme import LabelledFormula, get_annotation, read_ground_truth, strip_math_delimiters
from .image_dataset import TRUTH_FILE_NAME, is_truth_file, normalise_path, parse_image_labels
from .provenance import SOURCES, UNSTATED, get_path_source, get_record_source
from .splits import find_test_path, is_test_name

_JSON_LINES_SUFFIXES = (".jsonl", ".jsonl.xz", ".ndjson")
DATASET_SUFFIXES = (".inkml", ".json", *_JSON_LINES_SUFFIXES)
_LINES_PER_WRITER = 5
_MAX_ERRORS_PER_FILE = 20
_MAX_LISTED_NAMES = 10
_CUSTOM_SYMBOL = re.compile(r"\\[A-Za-z]+(\{\})?|\\(math[a-z]+|boldsymbol|text)\{\w\}|\\?.")
_ROLE_ALIASES = {"\\overline": "\\bar", "\\widehat": "\\hat", "\\widetilde": "\\tilde"}


class Sample(NamedTuple):
    """One labelled drawing of a symbol."""

    ink: Ink
    label: str
    writer: str  # if the file names none, a block of consecutive lines is treated as one writer
    source: str  # a key of SOURCES
    role: str = ""  # `\frac` or a key of ACCENTS if the ink was drawn as one; `label` is then its homoglyph


class ImageSample(NamedTuple):
    """One labelled image of a symbol, from a gallery."""

    name: str
    image: IntensityImage
    label: str


class SkippedFile(NamedTuple):
    """A file, or a part of one, that is not used although it is not corrupt."""

    reason: str
    name: str


@dataclass
class InkDataset:
    """The content of a dataset, in file name order. Every file is in at least one of these lists."""

    samples: list[Sample] = field(default_factory=list)  # includes the symbols of `formulas`
    formulas: list[LabelledFormula] = field(default_factory=list)  # with the strokes and label of each symbol
    latex_formulas: list[LabelledFormula] = field(default_factory=list)  # with only a LaTeX label
    image_samples: list[ImageSample] = field(default_factory=list)
    image_labels: list[tuple[str, str]] = field(default_factory=list)  # (path, LaTeX), for `stream_images`
    symbol_files: list[str] = field(default_factory=list)  # the files that hold isolated symbols
    skipped: list[SkippedFile] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # error messages, which name the file

    def extend(self, other: InkDataset) -> None:
        """Append the content of `other`."""
        for list_field in fields(self):
            getattr(self, list_field.name).extend(getattr(other, list_field.name))

    def skip(self, reason: str, names: Iterable[str]) -> None:
        """Record that the files `names` are not used."""
        self.skipped += [SkippedFile(reason, name) for name in names]

    def skip_latex_formulas(self, reason: str) -> None:
        """Record that the formulas with only a LaTeX label are not used, except those that are one symbol."""
        symbol_files = set(self.symbol_files)
        self.skip(reason, (formula.name for formula in self.latex_formulas if formula.name not in symbol_files))

    def format_messages(self) -> list[str]:
        """Return the errors, and one line for each reason for which files were skipped."""
        names_by_reason: dict[str, dict[str, None]] = {}
        for reason, name in self.skipped:
            names_by_reason.setdefault(reason, {})[name] = None
        messages = list(self.unreadable)
        for reason, names in names_by_reason.items():
            unlisted_count = len(names) - _MAX_LISTED_NAMES
            ending = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
            messages.append(f"skipped {reason}: {', '.join(list(names)[:_MAX_LISTED_NAMES])}{ending}")
        return messages


def load_ink_dataset(
    paths: Iterable[str | Path],
    *,
    for_training: bool = False,
    source: str = UNSTATED,
    path_sources: Mapping[str | Path, str] | None = None,
) -> InkDataset:
    """Load labelled data. Raises `InputError` if there is none.

    Args:
        paths: Files, directories and archives. A file that is reached twice is loaded once.
        for_training: Skip test and validation data (see `splits`).
        source: The key of `SOURCES` for the files that do not name their own.
        path_sources: The key of `SOURCES` for everything under a path, whatever the files name.
    """
    dataset = InkDataset()
    loaded_paths: set[str] = set()
    other_names: list[str] = []
    for path in paths:
        file_datasets = []
        for file in walk_files(path, DATASET_SUFFIXES, other_names.append):
            if file.name.lower().endswith(IMAGE_SUFFIXES):
                other_names.append(file.name)
            elif for_training and (test_path := find_test_path(file.name, path)):
                dataset.skip("test or validation data", [test_path])
            elif (real_path := os.path.realpath(file.name)) in loaded_paths:
                dataset.skip("files that were given twice", [file.name])
            else:
                loaded_paths.add(real_path)
                file_dataset = _load_file(file, for_training)
                _assign_sources(
                    file_dataset, get_path_source(file.name, path_sources) if path_sources else None, source
                )
                file_datasets.append((file.sort_key, file_dataset))
        for _, file_dataset in sorted(file_datasets, key=lambda entry: entry[0]):
            dataset.extend(file_dataset)
    _match_image_labels(dataset, other_names)
    if not (dataset.samples or dataset.latex_formulas or dataset.image_samples or dataset.image_labels):
        raise InputError("\n".join(["found no labelled ink or images", *dataset.format_messages()]))
    return dataset


def describe_sources(sources: Iterable[str]) -> list[dict[str, str]]:
    """Return the `sources` field of a model header, given keys of `SOURCES`."""
    return [{"id": source, **SOURCES[source]._asdict()} for source in sorted(set(sources))]


def is_symbol_label(latex: str) -> bool:
    """Return whether `latex` is one symbol, of the catalogue or custom, and not a formula."""
    return bool(find_symbol(latex) or _CUSTOM_SYMBOL.fullmatch(latex))


def _assign_sources(dataset: InkDataset, override: str | None, default: str) -> None:
    def choose_source(file_source: str) -> str:
        return override or (default if file_source == UNSTATED else file_source)

    dataset.samples = [sample._replace(source=choose_source(sample.source)) for sample in dataset.samples]
    for formulas in (dataset.formulas, dataset.latex_formulas):
        formulas[:] = [replace(formula, source=choose_source(formula.source)) for formula in formulas]


def _match_image_labels(dataset: InkDataset, other_names: list[str]) -> None:
    """Account for the labels without an image, and for the files `other_names`, which the loader did not open."""
    labels = dict(dataset.image_labels)
    image_paths = set()
    for name in sorted(other_names):
        if not name.lower().endswith(IMAGE_SUFFIXES):
            dataset.skip("files of an unsupported type", [name])
        elif normalise_path(name) in labels:
            image_paths.add(normalise_path(name))
        else:
            dataset.skip(f"images that no {TRUTH_FILE_NAME} names", [name])
    dataset.image_labels = sorted((path, labels[path]) for path in image_paths)
    for path in sorted(labels.keys() - image_paths):
        dataset.unreadable.append(
            f"{path}: {TRUTH_FILE_NAME} names this image, but it is missing or of an unknown type"
        )


def _load_file(file: File, for_training: bool) -> InkDataset:
    try:
        if is_truth_file(file.name):
            return _load_truth_file(file)
        if file.name.lower().endswith(_JSON_LINES_SUFFIXES):
            return _load_json_lines(file)
        if file.name.lower().endswith(".json"):
            return _load_gallery(file)
        return _load_inkml(file, for_training)
    except (InputError, UnicodeError) as error:
        return InkDataset(unreadable=[f"{file.name}: {error}"])


def _load_truth_file(file: File) -> InkDataset:
    if labels := parse_image_labels(file):
        return InkDataset(image_labels=list(labels.items()))
    raise InputError("the file names no image")


def _load_inkml(file: File, for_training: bool) -> InkDataset:
    document = read_inkml(file.data)
    split = get_annotation(document.root, "splitTagOriginal")  # MathWriting's
    if for_training and is_test_name(split):
        return InkDataset(skipped=[SkippedFile("test or validation data", file.name)])
    formula = read_ground_truth(file.name, document)
    if formula.segments:
        inks = ([formula.ink[stroke] for stroke in segment] for segment in formula.segments)
        samples = [
            Sample(ink, label, formula.writer, formula.source) for ink, label in zip(inks, formula.labels, strict=True)
        ]
        return InkDataset(samples, [formula])
    if not formula.latex:
        raise InputError("no label: expected an annotation of type truth, label or normalizedLabel")
    if not is_symbol_label(formula.latex):
        return InkDataset(latex_formulas=[formula])
    sample = Sample(formula.ink, resolve_symbol(formula.latex).id, formula.writer, formula.source)
    role = _ROLE_ALIASES.get(formula.latex, formula.latex)
    if role == "\\frac" or role in ACCENTS:
        sample = sample._replace(label=BAR if role == "\\frac" else get_plain_label(role), role=role)
    is_formula = split != "symbols" and not sample.role
    return InkDataset([sample], latex_formulas=[formula] if is_formula else [], symbol_files=[file.name])


def _load_json_lines(file: File) -> InkDataset:
    dataset = InkDataset()
    file_name = Path(file.name).name
    lines = io.TextIOWrapper(io.BytesIO(file.data), json.detect_encoding(file.data), "surrogateescape")
    error_count = 0
    for index, line in enumerate(lines):
        if line.isspace():
            continue
        try:
            dataset.samples.append(_parse_record(line, f"{file_name}:{index // _LINES_PER_WRITER}"))
        except InputError as error:
            error_count += 1
            if error_count <= _MAX_ERRORS_PER_FILE:
                dataset.unreadable.append(f"{file.name}, line {index + 1}: {error}")
    if error_count > _MAX_ERRORS_PER_FILE:
        dataset.unreadable.append(f"{file.name}: {error_count - _MAX_ERRORS_PER_FILE:,} more lines have errors")
    if dataset.samples:
        dataset.symbol_files.append(file.name)
    elif not error_count:
        raise InputError("the file is empty")
    return dataset


def _parse_record(line: str, default_writer: str) -> Sample:
    record = parse_json(line.removeprefix("\ufeff"))  # concatenated files have a byte order mark each
    if not isinstance(record, dict) or not isinstance(label := record.get("label"), str):
        raise InputError('expected an object with a string "label" and "strokes"')
    if "\t" in label.strip(" ") or label[:1] in ("\b", "\f", "\n", "\r"):
        raise InputError(f"the label {label!r} has a control character: write each backslash twice in JSON")
    label = _read_label_table().get(label) or strip_math_delimiters(label.removeprefix("char:"))
    writer = record.get("writer")
    writer = default_writer if writer in (None, "") else str(writer).strip()
    return Sample(coerce_ink(record), resolve_symbol(label).id, writer, get_record_source(record.get("id")))


def _load_gallery(file: File) -> InkDataset:
    if GALLERY_FORMAT not in file.data.decode(json.detect_encoding(file.data), "replace"):
        return InkDataset(
            skipped=[SkippedFile("JSON files that are not galleries (JSON Lines needs .jsonl)", file.name)]
        )
    dataset = InkDataset()
    examples = read_examples(file.data)
    for index, example in enumerate(examples):
        name = f"{file.name}:{index}"
        if not example.label:
            dataset.skip("gallery examples without a confirmed label", [file.name])
        elif isinstance(example.item, IntensityImage):
            dataset.image_samples.append(ImageSample(name, example.item, example.label))
        else:
            dataset.samples.append(Sample(example.item, example.label, name, UNSTATED))
    if dataset.samples or dataset.image_samples:
        dataset.symbol_files.append(file.name)
    elif not examples:
        dataset.skip("empty galleries", [file.name])
    return dataset


@cache
def _read_label_table() -> dict[str, str]:
    """Return the symbol id of each label of Detexify, Detypify and Omniglot."""
    lines = Path(__file__).with_name("labels.tsv").read_text("utf-8").splitlines()[1:]
    return dict(line.split("\t") for line in lines)
