"""Normalise captured images, and threshold pixels into glyphs and outline points."""

from .intensity import IntensityImage
from .normalisation import extract_intensity

__all__ = ["IntensityImage", "extract_intensity"]
