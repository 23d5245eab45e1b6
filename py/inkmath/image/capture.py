"""The grey levels of an image before its ink was separated. Handwriting is traced from them."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bytes
from .filters import average_blocks

_MAX_CAPTURE_PIXELS = 3_200_000  # a 12-megapixel photo is halved


class Capture(NamedTuple):
    """An image with its paper, ruling and lighting."""

    grey: Bytes  # (height, width)
    origin: tuple[float, float] = (0, 0)  # x and y of the top left corner in the original image
    scale: float = 1  # original pixels per pixel of `grey`
    refusal: str | None = None  # why the image cannot be read as type. Handwriting on ruled paper may have one


def choose_capture_reduction(grey: Bytes) -> int:
    """Return the smallest integer factor by which to divide each side, to get within `_MAX_CAPTURE_PIXELS`."""
    return min(math.ceil(math.sqrt(grey.size / _MAX_CAPTURE_PIXELS)), *grey.shape)


def create_capture(grey: Bytes, origin: tuple[float, float], scale: float, refusal: str | None = None) -> Capture:
    """Return a `Capture` with these fields, reduced to at most `_MAX_CAPTURE_PIXELS`."""
    factor = choose_capture_reduction(grey)
    reduced = average_blocks(grey, factor).astype(np.uint8) if factor > 1 else grey
    return Capture(reduced, origin, scale * factor, refusal)
