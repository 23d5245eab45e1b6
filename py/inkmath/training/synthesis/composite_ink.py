"""Synthetic drawings assembled from real drawings of other symbols: function names, and common allographs.

Open datasets have few writers of the commonest symbols, such as `=`, and no function names.
"""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from ...datasets.ink_dataset import Sample
from ...ink import Ink
from .formula_graph import Box
from .handwriting_labels import FUNCTION_LABELS, get_handwriting_label
from .handwriting_style import HandwritingStyle

_SAMPLES_PER_FUNCTION = 400
_SAMPLES_PER_ALLOGRAPH = 40
_MAX_LETTER_WIDTH = 0.75  # em
_MAX_LIGATURE_LENGTH = 0.6  # em; the pen is lifted across a longer gap
_GAP_RANGE = (-0.04, 0.2)  # em
_EDGE_DEVIATION = 0.45  # of each edge of a component's box, in the units of `_ALLOGRAPHS`
_MAX_LINE_THICKNESS = 0.25  # relative to its length

# Each allograph is a label and its components in writing order, with their boxes on a grid of about 10 by 10.
# A box without width or height keeps the drawing's aspect ratio, and one whose right is less than its left mirrors it.
_ALLOGRAPHS: list[tuple[str, list[tuple[str, Box]]]] = [
    ("=", [("-", (0, 0, 10, 0)), ("-", (0, 4, 10, 4))]),
    ("=", [("-", (0, 0, 6, 0)), ("-", (0, 5, 7, 5))]),
    ("+", [("-", (0, 5, 10, 5)), ("|", (5, 0, 5, 10))]),
    ("+", [("|", (4, 0, 4, 10)), ("-", (0, 5, 9, 5))]),
    ("(", [("c", (0, 0, 3, 10))]),
    ("(", [("\\subset", (0, 0, 3, 10))]),
    ("(", [(")", (3, 0, 0, 10))]),
    (")", [("c", (3, 0, 0, 10))]),
    (")", [("(", (3, 0, 0, 10))]),
    (",", [(")", (0, 0, 4, 10))]),
    (",", [("/", (0, 0, 4, 10))]),
    ("<", [("\\langle", (0, 0, 10, 9))]),
    (">", [("\\rangle", (0, 0, 10, 9))]),
    ("!", [("|", (1, 0, 1, 7)), ("\\cdot", (0.6, 10, 1.4, 10))]),
    ("?", [("\\supset", (0, 0, 5, 7)), ("\\cdot", (1, 10, 2, 10))]),
    ("1", [("/", (0, 0, 3, 10))]),
    ("1", [("\\wedge", (0, 0, 4, 10))]),
    ("4", [("L", (0, 0, 8, 6)), ("|", (5, 1, 5, 10))]),
    ("7", [("7", (0, 0, 6, 10)), ("-", (1, 5, 7, 5))]),
    ("b", [("|", (0, 0, 0, 10)), ("\\supset", (0, 5, 5, 10))]),
    ("d", [("c", (0, 5, 5, 10)), ("|", (5, 0, 5, 10))]),
    ("f", [("\\int", (0, 0, 5, 10)), ("-", (0, 4, 5, 4))]),
    ("i", [("\\iota", (0, 4, 2, 10)), ("\\cdot", (0.5, 0, 1.5, 0))]),
    ("i", [("|", (1, 4, 1, 10)), ("o", (0, 0, 2, 2))]),
    ("k", [("|", (0, 0, 0, 10)), ("<", (0, 4, 5, 10))]),
    ("n", [("\\cap", (0, 0, 8, 10))]),
    ("p", [("|", (0, 0, 0, 10)), ("\\supset", (0, 0, 5, 5))]),
    ("q", [("9", (0, 0, 5, 10)), ("-", (2, 7, 7, 7))]),
    ("t", [("\\iota", (2, 0, 6, 10)), ("-", (0, 3, 6, 3))]),
    ("x", [(")", (0, 0, 5, 10)), ("(", (5, 0, 10, 10))]),
    ("x", [("\\supset", (0, 0, 5, 9)), ("c", (5, 0, 11, 9))]),
    ("x", [("c", (5, 0, 0, 9)), ("c", (5, 0, 11, 9))]),
    ("x", [("\\sim", (0, 0, 10, 9)), ("/", (1, 0, 9, 10))]),
    ("x", [("\\setminus", (0, 0, 9, 10)), ("/", (0, 0, 9, 10))]),
    ("y", [("\\setminus", (0, 0, 3, 5)), ("/", (0, 0, 6, 10))]),
    ("z", [("z", (0, 0, 9, 10)), ("-", (1, 5, 8, 5))]),
    ("\\pi", [("|", (3, 1, 3, 9)), ("\\iota", (7, 1, 9, 9)), ("-", (0, 1, 11, 1))]),
    ("\\rightarrow", [("-", (0, 2, 10, 2)), (">", (7, 0, 10, 4))]),
    ("\\ldots", [("\\cdot", (0, 0, 0.8, 0)), ("\\cdot", (8, 0, 8.8, 0)), ("\\cdot", (16, 0, 16.8, 0))]),
]


