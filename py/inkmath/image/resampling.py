"""Rotate and rescale an intensity image."""

import cmath
import math

import numpy as np

from ..arrays import Floats, Indices
from .components import FOREGROUND_THRESHOLD
from .filters import dilate
from .intensity import IntensityImage

_MARGIN = 3  # pixels
_HALF_PIXEL = 0.5 + 0.5j


def resample_image(image: IntensityImage, angle: float = 0, zoom: float = 1) -> IntensityImage:
    """Interpolate bicubically near the ink, and crop to it.

    Args:
        image: It must have foreground pixels.
        angle: The clockwise angle in `image`, in radians, of the direction that becomes horizontal.
        zoom: New pixels per old pixel, from about 0.7 to 2.
    """
    step = cmath.rect(1 / zoom, angle)  # from one new column to the next, in old pixels
    rows, columns = (image.intensity >= FOREGROUND_THRESHOLD).nonzero()
    ink_points = (columns + 1j * rows) / step
    corner = complex(ink_points.real.min() - _MARGIN, ink_points.imag.min() - _MARGIN)
    ink_points -= corner
    shape = [math.ceil(values.max()) + _MARGIN + 1 for values in (ink_points.imag, ink_points.real)]
    is_near_ink = np.zeros(shape, bool)
    is_near_ink[ink_points.imag.round().astype(np.intp), ink_points.real.round().astype(np.intp)] = True
    rows, columns = dilate(is_near_ink, 2).nonzero()

    padding = math.ceil(4 / zoom) + 3
    padded = np.pad(image.intensity, padding)
    sources = (columns + 1j * rows + corner) * step + complex(padding, padding)
    values = np.zeros(len(sources))
    horizontal_taps = _compute_cubic_taps(sources.real)
    for source_rows, row_weights in _compute_cubic_taps(sources.imag):
        for source_columns, column_weights in horizontal_taps:
            values += padded[source_rows, source_columns] * row_weights * column_weights
    intensity = np.zeros(shape, np.uint8)
    intensity[rows, columns] = values.round().clip(0, 255)
    origin = image.map_to_original((corner - _HALF_PIXEL) * step + _HALF_PIXEL)
    return IntensityImage(intensity, (origin.real, origin.imag), image.scale / zoom, image.angle + angle)


def _compute_cubic_taps(positions: Floats) -> list[tuple[Indices, Floats]]:
    """Return the index and the Keys (a = -0.75) weight of each of the four samples around `positions`."""
    taps = []
    for offset in (-1, 0, 1, 2):
        indices = positions.astype(np.intp) + offset
        distances = abs(positions - indices)
        if offset in (0, 1):
            weights = (1.25 * distances - 2.25) * distances**2 + 1
        else:
            weights = -0.75 * (distances - 1) * (distances - 2) ** 2
        taps.append((indices, weights))
    return taps
