"""The tuned constants of gesture detection and line segmentation.

`python -m inkmath.training.editing_thresholds` selects those that are marked "searched", on training formulas.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScratchOutConfig:
    """Settings of scratch-out detection."""

    min_pass_count: int = 4  # searched: traversals of the stroke's extent along one axis
    min_length_ratio: float = 1.8  # searched: arc length over the bounding box's diagonal
    # A scribble of exactly `min_pass_count` passes must also meet these two.
    min_crossing_count: int = 4  # searched: with the covered strokes
    max_centre_offset: float = 0.45  # searched: from the covered strokes, in half widths of the scribble
    dense_pass_count: int = 6  # searched: with this many passes no crossing is required, so that a dot can be erased
    hull_margin: float = 0.04  # as a fraction of the scribble's diagonal
    min_covered_fraction: float = 0.55  # of a stroke or a symbol, to be erased
    min_fill_fraction: float = 0.85  # of a scribble inside a closed outline, for it to be a fill


@dataclass(frozen=True)
class OverwriteConfig:
    """Settings of overwrite detection. Overlap is the intersection over union of bounding boxes."""

    min_overlap: float = 0.3  # searched: with a symbol that the writer has moved on from
    min_latest_overlap: float = 0.55  # searched: with the latest symbol, which the stroke may be continuing
    min_thickness: float = 0.3  # searched: the minor over the major extent; a straighter stroke may be a cross bar
    min_latest_thickness: float = 0.4  # searched
    retrace_tolerance: float = 0.04  # searched: a stroke within this mean distance, in diagonals, redraws old ink


@dataclass(frozen=True)
class GestureConfig:
    """Settings of `classify_gesture`."""

    scratch_out: ScratchOutConfig = ScratchOutConfig()
    overwrite: OverwriteConfig = OverwriteConfig()
    min_relative_size: float = 0.45  # a stroke with a smaller diagonal, relative to the median stroke's, is a dot


@dataclass(frozen=True)
class LineConfig:
    """Settings of `split_lines`. Distances are in typical stroke sizes."""

    min_gap: float = 0.3  # searched: the vertical gap between two lines
    min_finished_fraction: float = 0.8  # searched: of a line's strokes, those written before any below it
    min_line_strokes: int = 2
    min_return: float = 0.5  # how far left of a line's right end the next line starts
    min_numerator_fraction: float = 0.95  # searched: of the strokes above a gap, those over bars just below it
    max_limit_gap: float = 1.2  # searched: a short block within this distance of the line above may be a limit
    max_limit_width: float = 4.0  # searched: of a short block
    max_limit_width_ratio: float = 0.9  # searched: of a short block, relative to the line above


DEFAULT_GESTURE_CONFIG = GestureConfig()
DEFAULT_LINE_CONFIG = LineConfig()
