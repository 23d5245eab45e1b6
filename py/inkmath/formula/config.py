"""The tuned constants of formula inference.

`training/select_config.py` selects them: for ink on held-out writers, and for images on synthetic formulas.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class SegmentationConfig:
    """Settings of `segment_primitives` and `propose_edits`."""

    max_pair_logit: float = 12.0  # pair logits are clipped here, so that one pair cannot outweigh all others
    max_edit_loss: float = 5.0  # in logits: an edit that loses less is rescored by the layout network


@dataclass(frozen=True)
class LayoutDecoderConfig:
    """Settings of `decode_layout` and `compute_label_penalties`."""

    slot_weight: float = 0.5  # of a slot's choice among children, relative to a child's choice among slots
    grammar_penalty: float = 6.0  # in logits, for each relation that a label forbids but has, or requires but lacks


@dataclass(frozen=True)
class ParserConfig:
    """Settings of `FormulaParser`. The weights are relative to the segmentation log probability."""

    segmentation: SegmentationConfig = SegmentationConfig()
    layout: LayoutDecoderConfig = LayoutDecoderConfig()
    edit_loss_weight: float = 0.7
    label_weight: float = 0.5
    layout_weight: float = 0.5
    pruning_margin: float = 3.0  # an edit that loses more score in the first pass is dropped
    early_exit_margin: float = 0.04  # the refinement pass is skipped if the first pass's score is this near 0
    max_rescored_edits: int = 5
    max_rescored_symbols: int = 110  # summed over the rescored edits, which bounds the cost on long formulas


@dataclass(frozen=True)
class BoundaryConfig:
    """The logits above which `GlyphSplitter` scores a component, and cuts a link between two of its pixels."""

    component_threshold: float = -1.5
    threshold: float = 0.0
    repeat_threshold: float = 0.0  # the component logit above which a part is split again
    lower_thresholds: tuple[float, ...] = (-1.0, -2.0, -3.0, -4.0, -5.5)  # for each repetition


DEFAULT_BOUNDARY_CONFIG = BoundaryConfig()
PARSER_CONFIGS = {
    "formula": ParserConfig(early_exit_margin=0.16),
    "picture-handwriting": ParserConfig(),
    "picture-formula": ParserConfig(SegmentationConfig(max_edit_loss=12.0), edit_loss_weight=0.4),
}
"""The default for each model component."""
