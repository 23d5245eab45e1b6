"""Search files for a subexpression. A file is recognised once, and its result is cached."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError
from ..inputs import DOCUMENT_SUFFIXES
from ..io.files import expand_directories
from ..recognizer import Recognizer
from .query import Query

if TYPE_CHECKING:
    from .result_cache import CachedFormula

type ProgressCallback = Callable[[int, int], None]


class Hit(NamedTuple):
    """A formula that contains the query."""

    path: str
    latex: str
    score: float  # higher if the query is a larger fraction of the formula, and if the result's score is higher
    page: int | None = None  # None if the whole file is one formula
    box: list[float] | None = None  # of the formula on that page


class SearchResult(NamedTuple):
    """The hits in descending order of score, and an error message for each file that could not be recognised."""

    hits: list[Hit]
    unreadable: list[str]


def search(
    query: str,
    paths: str | Path | Iterable[str | Path],
    *,
    recognizer: Recognizer | None = None,
    cache: str | Path | None = None,
    progress: ProgressCallback | None = None,
    jobs: int = 1,
) -> SearchResult:
    """Find the formulas that contain `query` in PDFs, images and ink files.

    Args:
        query: LaTeX, in which `?` stands for one or more terms.
        paths: Files, and directories to search recursively.
        recognizer: By default, one with the shipped weights.
        cache: The cache directory. By default, `inkmath` in the user's cache directory.
        progress: Called with the number of pages done and their total, over the files that were not cached.
        jobs: The number of processes that recognise files. With more than 1, the calling script needs the
            `if __name__ == "__main__"` guard of `multiprocessing`.

    Raises:
        InputError: `query` cannot be parsed or has no symbols, or the cache cannot be used.
    """
    # The browser imports this package, and has neither SQLite nor processes.
    from .indexing import iter_file_entries
    from .result_cache import open_result_cache, read_file_version

    if not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs must be a whole number, 1 or more, got {jobs!r}")
    recognizer = recognizer or Recognizer()
    parsed_query = Query(query, {example.label for example in recognizer.gallery.list() if example.label})
    paths = [paths] if isinstance(paths, str | Path) else paths
    files = list(dict.fromkeys(expand_directories(paths, DOCUMENT_SUFFIXES)))
    results = {file: SearchResult([], []) for file in files}

    def match_entry(file: Path, formulas: Iterable[CachedFormula], error: str | None) -> None:
        if error is not None:
            results[file].unreadable.append(f"{file}: {error}")
        for formula in formulas:
            if (score := parsed_query.score(formula.indexed)) is not None:
                results[file].hits.append(Hit(str(file), formula.latex, score, formula.page, formula.box))

    with open_result_cache(cache, recognizer.compute_fingerprint()) as result_cache:
        versions = {}
        for file in files:
            if entry := result_cache.get_entry(file):
                match_entry(file, *entry)
            else:
                versions[file] = read_file_version(file)
        for file, entry, is_repeatable in iter_file_entries(list(versions), recognizer, jobs, progress):
            match_entry(file, *entry)
            if is_repeatable and (version := versions[file]):
                result_cache.put_entry(file, version, entry)

    hits = sorted((hit for result in results.values() for hit in result.hits), key=lambda hit: -hit.score)
    return SearchResult(hits, [message for result in results.values() for message in result.unreadable])
