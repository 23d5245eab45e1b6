"""The check that every subcommand applies to its output paths before it starts work."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError
from ..io.files import read_file


def check_output(
    path: Path,
    description: str,
    is_replaceable: Callable[[bytes], bool],
    *,
    inputs: Iterable[str | Path] = (),
    force: bool = False,
) -> None:
    """Raise `InputError` if `path` cannot be written, or if writing it would destroy the user's data.

    Args:
        path: The output file. Its directory need not exist.
        description: The expected content, for the error message, such as "an inkmath gallery".
        is_replaceable: Given the existing content, whether inkmath wrote it for the same purpose.
            It may raise `InputError` in place of returning False.
        inputs: The files that the command reads. Links to them count as inputs too.
        force: Allow any regular file to be replaced.
    """
    _check_writable(path)
    if force or not path.exists():
        return
    if any(os.path.exists(input_path) and path.samefile(input_path) for input_path in inputs):
        raise InputError(f"{path} is an input of this command: choose another output, or replace it with --force")
    try:
        replaceable = path.stat().st_size == 0 or is_replaceable(read_file(path))
    except InputError:
        replaceable = False
    if not replaceable:
        raise InputError(f"{path} exists and is not {description}: choose another output, or replace it with --force")


def _check_writable(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: not a regular file")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: the file is read-only")
    directory = next(parent for parent in path.resolve().parents if parent.exists())
    if not directory.is_dir() or not os.access(directory, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: {directory} is not a writable directory")
