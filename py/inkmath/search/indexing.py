"""Recognise the files of a search, in several processes if asked to. A long PDF is shared among them."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..image import IntensityImage
from ..inputs import is_pdf_file, read_input
from ..recognizer import PageResult, Recognizer
from .query import index_formula
from .result_cache import CachedFormula, CacheEntry

_PAGES_PER_TASK = 4
_MIN_PAGES_PER_PROCESS = 3  # starting one costs about as much as a page
_TASKS_PER_PROCESS = 8  # submitted ahead, so that one slow page does not leave the other processes idle
_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_CRASH_MESSAGE = "the process that read this file stopped: the file may be corrupt, or need too much memory"

_worker_recognizer: Recognizer


class _Task(NamedTuple):
    file: Path
    page_indices: range | None  # None unless the file is a valid PDF
    is_last: bool  # of its file

    @property
    def page_count(self) -> int:
        return len(self.page_indices) if self.page_indices else 1


def iter_file_entries(
    files: Sequence[Path], recognizer: Recognizer, jobs: int, progress: Callable[[int, int], None] | None
) -> Iterator[tuple[Path, CacheEntry, bool]]:
    """Yield each file in order with its entry, and whether another attempt would give the same entry."""
    tasks = [task for file in files for task in _plan_tasks(file)]
    total_count = sum(task.page_count for task in tasks)
    process_count = min(jobs, len(tasks), total_count // _MIN_PAGES_PER_PROCESS)
    if process_count > 1:
        entries = _run_in_processes(tasks, recognizer, process_count)
    else:
        entries = (_run_task(task, recognizer) for task in tasks)
    done_count = 0
    file_entry = CacheEntry([], None)
    for task, entry in zip(tasks, entries, strict=True):
        file_entry.formulas.extend(entry.formulas)
        file_entry = file_entry._replace(error=file_entry.error or entry.error)
        done_count += task.page_count
        if progress:
            progress(done_count, total_count)
        if task.is_last:
            yield task.file, file_entry, file_entry.error != _CRASH_MESSAGE
            file_entry = CacheEntry([], None)


def _plan_tasks(file: Path) -> list[_Task]:
    if not is_pdf_file(file):
        return [_Task(file, None, True)]
    from ..document.pdf import count_pages  # a search of cached files does not load pdfium

    try:
        page_count = count_pages(file)
    except InputError:  # the task raises it again
        return [_Task(file, range(0), True)]
    starts = range(0, page_count, _PAGES_PER_TASK)
    return [_Task(file, range(page_count)[start : start + _PAGES_PER_TASK], start == starts[-1]) for start in starts]


def _run_task(task: _Task, recognizer: Recognizer) -> CacheEntry:
    formulas: list[CachedFormula] = []
    try:
        for formula in _iter_formulas(task, recognizer):
            formulas.append(formula)
    except InputError as error:
        return CacheEntry(formulas, str(error))
    return CacheEntry(formulas, None)


def _iter_formulas(task: _Task, recognizer: Recognizer) -> Iterator[CachedFormula]:
    if task.page_indices is not None:
        from ..document.pdf import iter_rendered_pages

        for page in iter_rendered_pages(task.file, task.page_indices or None, with_text_layer=False):
            yield from _index_page(recognizer.read_page(page.image, page.number, top=1).finish())
        return
    source, pins = read_input(task.file)
    if isinstance(source, IntensityImage) and recognizer.is_page(source):
        yield from _index_page(recognizer.recognize(source, "page", top=1))
    else:
        result = recognizer.recognize(source, "formula", top=1, pins=pins)
        yield CachedFormula(result.latex, None, None, index_formula(result.tree, result.score))


def _index_page(result: PageResult) -> Iterator[CachedFormula]:
    for formula in result.formulas:
        yield CachedFormula(formula.latex, formula.page, formula.box, index_formula(formula.tree, formula.score))


def _run_in_processes(tasks: Sequence[_Task], recognizer: Recognizer, process_count: int) -> Iterator[CacheEntry]:
    """Yield each task's entry in order. After a crash, the first unfinished task is repeated alone to attribute it."""
    done_count = 0
    while done_count < len(tasks):
        try:
            with _create_pool(recognizer, process_count) as pool:
                pending: deque[Future[CacheEntry]] = deque()
                while done_count < len(tasks):
                    ahead = tasks[done_count + len(pending) : done_count + _TASKS_PER_PROCESS * process_count]
                    pending.extend(pool.submit(_run_worker_task, task) for task in ahead)
                    yield pending.popleft().result()
                    done_count += 1
        except BrokenProcessPool:
            try:
                with _create_pool(recognizer, 1) as pool:
                    yield pool.submit(_run_worker_task, tasks[done_count]).result()
            except BrokenProcessPool:
                yield CacheEntry([], _CRASH_MESSAGE)
            done_count += 1


@contextmanager
def _create_pool(recognizer: Recognizer, process_count: int) -> Iterator[ProcessPoolExecutor]:
    """The processes inherit variables that limit BLAS to one thread, since together they use every core."""
    unset_names = [name for name in _THREAD_VARIABLES if name not in os.environ]
    os.environ.update(dict.fromkeys(unset_names, "1"))
    pool = ProcessPoolExecutor(process_count, get_context("spawn"), _initialise_worker, (recognizer,))
    try:
        yield pool
    except BaseException:
        pool.terminate_workers()
        raise
    finally:
        pool.shutdown()
        for name in unset_names:
            del os.environ[name]


def _initialise_worker(recognizer: Recognizer) -> None:
    global _worker_recognizer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl+C
    _worker_recognizer = recognizer


def _run_worker_task(task: _Task) -> CacheEntry:
    return _run_task(task, _worker_recognizer)
