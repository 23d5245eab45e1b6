"""File input and output: directory and archive traversal, and atomic writes. Nothing is unpacked to disk."""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError
from ..limits import MAX_ARCHIVE_BYTES, MAX_FILE_BYTES, check_limit

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error)
_MAX_ARCHIVE_DEPTH = 3
_CHUNK_BYTES = 1 << 20


class File(NamedTuple):
    """The content of a file or of an archive member."""

    name: str  # a member is named `archive/member`
    data: bytes
    sort_key: tuple[str, ...] = ()  # gives name order, whatever the order of the members in an archive


def read_file(path: str | Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Return the content of `path`, or raise `InputError` if it is unreadable or larger than `max_bytes`."""
    try:
        with open(path, "rb") as file:
            check_limit(Path(path).stat().st_size, max_bytes, "bytes in a file")
            return _read_limited(file, max_bytes)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def expand_directories(
    paths: Iterable[str | Path], suffixes: tuple[str, ...], on_skip: Callable[[str], object] = lambda name: None
) -> Iterator[Path]:
    """Yield each path that is not a directory, and, in name order, the files with `suffixes` under the others.

    `on_skip` is called with the name of every other file, and of every link to a directory, which is not followed.
    """
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        for entry in sorted(path.rglob("*")):
            if _is_macos_metadata(entry.name):
                continue
            if entry.name.lower().endswith(suffixes) and entry.is_file():
                yield entry
            elif entry.is_symlink() or not entry.is_dir() or not os.access(entry, os.R_OK):
                on_skip(str(entry))


def walk_files(
    path: str | Path, suffixes: tuple[str, ...], on_skip: Callable[[str], object] = lambda name: None
) -> Iterator[File]:
    """Yield the file `path`, or the files with `suffixes` in that directory or archive and in nested archives.

    One file is in memory at a time, so archive members come in stored order: sort results by `File.sort_key`.
    `on_skip` is called with the name of every other file.
    """
    for file_path in expand_directories([path], suffixes + ARCHIVE_SUFFIXES, on_skip):
        try:
            with open(file_path, "rb") as file:
                yield from _Unpacker(suffixes, on_skip).unpack(str(file_path), file, file_path.parts, depth=0)
        except (*_READ_ERRORS, InputError) as error:
            raise InputError(f"{file_path}: {getattr(error, 'strerror', None) or error}") from None


def _is_macos_metadata(name: str) -> bool:
    base_name = name.rpartition("/")[2]
    return base_name.startswith("._") or base_name == ".DS_Store"


def _read_limited(file: IO[bytes], max_bytes: int = MAX_FILE_BYTES) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        content.write(chunk)
        check_limit(content.tell(), max_bytes, "bytes in a file")
    return content.getvalue()


class _Unpacker:
    """Streams one file. An archive and the archives nested in it share one size limit."""

    def __init__(self, suffixes: tuple[str, ...], on_skip: Callable[[str], object]) -> None:
        self._suffixes = suffixes + ARCHIVE_SUFFIXES
        self._on_skip = on_skip
        self._unpacked_bytes = 0

    def unpack(self, name: str, file: IO[bytes], sort_key: tuple[str, ...], depth: int) -> Iterator[File]:
        if not name.lower().endswith(ARCHIVE_SUFFIXES):
            with lzma.LZMAFile(file) if name.lower().endswith(".xz") else file as decompressed:
                yield File(name, _read_limited(decompressed), sort_key)
            return
        check_limit(depth + 1, _MAX_ARCHIVE_DEPTH, "archives within archives")
        open_members = self._open_zip_members if name.lower().endswith(".zip") else self._open_tar_members
        for member_name, member in open_members(name, file):
            if member_name.lower().endswith(ARCHIVE_SUFFIXES):
                member = io.BytesIO(_read_limited(member))  # seeking in a compressed member would restart it
            yield from self.unpack(f"{name}/{member_name}", member, (*sort_key, member_name), depth + 1)

    def _open_zip_members(self, name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            entries = [entry for entry in entries if self._select_member(name, entry.filename, entry.file_size)]
            self._count_bytes(sum(entry.file_size for entry in entries))
            for entry in entries:
                with archive.open(entry) as member:
                    yield entry.filename, member

    def _open_tar_members(self, name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with tarfile.open(fileobj=file) as archive:
            for entry in archive:
                self._count_bytes(entry.size)
                if entry.isfile():
                    if self._select_member(name, entry.name, entry.size) and (member := archive.extractfile(entry)):
                        yield entry.name, member
                elif not entry.isdir():
                    self._on_skip(f"{name}/{entry.name}")

    def _select_member(self, archive_name: str, member_name: str, size: int) -> bool:
        if _is_macos_metadata(member_name):
            return False
        if not member_name.lower().endswith(self._suffixes):
            self._on_skip(f"{archive_name}/{member_name}")
            return False
        check_limit(size, MAX_FILE_BYTES, "bytes in a file")
        return True

    def _count_bytes(self, size: int) -> None:
        self._unpacked_bytes += size
        check_limit(self._unpacked_bytes, MAX_ARCHIVE_BYTES, "bytes in an archive")


def write_file(path: str | Path, data: bytes, mode: int | None = None) -> None:
    """Write one file atomically: after a failure, `path` has its previous content. See `write_files`."""
    write_files({Path(path): data}, mode)


def write_files(contents: Mapping[Path, bytes], mode: int | None = None) -> None:
    """Write several files as one transaction, creating their directories.

    Every file is written in full under a temporary name before the first is renamed, in the order of `contents`.
    An error or an interrupt restores the previous files. A symbolic link is followed.

    Args:
        contents: The bytes of each path.
        mode: Permission bits. By default an existing file keeps its own, and a new file follows the umask.
    """
    path = None
    try:
        with ExitStack() as cleanup, ExitStack() as rollback:
            staged: dict[Path, Path] = {}
            for path, data in contents.items():
                staged[path] = _stage_file(path.resolve(), data, mode, rollback)
            for index, (path, temporary_path) in enumerate(staged.items(), 1):
                if index < len(staged):  # nothing can fail after the last rename
                    _prepare_rollback(path.resolve(), cleanup, rollback)
                temporary_path.replace(path.resolve())
            rollback.pop_all()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _make_temporary_path(target: Path) -> Path:
    return target.with_name(f".inkmath-{os.urandom(8).hex()}.tmp")


def _stage_file(target: Path, data: bytes, mode: int | None, rollback: ExitStack) -> Path:
    """Write `data` to a temporary file in the directory of `target`, and return its path."""
    for directory in reversed(target.parents):
        if not directory.exists():
            directory.mkdir(exist_ok=True)
            rollback.callback(directory.rmdir)
    if target.exists():
        if not target.is_file():
            raise OSError("not a regular file")
        if not os.access(target, os.W_OK):
            raise OSError("the file is read-only")
        mode = target.stat().st_mode & 0o777 if mode is None else mode
    temporary_path = _make_temporary_path(target)
    descriptor = os.open(temporary_path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else 0o600)
    rollback.callback(temporary_path.unlink, missing_ok=True)
    os.close(descriptor)
    with temporary_path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        temporary_path.chmod(mode)
    return temporary_path


def _prepare_rollback(target: Path, cleanup: ExitStack, rollback: ExitStack) -> None:
    """Register the step that undoes the replacement of `target`."""
    if target.exists():
        backup_path = _make_temporary_path(target)
        cleanup.callback(backup_path.unlink, missing_ok=True)
        target.copy(backup_path, preserve_metadata=True)
        rollback.callback(backup_path.replace, target)
    else:
        rollback.callback(target.unlink, missing_ok=True)
