"""Measure subtrees by the bounding boxes of their symbols."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..arrays import merge_boxes
from .nodes import Atom, iter_descendants

# Glyph heights in ems. Text faces differ by a few hundredths.
_HEIGHTS = dict.fromkeys("acemnorsuvwxz", 0.45) | dict.fromkeys("0123456789bdhklABCDEFGHIKLMNOPRSTUVWXYZgpqy", 0.69)
_HEIGHTS |= dict.fromkeys("()[]", 1.0)


class Box(NamedTuple):
    """A bounding box, with y pointing down."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        """The horizontal extent."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The vertical extent."""
        return self.bottom - self.top


class Geometry:
    """The boxes of a formula's symbols. Without boxes, every measurement is None."""

    def __init__(self, boxes: Sequence[Sequence[float]] | None, is_typeset: bool) -> None:
        self.boxes = [] if boxes is None else [Box(*box) for box in boxes]
        self.is_typeset = is_typeset

    def get_box(self, tree: Any) -> Box | None:
        """Return the box around the symbols of a node or a row, or None if it has none."""
        if not self.boxes:
            return None
        if isinstance(tree, Atom):
            return self.boxes[tree.symbol_index]
        boxes = [self.boxes[node.symbol_index] for node in iter_descendants(tree) if isinstance(node, Atom)]
        return Box(*merge_boxes(boxes)) if boxes else None

    def measure_gap(self, first: Any, second: Any) -> float | None:
        """Return the horizontal distance from the end of the subtree `first` to the start of `second`."""
        first_box, second_box = self.get_box(first), self.get_box(second)
        return second_box.left - first_box.right if first_box and second_box else None

    def estimate_font_size(self, atoms: Sequence[Atom]) -> float | None:
        """Return the median size of an em that the heights of `atoms` imply, or None if none has a known height."""
        sizes = sorted(
            self.boxes[atom.symbol_index].height / _HEIGHTS[character]
            for atom in (atoms if self.boxes else ())
            if (character := atom.symbol.unicode or "") in _HEIGHTS
        )
        return sizes[(len(sizes) - 1) // 2] or None if sizes else None
