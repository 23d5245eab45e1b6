"""Grid search on held-out writers, run through joblib. An interrupted search resumes from its result cache."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import joblib
from sklearn.model_selection import ParameterGrid
from tqdm import tqdm

from ..datasets.ink_dataset import Sample
from ..datasets.splits import select_search_writers
from ..errors import InputError
from ..evaluation.symbols import compute_symbol_metrics
from ..io.files import write_file
from ..models import Model
from ..recognizer import Recognizer

type FitFunction = Callable[[Sequence[Sample], Mapping[str, Any]], Model]


def split_by_writer(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return the training samples, from about four fifths of the writers, and the validation samples."""
    writers = {sample.writer for sample in samples}
    if len(writers) < 2:
        raise InputError("a search needs ink from at least two writers")
    validation_writers = select_search_writers(writers)
    training = [sample for sample in samples if sample.writer not in validation_writers]
    validation = [sample for sample in samples if sample.writer in validation_writers]
    return training, validation


def subsample_dataset(samples: Sequence[Sample], max_count: int, seed: int = 0) -> list[Sample]:
    """Return at most `max_count` random samples, in their original order."""
    indices = Random(seed).sample(range(len(samples)), min(max_count, len(samples)))
    return [samples[index] for index in sorted(indices)]


def compute_fingerprint(samples: Sequence[Sample], *settings: Any) -> str:
    """Return a cache key: a hash of the samples' labels and points, and of `repr(settings)`."""
    checksums = [
        zlib.crc32(sample.label.encode() + b"".join(stroke.tobytes() for stroke in sample.ink)) for sample in samples
    ]
    return str(joblib.hash((json.dumps(checksums), repr(settings))))


def run_cached_jobs(jobs: Mapping[str, Callable[[], Any]], cache_path: Path, title: str) -> dict[str, Any]:
    """Run the jobs that have no cached result on joblib's backend, and return every result by job name.

    Args:
        jobs: Functions that return JSON-serialisable values, by name.
        cache_path: A JSON file of results, rewritten after each job.
        title: The label of the progress bar.
    """
    results: dict[str, Any] = json.loads(cache_path.read_text()) if cache_path.exists() else {}
    pending_names = [name for name in jobs if name not in results]
    new_results = joblib.Parallel(return_as="generator")(joblib.delayed(jobs[name])() for name in pending_names)
    progress = tqdm(pending_names, title, len(jobs), initial=len(jobs) - len(pending_names))
    for name, result in zip(progress, new_results, strict=True):
        results[name] = result
        write_file(cache_path, json.dumps(results).encode())
    return {name: results[name] for name in jobs}


def run_grid_search(
    fit: FitFunction,
    grid: Mapping[str, Sequence[Any]],
    samples: Sequence[Sample],
    cache_path: Path,
    max_sample_count: int = 12_000,
) -> list[tuple[dict[str, Any], float]]:
    """Return each combination of hyperparameters with its top-1 validation accuracy, best first.

    Args:
        fit: Trains a model, given samples and hyperparameters.
        grid: The candidate values of each hyperparameter.
        samples: The data, which `split_by_writer` divides.
        cache_path: See `run_cached_jobs`.
        max_sample_count: The limit on training samples. The limit on validation samples is half of it.
    """
    training, validation = split_by_writer(samples)
    training = subsample_dataset(training, max_sample_count)
    validation = subsample_dataset(validation, max_sample_count // 2)
    inks = [sample.ink for sample in validation]
    labels = [sample.label for sample in validation]

    def compute_accuracy(hyperparameters: Mapping[str, Any]) -> float:
        recognizer = Recognizer(fit(training, hyperparameters))
        return compute_symbol_metrics(recognizer, inks, labels).compute_top_k_accuracy(1)

    jobs = {json.dumps(values): partial(compute_accuracy, values) for values in ParameterGrid(grid)}
    accuracies = run_cached_jobs(jobs, cache_path, "grid search")
    ranking = [(json.loads(name), accuracy) for name, accuracy in accuracies.items()]
    return sorted(ranking, key=lambda entry: -entry[1])
