"""Recognise a typeset formula in an image. Glyphs that repeat in it are labelled jointly."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..algorithms.label_propagation import solve_harmonic_system
from ..arrays import Floats, dot_rows
from ..catalogue.formula_symbols import OTHER_GLYPH, get_plain_label, resolve_formula_symbol
from ..errors import InputError
from ..formula.glyph_splitter import GlyphSplitter
from ..formula.image_primitives import NO_FORMULA, ImagePrimitives, normalise_formula_image
from ..formula.parser import Parse, Primitives
from ..image import IntensityImage
from ..image.clutter import Components
from ..image.normalisation import deskew_short_formula, enlarge_small_type
from ..inputs import Input
from ..models import Model
from ..tree import Relation
from .config import ImageFormulaConfig, RejectionConfig
from .formula_recognizer import FormulaRecognizer
from .ranking import Ranking, VocabularyKey
from .results import FormulaResult, FormulaSymbol
from .symbol_recognizer import SymbolRecognizer

# Bars, dots and other glyphs whose label depends on their position, however many others have the same shape.
_POSITIONAL_LABELS = frozenset(
    [
        "-",
        ".",
        "\\cdot",
        "\\ldots",
        "\\cdots",
        ",",
        "\\prime",
        "\\sim",
        "\\rightarrow",
        "\\wedge",
        "\\vee",
        "|",
        "\\mid",
        "\\|",
        "\\parallel",
        "\\_",
        "\\perp",
        "\\bot",
    ]
)
_LIGATURE_LABELS = ("\\text{f}", "\\text{i}", "\\text{l}")
_MIN_MIXING_WEIGHT = 1e-6  # smaller ones would give denormal products, which are slow
_PLAIN_SHAPE_LABELS = frozenset(["-", "|", ".", "\\cdot", "\\centerdot", "\\mid", "\\_", "\\boxed"])
_OPERATOR_LABELS = frozenset(r"= + < > \leq \geq \neq \approx \propto \times \div \cap \cup \Rightarrow".split())


class ImageFormulaRecognizer(FormulaRecognizer):
    """The `picture-formula` model component."""

    is_typeset = True

    def __init__(self, model: Model, symbol_recognizer: SymbolRecognizer, config: ImageFormulaConfig) -> None:
        super().__init__(model, symbol_recognizer, config)
        self.config = config
        self._splitter = GlyphSplitter(model.select_arrays("cut."))

    def recognize(self, source: Input, vocabulary: VocabularyKey, top: int, pins: Iterable[Any]) -> FormulaResult:
        """As in the base class, but raise `InputError` for prose and for images whose components are not glyphs."""
        result = super().recognize(source, vocabulary, top, pins)
        _check_is_formula(result, self.config.rejection)
        return result

    def extract_primitives(self, source: Any) -> tuple[Primitives, Parse]:
        """If the parse of a short formula is doubtful, also try it deskewed. Pins do not affect the choice."""
        config = self.config
        image, components = normalise_formula_image(source, config.normalisation)
        if (enlarged := enlarge_small_type(image, components, config.normalisation.restoration)) is not image:
            with suppress(InputError):  # it can exceed the limits
                image, components = normalise_formula_image(enlarged, None)
        primitives, parse = self._parse_components(image, components)
        if parse.score >= config.retry.max_score:
            return primitives, parse
        if (deskewed := deskew_short_formula(image, components, config.normalisation.skew)) is not image:
            with suppress(InputError):
                alternative = self._parse_components(*normalise_formula_image(deskewed, None))
                if alternative[1].score > parse.score + config.retry.min_gain:
                    return alternative
        return primitives, parse

    def _parse_components(self, image: IntensityImage, components: Components) -> tuple[Primitives, Parse]:
        primitives = self._splitter.split_components(ImagePrimitives(image, components), self.config.boundary)
        return primitives, self.parser.parse(primitives, lambda segments: np.zeros((len(segments), 1), np.float32))

    def compute_shape_probabilities(self, logits: Floats, scores: Floats, ranking: Ranking) -> Floats:
        """Use the vocabulary's prior."""
        return scores[:, self.fusion.classifier_indices]

    def rescore_jointly(
        self,
        scores: Floats,
        primitives: Primitives,
        parse: Parse,
        pinned_labels: Sequence[str | None],
        ranking: Ranking,
    ) -> Floats:
        """Classify the glyphs outside the layout network's classes, then let similar glyphs agree on their labels."""
        self._classify_other_glyphs(scores, primitives, parse, ranking)
        _favour_ligatures(scores, primitives, parse, ranking, self.config.ligature_weight)
        is_confident = scores.max(1) >= self.config.glyph_graph.max_doubtful_score
        if is_confident.all() and not any(pinned_labels):
            return scores
        return self._propagate_labels(scores, primitives, parse, pinned_labels, ranking)

    def _classify_other_glyphs(self, scores: Floats, primitives: Primitives, parse: Parse, ranking: Ranking) -> None:
        """Distribute the score of `OTHER_GLYPH` as the symbol classifier does, in place."""
        other_index = ranking.index_by_label.get(OTHER_GLYPH)
        if other_index is None:
            return
        rows = np.flatnonzero(scores[:, other_index] > self.config.fallback.min_score)
        if len(rows):
            inputs = primitives.extract_inputs([parse.segments[row] for row in rows.tolist()])
            classifier_scores = ranking.compute_scores(self.symbol_recognizer.predict(inputs).logits)
            total_scores = classifier_scores.sum(1, keepdims=True)  # without the probability of junk
            classifier_scores[:, self.fusion.get_label_indices(ranking)] *= self.config.fallback.known_class_weight
            classifier_scores *= total_scores / (classifier_scores.sum(1, keepdims=True) + 1e-30)
            scores[rows] += scores[rows, other_index, None] * classifier_scores
        scores[:, other_index] = 0

    def _propagate_labels(
        self,
        scores: Floats,
        primitives: Primitives,
        parse: Parse,
        pinned_labels: Sequence[str | None],
        ranking: Ranking,
    ) -> Floats:
        """Propagate labels over the glyph similarity graph, with each glyph's own scores as a labelled neighbour."""
        config = self.config.glyph_graph
        features = primitives.tokenise_segments(parse.segments).features.astype(np.float64)
        products = dot_rows(features, features)
        squared_distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
        distances = np.sqrt(np.maximum(squared_distances, 0))

        best_labels = [get_plain_label(resolve_formula_symbol(ranking.labels[index]).id) for index in scores.argmax(1)]
        is_connected = np.array([label not in _POSITIONAL_LABELS for label in best_labels])
        affinity = np.exp((config.unit_affinity_distance - distances) / config.temperature)
        affinity *= is_connected & is_connected[:, None]
        np.fill_diagonal(affinity, 0)
        node_weights = np.array([config.pin_weight if label else 1 for label in pinned_labels])
        affinity *= np.maximum(node_weights, node_weights[:, None])

        initial_scores = scores.copy()
        for index, label in enumerate(pinned_labels):
            if label:
                initial_scores[index] = 0
                initial_scores[index, ranking.index_by_label[label]] = 1
        mixing_weights = solve_harmonic_system(affinity, np.diag(node_weights**2))  # (symbol_count, symbol_count)
        mixing_weights[mixing_weights < _MIN_MIXING_WEIGHT] = 0
        propagated_scores: Floats = mixing_weights.astype(np.float32) @ initial_scores
        return propagated_scores