def synthesise_composite_samples(samples: Sequence[Sample], rng: Random) -> list[Sample]:
    """Return drawings of those function names and allographs whose components all occur in `samples`."""
    inks_by_label = defaultdict(list)
    for sample in samples:
        inks_by_label[get_handwriting_label(sample.label)].append(sample.ink)
    drawings = []
    for label in FUNCTION_LABELS:
        letters = label.removeprefix("\\")
        for _ in range(_SAMPLES_PER_FUNCTION * all(letter in inks_by_label for letter in letters)):
            inks = [rng.choice(inks_by_label[letter]) for letter in letters]
            drawings.append((_assemble_word(letters, inks, rng), label))
    for label, components in _ALLOGRAPHS:
        for _ in range(_SAMPLES_PER_ALLOGRAPH * all(name in inks_by_label for name, _ in components)):
            inks = [_fit_ink(rng.choice(inks_by_label[name]), _jitter_box(box, rng)) for name, box in components]
            drawings.append(([stroke for ink in inks for stroke in ink], label))
    return [Sample(ink, label, "", "synthetic") for ink, label in drawings]


def _assemble_word(letters: str, inks: Sequence[Ink], rng: Random) -> Ink:
    """Write the letters in a row, in a style from printed to cursive."""
    style = HandwritingStyle(rng)
    ligature_probability = rng.choice([0, 0.5, 0.95])
    strokes: list[np.ndarray] = []
    late_strokes: list[np.ndarray] = []  # the dot of a joined "i" is added after the word
    left = 0.0
    for letter, ink in zip(letters, inks, strict=True):
        height, centre_y = style.sample_glyph(letter)
        ink_width, ink_height = np.ptp(np.concatenate(ink), axis=0) + 1e-9
        right = left + min(height * ink_width / ink_height, _MAX_LETTER_WIDTH)
        first, *others = _fit_ink(ink, (left, centre_y - height / 2, right, centre_y + height / 2))
        left = right + rng.uniform(*_GAP_RANGE)
        is_near = bool(strokes) and np.hypot(*(first[0] - strokes[-1][-1])) < _MAX_LIGATURE_LENGTH
        if is_near and rng.random() < ligature_probability:
            first = np.concatenate([strokes.pop(), first])
        strokes.append(first)
        (late_strokes if letter == "i" and ligature_probability else strokes).extend(others)
    return strokes + late_strokes


def _jitter_box(box: Box, rng: Random) -> Box:
    """Move each edge at random. Edges that coincide move together."""
    xs, ys = ({edge: edge + rng.gauss(0, _EDGE_DEVIATION) for edge in edges} for edges in (box[::2], box[1::2]))
    return xs[box[0]], ys[box[1]], xs[box[2]], ys[box[3]]


def _fit_ink(ink: Ink, box: Box) -> list[np.ndarray]:
    """Stretch `ink` into `box`. Along an axis where `box` has no extent, it is scaled as along the other."""
    points = np.concatenate(ink)
    extent = np.ptp(points, axis=0) + 1e-9
    size = np.subtract(box[2:], box[:2])
    thickness = abs(size[::-1]) * np.minimum(extent / extent[::-1], _MAX_LINE_THICKNESS)
    scale = np.where(size == 0, thickness, size) / extent
    centre = points.min(0) + extent / 2
    return [(stroke - centre) * scale + np.add(box[:2], box[2:]) / 2 for stroke in ink if len(stroke)]
