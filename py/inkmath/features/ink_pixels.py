"""Features of the pixels that may be ink: patches at three scales, and samples along the direction of any ruling."""

import math
from collections.abc import Iterable

import numpy as np

from ..arrays import Bytes, Floats, Indices, Points
from ..image.capture import Capture
from ..image.filters import average_blocks, close, compute_quantile, dilate, subsample
from ..image.strokes import measure_strokes

_STROKE_WIDTH = 3.0  # pixels; the image is reduced by the number of times that its strokes are wider
_MAX_PIXELS = 1_400_000
_MIN_SIDE = 24
_BACKGROUND_RADIUS = 7
_MIN_BACKGROUND_LEVEL = 40  # bounds the amplification of noise in dark regions
_MIN_PAPER_LEVEL = 170  # the median grey level above which the ink is certainly dark
_MIN_DARKNESS = 0.07  # of the darkest ink; lighter pixels are not classified
_MAX_CANDIDATES = 60_000
_DILATION_RADII = (1, 2, 4, 12, 40)
_RAYS = ((5, 1), (10, 1), (18, 1), (32, 2), (56, 2), (100, 4), (180, 4))  # a distance, and its tolerance as a radius
_MARGIN = 16  # the reach of the widest patch
_RULING_ANGLES = np.radians(np.arange(-20, 20.1, 0.5))
_CROSS_RULING_ANGLES = np.radians(np.arange(-6, 6.1, 0.5)) + math.pi / 2
_RULING_SAMPLE_COUNT = 1500
SHAPE_FEATURE_COUNT = 2 * 9**2 + 7**2
PIXEL_FEATURE_COUNT = 7**2 + 2 * 5**2 + 4 * (len(_RAYS) + 1) + len(_DILATION_RADII) + 8


