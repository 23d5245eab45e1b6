"""The tuned constants for images of handwriting. `python -m tests.bench.photo_tuning` evaluates their alternatives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InkDetectorConfig:
    """Settings of `InkDetector`. Lengths are in typical stroke sizes unless marked."""

    ink_threshold: float = -0.5  # the logit above which a pixel is ink
    min_peak_logit: float = 0.5  # a stroke needs a pixel above this
    min_typical_size: float = 20  # pixels; smaller writing is traced at twice the resolution
    max_cluster_gap: float = 3.0  # horizontally, between the strokes of one formula; half of it vertically
    crop_margin: float = 0.8  # around the result of `find_formula_box`


@dataclass(frozen=True)
class StyleConfig:
    """The style logit above which an image is handwritten: it rises with the confidence of a typeset model."""

    logits: tuple[float, float]  # the lowest and the highest threshold
    doubts: tuple[float, float]  # 1 - confidence at which the highest, and the lowest, applies


@dataclass(frozen=True)
class HandwritingConfig:
    """Settings of the recognisers of handwritten images."""

    detector: InkDetectorConfig = InkDetectorConfig()
    symbol_style: StyleConfig = StyleConfig((-1.5, 8.0), (0.002, 0.1))
    min_typeset_symbol_score: float = 0.65  # above it, a doubtful symbol stays typeset unless its tracing scores higher
    formula_style: StyleConfig = StyleConfig((-4.5, 3.5), (0.07, 0.18))
    min_ruled_paper_strength: float = 2.0  # type is seldom on such ruling, so the typeset model is not consulted
    page_style_logit: float = 2.0  # above it, auto mode does not take an image for a typeset page
    speck_threshold: float = 0.0  # the logit above which a stroke is dropped
    min_skew: float = 0.12  # radians; a smaller estimate is ignored
    min_ruling_strength: float = 1.6  # above it, the ruling gives the skew
    retry_ink_thresholds: tuple[float, ...] = (0.5, -1.5)  # tried in turn while no result has `max_retry_score`
    max_retry_score: float = 0.63
    max_retry_strokes: int = 60  # bounds the cost
    min_cluttered_score: float = 0.6  # the mean symbol score below which a cluttered image is refused as a scene
