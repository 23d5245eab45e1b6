"""Feature extractors for ink and glyph images. Training and inference call the same code."""

from .davila import extract_davila_features
from .direction_maps import extract_map_features

INK_FEATURE_EXTRACTORS = {"default": extract_map_features, "davila": extract_davila_features}
"""By the name in a model header's `features`."""

__all__ = ["INK_FEATURE_EXTRACTORS", "extract_davila_features", "extract_map_features"]