class InkPixels:
    """A capture at the working resolution, with its lighting removed.

    Attributes:
        darkness: Shape (height, width): 0 on the paper, and about 255 on the darkest lines.
        candidates: The flat indices of the pixels that are dark enough to be classified.
        reduction: The factor by which `capture.grey` was reduced.
        ruling_angle: The clockwise angle of the longest near-horizontal lines, in radians.
        ruling_strength: How prominent those lines are: about 0.7 without ruling, and 2.2 on ruled paper.
    """

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        grey = capture.grey
        strokes = measure_strokes(grey)
        stroke_reduction = int(min(strokes.width / _STROKE_WIDTH, min(grey.shape) / _MIN_SIDE))
        self.reduction = min(max(stroke_reduction, math.ceil(math.sqrt(grey.size / _MAX_PIXELS))), *grey.shape)
        levels = average_blocks(grey, self.reduction).astype(np.uint8) if self.reduction > 1 else grey
        if not strokes.is_dark and compute_quantile(subsample(levels), 0.5) < _MIN_PAPER_LEVEL:
            levels = 255 - levels
        self._background = close(levels, _BACKGROUND_RADIUS)
        contrast = (self._background - levels) / np.maximum(self._background, _MIN_BACKGROUND_LEVEL).astype(np.float32)

        median = compute_quantile(subsample(contrast), 0.5)
        ink_contrast = compute_quantile(contrast[contrast >= (contrast.max() + median) / 2], 0.8)
        gain = 255 / max(ink_contrast - median, 0.02)
        noise = (compute_quantile(subsample(contrast), 0.75) - median) * gain / 255
        self.darkness = ((contrast - np.float32(median)) * np.float32(gain)).clip(0, 255).astype(np.uint8)
        self._padded = np.pad(self.darkness, _MARGIN)
        sums = self._padded.astype(np.uint16)
        sums[1:-1] += sums[2:] + sums[:-2]
        sums[:, 1:-1] += sums[:, 2:] + sums[:, :-2]
        self._blurred = (sums // 9).astype(np.uint8)

        strengths = (self.darkness // 2 + self._blurred[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] // 2).ravel()
        threshold = 255 * min(_MIN_DARKNESS + 2.5 * noise, 0.4)
        if np.count_nonzero(strengths > threshold) > _MAX_CANDIDATES:
            threshold = compute_quantile(strengths, 1 - _MAX_CANDIDATES / len(strengths))
        self.candidates = np.flatnonzero(strengths > threshold)

        self._dilated = {0: self._padded}
        for radius in _DILATION_RADII:
            previous_radius = max(self._dilated)
            self._dilated[radius] = dilate(self._dilated[previous_radius], radius - previous_radius)
        sample = self.get_points(self.candidates[:: 1 + len(self.candidates) // _RULING_SAMPLE_COUNT])
        self.ruling_angle, self.ruling_strength = _find_ruling(sample, _RULING_ANGLES)
        self._cross_angle, cross_strength = _find_ruling(sample, self.ruling_angle + _CROSS_RULING_ANGLES)
        self._paper_level = compute_quantile(subsample(self._background), 0.7) + 1
        self._global_features = [min(noise * 10, 2), min(ink_contrast, 1), self.ruling_strength, cross_strength]

    def get_points(self, flat_indices: Indices) -> Points:
        """Return column + i * row for each of `flat_indices`."""
        rows, columns = np.divmod(flat_indices, self.darkness.shape[1])
        points: Points = columns + 1j * rows
        return points

    def _convert_to_padded(self, flat_indices: Indices) -> Indices:
        rows, columns = np.divmod(flat_indices, self.darkness.shape[1])
        padded_indices: Indices = (rows + _MARGIN) * self._padded.shape[1] + columns + _MARGIN
        return padded_indices

    def extract_shape_features(self, flat_indices: Indices) -> Floats:
        """Return patches that show neither the contrast nor the paper, shape (pixel_count, SHAPE_FEATURE_COUNT)."""
        centres = self._convert_to_padded(flat_indices)
        patches = _extract_patches(((self._padded, 9, 1), (self._blurred, 9, 2), (self._blurred, 7, 5)), centres)
        return np.ascontiguousarray((patches * (2 / (self._dilated[12].take(centres) + np.float32(1)))).T)

    def extract_features(self, flat_indices: Indices) -> Floats:
        """Return the features of these pixels, shape (pixel_count, PIXEL_FEATURE_COUNT)."""
        height, width = self.darkness.shape
        rows, columns = np.divmod(flat_indices, width)
        stride = width + 2 * _MARGIN
        centres = self._convert_to_padded(flat_indices)
        patches = _extract_patches(((self._padded, 7, 1), (self._blurred, 5, 3), (self._dilated[4], 5, 8)), centres)
        local_gain = 2 / (self._dilated[4].take(centres) + np.float32(50))
        maxima = np.stack([self._dilated[radius].take(centres) for radius in _DILATION_RADII]) / np.float32(128)

        rays = []
        for angle in (self.ruling_angle, self.ruling_angle + math.pi, self._cross_angle, self._cross_angle + math.pi):
            ray = np.empty((len(_RAYS) + 1, len(centres)), np.float32)
            for index, (distance, radius) in enumerate(_RAYS):
                row_offset, column_offset = round(distance * math.sin(angle)), round(distance * math.cos(angle))
                is_inside = (abs(2 * (rows + row_offset) + 1 - height) < height) & (
                    abs(2 * (columns + column_offset) + 1 - width) < width
                )
                samples = self._dilated[radius].take(centres + row_offset * stride + column_offset, mode="clip")
                # Beyond the image's edge, a line is assumed to continue.
                ray[index] = np.where(is_inside, samples, ray[index - 1] if index else self._padded.take(centres))
            ray[-1] = ray[:-1].min(0)
            rays.append(ray * local_gain)

        positions = [
            self._background.take(flat_indices) / self._paper_level - 1,
            8 / (4 + np.minimum(rows, height - 1 - rows)),
            8 / (4 + np.minimum(columns, width - 1 - columns)),
            local_gain * 50,
        ]
        constants = np.broadcast_to(np.float32(self._global_features)[:, None], (4, len(centres)))
        features = [patches * local_gain, *rays, maxima, np.float32(positions), constants]
        return np.ascontiguousarray(np.concatenate(features).T)


def _extract_patches(grids: Iterable[tuple[Bytes, int, int]], centres: Indices) -> Bytes:
    """Sample each (image, side, step) of `grids` around the flat indices `centres`: (sample_count, pixel_count)."""
    patches = []
    for source, side, step in grids:
        offsets = (np.arange(side) - side // 2) * step
        patches.append(source.take((offsets[:, None] * source.shape[1] + offsets).reshape(-1, 1) + centres))
    return np.concatenate(patches)


def _find_ruling(points: Points, angles: Floats) -> tuple[float, float]:
    """Return the one of `angles` along which `points` have the sharpest projection profile, and its prominence."""
    if not len(points):
        return 0.0, 0.0
    offsets = (points * np.exp(-1j * angles)[:, None]).imag / 1.5  # (angle_count, point_count)
    bins = (offsets - offsets.min(1, keepdims=True)).astype(np.intp)
    bin_count = int(bins.max()) + 4
    bins += np.arange(len(angles))[:, None] * bin_count + 2
    profiles = np.bincount(bins.ravel(), minlength=len(angles) * bin_count).reshape(-1, bin_count)
    sharpness = ((profiles[:, 2:] - profiles[:, :-2]).astype(np.float64) ** 2).sum(1)
    return float(angles[sharpness.argmax()]), math.log(sharpness.max() / sharpness.mean())
