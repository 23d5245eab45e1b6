"""The ink of an image, and its position in the original."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Floats
from .capture import Capture


class IntensityImage(NamedTuple):
    """The ink of an image, cropped to its bounding box and a narrow margin."""

    intensity: Bytes  # (height, width): 0 is the background, 255 full ink
    origin: tuple[float, float] = (0, 0)  # x and y of the top left corner in the original image
    scale: float = 1  # original pixels per pixel of `intensity`
    angle: float = 0  # radians by which the rows are rotated clockwise in the original image
    capture: Capture | None = None  # what the ink was separated from, unless the image was reduced or stored

    def downsample_to(self, max_side: int) -> IntensityImage:
        """Downsample by the smallest integer factor that leaves no side longer than `max_side` pixels."""
        return self.downsample(math.ceil(max(self.intensity.shape) / max_side))

    def downsample(self, factor: int) -> IntensityImage:
        """Sum blocks of `factor` by `factor` pixels, and rescale so that the maximum is 255."""
        if factor < 2:
            return self
        sums: Any = self.intensity
        for axis in (1, 0):
            sums = np.add.reduceat(sums, np.arange(0, sums.shape[axis], factor), axis, np.uint32)
        intensity = (sums * (255.5 / sums.max())).astype(np.uint8)
        return self._replace(intensity=intensity, scale=self.scale * factor, capture=None)

    def to_float(self) -> Floats:
        """Return the intensity as float32 from 0 to 1, shape (height, width)."""
        return np.multiply(self.intensity, 1 / 255, dtype=np.float32)

    def map_to_original(self, points: Any) -> Any:
        """Convert `points`, each x + iy in pixels of `intensity`, to the original image's pixels."""
        return points * cmath.rect(self.scale, self.angle) + complex(*self.origin)

    def estimate_stroke_width(self) -> float:
        """Return twice the foreground's area over its perimeter, in pixels."""
        is_foreground = self.intensity > 127
        horizontal_edges = np.count_nonzero(is_foreground[1:] != is_foreground[:-1])
        vertical_edges = np.count_nonzero(is_foreground[:, 1:] != is_foreground[:, :-1])
        return float(2 * np.count_nonzero(is_foreground) / (horizontal_edges + vertical_edges + 4))
