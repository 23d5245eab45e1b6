"""Typeset sizes of symbols, and the shape classes by which handwriting departs from them."""

from functools import cache
from typing import NamedTuple

from ...catalogue import resolve_symbol
from ..rendering.outlines import load_catalogue_outlines
from .formula_graph import Box

LETTER_CLASSES = frozenset(["short", "ascender", "descender", "full", "capital", "digit"])
"""The shape classes whose height and position reveal a row's font size and baseline."""

DOTS = frozenset([".", "\\cdot"])
_X_HEIGHT_LIMIT = 0.53  # em; a glyph that rises above it has an ascender
_DESCENDER_LIMIT = 0.08  # em
_FLAT_ASPECT = 1.25  # width / height from which a non-letter is measured by its width
_CLASS_BY_KIND = {"bin": "operator", "rel": "relation", "open": "opening", "close": "closing", "op": "large"}
_CLASS_BY_LABEL = {
    **dict.fromkeys(["|", "\\|", "\\parallel", "/", "\\setminus"], "bar"),
    **dict.fromkeys([",", ";"], "punctuation"),
    **dict.fromkeys(DOTS, "dot"),
    **dict.fromkeys(["\\ldots", "\\cdots", "\\vdots", "\\ddots"], "ellipsis"),
    "!": "ascender",
    "?": "ascender",
    "\\prime": "prime",
}


class GlyphMetrics(NamedTuple):
    """A symbol as TeX sets it, in ems."""

    shape_class: str
    is_flat: bool  # `size` is the width, because the height of its ink says little
    size: float
    centre: float  # the y of its centre from the baseline, with y down
    aspect: float  # width / height

    def measure_size(self, box: Box) -> float:
        """Return the side of `box` that `size` refers to."""
        return box[2] - box[0] if self.is_flat else box[3] - box[1]


@cache
def get_glyph_metrics(label: str) -> GlyphMetrics:
    """Return the metrics of a catalogue symbol, or those of `X` for a label without a glyph."""
    left, top, right, bottom = _get_outline_box(label if label in load_catalogue_outlines() else "X")
    baseline = _get_outline_box("T")[3]
    top -= baseline
    bottom -= baseline
    width = right - left
    height = bottom - top
    shape_class = _classify_shape(label, top, bottom)
    is_flat = width > _FLAT_ASPECT * height and shape_class not in LETTER_CLASSES
    return GlyphMetrics(shape_class, is_flat, width if is_flat else height, (top + bottom) / 2, width / height)


def takes_limits(label: str) -> bool:
    """Return whether the scripts of `label` may be written beside it as well as under and over it."""
    return label == "\\lim" or get_glyph_metrics(label).shape_class == "large"


def _get_outline_box(label: str) -> Box:
    left, top, right, bottom = load_catalogue_outlines()[label].get_extents().get_points().ravel().tolist()
    return left, top, right, bottom


def _classify_shape(label: str, top: float, bottom: float) -> str:
    symbol = resolve_symbol(label)
    character = symbol.unicode or ""
    if shape_class := _CLASS_BY_LABEL.get(label) or _CLASS_BY_KIND.get(symbol.kind):
        return shape_class
    if character.isdigit():
        return "digit"
    if not character.isalpha():
        return "other"
    if character.isupper():
        return "capital"
    has_ascender = -top > _X_HEIGHT_LIMIT
    if bottom > _DESCENDER_LIMIT:
        return "full" if has_ascender else "descender"
    return "ascender" if has_ascender else "short"
