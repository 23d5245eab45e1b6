"""Train the `picture-handwriting` model: fine-tune the networks of ink formulas on strokes traced from images."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import optax
from numpy.random import Generator
from tqdm import tqdm

from ...datasets.crohme import LabelledFormula
from ...datasets.ink_dataset import InkDataset, describe_sources
from ...datasets.latex_dataset import LatexFormula
from ...errors import InputError
from ...formula.geometry import compute_boxes, estimate_typical_size
from ...formula.stroke_screening import SKEW_OUTPUT, SKEW_UNIT, SPECK_OUTPUT
from ...formula.stroke_tokens import PackedStrokes, tokenise_stroke_segments, tokenise_strokes
from ...models import Model
from ...models.relation_transformer import Tokens, TransformerOutput
from ...recognizer.ink_detector import InkDetector
from ..loop import TrainingConfig
from ..synthesis.traced_formulas import (
    SPECK,
    LabelledStrokes,
    add_specks,
    convert_real_formula,
    create_labelled_strokes,
    distort_symbols,
    iter_rendered_formulas,
    trace_clean_formula,
    trace_simulated_image,
)
from ..trainers.relation_transformer import (
    UNKNOWN,
    Batch,
    Targets,
    compute_segmentation_loss,
    fill_rows,
    pack_batch,
    train_relation_transformer,
)
from .ink_formulas import NETWORK_CONFIGS, HandwritingSampler, create_handwriting_sampler
from .segmentation_errors import create_layout_example, sample_segmentation_error

DEFAULT_STEPS = 900
FORMULAS_PER_STEP = 32
_BUCKETS = {"layout": {20: 56, 44: 6}, "group": {32: 28, 72: 3}}
_STEP_FACTORS = {"layout": 1, "group": 1.4}
_LEARNING_RATES = {"layout": 1.3e-3, "group": 1.8e-3}
_RENDERING_BATCH_SIZE = 64


@dataclass(frozen=True)
class TracedDataConfig:
    """The mixture that batches are drawn from. Each fraction is of formulas."""

    real_fraction: float = 0.36  # real ink as it was written; the rest is from `HandwritingSampler`
    simulated_fraction: float = 0.07  # traced from a simulated photo, scan or screenshot, and not from a 1-bit drawing
    aligned_fraction: float = 0.14  # traced from real images
    segmentation_error_fraction: float = 0.14
    speckled_fraction: float = 0.25
    skewed_fraction: float = 0.3
    max_skew: float = 0.3  # radians
    reversed_stroke_fraction: float = 0.03


def train_handwritten_images(
    dataset: InkDataset,
    aligned_images: Sequence[LabelledFormula],
    latex_formulas: Sequence[LatexFormula],
    initial_model: Model,
    detector: InkDetector,
    steps: int | None,
    seed: int,
    work_directory: Path,
) -> Model:
    """Train a `picture-handwriting` model.

    Args:
        dataset: The labelled symbols and formulas that are rasterised.
        aligned_images: The strokes of real images, from `align_images`. May be empty.
        latex_formulas: What the synthetic writer writes, beside its generated constructs. May be empty.
        initial_model: A `formula` or `picture-handwriting` model. The result keeps its classes and credits.
        detector: Finds the ink in simulated photos and scans.
        steps: The step count of the layout network, which sets the amount of data too, or None for the default.
        seed: Seeds the data and the batches.
        work_directory: Holds the checkpoints.
    """
    config = TracedDataConfig()
    classes = initial_model.header["classes"]
    sampler = create_handwriting_sampler(dataset, latex_formulas, steps, classes)
    steps = steps or DEFAULT_STEPS
    real, aligned = (
        list(filter(None, map(convert_real_formula, group))) for group in (dataset.formulas, aligned_images)
    )
    traced = trace_formulas(sampler, real, detector, steps * FORMULAS_PER_STEP, seed, config)
    traced_sampler = TracedSampler(traced, aligned, classes, config)
    arrays: dict[str, Any] = {}
    for task in ("group", "layout"):
        arrays |= train_traced_network(traced_sampler, task, initial_model, steps, seed, work_directory)
    sources = describe_sources(sampler.sources | {formula.credit for formula in latex_formulas})
    sources += [source for source in initial_model.header["sources"] if source not in sources]
    return Model({"part": "picture-handwriting", "classes": classes, "sources": sources}, arrays)


def trace_formulas(
    sampler: HandwritingSampler,
    real_formulas: Sequence[LabelledStrokes],
    detector: InkDetector,
    count: int,
    seed: int,
    config: TracedDataConfig,
) -> list[LabelledStrokes]:
    """Rasterise and trace about `count` formulas. Those whose symbols cannot be separated are left out."""
    rng, python_rng = np.random.default_rng(seed), Random(seed)
    real_count = round(_RENDERING_BATCH_SIZE * config.real_fraction) if real_formulas else 0
    traced = []
    for _ in tqdm(range(0, count, _RENDERING_BATCH_SIZE), "tracing", unit_scale=_RENDERING_BATCH_SIZE, mininterval=2):
        placed = [sampler.sample_formula(python_rng) for _ in range(_RENDERING_BATCH_SIZE - real_count)]
        formulas = list(iter_rendered_formulas(placed, sampler.samples, rng))
        formulas += [distort_symbols(python_rng.choice(real_formulas), rng, 0.6) for _ in range(real_count)]
        for formula in formulas:
            if len(formula.graph.labels) < max(_BUCKETS["layout"]):
                is_simulated = rng.random() < config.simulated_fraction
                result = (
                    trace_simulated_image(formula, detector, rng) if is_simulated else trace_clean_formula(formula, rng)
                )
                traced += [result] if result else []
    return traced


class TracedSampler:
    """An endless supply of batches, distorted from formulas that are already traced."""

    def __init__(
        self,
        traced: Sequence[LabelledStrokes],
        aligned: Sequence[LabelledStrokes],
        classes: Sequence[str],
        config: TracedDataConfig,
    ) -> None:
        self._class_ids = {label: class_id for class_id, label in enumerate(classes)}
        self._traced, self._aligned = self._select_known(traced), self._select_known(aligned)
        self._config = config
        if not self._traced:
            raise InputError("found no formula whose symbols are all classes of the initial model")

    def _select_known(self, formulas: Iterable[LabelledStrokes]) -> list[LabelledStrokes]:
        return [formula for formula in formulas if self._class_ids.keys() >= set(formula.graph.labels)]

    def sample_batch(self, task: str, rng: Generator) -> list[Batch]:
        """Draw a batch for the "group" or the "layout" network."""
        python_rng = Random(int(rng.integers(1 << 62)))
        sample_example = self._sample_segmentation_example if task == "group" else self._sample_layout_example
        offsets, examples = zip(*fill_rows(_BUCKETS[task], lambda: sample_example(rng, python_rng)), strict=True)
        formulas, segmentations, targets = zip(*examples, strict=True)
        strokes = self._pack_strokes(formulas, rng)
        if task == "group":
            tokens = tokenise_strokes(strokes)
        else:
            starts = np.flatnonzero(np.diff(strokes.formula_ids, prepend=-1)).tolist()
            segments = [
                [start + index for index in segment]
                for start, segmentation in zip(starts, segmentations, strict=True)
                for segment in segmentation
            ]
            tokens = tokenise_stroke_segments(strokes, segments)
        return pack_batch((tokens, Targets(*np.concatenate(targets).T)), offsets, _BUCKETS[task])

    def _sample_formula(self, rng: Generator, python_rng: Random) -> LabelledStrokes:
        if self._aligned and python_rng.random() < self._config.aligned_fraction:
            return distort_symbols(python_rng.choice(self._aligned), rng, 1.3)
        return distort_symbols(python_rng.choice(self._traced), rng, 0.7)

    def _sample_segmentation_example(self, rng: Generator, python_rng: Random) -> tuple[int, Any]:
        """The targets of each stroke are its class, its symbol, the formula's skew and whether it is a speck."""
        config = self._config
        formula = self._sample_formula(rng, python_rng)
        is_speckled = python_rng.random() < config.speckled_fraction
        skew = python_rng.uniform(-config.max_skew, config.max_skew) * (python_rng.random() < config.skewed_fraction)
        if is_speckled or skew:
            strokes, ids = (
                add_specks(formula, python_rng) if is_speckled else (formula.split_strokes(), formula.symbol_ids)
            )
            formula = create_labelled_strokes([stroke * np.exp(1j * skew) for stroke in strokes], ids, formula.graph)
        class_ids = [*map(self._class_ids.__getitem__, formula.graph.labels), UNKNOWN]
        skew_percent = round(100 * skew / SKEW_UNIT)
        targets = [
            (class_ids[symbol], len(class_ids) + index if symbol == SPECK else symbol, skew_percent, symbol == SPECK)
            for index, symbol in enumerate(formula.symbol_ids.tolist())
        ]
        return len(targets), (formula, None, targets)

    def _sample_layout_example(self, rng: Generator, python_rng: Random) -> tuple[int, Any]:
        formula = self._sample_formula(rng, python_rng)
        segments: list[list[int]] = [[] for _ in formula.graph.labels]
        for index, symbol in enumerate(formula.symbol_ids.tolist()):
            if symbol != SPECK:
                segments[symbol].append(index)
        error = None
        if python_rng.random() < self._config.segmentation_error_fraction:
            stroke_boxes = compute_boxes(formula.points, formula.sizes)
            boxes = np.array([[*stroke_boxes[ids, :2].min(0), *stroke_boxes[ids, 2:].max(0)] for ids in segments])
            error = sample_segmentation_error(segments, boxes, python_rng)
        class_ids = [self._class_ids[label] for label in formula.graph.labels]
        example = create_layout_example(segments, class_ids, formula.graph, error)
        return len(example.segments), (formula, list(map(sorted, example.segments)), example.targets)

    def _pack_strokes(self, formulas: Sequence[LabelledStrokes], rng: Generator) -> PackedStrokes:
        """Scale each formula as recognition does, but for some noise, and reverse a few strokes."""
        units = [estimate_typical_size(compute_boxes(formula.points, formula.sizes)) for formula in formulas]
        scales = rng.lognormal(0, 0.06, len(units)) / units
        points = np.concatenate([formula.points * scale for formula, scale in zip(formulas, scales, strict=True)])
        sizes = np.concatenate([formula.sizes for formula in formulas])
        stops = sizes.cumsum()
        for stroke in np.flatnonzero(rng.random(len(sizes)) < self._config.reversed_stroke_fraction).tolist():
            span = slice(stops[stroke] - sizes[stroke], stops[stroke])
            points[span] = points[span][::-1].copy()
        formula_ids = np.arange(len(formulas)).repeat([len(formula.sizes) for formula in formulas])
        return PackedStrokes(points, sizes, np.arange(len(sizes), dtype=np.float32), formula_ids)


