"""Forced alignment: find each symbol's strokes in a formula whose only label is its LaTeX.

A trained model proposes segmentations with as many symbols as the label has. Max-product inference
over the label's tree then matches symbols to segments by their class and layout probabilities.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ..arrays import Floats, log_softmax
from ..catalogue.formula_symbols import get_plain_label
from ..datasets.crohme import LabelledFormula
from ..datasets.image_dataset import LabelledImage
from ..datasets.ink_dataset import InkDataset, Sample
from ..errors import InputError
from ..formula.ink_primitives import InkPrimitives
from ..formula.layout_decoder import RELATION_COUNT, compute_slot_log_probs
from ..formula.parser import FormulaParser, compute_segmentation_log_prob
from ..formula.segmentation import Segment, propose_edits, segment_primitives
from ..image.decode import decode_image
from ..models.relation_transformer import TransformerOutput
from ..recognizer.handwritten_images import HandwrittenFormulaRecognizer
from ..tree import Edge, Relation
from ..tree.latex_parser import parse_latex
from .synthesis.formula_graph import LIMIT_VARIANTS, NO_PARENT, FormulaGraph
from .synthesis.glyph_metrics import takes_limits
from .synthesis.handwriting_labels import FUNCTION_LABELS, create_handwriting_graph

_MAX_EDIT_LOSS = 25.0
_EDIT_LOSS_WEIGHT = 0.3
_BEAM_WIDTH = 6
_MAX_EDIT_COUNT = 4
# Labels and edges are clipped here, so that one symbol in an unfamiliar hand cannot decide the match.
_MIN_LABEL_LOG_PROB = -9.0
_MIN_EDGE_LOG_PROB = -14.0
_MIN_MEAN_LOG_PROB = -1.5  # per symbol; ink that does not show its label scores far below this


class _Alignment(NamedTuple):
    log_prob: float
    graph: FormulaGraph  # with the relations as they were written
    segments: list[Segment]  # for each symbol of `graph`


def align_formula(parser: FormulaParser, formula: LabelledFormula) -> LabelledFormula:
    """Return `formula` with the strokes, label and edges of each symbol of its LaTeX.

    Raises:
        InputError: The LaTeX cannot be parsed, or no alignment is confident.
    """
    row = parse_latex(formula.latex)
    function_labels = tuple(label for label in FUNCTION_LABELS if label in parser.classes)
    graphs = [graph for labels in (function_labels, ()) if (graph := create_handwriting_graph(row, labels))]
    graphs = graphs[:1] if graphs[:1] == graphs[1:] else graphs
    primitives = InkPrimitives(formula.ink)
    pair_logits = parser.predict_pair_logits(primitives)
    alignments = []
    for graph in graphs:
        segmentations = _search_segmentations(parser, pair_logits, len(graph.labels))
        all_segments = [segment for _, segments in segmentations for segment in segments]
        if all_segments:
            network = parser.create_layout_network(primitives, all_segments, lambda rows: np.zeros((len(rows), 1)))
        for loss, segments in segmentations:
            if alignment := _match_tree(graph, segments, network.predict(segments), parser.classes):
                alignments.append(alignment._replace(log_prob=alignment.log_prob - _EDIT_LOSS_WEIGHT * loss))
    best = max(alignments, key=lambda alignment: alignment.log_prob, default=None)
    if not best or best.log_prob < _MIN_MEAN_LOG_PROB * (len(best.segments) + 3):
        raise InputError("the strokes do not match the LaTeX")
    links = enumerate(zip(best.graph.parents, best.graph.relations, strict=True))
    return replace(
        formula,
        segments=[tuple(primitives.ids[index] for index in segment) for segment in best.segments],
        labels=best.graph.labels,
        edges=[Edge(parent, child, Relation(relation)) for child, (parent, relation) in links if parent != NO_PARENT],
    )


def align_dataset(parser: FormulaParser, dataset: InkDataset) -> None:
    """Add the aligned versions of `dataset.latex_formulas` to its formulas and samples, and record the others."""
    symbol_files = set(dataset.symbol_files)
    _add_aligned_formulas(
        parser, dataset, [formula for formula in dataset.latex_formulas if formula.name not in symbol_files]
    )


def align_images(
    recognizer: HandwrittenFormulaRecognizer, dataset: InkDataset, images: Iterable[tuple[LabelledImage, str]]
) -> list[LabelledFormula]:
    """As `align_dataset`, for the strokes traced in `images`, each with its source. Return the aligned formulas."""
    formulas = []
    for image, source in tqdm(images, "tracing images", mininterval=2):
        try:
            ink = recognizer.trace_ink(decode_image(image.data))
        except InputError as error:
            dataset.skip(f"images that could not be traced ({error})", [image.name])
            continue
        trace_ids = [""] * len(ink)
        formulas.append(LabelledFormula(image.name, image.writer, ink, trace_ids, [], [], None, image.latex, source))
    formula_count = len(dataset.formulas)
    _add_aligned_formulas(recognizer.parser, dataset, formulas)
    return dataset.formulas[formula_count:]


def _add_aligned_formulas(parser: FormulaParser, dataset: InkDataset, formulas: Sequence[LabelledFormula]) -> None:
    for formula in tqdm(formulas, "aligning", mininterval=2, disable=not formulas):
        try:
            aligned = align_formula(parser, formula)
        except InputError as error:
            dataset.skip(f"formulas that could not be aligned ({error})", [formula.name])
            continue
        dataset.formulas.append(aligned)
        for segment, label in zip(aligned.segments, aligned.labels, strict=True):
            dataset.samples.append(Sample([aligned.ink[i] for i in segment], label, aligned.writer, aligned.source))


def _search_segmentations(
    parser: FormulaParser, pair_logits: Floats, symbol_count: int
) -> list[tuple[float, list[Segment]]]:
    """Return the best segmentations into `symbol_count` segments, each with its loss in logits, by beam search."""
    config = replace(parser.config.segmentation, max_edit_loss=_MAX_EDIT_LOSS)
    beam = {tuple(segment_primitives(pair_logits, (), config)): 0.0}
    losses = dict(beam)
    for _ in range(_MAX_EDIT_COUNT):
        successors = {
            tuple(edit.apply_to(segments)): loss + edit.loss
            for segments, loss in beam.items()
            for edit in propose_edits(pair_logits, segments, config)
        }
        # Each missing or surplus segment will cost at least one more edit.
        unseen = sorted(successors.keys() - losses, key=lambda s: (successors[s] + 10 * abs(len(s) - symbol_count), s))
        beam = {segments: successors[segments] for segments in unseen[:_BEAM_WIDTH]}
        losses |= beam
    matching = sorted((loss, list(segments)) for segments, loss in losses.items() if len(segments) == symbol_count)
    return matching[:_BEAM_WIDTH]


def _match_tree(
    graph: FormulaGraph, segments: Sequence[Segment], output: TransformerOutput, classes: Sequence[str]
) -> _Alignment | None:
    """Return the most probable match of `graph`'s symbols to `segments`, or None if two symbols take one segment."""
    count = len(segments)
    class_log_probs = np.maximum(log_softmax(output.class_logits), _MIN_LABEL_LOG_PROB)
    slot_log_probs = np.maximum(compute_slot_log_probs(output.pair_logits, output.token_logits), _MIN_EDGE_LOG_PROB)
    edge_log_probs = slot_log_probs[:, :-1].reshape(count, count, RELATION_COUNT)  # child, parent, relation
    edge_log_probs[np.arange(count), np.arange(count)] = -np.inf
    scores = np.array([_score_label(label, class_log_probs, classes) for label in graph.labels])  # symbol, segment

    children = graph.get_children()
    order = [graph.get_root()]
    for symbol in order:
        order += children[symbol].values()
    best_segments = {}  # for each symbol, its best segment given its parent's segment
    for symbol in reversed(order[1:]):
        joint = scores[symbol, :, None] + edge_log_probs[..., _get_relation_variants(graph, symbol)].max(2)
        best_segments[symbol] = joint.argmax(0)
        scores[graph.parents[symbol]] += joint.max(0)

    root_scores = scores[order[0]] + slot_log_probs[:, -1]
    matches = {order[0]: int(root_scores.argmax())}
    relations = list(graph.relations)
    for symbol in order[1:]:
        parent_match = matches[graph.parents[symbol]]
        matches[symbol] = int(best_segments[symbol][parent_match])
        variants = _get_relation_variants(graph, symbol)
        relations[symbol] = variants[edge_log_probs[matches[symbol], parent_match, variants].argmax()]
    if len(set(matches.values())) < count:
        return None
    log_prob = float(root_scores.max()) + compute_segmentation_log_prob(output)
    return _Alignment(log_prob, graph._replace(relations=relations), [segments[matches[i]] for i in range(count)])


def _score_label(label: str, class_log_probs: Floats, classes: Sequence[str]) -> Floats:
    """Return (segment_count,). A label that the model lacks is scored by its homoglyph, or matches any segment."""
    for name in (label, get_plain_label(label)):
        if name in classes:
            return class_log_probs[:, classes.index(name)].copy()
    return np.full(len(class_log_probs), _MIN_MEAN_LOG_PROB, np.float32)


def _get_relation_variants(graph: FormulaGraph, symbol: int) -> list[int]:
    relation = graph.relations[symbol]
    if relation in LIMIT_VARIANTS and takes_limits(graph.labels[graph.parents[symbol]]):
        return [relation, LIMIT_VARIANTS[relation]]
    return [relation]
