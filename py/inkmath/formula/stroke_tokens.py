"""Convert strokes to transformer tokens. Training calls these functions on whole batches of formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Points, compute_offsets, concatenate_ranges
from ..features import extract_map_features
from ..ink import resample_strokes
from ..models.relation_transformer import Tokens
from .geometry import compute_boxes

_SAMPLES_PER_STROKE = 16
_GEOMETRY_SAMPLE_INDICES = np.array([0, 2, 4, 6, 9, 11, 13, 15])  # the samples that become `Tokens.points`
STROKE_FEATURE_COUNT = 4 * _SAMPLES_PER_STROKE - 1


class PackedStrokes(NamedTuple):
    """Concatenated strokes, in units of their formula's typical stroke size."""

    points: Points  # (point_count,)
    sizes: Indices  # (stroke_count,): the points in each stroke, at least 1
    order: Floats  # (stroke_count,): increases in writing order
    formula_ids: Indices  # (stroke_count,)


def tokenise_strokes(strokes: PackedStrokes) -> Tokens:
    """Return one token for each stroke. Its features are resampled points, unit tangents and log length."""
    stroke_counts = np.ones_like(strokes.sizes)
    traces = resample_strokes(strokes.points, strokes.sizes, stroke_counts, _SAMPLES_PER_STROKE, smooth=False)
    boxes = compute_boxes(strokes.points, strokes.sizes).astype(np.float32)
    steps = np.diff(traces.points)
    step_lengths = abs(steps)
    tangents = steps / (step_lengths + 1e-4)
    trajectory = np.concatenate([traces.points * 1.5, tangents], 1).view(np.float32)  # x and y interleaved
    log_length = np.log1p(step_lengths.sum(1, keepdims=True))
    features = np.concatenate([trajectory, log_length], 1)
    # The shape of a dot is noise, so the features of very small strokes are attenuated.
    longer_sides = (boxes[:, 2:] - boxes[:, :2]).max(1, keepdims=True)
    features *= np.minimum(longer_sides * 5, 1)
    points = _denormalise_points(traces.points[:, _GEOMETRY_SAMPLE_INDICES], boxes)
    return Tokens(features, boxes, points, strokes.order, strokes.formula_ids)


def tokenise_stroke_segments(strokes: PackedStrokes, segments: Sequence[Sequence[int]]) -> Tokens:
    """Return one token for each segment, a sequence of stroke indices. Its features are direction maps."""
    stroke_indices = np.array([index for segment in segments for index in segment], np.intp)
    stroke_counts = np.array([len(segment) for segment in segments], np.intp)
    segment_offsets = compute_offsets(stroke_counts)
    stroke_sizes = strokes.sizes[stroke_indices]
    stroke_starts = compute_offsets(strokes.sizes)[stroke_indices]
    points = strokes.points[concatenate_ranges(stroke_starts, stroke_sizes)]
    traces = resample_strokes(points, stroke_sizes, stroke_counts)
    boxes = compute_boxes(points, np.add.reduceat(stroke_sizes, segment_offsets)).astype(np.float32)
    return Tokens(
        features=extract_map_features(traces),
        boxes=boxes,
        points=_denormalise_points(traces.points.mean(1, keepdims=True), boxes),
        order=np.minimum.reduceat(strokes.order[stroke_indices], segment_offsets),
        formula_ids=strokes.formula_ids[stroke_indices[segment_offsets]],
    )


def _denormalise_points(points: Points, boxes: Floats) -> Floats:
    """Map `points` (token_count, point_count) from [-1, 1] back into `boxes`, as (token_count, point_count, 2)."""
    half_sides = (boxes[:, 2:] - boxes[:, :2]).max(1)[:, None, None] / 2
    centres = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    coordinates: Floats = np.stack([points.real, points.imag], 2) * half_sides + centres
    return coordinates
