"""`inkmath recognize`."""

import json
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..image import IntensityImage
from ..inputs import DOCUMENT_SUFFIXES, ParsedInput, is_pdf, load_file_bytes, read_input
from ..recognizer import Candidate, FormulaResult, PageResult, Recognizer, SymbolResult
from ..recognizer.ranking import VocabularyKey
from .common import create_recognizer, list_input_files, load_vocabulary, print_error, print_json

_BATCH_SIZE = 128
_MAX_BATCH_BYTES = 8_000_000
_DOUBTFUL_SCORE = 0.5
type _Entry = ParsedInput | bytes | InputError  # bytes are a PDF


def run(arguments: Namespace) -> int:
    """Print each file's result. An invalid file is reported, does not stop the others, and makes the exit status 1."""
    recognizer = create_recognizer(arguments)
    vocabulary = load_vocabulary(arguments)
    files = list_input_files(arguments.files, DOCUMENT_SUFFIXES)
    has_failed = False
    for batch in _iter_batches(files, arguments.mode):
        symbol_results = _recognize_symbols([entry for _, entry in batch], recognizer, vocabulary, arguments)
        for index, (file, entry) in enumerate(batch):
            try:
                mode = "formula" if index in symbol_results else arguments.mode
                result = symbol_results.get(index) or _recognize_entry(entry, mode, recognizer, vocabulary, arguments)
                _print_result(result, file, len(files) > 1, arguments.json)
            except InputError as error:
                has_failed = True
                print_error(f"{file}: {error}")
                if arguments.json:
                    print_json({"file": str(file), "error": str(error)})
    return int(has_failed)


def _iter_batches(files: Sequence[Path], mode: str) -> Iterator[list[tuple[Path, _Entry]]]:
    """Read the files in batches that are limited in number and in memory."""
    batch: list[tuple[Path, _Entry]] = []
    byte_count = 0
    for file in files:
        entry = _read_entry(file, mode)
        batch.append((file, entry))
        if isinstance(entry, bytes):
            byte_count += len(entry)
        elif isinstance(entry, ParsedInput) and isinstance(entry.item, IntensityImage):
            byte_count += entry.item.intensity.size + (entry.item.capture.grey.size if entry.item.capture else 0)
        if len(batch) == _BATCH_SIZE or byte_count > _MAX_BATCH_BYTES:
            yield batch
            batch, byte_count = [], 0
    yield batch


def _read_entry(file: Path, mode: str) -> _Entry:
    try:
        data: bytes = load_file_bytes(file)
        return data if mode in ("auto", "page") and is_pdf(data) else read_input(data)
    except InputError as error:
        return error


def _recognize_symbols(
    entries: Sequence[_Entry], recognizer: Recognizer, vocabulary: VocabularyKey, arguments: Namespace
) -> dict[int, SymbolResult | None]:
    """Return the results by index, from one batch. None marks an entry that auto mode found to be no symbol."""
    inputs = {
        index: entry.item
        for index, entry in enumerate(entries)
        if isinstance(entry, ParsedInput)
        and (arguments.mode == "symbol" or (arguments.mode == "auto" and not entry.pins))
    }
    recognize_batch = recognizer.recognize_symbols if arguments.mode == "symbol" else recognizer.detect_symbols
    with suppress(InputError):  # the caller attributes the error to the files that cause it
        return dict(zip(inputs, recognize_batch(list(inputs.values()), arguments.top, vocabulary), strict=True))
    return {}


def _recognize_entry(
    entry: _Entry, mode: str, recognizer: Recognizer, vocabulary: VocabularyKey, arguments: Namespace
) -> SymbolResult | FormulaResult | Iterator[PageResult]:
    if isinstance(entry, InputError):
        raise entry
    if isinstance(entry, bytes):
        return recognizer.iter_pages(entry, arguments.top, vocabulary)
    if mode == "page" or (arguments.mode == "auto" and recognizer.is_page(entry.item)):
        return recognizer.iter_pages(entry.item, arguments.top, vocabulary)
    result = recognizer.recognize(entry.item, mode, arguments.top, vocabulary, entry.pins)
    return iter([result]) if isinstance(result, PageResult) else result


def _print_result(
    result: SymbolResult | FormulaResult | Iterator[PageResult], file: Path, is_named: bool, is_json: bool
) -> None:
    if isinstance(result, Iterator):
        pages = _report_if_blank(result, file)
        if is_json:
            _print_pages_as_json(pages, file)
        else:
            _print_pages_as_markdown(pages, file if is_named else None)
    elif is_json:
        print_json({"file": str(file)} | result.as_dict())
    else:
        print(_format_result(result, file if is_named else None))
        if isinstance(result, FormulaResult) and result.score < _DOUBTFUL_SCORE:
            print_error(f"{file}: the result is doubtful: its score is {result.score:.2f}")


def _report_if_blank(pages: Iterator[PageResult], file: Path) -> Iterator[PageResult]:
    """pdfium renders a page whose content is corrupt as blank, without an error."""
    is_blank = True
    for page in pages:
        is_blank &= not page.markdown
        yield page
    if is_blank:
        print_error(f"{file}: found no text or formulas: the pages are blank, figures or corrupt")


def _print_pages_as_markdown(pages: Iterator[PageResult], file: Path | None) -> None:
    separator = f"{file}:\n" if file else ""
    for page in pages:
        if page.markdown:
            print(separator + page.markdown, flush=True)
            separator = "\n"


def _print_pages_as_json(pages: Iterator[PageResult], file: Path) -> None:
    """The formulas wait in a temporary file: memory stays flat, and an error on a late page prints no partial line."""
    markdown_pages = []
    with tempfile.TemporaryFile("w+", encoding="ascii") as formulas:
        separator = ""
        for page in pages:
            markdown_pages.append(page.markdown)
            for formula in page.formulas:
                formulas.write(separator + json.dumps(formula.as_dict()))
                separator = ", "
        head = {"file": str(file)} | PageResult("\n\n".join(filter(None, markdown_pages)), []).as_dict()
        print(json.dumps(head).removesuffix("]}"), end="")
        formulas.seek(0)
        shutil.copyfileobj(formulas, sys.stdout)
        print("]}")


def _format_result(result: SymbolResult | FormulaResult, file: Path | None) -> str:
    if isinstance(result, FormulaResult):
        return f"{file}: {result.latex}" if file else result.latex
    lines = [_format_candidate(candidate) for candidate in result.candidates]
    return "\n".join([f"{file}:", *lines] if file else lines)


def _format_candidate(candidate: Candidate) -> str:
    command = candidate.latex or candidate.id
    return f"{candidate.score:6.1%}  {command:<22} {candidate.unicode or '':<3} {candidate.usepackage or ''}".rstrip()
