"""Parse a formula: segment its primitives, rescore low-margin segmentation edits in context, and decode the layout."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Floats, log_softmax
from ..catalogue.formula_symbols import resolve_formula_symbol
from ..features.direction_maps import MAP_FEATURE_COUNT
from ..features.glyphs import GLYPH_FEATURE_COUNT
from ..models import Model
from ..models.layers import Weights
from ..models.relation_transformer import (
    Tokens,
    TransformerOutput,
    apply_relation_transformer,
    embed_shapes,
    iter_transformer_passes,
    validate_relation_transformer,
)
from ..models.validation import check_class_count, get_class_labels
from .config import PARSER_CONFIGS, ParserConfig
from .layout_decoder import (
    RELATION_COUNT,
    Layout,
    build_relation_masks,
    compute_label_penalties,
    compute_slot_log_probs,
    decode_layout,
)
from .segmentation import Segment, SegmentationEdit, propose_edits, segment_primitives
from .stroke_tokens import STROKE_FEATURE_COUNT

# The input widths of each model component's segmentation network and layout network.
_FEATURE_COUNTS = {
    "formula": (STROKE_FEATURE_COUNT, MAP_FEATURE_COUNT),
    "picture-handwriting": (STROKE_FEATURE_COUNT, MAP_FEATURE_COUNT),
    "picture-formula": (GLYPH_FEATURE_COUNT, GLYPH_FEATURE_COUNT),
}


class Primitives(Protocol):
    """The strokes or connected components of one formula."""

    ids: list[int]  # the index by which pins and results refer to each primitive
    boxes: Floats  # (primitive_count, 4), in the input's coordinates
    upright_boxes: Floats  # the same without the skew of an image, for measuring gaps and alignment

    def tokenise_primitives(self) -> Tokens:
        """Return one token for each primitive, for the segmentation network."""

    def tokenise_segments(self, segments: Sequence[Segment]) -> Tokens:
        """Return one token for each segment, for the layout network."""

    def extract_inputs(self, segments: Sequence[Segment]) -> list[Any]:
        """Return each segment as ink or an image, for the single-symbol classifier."""


class LogitBias(Protocol):
    """Constraints on labels from outside the formula, such as the vocabulary and pins."""

    def __call__(self, segments: Sequence[Segment], /) -> Floats:
        """Return values to add to the class logits, shape (segment_count, class_count)."""


class Parse(NamedTuple):
    """One segmentation, with its labels and layout."""

    segments: list[Segment]
    label_log_probs: Floats  # (segment_count, class_count)
    layout: Layout
    segmentation_log_prob: float  # that every segment is exactly one symbol
    score: float  # the weighted sum of the three, which ranks segmentations
    runners_up: Sequence[tuple[float, Parse]] = ()  # other segmentations, each after its log probability ratio


class FormulaParser:
    """The segmentation and layout networks of a `formula` or `picture-formula` model.

    Args:
        model: The model component. Its arrays are validated here.
        config: Inference settings. The default depends on the component.
    """

    def __init__(self, model: Model, config: ParserConfig | None = None) -> None:
        self.model = model
        self.config = config or PARSER_CONFIGS[model.component]
        self.classes = [resolve_formula_symbol(label).id for label in get_class_labels(model.header)]
        self._relation_masks = build_relation_masks(self.classes)
        self._segmentation_weights = model.select_arrays("group.")
        self._layout_weights = model.select_arrays("layout.")
        primitive_feature_count, segment_feature_count = _FEATURE_COUNTS[model.component]
        for weights, feature_count, relation_count in (
            (self._segmentation_weights, primitive_feature_count, 1),
            (self._layout_weights, segment_feature_count, RELATION_COUNT),
        ):
            output_width = validate_relation_transformer(weights, feature_count, relation_count)
            check_class_count(output_width, len(self.classes))
        # The segmentation network's class heads serve an auxiliary loss only. One class of each keeps the shapes valid.
        self._segmentation_weights |= {
            name: array[:1] for name, array in self._segmentation_weights.items() if name.startswith("classes")
        }

    def parse(self, primitives: Primitives, logit_bias: LogitBias, fixed_segments: Sequence[Segment] = ()) -> Parse:
        """Return the best parse in which each of `fixed_segments` is one symbol."""
        config = self.config
        pair_logits = self.predict_pair_logits(primitives)
        segments = segment_primitives(pair_logits, fixed_segments, config.segmentation)
        free_segments = [segment for segment in segments if segment not in fixed_segments]
        max_edit_count = min(config.max_rescored_edits, config.max_rescored_symbols // len(segments))
        edits = propose_edits(pair_logits, free_segments, config.segmentation)[:max_edit_count]
        all_segments = [*segments, *(segment for edit in edits for segment in edit.added)]
        network = self.create_layout_network(primitives, all_segments, logit_bias)

        # The first pass rules most edits out. The refinement pass and the decoder run on the others only.
        initial_passes = network.iter_passes(segments)
        initial_output = next(initial_passes)
        initial_score = self._estimate_score(initial_output)
        min_score = initial_score - config.pruning_margin
        if -initial_score > config.early_exit_margin:
            initial_output = next(initial_passes, initial_output)
        initial_parse = self._decode(segments, initial_output)
        gains = {}
        parses = [(0.0, initial_parse)]  # each with its gain over the initial parse
        for edit in edits:
            edited_segments = edit.apply_to(segments)
            passes = network.iter_passes(edited_segments)
            output = next(passes)
            penalty = config.edit_loss_weight * edit.loss
            if self._estimate_score(output) - penalty > min_score:
                parse = self._decode(edited_segments, next(passes, output))
                gains[edit] = parse.score - penalty - initial_parse.score
                parses.append((gains[edit], parse))

        accepted_edits = _select_disjoint_edits(gains)
        if len(accepted_edits) > 1:
            for edit in accepted_edits:
                segments = edit.apply_to(segments)
            total_gain = sum(gains[edit] for edit in accepted_edits)
            parses.append((total_gain, self._decode(segments, network.predict(segments))))
        (best_gain, best_parse), *others = sorted(parses, key=lambda entry: -entry[0])
        return best_parse._replace(runners_up=[(gain - best_gain, parse) for gain, parse in others])

    def predict_pair_logits(self, primitives: Primitives) -> Floats:
        """Return the symmetric logits (primitive_count, primitive_count) that two primitives form one symbol."""
        batch = Tokens(*(np.asarray(values, np.float32)[None] for values in primitives.tokenise_primitives()))
        directed_logits = apply_relation_transformer(self._segmentation_weights, batch).pair_logits[0, ..., 0]
        pair_logits: Floats = directed_logits + directed_logits.T
        return pair_logits

    def create_layout_network(
        self, primitives: Primitives, segments: Sequence[Segment], logit_bias: LogitBias
    ) -> LayoutNetwork:
        """Prepare the layout network for any segmentation that is made of `segments`."""
        return LayoutNetwork(self._layout_weights, primitives, list(dict.fromkeys(segments)), logit_bias)

    def _estimate_score(self, output: TransformerOutput) -> float:
        """Return `Parse.score` as it would be if each symbol could take its best slot."""
        slot_log_probs = compute_slot_log_probs(output.pair_logits, output.token_logits)
        layout_log_prob = float(slot_log_probs.max(1).sum())
        return self._combine_scores(output, log_softmax(output.class_logits), layout_log_prob)

    def _combine_scores(self, output: TransformerOutput, label_log_probs: Floats, layout_log_prob: float) -> float:
        return (
            compute_segmentation_log_prob(output)
            + self.config.label_weight * float(label_log_probs.max(1).sum())
            + self.config.layout_weight * layout_log_prob
        )

    def _decode(self, segments: list[Segment], output: TransformerOutput) -> Parse:
        config = self.config
        label_log_probs = log_softmax(output.class_logits)
        label_probabilities = np.exp(np.maximum(label_log_probs, -60))  # denormal numbers are slow
        allowed_probabilities = label_probabilities @ self._relation_masks.allowed
        layout = decode_layout(output.pair_logits, output.token_logits, allowed_probabilities, config.layout)
        label_log_probs += compute_label_penalties(layout.edges, len(segments), self._relation_masks, config.layout)
        score = self._combine_scores(output, label_log_probs, layout.log_prob)
        return Parse(segments, label_log_probs, layout, compute_segmentation_log_prob(output), score)


class LayoutNetwork:
    """The layout network on one formula. Each segment's features and shape embedding are computed once."""

    def __init__(
        self, weights: Weights, primitives: Primitives, segments: Sequence[Segment], logit_bias: LogitBias
    ) -> None:
        self._weights = weights
        self._rows = {segment: row for row, segment in enumerate(segments)}
        tokens = Tokens(*(np.asarray(values, np.float32) for values in primitives.tokenise_segments(segments)))
        self._tokens = tokens._replace(features=embed_shapes(weights, tokens.features))
        self._logit_biases = logit_bias(segments)

    def iter_passes(self, segments: Sequence[Segment]) -> Iterator[TransformerOutput]:
        """Yield each pass's output for one segmentation, without a batch axis and with the logit biases added."""
        rows = np.array([self._rows[segment] for segment in segments])
        batch = Tokens(*(values[None, rows] for values in self._tokens))
        for batch_output in iter_transformer_passes(self._weights, batch, batch.features):
            output = TransformerOutput(*(logits[0] for logits in batch_output))
            yield output._replace(class_logits=output.class_logits + self._logit_biases[rows])

    def predict(self, segments: Sequence[Segment]) -> TransformerOutput:
        """Return the output of the last pass."""
        *_, output = self.iter_passes(segments)
        return output


def compute_segmentation_log_prob(output: TransformerOutput) -> float:
    """Return the log probability that every token of one formula is exactly one symbol."""
    return -float(np.logaddexp(0, output.token_logits[:, -1]).sum())


def _select_disjoint_edits(gains: Mapping[SegmentationEdit, float]) -> list[SegmentationEdit]:
    """Greedily select the edits with positive gain that share no segment, in descending order of gain."""
    selected: list[SegmentationEdit] = []
    removed_segments: set[Segment] = set()
    for edit in sorted(gains, key=gains.__getitem__, reverse=True):
        if gains[edit] > 0 and removed_segments.isdisjoint(edit.removed):
            selected.append(edit)
            removed_segments.update(edit.removed)
    return selected
