"""Features that distinguish one symbol from several: the layout of the primitives, and the classifier's confidence."""

from collections.abc import Sequence
from math import log

import numpy as np

from ..arrays import Floats, merge_boxes, softmax
from ..image import IntensityImage
from ..image.components import collect_components, find_foreground_pixels, label_components

_MAX_IMAGE_SIDE = 256  # pixels; bounds the cost of labelling connected components
_MIN_SIZE = 0.03  # as a fraction of the input's longer side; keeps ratios finite for dots and bars
_MIN_PROBABILITY = 1e-4

type Box = Sequence[float]


def compute_component_boxes(image: IntensityImage) -> Floats:
    """Return the box of each connected component, shape (component_count, 4), in the pixels of a reduced image."""
    pixels = find_foreground_pixels(image.downsample_to(_MAX_IMAGE_SIDE).intensity)
    components = collect_components(pixels, label_components(pixels, pixels.neighbours >= 0))
    rows, columns = pixels.get_coordinates()
    coordinates = np.stack([columns, rows], 1)
    boxes = [[*coordinates[indices].min(0), *coordinates[indices].max(0) + 1] for indices in components]
    return np.array(boxes, np.float64).reshape(-1, 4)


def extract_layout_features(boxes: Sequence[Box]) -> list[float]:
    """Return features of the primitives' `boxes`, each (x0, y0, x1, y1), that do not depend on position or scale.

    An input has few primitives, so plain Python is faster here than NumPy.
    """
    left, top, right, bottom = merge_boxes(boxes)
    scale = max(right - left, bottom - top) or 1.0
    boxes = [
        [(x0 - left) / scale, (y0 - top) / scale, (x1 - left) / scale, (y1 - top) / scale] for x0, y0, x1, y1 in boxes
    ]
    width = (right - left) / scale + _MIN_SIZE
    height = (bottom - top) / scale + _MIN_SIZE
    sizes = sorted(max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes)
    transposed_boxes = [[y0, x0, y1, x1] for x0, y0, x1, y1 in boxes]
    return [
        log(len(boxes)),
        log(width / height),
        sizes[-1],
        sizes[len(sizes) // 2],
        sum(sizes) / len(sizes),
        *_describe_columns(boxes, width, height),
        *_describe_columns(transposed_boxes, height, width),
    ]


def _describe_columns(boxes: Sequence[Box], width: float, height: float) -> list[float]:
    """Describe the clusters that horizontal gaps separate, and compare the first cluster with the last."""
    boxes = sorted(boxes, key=tuple)
    columns = [boxes[0]]
    gaps = []
    for box in boxes[1:]:
        gaps.append(box[0] - columns[-1][2])
        columns.append(box if gaps[-1] > 0 else merge_boxes([columns.pop(), box]))
    first, last = columns[0], columns[-1]
    return [
        log(len(columns)),
        max(gaps, default=-width) / width,
        max(box[2] - box[0] for box in boxes) / width,
        (first[2] - first[0]) / width,
        (last[2] - last[0]) / width,
        (first[3] - first[1]) / height,
        (last[3] - last[1]) / height,
        (last[1] + last[3] - first[1] - first[3]) / height,
    ]


def extract_confidence_features(logits: Floats, junk_index: int | None) -> Floats:
    """Summarise the symbol classifier's `logits`, shape (input_count, class_count), as shape (input_count, 3).

    The columns are the log probability of the junk class, which is at `junk_index` if the classifier has one, and
    the largest probability and the entropy among the other classes.
    """
    junk_probabilities: Floats = np.zeros(len(logits))
    if junk_index is not None:
        junk_probabilities = softmax(logits)[:, junk_index]
        logits = np.delete(logits, junk_index, 1)
    probabilities = softmax(logits)
    entropies = -(probabilities * np.log(probabilities)).sum(1)
    return np.stack([np.log(junk_probabilities + _MIN_PROBABILITY), probabilities.max(1), entropies], 1)
