"""The on-disk cache of recognition results. It holds users' paths and formulas, so only its owner can read it."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from ..errors import InputError
from .query import IndexedFormula

_DATABASE_NAME = "search-3.sqlite"  # increment the version when `CacheEntry` or `normalise_row` changes
_DATABASE_PATTERN = "search-[0-9].sqlite"
_LOCK_TIMEOUT_SECONDS = 30


class CachedFormula(NamedTuple):
    """One formula of a file. `page` and `box` are None if it is the whole file."""

    latex: str
    page: int | None
    box: list[float] | None
    indexed: IndexedFormula


class CacheEntry(NamedTuple):
    """The formulas of one file, and the reason why it or a part of it could not be read."""

    formulas: list[CachedFormula]
    error: str | None


class ResultCache:
    """Entries by absolute path. One is valid while its file and the recogniser's fingerprint are unchanged."""

    def __init__(self, connection: sqlite3.Connection, fingerprint: str) -> None:
        self._connection = connection
        self._fingerprint = fingerprint
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("PRAGMA secure_delete = ON")  # otherwise a deleted row stays in the file's free pages
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, version, fingerprint, error)")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS formulas "
            f"(path REFERENCES files ON DELETE CASCADE, latex, page, box, {', '.join(IndexedFormula._fields)})"
        )
        connection.execute("CREATE INDEX IF NOT EXISTS formulas_by_path ON formulas (path)")

    def evict_stale_entries(self) -> None:
        """Delete the entry of every file that was changed or deleted, in any directory."""
        versions = self._connection.execute("SELECT path, version FROM files").fetchall()
        stale_keys = [(key,) for key, version in versions if read_file_version(key) != version]
        if stale_keys:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                self._connection.executemany("DELETE FROM files WHERE path = ?", stale_keys)

    def get_entry(self, path: Path) -> CacheEntry | None:
        """Return the entry for `path`, if there is one. Call `evict_stale_entries` first."""
        rows = self._connection.execute(
            f"SELECT error, latex, page, box, {', '.join(IndexedFormula._fields)} FROM files "
            "LEFT JOIN formulas USING (path) WHERE path = ? AND fingerprint = ? ORDER BY formulas.rowid",
            (_make_key(path), self._fingerprint),
        ).fetchall()
        formulas = [
            CachedFormula(latex, page, json.loads(box), IndexedFormula(*indexed))
            for _, latex, page, box, *indexed in rows
            if latex is not None
        ]
        return CacheEntry(formulas, rows[0][0]) if rows else None

    def put_entry(self, path: Path, version: str, entry: CacheEntry) -> None:
        """Store `entry`. `version` is the result of `read_file_version` from before the file was read."""
        key = _make_key(path)
        rows = [(key, latex, page, json.dumps(box), *indexed) for latex, page, box, indexed in entry.formulas]
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            self._connection.execute("DELETE FROM files WHERE path = ?", (key,))
            self._connection.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?)", (key, version, self._fingerprint, entry.error)
            )
            self._connection.executemany("INSERT INTO formulas VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


@contextmanager
def open_result_cache(directory: str | Path | None, fingerprint: str) -> Iterator[ResultCache]:
    """Open the cache in `directory`, by default the user's cache directory, and evict its stale entries."""
    directory = Path(directory or user_cache_path("inkmath", appauthor=False))
    database_path = directory / _DATABASE_NAME
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in directory.glob(_DATABASE_PATTERN):
            if path != database_path:  # another version, whose entries nothing would evict
                path.unlink(missing_ok=True)
        database_path.touch(mode=0o600)  # SQLite gives its journal the same mode
        database_path.chmod(0o600)
        with closing(sqlite3.connect(database_path, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None)) as connection:
            cache = ResultCache(connection, fingerprint)
            cache.evict_stale_entries()
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot use the cache {database_path}, which may be deleted: {error}") from None


def read_file_version(path: Path | bytes) -> str | None:
    """Return a string that changes whenever the file does, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _make_key(path: Path) -> bytes:
    return os.fsencode(path.absolute())
