"""Array type aliases, and the array operations that several packages share."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Points = NDArray[np.complexfloating[Any, Any]]  # x + iy, with y down
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]


def compute_offsets(sizes: Indices) -> Indices:
    """Return the start of each range when ranges of these `sizes` are concatenated: the exclusive prefix sum."""
    offsets: Indices = sizes.cumsum() - sizes
    return offsets


def concatenate_ranges(starts: Indices, sizes: Indices) -> Indices:
    """Return the concatenation of `range(start, start + size)` for each start and size."""
    indices: Indices = np.arange(sizes.sum()) + (starts - compute_offsets(sizes)).repeat(sizes)
    return indices


def merge_boxes[Number: float](boxes: Iterable[Sequence[Number]]) -> tuple[Number, Number, Number, Number]:
    """Return the bounding box of a few (x0, y0, x1, y1) boxes, for which plain Python is faster than NumPy."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def iter_batch_slices(count: int, batch_size: int) -> Iterator[slice]:
    """Yield consecutive slices of at most `batch_size` elements that cover `count` elements."""
    for start in range(0, count, batch_size):
        yield slice(start, start + batch_size)


def dot_rows(left: Any, right: Any) -> Any:
    """Multiply `left` (..., m, k) by the transpose of `right` (..., n, k), giving (..., m, n)."""
    if sys.platform == "emscripten":  # Pyodide has no BLAS, and only einsum's loop uses SIMD
        return np.einsum("...mk,...nk->...mn", left, right)
    return left @ right.swapaxes(-1, -2)


def softmax(logits: Floats, min_logit: float = -70) -> Floats:
    """Return probabilities along the last axis, for NumPy or JAX arrays.

    Logits relative to the maximum are clipped at `min_logit`, because denormal numbers are slow.
    """
    xp = logits.__array_namespace__()
    shifted = logits - logits.max(-1, keepdims=True)
    probabilities: Floats = xp.exp(xp.maximum(shifted, min_logit))
    probabilities /= probabilities.sum(-1, keepdims=True)
    return probabilities


def log_softmax(logits: Floats) -> Floats:
    """Return log probabilities along the last axis."""
    shifted = logits - logits.max(-1, keepdims=True)
    log_probs: Floats = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return log_probs


def select_top_k(scores: Floats, count: int) -> Indices:
    """Return the indices of the `count` largest 1-D `scores` in descending order. Ties keep index order."""
    count = min(count, len(scores))
    threshold = np.partition(scores, -count)[-count]
    indices = np.flatnonzero(scores >= threshold)
    order = (-scores[indices]).argsort(kind="stable")
    return indices[order[:count]]
