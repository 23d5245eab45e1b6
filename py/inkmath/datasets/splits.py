"""The rules that separate test, validation and held-out data from training data."""

import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePath

_SPLIT_WORDS = frozenset("test tests testing testset testdata val valid validation validset".split())
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _hash_writer(writer: str) -> int:
    return zlib.crc32(writer.encode())


def is_held_out(writer: str) -> bool:
    """Return whether a training writer is in the tenth that is held out for choosing hyperparameters."""
    return _hash_writer(writer) % 10 == 3


def select_search_writers(writers: Iterable[str]) -> set[str]:
    """Return the fifth of the distinct `writers` that a grid search validates on.

    Unlike `is_held_out`, it selects at least one writer however small the dataset is.
    """
    ordered = sorted(set(writers), key=_hash_writer)
    return set(ordered[: max(len(ordered) // 5, 1)])


def is_test_name(name: str) -> bool:
    """Return whether a word of `name` marks a test or validation split: `TestEM2014` does, `testimony` does not."""
    return any(word.lower() in _SPLIT_WORDS for word in _WORD.findall(name))


def find_test_path(file_name: str, data_path: str | Path) -> str | None:
    """Return the outermost file, directory or archive that makes `file_name` test data, or None.

    Every name from `data_path` down counts. A directory on the way from the working directory to `data_path` counts
    only if the split is its one word, as in `test2014/a.inkml`, since such directories have unrelated names too.

    Args:
        file_name: A name from `walk_files(data_path)`.
        data_path: The path that the user gave.
    """
    data_path = Path(data_path)
    absolute_path = Path(os.path.abspath(data_path))
    working_directory = Path.cwd()
    directories = [path for path in reversed(absolute_path.parents) if not working_directory.is_relative_to(path)]
    for directory in [*directories, absolute_path]:
        if is_test_name(directory.name) and len(_WORD.findall(directory.name)) == 1:
            return str(directory)
    path = data_path.parent
    for name in (data_path.name, *PurePath(file_name).relative_to(data_path).parts):
        path /= name
        if is_test_name(name):
            return str(path)
    return None
