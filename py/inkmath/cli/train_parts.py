"""The trainer of each model component, with the options of `inkmath train` that it uses."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np

from ..datasets.image_dataset import stream_images
from ..datasets.ink_dataset import InkDataset, Sample
from ..datasets.junk import sample_junk
from ..datasets.provenance import get_path_source
from ..datasets.splits import is_held_out
from ..errors import InputError
from ..models import Model, load_shipped_model
from ..recognizer import Recognizer
from ..training.augmentation.perlin import PerlinConfig
from ..training.experiments.davila import fit_model
from ..training.forced_alignment import align_images
from ..training.grid_search import FitFunction, run_grid_search
from ..training.loop import TrainingConfig
from ..training.synthesis.handwriting_labels import get_handwriting_label
from ..training.synthesis.symbol_ink import synthesise_scribbles, synthesise_symbol_ink
from ..training.tasks import ink_symbols
from ..training.tasks.handwritten_images import train_handwritten_images
from ..training.tasks.image_formulas import train_image_formulas
from ..training.tasks.image_symbols import train_image_symbols
from ..training.tasks.ink_formulas import train_ink_formulas
from ..training.tasks.ink_pixels import train_ink_detector
from ..training.trainers import classical
from .common import print_error
from .train_options import INK_OPTIONS, SYMBOL_OPTIONS, load_initial_model, load_latex_formulas, parse_sources

_MAX_LISTED_LABELS = 10


class Trainer(NamedTuple):
    """How `inkmath train` trains one model component."""

    train: Callable[[InkDataset, Namespace, Path], Model]  # takes DATA, the options and the checkpoint directory
    options: str  # the attributes of the parsed arguments that it uses, beyond `steps` and `seed`; `data` is required
    quantisation_levels: int  # see `serialise_model`


def _train_symbol(dataset: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    with joblib.parallel_config(**({"n_jobs": arguments.jobs} if arguments.jobs else {})):
        return _fit_symbol_model(dataset, arguments, checkpoint_directory)


def _train_picture(_: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    return train_image_symbols(arguments.steps, arguments.seed, checkpoint_directory)


def _train_formula(dataset: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    latex_formulas = load_latex_formulas(arguments)
    initial_model = load_initial_model(arguments)
    model = train_ink_formulas(
        dataset, latex_formulas, initial_model, arguments.steps, arguments.seed, checkpoint_directory
    )
    _report_unused_labels(dataset, model)
    return model


def _train_picture_formula(_: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    latex_formulas = load_latex_formulas(arguments)
    initial_model = load_initial_model(arguments)
    return train_image_formulas(latex_formulas, initial_model, arguments.steps, arguments.seed, checkpoint_directory)


def _train_picture_ink(dataset: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    if not arguments.latex:
        raise InputError("--part picture-ink needs --latex")
    latex_formulas = load_latex_formulas(arguments)
    return train_ink_detector(dataset, latex_formulas, arguments.steps, arguments.seed, checkpoint_directory)


def _train_picture_handwriting(dataset: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    initial_model = load_initial_model(arguments, ["formula"]) or load_shipped_model("picture-handwriting")
    recognizer = Recognizer(initial_model)
    aligned_images = []
    if dataset.image_labels:
        source, path_sources = parse_sources(arguments.source, arguments.data + arguments.latex)
        images = (
            (image, get_path_source(image.name, path_sources) or source)
            for image in stream_images(arguments.data, dict(dataset.image_labels))
            if not (arguments.hold_out and is_held_out(image.writer))
        )
        dataset.skipped.clear()  # these have been reported, as have the unreadable files
        dataset.unreadable.clear()
        aligned_images = align_images(recognizer.get_component("picture-handwriting"), dataset, images)
        for message in dataset.format_messages():
            print_error(message)
    return train_handwritten_images(
        dataset,
        aligned_images,
        load_latex_formulas(arguments),
        initial_model,
        recognizer.get_component("picture-ink"),
        arguments.steps,
        arguments.seed,
        checkpoint_directory,
    )


def _train_page(_: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    from ..training.tasks.pages import train_page_model

    if not arguments.latex:
        raise InputError("--part page needs --latex")
    checkpoint = checkpoint_directory / "page.npz"
    formulas = load_latex_formulas(arguments)
    return train_page_model(formulas, arguments.steps, arguments.seed, checkpoint, load_initial_model(arguments))


TRAINERS = {
    "symbol": Trainer(_train_symbol, f"{INK_OPTIONS} {SYMBOL_OPTIONS} initial_model", 31),
    # Images of symbols.
    "picture": Trainer(_train_picture, "", 31),
    # Formulas in ink.
    "formula": Trainer(_train_formula, f"{INK_OPTIONS} latex initial_model", 63),
    # Images of formulas.
    "picture-formula": Trainer(_train_picture_formula, "latex initial_model source", 63),
    # Images of handwriting.
    "picture-ink": Trainer(_train_picture_ink, f"{INK_OPTIONS} latex", 127),
    "picture-handwriting": Trainer(_train_picture_handwriting, f"{INK_OPTIONS} latex initial_model", 63),
    # Whole pages.
    "page": Trainer(_train_page, "latex initial_model source", 127),
}


def _report_unused_labels(dataset: InkDataset, model: Model) -> None:
    labels = sorted({get_handwriting_label(sample.label) for sample in dataset.samples} - set(model.header["classes"]))
    if labels:
        names = ", ".join(labels[:_MAX_LISTED_LABELS]) + (", ..." if labels[_MAX_LISTED_LABELS:] else "")
        print_error(f"{len(labels):,} labels are not classes of the model, as formulas seldom contain them: {names}")


def _fit_symbol_model(dataset: InkDataset, arguments: Namespace, checkpoint_directory: Path) -> Model:
    samples = dataset.samples + (sample_junk(dataset.formulas, arguments.seed) if arguments.junk else [])
    if arguments.catalogue:
        rng = np.random.default_rng(arguments.seed)
        samples += synthesise_symbol_ink(dataset.samples, rng) + synthesise_scribbles(1500, rng)
    if len({sample.label for sample in samples}) < 2:
        raise InputError("training needs ink of at least two symbols")
    fit: FitFunction
    if arguments.classifier == "mlp":
        fit, grid = partial(_fit_network, arguments, checkpoint_directory), ink_symbols.GRID
    else:
        noise = PerlinConfig(arguments.map_size, arguments.layers, arguments.displacement)
        classical_config = classical.ClassicalConfig(
            arguments.classifier, arguments.features, {}, arguments.balance, noise, arguments.seed
        )
        fit, grid = partial(fit_model, classical_config), classical.GRIDS[arguments.classifier]
    ranking = run_grid_search(fit, grid, samples, checkpoint_directory / "search.json") if arguments.grid_search else []
    for settings, accuracy in ranking:
        print(f"{accuracy:6.2f}%  {settings}")
    return fit(samples, ranking[0][0] if ranking else {})


def _fit_network(
    arguments: Namespace, checkpoint_directory: Path, samples: Sequence[Sample], settings: Mapping[str, Any]
) -> Model:
    mlp_config, steps = ink_symbols.choose_mlp_config(len(samples))
    checkpoint = checkpoint_directory / f"{joblib.hash((len(samples), settings))}.npz"
    learning_rate = ink_symbols.CONTINUED_LEARNING_RATE if arguments.initial_model else ink_symbols.LEARNING_RATE
    training_config = TrainingConfig(
        arguments.steps or steps, learning_rate, weight_decay=0.2, seed=arguments.seed, checkpoint=checkpoint
    )
    mlp_config = mlp_config._replace(**settings)
    initial_model = load_initial_model(arguments)
    return ink_symbols.train_symbols(samples, arguments.features, mlp_config, training_config, initial_model)
