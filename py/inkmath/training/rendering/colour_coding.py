"""Each symbol of a rendered formula has its own colour, from which the symbol of every pixel is decoded."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ...arrays import Bytes, Indices

_LEVEL_COUNT = 6  # for each of red, green and blue
_LEVEL_STEP = 255 // (_LEVEL_COUNT - 1)
_MIN_ALPHA = 24
_MAX_LEVEL_ERROR = 0.2
MAX_COLOUR_CODED_SYMBOLS = _LEVEL_COUNT**3 - 1


class SharedColour(NamedTuple):
    """Two symbols that an engine sets in one colour: a pair of delimiters, a ligature, or an accent and its base."""

    first: int  # the index of the left or upper symbol, whose colour both have
    second: int
    width_fraction: float | None  # of their joint width, where `second` starts; None if it is under `first`


class ColouredSource(NamedTuple):
    """The input of an engine."""

    source: str
    shared_colours: list[SharedColour]


def encode_colour(symbol_index: int) -> bytes:
    """Return the red, green and blue of a symbol, each from 0 to 255."""
    code = symbol_index + 1
    return bytes(code // _LEVEL_COUNT**power % _LEVEL_COUNT * _LEVEL_STEP for power in (2, 1, 0))


def decode_label_map(coloured: Image.Image, shared_colours: list[SharedColour]) -> Bytes:
    """Return 1 + the symbol index of each pixel of an RGBA image, shape (height, width).

    Pixels that are nearly transparent, or between two colour codes, get 0.
    """
    pixels = np.asarray(coloured).reshape(-1, 4)
    foreground = np.flatnonzero(pixels[:, 3] > _MIN_ALPHA)
    levels = pixels[foreground, :3] / np.float32(_LEVEL_STEP)
    red, green, blue = levels.round().T
    is_exact_code = abs(levels - levels.round()).sum(1) < _MAX_LEVEL_ERROR
    codes = ((red * _LEVEL_COUNT + green) * _LEVEL_COUNT + blue) * is_exact_code
    rows, columns = np.divmod(foreground, coloured.width)
    for first, second, width_fraction in shared_colours:
        members = np.flatnonzero(codes == first + 1)
        if not len(members):
            continue
        if width_fraction is None:
            is_second = rows[members] > _find_accent_bottom(rows[members], pixels[foreground[members], 3])
        else:
            is_second = columns[members] > columns[members].min() + width_fraction * np.ptp(columns[members])
        codes[members[is_second]] = second + 1
    label_map = np.zeros((coloured.height, coloured.width), np.uint8)
    label_map[rows, columns] = codes
    return label_map


def _find_accent_bottom(rows: Indices, alphas: Bytes) -> int:
    """Return the first of the faintest rows in the upper half of an accented letter, given each pixel's row."""
    top = int(rows.min())
    row_maxima = np.zeros(np.ptp(rows) + 2, np.uint8)
    np.maximum.at(row_maxima, rows - top, alphas)
    start = 1 + len(row_maxima) // 12  # the top of the accent is faint too
    return top + start + int(row_maxima[start : max(len(row_maxima) // 2, start + 1)].argmin())
