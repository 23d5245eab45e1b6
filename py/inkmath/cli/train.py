"""`inkmath train`. Checkpoints are kept in a directory beside the output until the model is written."""

import shutil
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from ..datasets.ink_dataset import DATASET_SUFFIXES, InkDataset, load_ink_dataset
from ..datasets.provenance import UNSTATED
from ..datasets.splits import is_held_out
from ..errors import InputError
from ..formula.parser import FormulaParser
from ..io.files import ARCHIVE_SUFFIXES, expand_directories, write_file
from ..models import deserialise_model, serialise_model
from ..models.serialisation import load_shipped_model
from ..training.forced_alignment import align_dataset
from ..training.grid_search import compute_fingerprint
from .common import print_error
from .outputs import check_output
from .train_options import check_options, check_writers, load_initial_model, parse_sources
from .train_parts import TRAINERS

_OPTIONS_OUTSIDE_FINGERPRINT = ("out", "data", "jobs", "force")


def run(arguments: Namespace) -> int:
    """Train one model component. Files that are not used are named on standard error."""
    trainer = TRAINERS[arguments.part]
    check_options(arguments, trainer.options.split())
    input_paths = [*arguments.data, *arguments.latex, *filter(None, [arguments.initial_model])]
    check_output(
        arguments.out,
        f"an inkmath model of the part {arguments.part}",
        lambda data: deserialise_model(data).component == arguments.part,
        inputs=expand_directories(input_paths, DATASET_SUFFIXES + ARCHIVE_SUFFIXES),
        force=arguments.force,
    )
    dataset = _load_training_data(arguments) if arguments.data else InkDataset()
    options = sorted(option for option in vars(arguments).items() if option[0] not in _OPTIONS_OUTSIDE_FINGERPRINT)
    checkpoint_directory = Path(
        f"{arguments.out}.unfinished", compute_fingerprint(dataset.samples, [*options, *dataset.image_labels])
    )
    model = trainer.train(dataset, arguments, checkpoint_directory)
    is_network = model.header.get("classifier", "mlp") == "mlp"
    data = serialise_model(model, trainer.quantisation_levels if is_network else None)
    write_file(arguments.out, data)
    shutil.rmtree(checkpoint_directory, ignore_errors=True)
    with suppress(OSError):  # it is absent, or holds the checkpoints of another run or the user's files
        checkpoint_directory.parent.rmdir()
    print(f"{arguments.out}: {len(model.header['classes']):,} classes, {len(data) / 1e6:.2f} MB")
    for source in model.header["sources"]:
        print(f"  trained on {source['name']}: {source['licence']}")
    return 0


def _load_training_data(arguments: Namespace) -> InkDataset:
    source, path_sources = parse_sources(arguments.source, arguments.data + arguments.latex)
    dataset = load_ink_dataset(arguments.data, for_training=True, source=source, path_sources=path_sources)
    if arguments.part != "formula":
        dataset.skip_latex_formulas("formulas with only a LaTeX label, which need --part formula")
    elif dataset.latex_formulas:
        align_dataset(FormulaParser(load_initial_model(arguments) or load_shipped_model("formula")), dataset)
    image_names = [sample.name for sample in dataset.image_samples]
    if arguments.part != "picture-handwriting":
        image_names += [path for path, _ in dataset.image_labels]
    dataset.skip(f"images, as --part {arguments.part} is trained on ink", image_names)
    for message in dataset.format_messages():
        print_error(message)
    check_writers(arguments.without_writers, {sample.writer for sample in dataset.samples})
    excluded_writers = set(arguments.without_writers)
    if arguments.hold_out:
        candidates = dataset.samples if arguments.part == "symbol" else dataset.formulas
        excluded_writers |= {candidate.writer for candidate in candidates if is_held_out(candidate.writer)}
    dataset.samples = [sample for sample in dataset.samples if sample.writer not in excluded_writers]
    for formulas in (dataset.formulas, dataset.latex_formulas):
        formulas[:] = [formula for formula in formulas if formula.writer not in excluded_writers]
    if arguments.junk and not dataset.formulas:
        raise InputError("--junk needs InkML formulas that give the strokes of each symbol")
    if unstated_count := sum(sample.source == UNSTATED for sample in dataset.samples):
        print_error(f"the origin of {unstated_count:,} samples is not stated: --source records it in the model")
    return dataset
