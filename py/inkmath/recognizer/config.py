"""The tuned constants of recognition. Pass a `RecognizerConfig` to `Recognizer` to override them.

The values for ink were chosen on held-out writers, and those for images on held-out synthetic formulas.
`python -m inkmath.training.select_config` selects them.
"""

from dataclasses import dataclass

from ..formula.config import DEFAULT_BOUNDARY_CONFIG, PARSER_CONFIGS, BoundaryConfig, ParserConfig
from ..gallery.config import TeachingConfig
from ..image.config import DEFAULT_NORMALISATION_CONFIG, NormalisationConfig
from ..ink.config import DEFAULT_LINE_CONFIG, LineConfig
from .handwriting_config import HandwritingConfig


@dataclass(frozen=True)
class RankingConfig:
    """Settings of `Ranking`."""

    junk_prior: float = 0.01
    # Under the default prior, a top-ranked symbol that occurs in handwritten formulas is correct more often than its
    # score says. This is added to its logit, which calibrates the score and leaves the order of classes unchanged.
    common_symbol_logit_bonus: float = 0.8


@dataclass(frozen=True)
class SymbolConfig:
    """Settings of the single-symbol recognisers."""

    ranking: RankingConfig = RankingConfig()
    teaching: TeachingConfig = TeachingConfig()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class FusionConfig:
    """Settings of `ScoreFusion`."""

    classifier_weight: float = 0.1  # of the symbol classifier's log probabilities, relative to the layout network's
    max_log_ratio: float = 8.0  # the difference of the two log probabilities is clipped here
    classifier_only_fraction: float = 0.02  # of the symbols in formulas, those outside the layout network's classes
    min_uncertainty: float = 0.005  # the classifier is skipped for a symbol whose best label is wrong less often


@dataclass(frozen=True)
class CalibrationConfig:
    """Platt scaling of a formula's score: its logit becomes `slope * logit + intercept`."""

    slope: float = 1.0
    intercept: float = 0.0


@dataclass(frozen=True)
class InkFormulaConfig:
    """Settings of `InkFormulaRecognizer`."""

    parser: ParserConfig = PARSER_CONFIGS["formula"]
    fusion: FusionConfig = FusionConfig(classifier_weight=0.2, min_uncertainty=0.04)
    calibration: CalibrationConfig = CalibrationConfig(slope=1.07, intercept=-0.08)
    prior_pseudocount: float = 2000.0  # added to each symbol's count per million symbols of open LaTeX


@dataclass(frozen=True)
class GlyphGraphConfig:
    """Label propagation among the glyphs of one image. Distances are between glyph feature vectors."""

    temperature: float = 0.25
    unit_affinity_distance: float = 1.3  # a glyph at this distance has the same weight as a glyph's own scores
    pin_weight: float = 300.0
    max_doubtful_score: float = 0.97  # if every glyph's best score is higher, nothing is propagated


@dataclass(frozen=True)
class FallbackConfig:
    """How the symbol classifier labels a glyph that the layout network scores as outside its classes."""

    min_score: float = 0.02  # of `OTHER_GLYPH`
    known_class_weight: float = 0.02  # of the classifier's scores for the layout network's own classes


@dataclass(frozen=True)
class RejectionConfig:
    """The thresholds at which an image is refused as prose or as not typeset."""

    min_prose_letters: int = 12
    min_prose_fraction: float = 0.7
    max_letters_per_operator: int = 40  # with fewer, the words are the operands of a formula
    max_equals_aspect_ratio: float = 0.55  # height over width, of an = that is the whole image
    min_mean_group_score: float = 0.75
    min_scored_symbols: int = 4  # the mean score of fewer symbols is too noisy to reject on


@dataclass(frozen=True)
class RetryConfig:
    """When a short formula is parsed again, deskewed. Scores are `Parse.score`, a weighted log probability."""

    max_score: float = -0.03
    min_gain: float = 0.05  # by which the second parse must exceed the first


@dataclass(frozen=True)
class ImageFormulaConfig:
    """Settings of `ImageFormulaRecognizer`."""

    parser: ParserConfig = PARSER_CONFIGS["picture-formula"]
    normalisation: NormalisationConfig = DEFAULT_NORMALISATION_CONFIG
    boundary: BoundaryConfig = DEFAULT_BOUNDARY_CONFIG
    fusion: FusionConfig = FusionConfig(classifier_weight=0.2, min_uncertainty=0.03)
    fallback: FallbackConfig = FallbackConfig()
    calibration: CalibrationConfig = CalibrationConfig(slope=0.75, intercept=0.68)
    glyph_graph: GlyphGraphConfig = GlyphGraphConfig()
    retry: RetryConfig = RetryConfig()
    rejection: RejectionConfig = RejectionConfig()
    ligature_weight: float = 20.0  # hand-set: of f, i and l, for a glyph that abuts an upright f


@dataclass(frozen=True)
class ModeConfig:
    """How the probability that an input is several symbols is used."""

    formula_threshold: float = 0.5  # above it, auto mode chooses formula mode
    discount_threshold: float = 0.95  # above it, symbol mode's scores fall linearly towards 0
    min_discount: float = 0.01  # keeps the candidates' order visible
    max_symbol_primitives: int = 40  # an input with more strokes or connected components is a formula
    max_taught_distance: float = 0.15  # an input this near a labelled gallery example, in 1 - cosine, is a symbol


@dataclass(frozen=True)
class RecognizerConfig:
    """The settings of every model component."""

    symbol: SymbolConfig = SymbolConfig()
    ink_formula: InkFormulaConfig = InkFormulaConfig()
    image_formula: ImageFormulaConfig = ImageFormulaConfig()
    mode: ModeConfig = ModeConfig()
    handwriting: HandwritingConfig = HandwritingConfig()  # noqa: RUF009 (it is frozen)
    traced_formula: InkFormulaConfig = InkFormulaConfig(
        PARSER_CONFIGS["picture-handwriting"], FusionConfig(), CalibrationConfig(slope=0.65, intercept=-0.45)
    )
    lines: LineConfig = DEFAULT_LINE_CONFIG


DEFAULT_CONFIG = RecognizerConfig()