def _favour_ligatures(scores: Floats, primitives: Primitives, parse: Parse, ranking: Ranking, weight: float) -> None:
    """Weight the letters that end a ligature, in place, for each glyph that abuts an upright f. Its i has no dot."""
    indices = [ranking.index_by_label.get(label, -1) for label in _LIGATURE_LABELS]
    if -1 in indices:
        return
    for parent, child, relation in parse.layout.edges:
        if relation == Relation.RIGHT and scores[parent, indices[0]] > 0.5:
            right_edge = primitives.upright_boxes[list(parse.segments[parent]), 2].max()
            if primitives.upright_boxes[list(parse.segments[child]), 0].min() <= right_edge:
                total_score = scores[child].sum()
                scores[child, indices] *= weight
                scores[child] *= total_score / (scores[child].sum() + 1e-30)


def _check_is_formula(result: FormulaResult, config: RejectionConfig) -> None:
    best_candidates = [symbol.candidates[0] for symbol in result.symbols]
    symbol_count = len(best_candidates)
    if symbol_count == 1 and best_candidates[0].score < 1 and _is_plain_shape(result.symbols[0], config):
        raise InputError(f"{NO_FORMULA}: the image has only one bar, box or dot")
    letter_count = sum(candidate.id.startswith("\\text{") for candidate in best_candidates)
    is_mostly_words = letter_count >= max(config.min_prose_letters, config.min_prose_fraction * symbol_count)
    if is_mostly_words and letter_count > config.max_letters_per_operator * _count_operators(result):
        raise InputError(f"{NO_FORMULA}: this looks like text. Crop the image to one formula")
    mean_group_score = np.mean([candidate.group_score for candidate in best_candidates])
    if symbol_count >= config.min_scored_symbols and mean_group_score < config.min_mean_group_score:
        raise InputError(f"{NO_FORMULA}: its shapes do not look like typeset glyphs")


def _is_plain_shape(symbol: FormulaSymbol, config: RejectionConfig) -> bool:
    """Return whether `symbol` is a bar, box or dot, or two bars too far apart for =, such as the edges of a card."""
    left, top, right, bottom = symbol.box
    is_tall = bottom - top > config.max_equals_aspect_ratio * (right - left)
    label = symbol.candidates[0].id
    return label in _PLAIN_SHAPE_LABELS or (label == "=" and is_tall)


def _count_operators(result: FormulaResult) -> int:
    """Count the fractions, and the confidently recognised signs that prose seldom has."""
    best_candidates = [symbol.candidates[0] for symbol in result.symbols]
    sign_count = sum(candidate.id in _OPERATOR_LABELS and candidate.score > 0.5 for candidate in best_candidates)
    numerator_bars, denominator_bars = (
        {parent for parent, _, relation in result.edges if relation == side and best_candidates[parent].id == "-"}
        for side in ("above", "below")
    )
    return sign_count + len(numerator_bars & denominator_bars)
