"""Separate a display formula from its equation numbers."""

import re
from typing import NamedTuple

import numpy as np

from .layout import Block, PageLayout
from .lines import Line
from .page_image import merge_boxes
from .regions import Crop, crop_formula, select_attached
from .spans import END_OF_PROOF

_TAG = re.compile(r"\(((?=.*[\d*])[A-Za-z\d.*'-]{1,10})\)")
_MAX_TAG_WIDTH = 8.0  # cap heights
_MAX_TAG_HEIGHT = 1.8
_MAX_MARGIN_DISTANCE = 1.0
_PARENTHESIS_DEPTH = 0.25  # of its height, below the baseline


class Display(NamedTuple):
    """The result of `extract_display`."""

    crop: Crop
    tag: str | None  # the numbers of several rows are joined with commas


def extract_display(layout: PageLayout, block: Block) -> Display | None:
    """Return the formula of a `DISPLAY` block, or None if it holds only an equation number."""
    tags = []
    formula_components = []
    for tagged in block.lines:
        components = tagged.line.components
        for candidate in _find_margin_groups(layout, tagged.line):
            (transcript,) = layout.transcribe([candidate])
            match = _TAG.fullmatch(transcript.text)
            if match or transcript.text == END_OF_PROOF:
                components = components[(components[:, None] != candidate.components).all(1)]
                tags += [match[1]] if match else []
        formula_components.append(components)
    components = np.concatenate(formula_components)
    if not len(components):
        return None
    components = np.concatenate([components, select_attached(layout, block.fragments, components)])
    return Display(crop_formula(layout, components, block.lines[0].line.baseline), ", ".join(tags) or None)


def _find_margin_groups(layout: PageLayout, line: Line) -> list[Line]:
    """Return the short groups of glyphs that touch a margin and that a wide gap isolates, each on its own baseline."""
    unit = layout.page.cap_height
    boxes = layout.page.boxes[line.components]
    gaps = boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2])
    groups = np.split(line.components, np.flatnonzero(gaps > layout.config.min_tag_gap * unit) + 1)
    candidates = []
    for group, side in ((groups[0], 0), (groups[-1], 1)):
        box = merge_boxes(layout.page.boxes[group])
        width, height = ((box[2:] - box[:2]) / unit).tolist()
        is_at_margin = abs(box[2 * side] - line.margins[side]) < _MAX_MARGIN_DISTANCE * unit
        if is_at_margin and width < _MAX_TAG_WIDTH and height < _MAX_TAG_HEIGHT:
            baseline = float(box[3]) - (_PARENTHESIS_DEPTH * height * unit if height > 1.15 else 0)
            candidates.append(line._replace(components=group, box=box, baseline=baseline, cap_height=unit))
    return candidates[:1] if len(groups) == 1 else candidates
