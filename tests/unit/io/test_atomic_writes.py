import os
from pathlib import Path

import pytest

from inkmath import InputError
from inkmath.io.files import write_file, write_files


def read_tree(directory):
    return {str(path.relative_to(directory)): path.is_file() and path.read_bytes() for path in directory.rglob("*")}


@pytest.mark.parametrize("failing_call", [1, 2, 3])
@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize(("namespace", "function_name"), [(os, "fsync"), (Path, "replace")])
def test_failed_transaction_restores_every_file(tmp_path, monkeypatch, namespace, function_name, error, failing_call):
    write_files({tmp_path / "a": b"old a", tmp_path / "c": b"old c"})
    original_function, calls = getattr(namespace, function_name), []

    def fail_once(*arguments):
        calls.append(arguments)
        if len(calls) == failing_call:
            raise error
        return original_function(*arguments)

    monkeypatch.setattr(namespace, function_name, fail_once)
    with pytest.raises(InputError if isinstance(error, OSError) else KeyboardInterrupt):
        write_files({tmp_path / name: b"new" for name in ("a", "new/b", "c")})
    assert read_tree(tmp_path) == {"a": b"old a", "c": b"old c"}


def test_write_follows_links_and_keeps_permissions(tmp_path):
    write_file(tmp_path / "target", b"old", mode=0o640)
    (tmp_path / "link").symlink_to("target")
    write_files({tmp_path / "link": b"new", tmp_path / "other": b"other"})
    assert read_tree(tmp_path) == {"target": b"new", "link": b"new", "other": b"other"}
    assert (tmp_path / "target").stat().st_mode & 0o777 == 0o640


def test_special_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a regular file"):
        write_file(tmp_path / "pipe", b"data")
