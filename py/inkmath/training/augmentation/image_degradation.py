"""Degrade rendered glyphs as screenshots do: resampling, changes of weight and gamma, and JPEG compression."""

import io
from random import Random

import numpy as np
from PIL import Image, ImageFilter

from ...arrays import Bytes

_FILTERS = (
    Image.Resampling.BOX,
    Image.Resampling.BOX,
    Image.Resampling.HAMMING,
    Image.Resampling.LANCZOS,
    Image.Resampling.BILINEAR,
)


def downsample_rendering(
    intensity: Image.Image, box: tuple[float, float, float, float], size: tuple[int, int], rng: Random
) -> Image.Image:
    """Resize the region `box` of `intensity` to `size` with a random filter, after an occasional dilation."""
    if rng.random() < 0.2:
        intensity = intensity.filter(ImageFilter.BoxBlur(rng.uniform(0.3, 1))).point(lambda value: min(value * 2, 255))
    return intensity.resize(size, rng.choice(_FILTERS), box)


def degrade_image(intensity: Image.Image, rng: Random) -> Bytes:
    """Convert `intensity` to dark-on-light pixels, shape (height, width), with random gamma, contrast and JPEG loss."""
    tone_curve = (np.arange(256) / 255) ** (rng.lognormvariate(-0.08, 0.22) if rng.random() < 0.7 else 1)
    if rng.random() < 0.12:  # hinting sharpens
        tone_curve = ((tone_curve - 0.08) * rng.uniform(1.15, 1.6)).clip(0, 1)
    image = intensity.point(np.round(255 - tone_curve * 255).tolist())
    if rng.random() < 0.25:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=rng.randint(55, 92))
        image = Image.open(file)
    return np.asarray(image)
