"""Train the `picture-formula` model: the glyph splitter, then the segmentation and layout transformers."""

import math
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from tqdm import tqdm

from ...arrays import Floats, Indices, compute_offsets, concatenate_ranges
from ...datasets.ink_dataset import describe_sources
from ...datasets.latex_dataset import LatexFormula
from ...datasets.splits import is_held_out
from ...formula.config import BoundaryConfig
from ...formula.glyph_splitter import GlyphSplitter
from ...formula.image_primitives import ImagePrimitives
from ...io.files import write_file
from ...models import Model
from ...models.relation_transformer import Tokens
from ..loop import TrainingConfig
from ..rendering.font_setups import TRAINING_SETUPS, FontSetup
from ..rendering.formula_images import FormulaImage, render_formula_images
from ..synthesis.formula_graph import create_graph
from ..synthesis.typeset_sampler import MAX_SYMBOL_COUNT, TypesetSampler, compute_corpus_statistics
from ..trainers.relation_transformer import (
    Batch,
    Targets,
    TransformerConfig,
    fill_rows,
    pack_batch,
    reindex_classes,
    train_relation_transformer,
)
from .glyph_splitting import (
    count_symbol_pixels,
    create_primitives,
    extract_splitting_examples,
    find_held_symbols,
    train_glyph_splitter,
)
from .segmentation_errors import create_layout_example, sample_segmentation_error

_DEFAULT_STEP_COUNTS = {"cut": 3000, "layout": 1750, "group": 1500}
_LEARNING_RATE = 3e-3
_TRANSFORMER_CONFIGS = {
    "layout": TransformerConfig(384, 160, 4, 64, dropout=0.1),
    "group": TransformerConfig(128, 96, 2, 48, dropout=0),
}
_BUCKETS = {"group": {28: 16, 56: 8, 96: 1}, "layout": {22: 16, 38: 12, 60: 6, MAX_SYMBOL_COUNT + 1: 1}}
_DEFAULT_FORMULA_COUNT = 45_000
_FORMULAS_PER_STEP = 10
_MAX_SHARD_SIZE = 450  # formulas in one run of an engine
_MIN_SHARD_SIZE = 2
_SPLITTING_STRIDE = 3  # the splitter is trained on every third formula
# More eager than at inference, so that the segmentation network sees false cuts. The ground truth completes the splits.
_BOUNDARY_CONFIG = BoundaryConfig(component_threshold=-3.5, threshold=-1.0, lower_thresholds=())
_SEGMENTATION_ERROR_PROBABILITY = 0.12
_MAX_MIXING_WEIGHT = 0.45
# Features are cached as bytes.
_QUANTISATION_SCALE = 32
_QUANTISATION_ZERO_POINT = 96


def train_image_formulas(
    latex_formulas: Sequence[LatexFormula],
    initial_model: Model | None,
    steps: int | None,
    seed: int,
    work_directory: Path,
) -> Model:
    """Typeset formulas, and train a `picture-formula` model on them.

    Args:
        latex_formulas: What is typeset, beside generated constructs. Held-out documents are left out. May be empty.
        initial_model: A `picture-formula` model to start from. The result keeps its classes and credits its sources.
        steps: The step count of each network, or None for their defaults.
        seed: Seeds the formulas and the training.
        work_directory: Holds the checkpoints and the cached training data.
    """
    formulas = [formula for formula in latex_formulas if not is_held_out(formula.document)]
    statistics = _load_or_compute(work_directory / "statistics", partial(compute_corpus_statistics, formulas))
    inherited = initial_model.header if initial_model else {"classes": [], "sources": []}
    sampler = TypesetSampler(formulas, statistics, inherited["classes"])
    shards = []
    plan = _plan_shards(steps * _FORMULAS_PER_STEP if steps else _DEFAULT_FORMULA_COUNT)
    for index, (setup, count) in enumerate(tqdm(plan, "rendering", mininterval=2)):
        render = partial(render_formula_images, sampler, setup, count, f"{seed} {index}")
        shards.append(_load_or_compute(work_directory / f"images-{index}", render))

    def create_config(name: str) -> TrainingConfig:
        checkpoint = work_directory / f"{name}.npz"
        return TrainingConfig(steps or _DEFAULT_STEP_COUNTS[name], _LEARNING_RATE, seed=seed, checkpoint=checkpoint)

    def train_splitter() -> dict[str, Any]:
        examples = extract_splitting_examples(formula for shard in shards for formula in shard[::_SPLITTING_STRIDE])
        pretrained_weights = initial_model.select_arrays("cut.") if initial_model else {}
        return train_glyph_splitter(examples, create_config("cut"), pretrained_weights)

    splitter_weights = _load_or_compute(work_directory / "splitter", train_splitter)
    tokenise = partial(_tokenise_formulas, GlyphSplitter(splitter_weights), sampler.classes)
    token_shards = [
        _load_or_compute(work_directory / f"tokens-{index}", partial(tokenise, shard))
        for index, shard in enumerate(tqdm(shards, "tokenising", mininterval=2))
        if shard
    ]
    dataset = {name: np.concatenate([shard.pop(name) for shard in token_shards]) for name in list(token_shards[0])}

    dataset["layout.label_order"] = dataset["layout.truth"][:, 0].argsort(kind="stable")
    dataset["layout.sorted_labels"] = dataset["layout.truth"][dataset["layout.label_order"], 0]

    arrays = {f"cut.{name}": array for name, array in splitter_weights.items()}
    for task, architecture in _TRANSFORMER_CONFIGS.items():
        pretrained_weights = initial_model and reindex_classes(
            initial_model.select_arrays(f"{task}."), inherited["classes"], sampler.classes
        )
        sample_batch = partial(_sample_batch, dataset, task)
        arrays |= train_relation_transformer(
            task, sample_batch, len(sampler.classes), architecture, create_config(task), pretrained_weights
        )
    sources = describe_sources({"synthetic", *(formula.credit for formula in formulas)})
    sources += [source for source in inherited["sources"] if source not in sources]
    return Model({"part": "picture-formula", "classes": sampler.classes, "sources": sources}, arrays)