def compute_screening_loss(output: TransformerOutput, tokens: Tokens, targets: Targets) -> Any:
    """Return the segmentation loss, plus those of the speck and skew outputs that `screen_strokes` reads."""
    speck_losses = optax.sigmoid_binary_cross_entropy(output.token_logits[..., SPECK_OUTPUT], 1.0 * (targets.junk > 0))
    skew_losses = optax.huber_loss(output.token_logits[..., SKEW_OUTPUT], targets.relation / 100, delta=0.5)
    screening_losses = speck_losses * (targets.junk != UNKNOWN) + 0.4 * skew_losses * (targets.junk == 0)
    return compute_segmentation_loss(output, tokens, targets) + screening_losses.sum()


def train_traced_network(
    sampler: TracedSampler, task: str, initial_model: Model, steps: int, seed: int, work_directory: Path
) -> dict[str, Any]:
    """Fine-tune the "group" or the "layout" network of `initial_model`, and return its arrays."""
    weights = initial_model.select_arrays(f"{task}.")
    if task == "group" and initial_model.component == "formula":  # which has not trained these outputs
        weights["pieces.w"] = np.zeros_like(weights["pieces.w"])
        weights["pieces.b"] = np.float32([0, 0, -3])
    checkpoint = work_directory / f"{task}.npz"
    training = TrainingConfig(
        round(steps * _STEP_FACTORS[task]), _LEARNING_RATES[task], seed=seed, checkpoint=checkpoint
    )
    return train_relation_transformer(
        task,
        lambda rng: sampler.sample_batch(task, rng),
        len(initial_model.header["classes"]),
        NETWORK_CONFIGS[task].transformer,
        training,
        weights,
        compute_screening_loss if task == "group" else None,
    )
