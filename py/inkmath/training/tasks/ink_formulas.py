"""Train the `formula` model on real handwritten layouts and on synthetic handwriting of real LaTeX."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from ...arrays import Indices, compute_offsets
from ...datasets.ink_dataset import InkDataset, Sample, describe_sources
from ...datasets.latex_dataset import LatexFormula
from ...errors import InputError
from ...formula.geometry import compute_boxes
from ...formula.stroke_tokens import PackedStrokes, tokenise_stroke_segments, tokenise_strokes
from ...models import Model
from ..augmentation.layout_augmentation import LayoutAugmenter
from ..loop import TrainingConfig
from ..synthesis.composite_ink import synthesise_composite_samples
from ..synthesis.formula_graph import PlacedFormula, place_labelled_formula
from ..synthesis.formula_sampler import FormulaSampler, PackedGraphs, pack_formula_graphs, select_covering_labels
from ..synthesis.handwriting_labels import EVERYDAY_LABELS, FUNCTION_LABELS, get_handwriting_label
from ..synthesis.ink_rendering import render_strokes
from ..synthesis.layout_sampler import sample_layout
from ..synthesis.sample_index import SampleIndex
from ..trainers.relation_transformer import (
    Batch,
    Targets,
    TransformerConfig,
    fill_rows,
    pack_batch,
    reindex_classes,
    train_relation_transformer,
)
from .segmentation_errors import create_layout_example, sample_segmentation_error


@dataclass(frozen=True)
class NetworkConfig:
    """How one of the two networks is trained."""

    transformer: TransformerConfig
    training: TrainingConfig
    buckets: dict[int, int]  # see `fill_rows`


@dataclass(frozen=True)
class DataConfig:
    """The mixture that batches are drawn from."""

    real_layout_fraction: float = 0.26
    class_coverage: float = 0.9992  # of the symbol occurrences in the LaTeX dataset
    segmentation_error_fraction: float = 0.14
    # A network memorises the few thousand drawings of rare classes, and would then never need context. Blending the
    # shape features of a token with those of another leaves it two candidates that only context can tell apart.
    blended_fraction: float = 0.1


_MAX_GENERATED_COUNT = 30_000
NETWORK_CONFIGS = {
    "layout": NetworkConfig(
        TransformerConfig(448, 160, 4, 80, dropout=0.25, refinement_layer_count=2),
        TrainingConfig(3000, learning_rate=2.5e-3),
        {20: 72, 44: 8},
    ),
    "group": NetworkConfig(
        TransformerConfig(128, 112, 3, 48, dropout=0), TrainingConfig(1000, learning_rate=2.5e-3), {28: 40, 64: 4}
    ),
}


class HandwritingSampler:
    """An endless supply of batches for both networks.

    Attributes:
        classes: The symbol classes: `extra_classes`, and those in use that there is ink for.
        sources: The ids of the sources of that ink.
    """

    def __init__(
        self, dataset: InkDataset, graphs: PackedGraphs, config: DataConfig, extra_classes: Sequence[str] = ()
    ) -> None:
        self.config = config
        samples, real_formulas = _collect_samples(dataset)
        samples += synthesise_composite_samples(samples, Random(0))
        real_counts = Counter(label for formula in real_formulas for label in formula.graph.labels)
        self.samples = SampleIndex(samples, {*graphs.labels, *real_counts, *EVERYDAY_LABELS})
        covering_labels = select_covering_labels(graphs.label_counts, config.class_coverage, self.samples.has_ink)
        candidates = {*covering_labels, *real_counts, *EVERYDAY_LABELS}
        drawn_classes = sorted(filter(self.samples.has_ink, candidates))
        self.classes = sorted({*drawn_classes, *map(get_handwriting_label, extra_classes)})
        self.sources = {sample.source for sample in samples}
        self._class_ids = {label: class_id for class_id, label in enumerate(self.classes)}
        self._stroke_counts: list[int] = self.samples.traces.is_stroke_end.sum(1).tolist()
        self._formulas = FormulaSampler(graphs, drawn_classes)
        self._augmenter = LayoutAugmenter(real_formulas, self.samples, drawn_classes, graphs.label_counts + real_counts)
        if self._formulas.is_empty and not real_formulas:
            raise InputError("found no formula with a labelled layout, and too few labelled symbols to write any")
        self._real_fraction = 1 if self._formulas.is_empty else config.real_layout_fraction * bool(real_formulas)

    def sample_formula(self, rng: Random) -> PlacedFormula:
        """Draw one real or synthetic formula."""
        if rng.random() < self._real_fraction:
            return self._augmenter.sample(rng)
        return sample_layout(self._formulas.sample(rng), self.samples, rng) or self.sample_formula(rng)

    def sample_batch(self, task: str, buckets: dict[int, int], rng: np.random.Generator) -> list[Batch]:
        """Draw a batch for the "group" or the "layout" network."""
        python_rng = Random(int(rng.integers(1 << 62)))

        def sample_sized_formula() -> tuple[int, tuple[PlacedFormula, bool]]:
            formula = self.sample_formula(python_rng)
            if task == "group":
                return sum(self._stroke_counts[id_] for id_ in formula.sample_ids), (formula, False)
            has_error = python_rng.random() < self.config.segmentation_error_fraction
            return len(formula.boxes) + has_error, (formula, has_error)  # a split adds a token

        offsets, entries = zip(*fill_rows(buckets, sample_sized_formula), strict=True)
        formulas, has_errors = zip(*entries, strict=True)
        strokes, stroke_counts = render_strokes(formulas, self.samples, rng)
        if task == "group":
            tokens, targets = self._create_segmentation_batch(formulas, strokes, stroke_counts)
        else:
            tokens, targets = self._create_layout_batch(formulas, has_errors, strokes, stroke_counts, python_rng)
            _blend_features(tokens.features, self.config.blended_fraction, rng)
        return pack_batch((tokens._replace(features=tokens.features.astype(np.float16)), targets), offsets, buckets)

    def _create_segmentation_batch(
        self, formulas: Sequence[PlacedFormula], strokes: PackedStrokes, stroke_counts: Indices
    ) -> Batch:
        class_ids = np.array([self._class_ids[label] for formula in formulas for label in formula.graph.labels])
        symbol_ids = np.arange(len(class_ids)).repeat(stroke_counts)
        return tokenise_strokes(strokes), Targets(class_ids[symbol_ids], symbol_ids, symbol_ids, symbol_ids)

    def _create_layout_batch(
        self,
        formulas: Sequence[PlacedFormula],
        has_errors: Sequence[bool],
        strokes: PackedStrokes,
        stroke_counts: Indices,
        rng: Random,
    ) -> Batch:
        first_strokes = compute_offsets(stroke_counts)
        boxes = compute_boxes(strokes.points, np.add.reduceat(strokes.sizes, first_strokes))
        stroke_ranges = zip(first_strokes.tolist(), (first_strokes + stroke_counts).tolist(), strict=True)
        true_segments = [list(range(start, stop)) for start, stop in stroke_ranges]
        segments, targets = [], []
        start = 0
        for formula, has_error in zip(formulas, has_errors, strict=True):
            symbols = slice(start, start + len(formula.boxes))
            start = symbols.stop
            error = sample_segmentation_error(true_segments[symbols], boxes[symbols], rng) if has_error else None
            class_ids = [self._class_ids[label] for label in formula.graph.labels]
            example = create_layout_example(true_segments[symbols], class_ids, formula.graph, error)
            segments += example.segments
            targets += example.targets
        return tokenise_stroke_segments(strokes, segments), Targets(*np.array(targets).T)


def _collect_samples(dataset: InkDataset) -> tuple[list[Sample], list[PlacedFormula]]:
    """Return all drawings of symbols, and the real formulas, whose sample ids index them."""
    samples: list[Sample] = []
    formulas = []
    for formula in dataset.formulas:
        placed = place_labelled_formula(formula, len(samples))
        if placed:
            placed.graph.labels[:] = map(get_handwriting_label, placed.graph.labels)
            formulas.append(placed)
        for segment, label in zip(formula.segments, placed.graph.labels if placed else formula.labels, strict=True):
            samples.append(Sample([formula.ink[stroke] for stroke in segment], label, formula.writer, formula.source))
    formula_strokes = {id(stroke) for formula in dataset.formulas for stroke in formula.ink}
    samples += [sample for sample in dataset.samples if id(sample.ink[0]) not in formula_strokes]
    return samples, formulas


def _blend_features(features: Any, fraction: float, rng: np.random.Generator) -> None:
    """Blend `fraction` of the rows of `features` (token_count, feature_count) with random other rows, in place."""
    rows = np.flatnonzero(rng.random(len(features)) < fraction)
    weights = rng.uniform(0.25, 0.75, (len(rows), 1))
    features[rows] += weights * (features[rng.integers(len(features), size=len(rows))] - features[rows])


def create_handwriting_sampler(
    dataset: InkDataset, latex_formulas: Sequence[LatexFormula], steps: int | None, extra_classes: Sequence[str] = ()
) -> HandwritingSampler:
    """Parse `latex_formulas`, and index `dataset`. A small `steps` limits the number of generated constructs."""
    labels = {sample.label for sample in dataset.samples}
    function_labels = tuple(label for label in FUNCTION_LABELS if label in labels or labels >= set(label[1:]))
    generated_count = min(_MAX_GENERATED_COUNT, 50 * steps) if steps else _MAX_GENERATED_COUNT
    graphs = pack_formula_graphs(latex_formulas, function_labels, generated_count)
    return HandwritingSampler(dataset, graphs, DataConfig(), extra_classes)


def train_ink_formulas(
    dataset: InkDataset,
    latex_formulas: Sequence[LatexFormula],
    initial_model: Model | None,
    steps: int | None,
    seed: int,
    work_directory: Path,
) -> Model:
    """Train a `formula` model.

    Args:
        dataset: Labelled symbols and formulas.
        latex_formulas: What the synthetic writer writes, beside its generated constructs. May be empty.
        initial_model: A `formula` model to start from. The result keeps its classes and credits its sources.
        steps: The step count of each network, or None for that of `NETWORK_CONFIGS`.
        seed: Seeds the weights and the batches.
        work_directory: Holds the checkpoints.
    """
    inherited = initial_model.header if initial_model else {"classes": [], "sources": []}
    sampler = create_handwriting_sampler(dataset, latex_formulas, steps, inherited["classes"])
    arrays: dict[str, Any] = {}
    for task, network_config in NETWORK_CONFIGS.items():
        checkpoint = work_directory / f"{task}.npz"
        training = replace(
            network_config.training, steps=steps or network_config.training.steps, seed=seed, checkpoint=checkpoint
        )
        arrays |= train_network(sampler, task, replace(network_config, training=training), initial_model)
    sources = describe_sources(sampler.sources | {formula.credit for formula in latex_formulas})
    sources += [source for source in inherited["sources"] if source not in sources]
    return Model({"part": "formula", "classes": sampler.classes, "sources": sources}, arrays)


def train_network(
    sampler: HandwritingSampler, task: str, network_config: NetworkConfig, initial_model: Model | None = None
) -> dict[str, Any]:
    """Train the "group" or the "layout" network, and return its arrays as the model file names them."""
    pretrained_weights = initial_model and reindex_classes(
        initial_model.select_arrays(f"{task}."), initial_model.header["classes"], sampler.classes
    )
    return train_relation_transformer(
        task,
        lambda rng: sampler.sample_batch(task, network_config.buckets, rng),
        len(sampler.classes),
        network_config.transformer,
        network_config.training,
        pretrained_weights,
    )