def _plan_shards(formula_count: int) -> list[tuple[FontSetup, int]]:
    """Divide about `formula_count` formulas among the fonts by weight, in shards of at most `_MAX_SHARD_SIZE`."""
    total_weight = sum(setup.weight for setup in TRAINING_SETUPS)
    shards = []
    for setup in TRAINING_SETUPS:
        count = round(formula_count * setup.weight / total_weight)
        if count >= _MIN_SHARD_SIZE:
            shard_count = math.ceil(count / _MAX_SHARD_SIZE)
            shards += [(setup, count // shard_count)] * shard_count
    return shards


def _load_or_compute[T](path: Path, compute: Callable[[], T]) -> T:
    """Cache the result of `compute` at `path`, so that an interrupted training resumes."""
    if not path.exists():
        write_file(path, pickle.dumps(compute()))
    result: T = pickle.loads(path.read_bytes())
    return result


def _tokenise_formulas(splitter: GlyphSplitter, classes: list[str], formulas: Iterable[FormulaImage]) -> dict[str, Any]:
    """Return the tokens and targets of both tasks, from the same primitives as at inference."""
    rng = Random(0)
    class_ids = {label: index for index, label in enumerate(classes)}
    examples: dict[str, list[Batch]] = {"group": [], "layout": []}
    for formula in formulas:
        primitives = splitter.split_components(create_primitives(formula), _BOUNDARY_CONFIG)
        primitives = _complete_split(formula, primitives)
        symbol_indices = count_symbol_pixels(formula, primitives).argmax(1)
        labels = np.array([class_ids[label] for label in formula.labels])
        segments = [np.flatnonzero(symbol_indices == index).tolist() for index in range(len(labels))]
        if not all(segments):
            continue
        targets = Targets(labels[symbol_indices], symbol_indices, symbol_indices, symbol_indices)
        examples["group"].append((primitives.tokenise_primitives(), targets))
        examples["layout"] += _create_layout_examples(formula, primitives, segments, labels, rng)
    return _pack_examples("group", examples["group"]) | _pack_examples("layout", examples["layout"])


def _complete_split(formula: FormulaImage, primitives: ImagePrimitives) -> ImagePrimitives:
    """Split by the ground truth where the splitter has left several symbols in one primitive."""
    pixel_counts = count_symbol_pixels(formula, primitives)
    is_held = find_held_symbols(pixel_counts)
    if is_held.sum(1).max() == 1:
        return primitives
    components = []
    for indices, counts, held in zip(primitives.pixel_indices, pixel_counts, is_held, strict=True):
        symbols = formula.pixel_symbols[indices]
        symbols = np.where(held[symbols], symbols, counts.argmax())
        components += [indices[symbols == symbol] for symbol in np.flatnonzero(held)]
    return primitives.replace_components(components)


def _pack_examples(task: str, examples: Sequence[Batch]) -> dict[str, Any]:
    """Concatenate `examples` into the arrays that `_sample_batch` reads, with quantised features."""
    tokens, targets = zip(*examples, strict=True)
    features = np.concatenate([formula.features for formula in tokens])
    quantised_features = (features * _QUANTISATION_SCALE + _QUANTISATION_ZERO_POINT).round().clip(0, 255)
    return {
        f"{task}.shapes": quantised_features.astype(np.uint8),
        f"{task}.boxes": np.concatenate([formula.boxes for formula in tokens]),
        f"{task}.points": np.concatenate([formula.points for formula in tokens]),
        f"{task}.truth": np.concatenate([np.stack(formula, 1) for formula in targets]),
        f"{task}.sizes": np.array([len(formula.boxes) for formula in tokens]),
    }


def _create_layout_examples(
    formula: FormulaImage, primitives: ImagePrimitives, segments: list[list[int]], labels: Indices, rng: Random
) -> list[Batch]:
    """Return one formula's layout tokens and targets, and sometimes also those after a sampled segmentation error."""
    errors: list[Any] = [None]
    if rng.random() < _SEGMENTATION_ERROR_PROBABILITY:
        boxes = primitives.tokenise_segments(list(map(tuple, segments))).boxes
        errors.append(sample_segmentation_error(segments, boxes, rng))
    graph = create_graph(formula.labels, formula.edges)
    batches = []
    for error in errors:
        example = create_layout_example(segments, labels.tolist(), graph, error)
        tokens = primitives.tokenise_segments([tuple(sorted(segment)) for segment in example.segments])
        batches.append((tokens, Targets(*np.array(example.targets).T)))
    return batches


def _sample_batch(dataset: Mapping[str, Any], task: str, rng: np.random.Generator) -> list[Batch]:
    """Pack random formulas into one batch, with a random scale for each formula and jitter for each token."""
    sizes = dataset[f"{task}.sizes"]

    def sample_formula() -> tuple[int, Any]:
        index = rng.integers(len(sizes))
        return sizes[index], index

    offsets, formula_indices = map(list, zip(*fill_rows(_BUCKETS[task], sample_formula), strict=True))
    formula_count = len(formula_indices)
    token_counts = sizes[formula_indices]
    token_indices = concatenate_ranges(compute_offsets(sizes)[formula_indices], token_counts)
    formula_ids = np.arange(formula_count).repeat(token_counts)

    log_scales = rng.normal(0, 0.07, (formula_count, 1)) + rng.normal(0, 0.025, (formula_count, 2))
    scales = np.exp(log_scales)[formula_ids, None]  # (token_count, 1, 2)
    jitter = rng.normal(0, 0.012, (len(token_indices), 1, 2))

    def augment_coordinates(name: str) -> Any:
        coordinates = dataset[f"{task}.{name}"][token_indices].reshape(len(token_indices), -1, 2)
        return ((coordinates + jitter) * scales).astype(np.float32)

    corners = augment_coordinates("boxes")  # (token_count, 2, 2)
    quantised_features = dataset[f"{task}.shapes"][token_indices].astype(np.float32)
    if task == "layout":
        mixing_weights = rng.uniform(-_MAX_MIXING_WEIGHT / 2, _MAX_MIXING_WEIGHT, formula_count).clip(0)[formula_ids]
        _mix_features(quantised_features, token_indices, mixing_weights, dataset, rng)
    features = (quantised_features - _QUANTISATION_ZERO_POINT) / _QUANTISATION_SCALE
    tokens = Tokens(
        features, corners.reshape(-1, 4), augment_coordinates("points"), corners[..., 0].sum(1), formula_ids
    )
    targets = Targets(*dataset[f"{task}.truth"][token_indices].T)
    return pack_batch((tokens, targets), offsets, _BUCKETS[task])


def _mix_features(
    features: Floats, token_indices: Indices, weights: Floats, dataset: Mapping[str, Any], rng: np.random.Generator
) -> None:
    """Move each layout token's `features` towards those of a random glyph of its class, in place.

    This mixup interpolates between fonts and resolutions, at far less cost than rendering more formulas.
    """
    labels = dataset["layout.truth"][token_indices, 0]
    sorted_labels = dataset["layout.sorted_labels"]
    ranks = rng.integers(sorted_labels.searchsorted(labels), sorted_labels.searchsorted(labels, "right"))
    partner_features = dataset["layout.shapes"][dataset["layout.label_order"][ranks]]
    features += (partner_features - features) * (weights * (labels >= 0)).astype(np.float32)[:, None]
