"""Read, clean and resample pen strokes."""

from .preprocess import SAMPLE_COUNT, Traces, preprocess_ink, resample_strokes
from .strokes import Ink, coerce_ink, compute_bounding_box, parse_json_ink

__all__ = [
    "SAMPLE_COUNT",
    "Ink",
    "Traces",
    "coerce_ink",
    "compute_bounding_box",
    "parse_json_ink",
    "preprocess_ink",
    "resample_strokes",
]
