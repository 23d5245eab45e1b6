"""The data loader. Each step's batch depends only on the seed and the step, whichever process samples it."""

import gc
import pickle
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from threadpoolctl import threadpool_limits

type BatchSampler = Callable[[np.random.Generator], Any]

_PREFETCH_FACTOR = 3  # batches in flight for each worker
_SAMPLER_FILE_NAME = "sampler"


def iter_batches(sample_batch: BatchSampler, seed: int, steps: range, worker_count: int) -> Iterator[Any]:
    """Yield one batch for each of `steps`.

    Args:
        sample_batch: Builds a batch, using no randomness but the generator that it is given.
        seed: Seeds that generator, together with the step.
        steps: The training steps.
        worker_count: The processes that prefetch batches. With 0, the calling process samples them.
    """
    if not worker_count:
        for step in steps:
            yield _sample_step(sample_batch, seed, step)
        return
    # Workers return batches through files, because a pipe is too slow for megabytes.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(worker_count, get_context("spawn")) as pool:
        directory = Path(name)
        (directory / _SAMPLER_FILE_NAME).write_bytes(cloudpickle.dumps(sample_batch))
        pending: deque[Future[Path]] = deque()
        for step in steps:
            pending.append(pool.submit(_write_batch, directory, seed, step))
            if len(pending) > _PREFETCH_FACTOR * worker_count:
                yield _consume_batch(pending.popleft().result())
        for future in pending:
            yield _consume_batch(future.result())


def _sample_step(sample_batch: BatchSampler, seed: int, step: int) -> Any:
    return sample_batch(np.random.default_rng([seed, step]))


@cache
def _initialise_worker(directory: Path) -> BatchSampler:
    sample_batch: BatchSampler = pickle.loads((directory / _SAMPLER_FILE_NAME).read_bytes())
    gc.freeze()  # otherwise every collection traverses the whole dataset
    threadpool_limits(1)
    return sample_batch


def _write_batch(directory: Path, seed: int, step: int) -> Path:
    batch = _sample_step(_initialise_worker(directory), seed, step)
    path = directory / str(step)
    with path.open("wb") as file:
        pickle.dump(batch, file, protocol=5)
    return path


def _consume_batch(path: Path) -> Any:
    with path.open("rb") as file:
        batch = pickle.load(file)
    path.unlink()
    return batch
