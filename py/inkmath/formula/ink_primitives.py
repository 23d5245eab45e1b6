"""The `Primitives` of a handwritten formula."""

from collections.abc import Sequence

import numpy as np

from ..ink import Ink
from ..limits import MAX_FORMULA_PRIMITIVES, check_limit
from ..models.relation_transformer import Tokens
from .geometry import compute_boxes, estimate_typical_size
from .segmentation import Segment
from .stroke_tokens import PackedStrokes, tokenise_stroke_segments, tokenise_strokes


class InkPrimitives:
    """The non-empty strokes of `ink`. `ids` holds their indices in it."""

    def __init__(self, ink: Ink) -> None:
        self.ids = [index for index, stroke in enumerate(ink) if len(stroke)]
        check_limit(len(self.ids), MAX_FORMULA_PRIMITIVES, "strokes in a formula")
        self._ink = [ink[index] for index in self.ids]
        points = np.concatenate(self._ink) @ [1, 1j]
        sizes = np.array([len(stroke) for stroke in self._ink])
        self.boxes = self.upright_boxes = compute_boxes(points, sizes)
        self._strokes = PackedStrokes(
            points=(points - points[0]) / estimate_typical_size(self.boxes),
            sizes=sizes,
            order=np.arange(len(sizes), dtype=np.float32),
            formula_ids=np.zeros_like(sizes),
        )

    def tokenise_primitives(self) -> Tokens:
        """Return one token for each stroke."""
        return tokenise_strokes(self._strokes)

    def tokenise_segments(self, segments: Sequence[Segment]) -> Tokens:
        """Return one token for each segment."""
        return tokenise_stroke_segments(self._strokes, segments)

    def extract_inputs(self, segments: Sequence[Segment]) -> list[Ink]:
        """Return each segment's strokes."""
        return [[self._ink[index] for index in segment] for segment in segments]
