"""The experiments of Davila, Ludi and Zanibbi (2014), rerun on a directory of CROHME's sets."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...datasets.ink_dataset import InkDataset, Sample, load_ink_dataset
from ...datasets.junk import sample_junk
from ...errors import InputError
from ...evaluation import report
from ...evaluation.symbols import compute_symbol_metrics
from ...ink import preprocess_ink
from ...io.files import write_file
from ...models import Model, serialise_model
from ...recognizer import Recognizer
from ..augmentation.perlin import PerlinConfig, displace_traces
from ..grid_search import compute_fingerprint, run_cached_jobs, run_grid_search, split_by_writer, subsample_dataset
from ..trainers.classical import GRIDS, ClassicalConfig, export_model, extract_features, fit_classical

REPORT_TITLE = "Davila's experiments"
SETS = ("train", "train-removed", "test2012", "test2013", "test2014")
_BALANCES = (0, 0.1, 0.25, 0.5, 1.0)
_NOISES = (
    *(PerlinConfig(displacement=d) for d in (0.03, 0.1, 0.2, 0.35)),
    PerlinConfig(map_size=1),
    PerlinConfig(map_size=4),
    PerlinConfig(layers=1),
    PerlinConfig(layers=4),
)
_BALANCE_IN_NOISE_SWEEP = 0.25
type _Tests = Mapping[str, Sequence[Sample]]


class ExperimentScale(NamedTuple):
    """The maximum training sample count of each kind of fit, and the maximum test sample count."""

    whole: int
    search: int
    sweep: int
    junk: int
    test: int


FULL = ExperimentScale(10**9, 10_000, 10_000, 25_000, 10**9)
SMALL = ExperimentScale(1000, 200, 150, 300, 300)


def run_experiments(data_directory: Path, output_directory: Path, scale: ExperimentScale) -> Path:
    """Run every experiment, and return the path of the report. Fits with a cached result are not repeated.

    Args:
        data_directory: Holds a directory or an archive for each of `SETS`.
        output_directory: Receives the models, the report and the result cache.
        scale: `FULL`, or `SMALL` for a quick run.
    """
    datasets = {name: _load_split(data_directory, name) for name in SETS}
    train = subsample_dataset(datasets["train"].samples, scale.whole)
    tests = {name: subsample_dataset(datasets[name].samples, scale.test) for name in SETS[2:]}
    cache_directory = output_directory / f"journal-{compute_fingerprint(train, scale, GRIDS)}"
    searches = {
        name: run_grid_search(
            partial(fit_model, ClassicalConfig(name)), grid, train, cache_directory / f"{name}.json", scale.search
        )
        for name, grid in GRIDS.items()
    }
    configs = {name: ClassicalConfig(name, settings=ranking[0][0]) for name, ranking in searches.items()}
    results = run_cached_jobs(
        _create_jobs(datasets, train, tests, configs, scale, output_directory), cache_directory / "fits.json", "fits"
    )
    return report.write_report(
        output_directory, REPORT_TITLE, _render_sections(results, searches, train, tests["test2014"], output_directory)
    )


def fit_model(config: ClassicalConfig, samples: Sequence[Sample], settings: Mapping[str, Any]) -> Model:
    """Fit and export the classifier of `config`, with the hyperparameters `settings`."""
    config = config._replace(settings=settings)
    return export_model(fit_classical(samples, config), config, samples)


def _load_split(data_directory: Path, name: str) -> InkDataset:
    paths = [path for path in sorted(data_directory.glob(f"{name}*")) if path.name.partition(".")[0] == name]
    if not paths:
        raise InputError(f"{data_directory} must hold a directory or archive for each of {', '.join(SETS)}")
    return load_ink_dataset(paths[:1], source="crohme")


def _create_jobs(
    datasets: Mapping[str, InkDataset],
    train: list[Sample],
    tests: _Tests,
    configs: Mapping[str, ClassicalConfig],
    scale: ExperimentScale,
    output_directory: Path,
) -> dict[str, Callable[[], Any]]:
    rbf, linear = configs["svm-rbf"], configs["svm-linear"]
    recent = {name: tests[name] for name in ("test2014", "test2013")}
    jobs = {
        f"classifier/{name}": partial(_run_trial, config, train, recent, output_directory / f"{name}.npz")
        for name, config in configs.items()
    }

    known_in_2012 = {sample.label for sample in datasets["test2012"].samples}
    for name, extra_samples in (("train", []), ("train and train-removed", datasets["train-removed"].samples)):
        samples = [sample for sample in train + extra_samples if sample.label in known_in_2012]
        jobs[f"2012/{name}"] = partial(_run_trial, rbf, samples, {"test2012": tests["test2012"]})

    brush_writers = {formula.writer for formula in datasets["train"].formulas if "MathBrush" in formula.name}
    brush, brush_test = split_by_writer([sample for sample in train if sample.writer in brush_writers])
    jobs |= {
        f"mathbrush/{name}": partial(_run_trial, config, brush, {"held-out prefixes": brush_test})
        for name, config in configs.items()
    }

    # The distortion is a hyperparameter, so it is selected on held-out writers. The test set is only reported.
    sweep_samples, validation = (subsample_dataset(split, scale.sweep) for split in split_by_writer(train))
    for noise in _NOISES:
        config = linear._replace(balance=_BALANCE_IN_NOISE_SWEEP, noise=noise)
        jobs[f"noise/{noise.map_size}, {noise.layers}, {noise.displacement}"] = partial(
            _run_trial, config, sweep_samples, {"held-out writers": validation}
        )
    for balance in _BALANCES:
        jobs[f"balance/{balance}"] = partial(
            _run_trial,
            linear._replace(balance=balance),
            sweep_samples,
            {"test2013": tests["test2013"], "held-out writers": validation},
        )

    junk, test_junk = (sample_junk(datasets[name].formulas) for name in ("train", "test2014"))
    with_junk = {"test2014 with junk": [*tests["test2014"], *subsample_dataset(test_junk, scale.test)]}
    jobs["junk/svm-rbf"] = partial(_run_trial, rbf, train + subsample_dataset(junk, scale.junk), with_junk)
    return dict(jobs)


def _run_trial(
    config: ClassicalConfig, samples: Sequence[Sample], tests: _Tests, model_path: Path | None = None
) -> dict[str, Any]:
    """Fit one classifier, and return the metrics of its exported model on each of `tests`.

    If `model_path` is given, the model is written there, and its predictions are also compared with scikit-learn's.
    """
    start_time = time.process_time()
    pipeline = fit_classical(samples, config)
    seconds = round(time.process_time() - start_time)
    data = serialise_model(export_model(pipeline, config, samples))
    results = {}
    for name, test in tests.items():
        inks = [sample.ink for sample in test]
        metrics = compute_symbol_metrics(Recognizer(data), inks, [sample.label for sample in test])
        summary = {
            key: value for key, value in metrics.summarise().items() if key not in ("top-10", "calibration error")
        }
        if model_path and name == "test2014":
            reference_predictions = pipeline.predict(extract_features(preprocess_ink(inks), config.features))
            summary["same as scikit-learn"] = float((reference_predictions == metrics.predictions).mean() * 100)
        results[name] = {
            "summary": summary | {"fit, s": seconds, "MB": round(len(data) / 1e6, 1)},
            "classes": metrics.compute_class_accuracies(),
        }
    if model_path:
        write_file(model_path, data)
    return results


def _render_sections(
    results: Mapping[str, Any],
    searches: Mapping[str, Any],
    train: Sequence[Sample],
    test: Sequence[Sample],
    output_directory: Path,
) -> list[str]:
    def list_rows(kind: str, heading: str) -> list[dict[str, Any]]:
        selected = (
            (name.partition("/")[2], by_test) for name, by_test in results.items() if name.startswith(kind + "/")
        )
        return [
            {heading: name, "tested on": test, **result["summary"]}
            for name, by_test in selected
            for test, result in by_test.items()
        ]

    sweep = [results[f"balance/{balance}"]["test2013"] for balance in _BALANCES]
    changes = {label: sweep[-1]["classes"][label] - accuracy for label, accuracy in sweep[0]["classes"].items()}
    inks = [sample.ink for sample in test]
    shown = subsample_dataset(train, 10)
    rng = np.random.default_rng(0)
    copies = [displace_traces(preprocess_ink([sample.ink] * 6), PerlinConfig(), rng) for sample in shown]
    return [
        report.render_table(
            "The four classifiers",
            list_rows("classifier", "classifier"),
            "The paper's RBF SVM: 88.66 on 2014; 85.89 on 2013, and 93.52 with ambiguous groups forgiven.",
        ),
        report.render_table(
            "CROHME 2012, 75 classes, RBF SVM",
            list_rows("2012", "trained on"),
            "The paper: 94.49. Some of train-removed is also in test2012.",
        ),
        report.render_table(
            "With junk",
            list_rows("junk", "classifier"),
            "The paper: 83.61. This junk is regenerated, so the two are only roughly comparable.",
        ),
        report.render_table(
            "A stand-in for MathBrush",
            list_rows("mathbrush", "classifier"),
            "CROHME's MathBrush part, split by file-name prefix. The paper: 88.4, 87.9, 88.6 and 89.8, on other data.",
        ),
        report.render_table(
            "Grid search on held-out writers",
            [
                {"classifier": name, "settings": settings, "top-1": accuracy}
                for name, ranking in searches.items()
                for settings, accuracy in ranking
            ],
        ),
        report.render_chart(
            "Accuracy against T, on CROHME 2013",
            "T",
            _BALANCES,
            {line: [result["summary"][line] for result in sweep] for line in ("top-1", "mean per class")},
        ),
        report.render_table("Balancing, linear SVM", list_rows("balance", "T")),
        report.render_table(
            f"Distortion, linear SVM, T = {_BALANCE_IN_NOISE_SWEEP}",
            list_rows("noise", "map size, layers, displacement"),
        ),
        report.render_table(
            "Gains and losses by class, from T = 0 to T = 1",
            [
                {"class": label, "points": changes[label]}
                for label in sorted(changes, key=changes.__getitem__, reverse=True)
                if abs(changes[label]) > 5
            ],
            "On CROHME 2013; changes of more than 5 points.",
        ),
        report.render_confusions(
            compute_symbol_metrics(
                Recognizer(output_directory / "svm-rbf.npz"), inks, [sample.label for sample in test]
            ),
            inks,
        ),
        report.render_table(
            "Originals beside distorted copies",
            [
                {
                    "class": sample.label,
                    "original": report.render_drawings([sample.ink]),
                    "copies": report.render_drawings([traces.to_ink(row) for row in range(6)]),
                }
                for sample, traces in zip(shown, copies, strict=True)
            ],
        ),
    ]
