"""Give 1-bit and defocused images the antialiased edges that the models were trained on."""

import numpy as np

from ..arrays import Bytes
from .components import FOREGROUND_THRESHOLD
from .config import RestorationConfig
from .filters import blur, compute_quantile


def is_binary(intensity: Bytes) -> bool:
    """Return whether `intensity`, shape (height, width), has almost no intermediate levels."""
    foreground_count = np.count_nonzero(intensity >= FOREGROUND_THRESHOLD)
    return bool(np.count_nonzero(intensity > 255 - FOREGROUND_THRESHOLD) > 0.98 * foreground_count)


def smooth_binary_image(intensity: Bytes, config: RestorationConfig) -> Bytes:
    """Blur slightly, which also bridges the gaps that thresholding leaves in hairlines."""
    smoothed = blur(intensity, config.binary_sigma)
    return (smoothed * (255.5 * config.binary_gain / smoothed.max())).clip(0, 255).astype(np.uint8)


def measure_steepness(intensity: Bytes) -> float:
    """Return the change between adjacent pixels at the steepest edges, over the intensity of the strongest ink."""
    levels = intensity.astype(np.int16)
    is_foreground = levels[:-1, :-1] >= FOREGROUND_THRESHOLD
    if not is_foreground.any():
        return 1.0
    differences = np.maximum(abs(levels[1:, :-1] - levels[:-1, :-1]), abs(levels[:-1, 1:] - levels[:-1, :-1]))
    return compute_quantile(differences[is_foreground], 0.95) / compute_quantile(levels[:-1, :-1][is_foreground], 0.95)


def sharpen_blurred_image(intensity: Bytes, steepness: float, config: RestorationConfig) -> Bytes:
    """Apply an unsharp mask whose radius is inversely proportional to `steepness`."""
    sigma = config.sharpening_radius / max(steepness, 0.1)
    sharpened = intensity + config.sharpening_amount * (intensity - blur(intensity, sigma))
    ink_level = compute_quantile(sharpened[sharpened >= sharpened.max() / 2], 0.9)
    restored: Bytes = (sharpened * (255.5 / ink_level)).clip(0, 255).astype(np.uint8)
    return restored
