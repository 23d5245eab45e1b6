"""Validate and load the options of `inkmath train`: none is ignored silently."""

import difflib
import os
from argparse import Namespace
from collections.abc import Collection, Iterable
from pathlib import Path

from ..datasets.latex_dataset import LatexFormula, load_latex_dataset
from ..datasets.provenance import SOURCES, UNSTATED
from ..errors import InputError
from ..io.files import read_file
from ..models import Model, deserialise_model
from ..recognizer import Recognizer
from .arguments import build_parser
from .common import prefix_errors

_NOISE_OPTIONS = "map_size layers displacement"
SYMBOL_OPTIONS = f"features classifier grid_search catalogue junk jobs balance {_NOISE_OPTIONS}"
INK_OPTIONS = "data without_writers hold_out source"
_COMMON_OPTIONS = ("part", "out", "force", "steps", "seed")


def check_options(arguments: Namespace, part_options: Collection[str]) -> None:
    """Raise `InputError` for an option that is not among `part_options`, or that the classifier does not use."""
    if arguments.data and "data" not in part_options:
        raise InputError(f"--part {arguments.part} renders its own data, and takes no DATA")
    if "data" in part_options and not arguments.data:
        raise InputError(f"--part {arguments.part} needs DATA")
    unused_options = [option for option in vars(arguments) if option not in (*_COMMON_OPTIONS, *part_options)]
    is_network = arguments.classifier == "mlp"
    rules = [  # (whether the options apply, the options, the reason if they do not)
        (False, " ".join(unused_options), f"with --part {arguments.part}"),
        (not is_network, f"balance {_NOISE_OPTIONS}", "with --classifier mlp, which has its own augmentation"),
        (is_network, "steps initial_model", f"with --classifier {arguments.classifier}"),
        (arguments.balance > 0, _NOISE_OPTIONS, "without --balance"),
        (not is_network or arguments.grid_search, "jobs", "with --classifier mlp and without --grid-search"),
    ]
    defaults = build_parser().parse_args(["train", "--out", str(arguments.out.absolute())])
    for is_applicable, options, reason in rules:
        for option in options.split():
            if not is_applicable and getattr(arguments, option) != getattr(defaults, option):
                raise InputError(f"--{option.replace('_', '-')} has no effect {reason}")


def parse_sources(values: Iterable[str], data_paths: Collection[str]) -> tuple[str, dict[str | Path, str]]:
    """Parse the values of `--source` into the `source` and `path_sources` of `load_ink_dataset`."""
    sources: dict[str, str] = {}
    for value in values:
        path, _, name = value.rpartition("=")
        if name not in SOURCES:
            raise InputError(f"--source must name one of {', '.join(SOURCES)}, got {name!r}")
        if path and not (os.path.exists(path) and any(_paths_overlap(path, data_path) for data_path in data_paths)):
            raise InputError(f"--source names {path}, which is not part of DATA")
        if sources.setdefault(path, name) != name:
            raise InputError(f"--source gives both {sources[path]} and {name} for the same data: use PATH=NAME")
    default_source = sources.pop("", UNSTATED)
    return default_source, {Path(path): name for path, name in sources.items()}


def load_latex_formulas(arguments: Namespace) -> list[LatexFormula]:
    """Return the formulas of `--latex`, credited as `--source` says."""
    _, path_sources = parse_sources(arguments.source, arguments.data + arguments.latex)
    return load_latex_dataset(arguments.latex, path_sources)


def load_initial_model(arguments: Namespace, other_components: Collection[str] = ()) -> Model | None:
    """Return the validated `--initial-model`, which must be of the trained component or of `other_components`."""
    if not arguments.initial_model:
        return None
    with prefix_errors(arguments.initial_model):
        model = deserialise_model(read_file(arguments.initial_model))
        if model.component not in (components := (arguments.part, *other_components)):
            raise InputError(
                f"--initial-model must be a {' or '.join(components)} model, got a {model.component} model"
            )
        Recognizer(model)  # validates its arrays
    return model


def check_writers(excluded_writers: Iterable[str], writers: Collection[str]) -> None:
    """Raise `InputError` if `--without-writers` names a writer who is not among `writers`."""
    for writer in excluded_writers:
        if writer not in writers:
            suggestions = difflib.get_close_matches(writer, writers)
            hint = f"; similar names: {', '.join(suggestions)}" if suggestions else ""
            raise InputError(f"--without-writers: the training data has no writer {writer!r}{hint}")


def _paths_overlap(first: str, second: str) -> bool:
    first_path, second_path = Path(os.path.abspath(first)), Path(os.path.abspath(second))
    return first_path.is_relative_to(second_path) or second_path.is_relative_to(first_path)
