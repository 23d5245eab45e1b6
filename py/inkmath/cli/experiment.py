"""`inkmath experiment`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import joblib

from ..evaluation.report import PAGE_NAME, is_report
from ..models import deserialise_model
from ..training.experiments.davila import FULL, REPORT_TITLE, SMALL, run_experiments
from ..training.trainers.classical import GRIDS
from .outputs import check_output


def run(arguments: Namespace) -> int:
    """Run the experiments, and print the path of the report."""
    check = partial(check_output, force=arguments.force)
    check(arguments.report / PAGE_NAME, "a report of inkmath experiment", partial(is_report, REPORT_TITLE))
    for classifier in GRIDS:
        is_replaceable = partial(_is_experiment_model, arguments.report, classifier)
        check(arguments.report / f"{classifier}.npz", "a model of inkmath experiment", is_replaceable)
    with joblib.parallel_config(**({"n_jobs": arguments.jobs} if arguments.jobs else {})):
        print(run_experiments(arguments.directory, arguments.report, SMALL if arguments.small else FULL))
    return 0


def _is_experiment_model(report_directory: Path, classifier: str, data: bytes) -> bool:
    """The experiment's result cache distinguishes its models from those of `inkmath train`."""
    return any(report_directory.glob("journal-*")) and deserialise_model(data).header.get("classifier") == classifier
