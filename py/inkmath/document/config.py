"""The constants of page analysis. Lengths are in cap heights, about 0.7 em.

The geometric ones follow from TeX's spacing rules, and the networks are trained on the lines that they give.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class GeometryConfig:
    """Settings of the steps before the networks."""

    max_cap_height: float = 38.0  # pixels; a page with larger type is downsampled
    min_cap_height: float = 5.0  # pixels; smaller components do not count as type
    max_skew: float = 6.0  # degrees
    min_skew_drift: float = 0.15  # over the page's width; a page with less is not resampled
    max_speckle_area: float = 0.006  # of the bounding box
    min_graphic_width: float = 4.0
    min_graphic_height: float = 5.5
    min_ruled_fraction: float = 0.9  # of a graphic's pixels in long straight lines, for it to be a frame or a grid
    min_gutter_width: float = 1.0
    min_column_width: float = 12.0
    min_gutter_rows: int = 6  # each one cap height tall, with dense text on both sides
    min_baseline_distance: float = 1.15  # nearer baselines are those of scripts and fractions
    max_line_distance: float = 1.3  # from a line's axis to the edge of one of its components


@dataclass(frozen=True)
class SpanConfig:
    """Settings of `select_math_glyphs`. `python -m tests.bench.document_tuning` chooses the logit and the costs."""

    max_logit: float = 6.0
    logit_bias: float = 0.0
    lone_letter_bonus: float = 2.0
    span_cost: float = 0.5
    inside_word_cost: float = 6.0
    imbalance_cost: float = 5.0
    dangling_cost: float = 4.0
    max_gap_glyphs: int = 6  # a formula ends within this many glyphs of one with a positive logit
    max_span_glyphs: int = 200


@dataclass(frozen=True)
class PageConfig:
    """Settings of page mode."""

    geometry: GeometryConfig = GeometryConfig()
    spans: SpanConfig = SpanConfig()
    min_glyph_probability: float = 0.3  # of a peak in the line network's centre map
    max_fragment_gap: float = 0.7  # between a limit or a numerator on a line of its own and the rest of its formula
    min_cell_gap: float = 4.0  # between the centres of two glyphs, for them to be in different cells of a table
    min_legibility: float = 0.35  # the mean probability of a line's characters, below which it is texture in a photo
    min_tag_gap: float = 0.9
    min_single_symbol_probability: float = 0.9  # above it, the line network's label replaces formula recognition
    min_word_probability: float = 0.9  # below it, a word is doubtful: the text layer may replace it
    min_page_components: int = 25  # auto mode does not analyse an image with fewer
    min_page_words: int = 6  # confident words of prose, for auto mode to choose page mode


DEFAULT_PAGE_CONFIG = PageConfig()
