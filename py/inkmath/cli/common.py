"""Helpers that several subcommands share."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..catalogue import VOCABULARIES
from ..errors import InputError
from ..inputs import INPUT_SUFFIXES
from ..io.files import expand_directories, read_file
from ..io.json_text import decode_text
from ..recognizer import Recognizer
from ..recognizer.ranking import VocabularyKey


def print_error(message: str) -> None:
    """Print `message` on standard error."""
    print(f"inkmath: {message}", file=sys.stderr)


def print_json(value: Mapping[str, Any]) -> None:
    """Print `value` as one line of ASCII JSON, which is valid in every terminal encoding."""
    print(json.dumps(value))


@contextmanager
def prefix_errors(file: str | Path) -> Iterator[None]:
    """Prefix the message of an `InputError` with `file`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


@contextmanager
def show_page_progress() -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the pages done and their total. On a terminal, it draws a bar on standard error."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def update_bar(done_count: int, total_count: int) -> None:
            from tqdm import tqdm  # a search of cached files does not pay for the import

            if not bars:
                bars.append(stack.enter_context(tqdm(total=total_count, unit="page", leave=False, disable=None)))
            bars[0].update(done_count - bars[0].n)

        yield update_bar


def list_input_files(paths: Iterable[str], suffixes: tuple[str, ...] = INPUT_SUFFIXES) -> list[Path]:
    """Return `paths`, with each directory replaced by the files in it that have one of `suffixes`."""
    files = list(expand_directories(paths, suffixes))
    if not files:
        raise InputError(f"found no ink or image files in {', '.join(paths)}")
    return files


def create_recognizer(arguments: Namespace) -> Recognizer:
    """Return a recogniser with the files of `--model` and `--gallery` loaded."""
    recognizer = Recognizer()
    for model in arguments.model:
        with prefix_errors(model):
            recognizer.load(model)
    if arguments.gallery:
        with prefix_errors(arguments.gallery):
            recognizer.gallery.import_(arguments.gallery)
    return recognizer


def load_vocabulary(arguments: Namespace) -> VocabularyKey:
    """Return the value of `--vocabulary` if it is a vocabulary's name, or else the lines of that file."""
    name: str = arguments.vocabulary or "default"
    if name in VOCABULARIES:
        return name
    if not Path(name).exists():
        raise InputError(f"the vocabulary {name!r} is neither a file nor one of {', '.join(VOCABULARIES)}")
    with prefix_errors(name):
        try:
            text = decode_text(read_file(name))
        except UnicodeError:
            raise InputError("the vocabulary is not UTF-8 text: save it as UTF-8") from None
    return tuple(line.strip() for line in text.splitlines() if line.strip())
