"""Split the lines of a paragraph into words and inline formulas."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from .layout import Block, PageLayout, TaggedLine
from .line_features import OPERATOR_CHARACTERS
from .regions import Crop, crop_formula, select_attached
from .spans import count_open_brackets, select_math_glyphs

_BREAK_CHARACTERS = OPERATOR_CHARACTERS + ":|*\\"
_MAX_OVERHANG = 0.35  # cap heights by which a glyph may extend beyond its formula's columns
_MAX_RULE_OVERHANG = 2.0
_DESCENDER_DEPTH = 0.3


class Token(NamedTuple):
    """A word, or an inline formula."""

    text: str  # for a formula, the line network's rough reading
    probability: float  # of its least certain character
    has_space: bool  # before it
    ends_line: bool
    box: tuple[float, float, float, float]  # on the page
    crops: tuple[Crop, ...] = ()  # of a formula: one for each line that it is on
    single_symbol_probability: float = 0  # that the formula is exactly `text`


def split_paragraph(layout: PageLayout, block: Block) -> list[Token]:
    """Return the tokens of `block`. TeX breaks a formula only after an operator, and such parts are joined."""
    tokens: list[Token] = []
    for tagged in block.lines:
        last = tokens[-1] if tokens and tokens[-1].crops else None
        open_count = count_open_brackets(last.text) if last else 0
        first, *others = _iter_line_tokens(layout, tagged, block.fragments, open_count)
        if last and first.crops and (open_count or last.text[-1] in _BREAK_CHARACTERS):
            text, crops = last.text + first.text, last.crops + first.crops
            tokens[-1] = last._replace(text=text, ends_line=first.ends_line, crops=crops, single_symbol_probability=0)
        else:
            tokens.append(first)
        tokens += others
    return tokens


def _iter_line_tokens(layout: PageLayout, tagged: TaggedLine, fragments: Indices, open_count: int) -> Iterator[Token]:
    line, transcript = tagged.line, tagged.transcript
    is_math = select_math_glyphs(
        transcript.text, transcript.has_space, transcript.math_logits, layout.config.spans, open_count
    )
    is_start = (is_math[1:] != is_math[:-1]) | (transcript.has_space[1:] & ~is_math[1:])
    is_start |= np.diff(transcript.centres) > layout.config.min_cell_gap * line.cap_height
    edges = transcript.edges.tolist()
    for index in (np.flatnonzero(is_math[1:] != is_math[:-1]) + 1).tolist():
        edges[index] = _snap_to_gap(
            layout.page.boxes[line.components], transcript.centres[index - 1 : index + 1], edges[index]
        )
    top, bottom = line.baseline - line.cap_height, line.baseline + _DESCENDER_DEPTH * line.cap_height
    for start, stop in pairwise([0, *(np.flatnonzero(is_start) + 1).tolist(), len(is_math)]):
        left, right = edges[start], edges[stop]
        token = Token(
            text=transcript.text[start:stop],
            probability=float(transcript.probabilities[start:stop].min()),
            has_space=start == 0 or bool(transcript.has_space[start]),
            ends_line=stop == len(is_math),
            box=(max(left, float(line.box[0])), top, min(right, float(line.box[2])), bottom),
        )
        if is_math[start] and (crop := _crop_span(layout, tagged, fragments, left, right)):
            is_single = stop - start == 1
            probability = min(token.probability, float(transcript.single_symbol_probabilities[start])) * is_single
            token = token._replace(crops=(crop,), single_symbol_probability=probability)
        yield token


def _snap_to_gap(boxes: Indices, centres: Floats, estimate: float) -> float:
    """Return the middle of the blank gap between two glyphs' `centres` that is nearest to `estimate`, if any is."""
    starts, stops = np.maximum.accumulate(boxes[:-1, 2]), boxes[1:, 0]
    is_gap = (starts <= stops) & (starts >= centres[0]) & (stops <= centres[1])
    if not is_gap.any():
        return estimate
    nearest = np.maximum(starts - estimate, estimate - stops)[is_gap].argmin()
    return float((starts + stops)[is_gap][nearest] / 2)


def _crop_span(layout: PageLayout, tagged: TaggedLine, fragments: Indices, left: float, right: float) -> Crop | None:
    """Cut out the components between `left` and `right`. One that touches a glyph of the prose is divided."""
    line = tagged.line
    x0, y0, x1, y1 = layout.page.boxes[line.components].T
    overhang = _MAX_OVERHANG * line.cap_height
    overlaps = np.minimum(x1, right) - np.maximum(x0, left)
    is_rule = (x1 - x0 - overlaps > _MAX_RULE_OVERHANG * line.cap_height) & (y1 - y0 < overhang)
    is_member = (overlaps > np.minimum((x1 - x0) / 2, overhang)) & ~is_rule
    if not is_member.any():
        return None
    limits = (
        left if x0[is_member].min() < left - overhang else 0,
        right if x1[is_member].max() > right + overhang else np.inf,
    )
    components = line.components[is_member]
    components = np.concatenate([components, select_attached(layout, fragments, components)])
    return crop_formula(layout, components, line.baseline, limits)
