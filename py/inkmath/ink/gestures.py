"""Editing gestures: scratch out strokes, or write over a symbol. No model is needed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Floats, Points
from ..errors import InputError
from .config import DEFAULT_GESTURE_CONFIG, GestureConfig, OverwriteConfig, ScratchOutConfig
from .polylines import (
    compute_stroke_boxes,
    count_crossings,
    measure_diagonal,
    measure_hull_distances,
    measure_length,
    resample_polyline,
)
from .strokes import Ink

_STROKE_SAMPLE_COUNT = 24
_GESTURE_SAMPLE_COUNT = 192
_PASS_HYSTERESIS = 0.12  # a pass runs from this fraction of the extent below its middle to as much above
_MIN_BOX_ASPECT = 0.3  # a thinner box is widened to this, so that overlap with a bar is defined
_MAX_NEW_SYMBOL_STROKES = 3
_OUTLINE_SECTOR_COUNT = 12
_OUTLINE_TOLERANCE = 0.08  # the distance from the convex hull within which ink is an outline, in diagonals

type Groups = Sequence[Sequence[int]]


class Gesture(NamedTuple):
    """An edit. After "scratch_out" the caller discards the new stroke, and after "overwrite" keeps it."""

    kind: Literal["scratch_out", "overwrite"]
    strokes: list[int]  # the indices of the strokes to remove


def classify_gesture(
    ink: Ink, new_stroke: Floats, groups: Groups = (), config: GestureConfig = DEFAULT_GESTURE_CONFIG
) -> Gesture | None:
    """Return the gesture that `new_stroke` makes, or None if it is ordinary writing.

    Args:
        ink: The earlier strokes, in writing order.
        new_stroke: Shape (point_count, 2).
        groups: The stroke indices of each recognised symbol. Only these can be overwritten.
        config: The thresholds.
    """
    for group in groups:
        if not all(isinstance(index, int) and 0 <= index < len(ink) for index in group):
            raise InputError(f"groups must hold stroke indices below {len(ink)}, got {list(group)}")
    if not len(new_stroke):
        return None
    boxes = compute_stroke_boxes([*ink, new_stroke])
    nearby_indices = _find_intersecting_boxes(boxes[:-1], boxes[-1])
    if not nearby_indices or _is_dot(boxes, config.min_relative_size):
        return None
    new_polyline = resample_polyline(new_stroke, _GESTURE_SAMPLE_COUNT)
    if _is_scribble(new_polyline, config.scratch_out):
        nearby = {index: resample_polyline(ink[index], _STROKE_SAMPLE_COUNT) for index in nearby_indices}
        if indices := _find_scratched_strokes(new_polyline, nearby, groups, config.scratch_out):
            is_fill = _is_fill(
                new_polyline, [nearby[index] for index in indices if index in nearby], config.scratch_out
            )
            return None if is_fill else Gesture("scratch_out", indices)
    nearby_groups = [group for group in groups if not set(group).isdisjoint(nearby_indices)]
    indices = _find_overwritten_strokes([*ink, new_stroke], boxes, nearby_groups, config.overwrite)
    return Gesture("overwrite", indices) if indices else None


def _find_intersecting_boxes(boxes: Floats, box: Floats) -> list[int]:
    is_intersecting = ((boxes[:, :2] <= box[2:]) & (boxes[:, 2:] >= box[:2])).all(1)
    indices: list[int] = np.flatnonzero(is_intersecting).tolist()
    return indices


def _align_with_principal_axis(polyline: Points) -> Points:
    """Centre `polyline`, and rotate it so that its major axis is x."""
    centred = polyline - polyline.mean()
    aligned: Points = centred * np.exp(-0.5j * np.angle((centred * centred).sum()))
    return aligned


def _measure_thickness(polyline: Points) -> float:
    """Return the minor extent over the major: 0 for a straight line, and 1 for a circle."""
    aligned = _align_with_principal_axis(polyline)
    return float(np.ptp(aligned.imag) / (np.ptp(aligned.real) or np.inf))


def _count_passes(polyline: Points) -> int:
    """Return the largest number of times that `polyline` traverses its extent along x, y or a principal axis."""
    aligned = _align_with_principal_axis(polyline)
    pass_counts = []
    for projection in (polyline.real, polyline.imag, aligned.real, aligned.imag):
        extent = np.ptp(projection)
        offsets = projection - (projection.min() + extent / 2)
        sides = np.sign(offsets[abs(offsets) > _PASS_HYSTERESIS * extent])
        pass_counts.append(int((sides[1:] != sides[:-1]).sum()))
    return max(pass_counts)


def _is_dot(boxes: Floats, min_relative_size: float) -> bool:
    """Return whether the last of `boxes`, shape (stroke_count, 4), is much smaller than the median of the others."""
    diagonals = np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T)
    others = np.sort(diagonals[np.isfinite(diagonals)][:-1])
    return bool(diagonals[-1] <= min_relative_size * others[len(others) // 2])


def _is_scribble(polyline: Points, config: ScratchOutConfig) -> bool:
    is_long = measure_length(polyline) >= config.min_length_ratio * measure_diagonal(polyline)
    return is_long and _count_passes(polyline) >= config.min_pass_count


def _find_scratched_strokes(
    scribble: Points, nearby: dict[int, Points], groups: Groups, config: ScratchOutConfig
) -> list[int]:
    """Return the strokes that `scribble` covers. A symbol that is mostly covered goes whole, with its dots."""
    distances = measure_hull_distances(np.array(list(nearby.values())), scribble)
    covered_fractions = (distances <= config.hull_margin * measure_diagonal(scribble)).mean(1)
    covered = {
        index
        for index, fraction in zip(nearby, covered_fractions, strict=True)
        if fraction >= config.min_covered_fraction
    }
    if not covered or not _is_deliberate(scribble, [nearby[index] for index in covered], config):
        return []
    covered_groups = [group for group in groups if 2 * len(covered.intersection(group)) >= len(group)]
    return sorted(covered.union(*covered_groups))


def _is_deliberate(scribble: Points, covered: Sequence[Points], config: ScratchOutConfig) -> bool:
    """The fewer passes `scribble` has, the more evidence it needs: the bowls of a B are four passes over its stem."""
    pass_count = _count_passes(scribble)
    if pass_count >= config.dense_pass_count:
        return True
    crossing_count = sum(count_crossings(scribble, polyline) for polyline in covered)
    if pass_count > config.min_pass_count:
        return crossing_count > 0
    xs = np.concatenate(covered).real
    offset = abs(xs.min() + xs.max() - scribble.real.min() - scribble.real.max())
    is_centred = bool(offset <= config.max_centre_offset * np.ptp(scribble.real))
    return is_centred and crossing_count >= config.min_crossing_count


def _is_closed_outline(polylines: Sequence[Points]) -> bool:
    """Return whether the ink follows its own convex hull all the way round, as a circle or a square does."""
    points = np.concatenate(polylines)
    is_on_hull = measure_hull_distances(points, points) >= -_OUTLINE_TOLERANCE * measure_diagonal(points)
    offsets = points[is_on_hull] - points.mean()
    sectors = (np.angle(offsets) / (2 * np.pi) % 1 * _OUTLINE_SECTOR_COUNT).astype(np.intp)
    return len(set(sectors.tolist())) >= _OUTLINE_SECTOR_COUNT - 1


def _is_fill(scribble: Points, covered: Sequence[Points], config: ScratchOutConfig) -> bool:
    """Return whether `scribble` shades the inside of an outline, as in a black square."""
    points = np.concatenate(covered)
    is_inside = measure_hull_distances(scribble, points) <= config.hull_margin * measure_diagonal(points)
    return bool(is_inside.mean() >= config.min_fill_fraction) and _is_closed_outline(covered)


def _merge_boxes(boxes: Floats) -> Floats:
    """Return the box around `boxes`, shape (count, 4), widened to at least `_MIN_BOX_ASPECT`."""
    low, high = np.fmin.reduce(boxes[:, :2]), np.fmax.reduce(boxes[:, 2:])
    size = high - low
    padding = np.maximum(_MIN_BOX_ASPECT * size.max() - size, 0) / 2
    return np.concatenate([low - padding, high + padding])


def _compute_overlap(first: Floats, second: Floats) -> float:
    """Return the intersection over union of two boxes."""
    low = np.maximum(first[:2], second[:2])
    high = np.minimum(first[2:], second[2:])
    intersection = (high - low).clip(0).prod()
    union = (first[2:] - first[:2]).prod() + (second[2:] - second[:2]).prod() - intersection
    return float(intersection / union) if union > 0 else 0.0


def _find_overwritten_strokes(ink: Ink, boxes: Floats, groups: Groups, config: OverwriteConfig) -> list[int]:
    """Return the strokes of the symbol that the last stroke of `ink` is written over, if any."""
    last_index = len(ink) - 1
    best_overlap, best_indices = 0.0, []
    for group in groups:
        old_indices, new_indices = _split_by_writing_order(group, boxes)
        overlap = _compute_overlap(_merge_boxes(boxes[old_indices]), _merge_boxes(boxes[new_indices]))
        is_latest = old_indices[-1] == last_index - 1
        if overlap < max(config.min_latest_overlap if is_latest else config.min_overlap, best_overlap):
            continue
        old = [resample_polyline(ink[index], _STROKE_SAMPLE_COUNT) for index in old_indices if len(ink[index])]
        new = [resample_polyline(ink[index], _STROKE_SAMPLE_COUNT) for index in new_indices]
        if _replaces_symbol(old, new, is_latest, config):
            best_overlap, best_indices = overlap, old_indices
    return best_indices


def _split_by_writing_order(group: Sequence[int], boxes: Floats) -> tuple[list[int], list[int]]:
    """Return the strokes of the old symbol in `group`, and the latest strokes, which may be a new symbol over it.

    The recogniser may already have merged the first strokes of the new symbol into `group`. They are told apart by
    the strokes that were written elsewhere in between.
    """
    last_index = len(boxes) - 1
    group_box = _merge_boxes(boxes[list(group)])
    first_new_index = last_index
    while first_new_index > 0 and _find_intersecting_boxes(boxes[first_new_index - 1, None], group_box):
        first_new_index -= 1
    old_indices = sorted(index for index in group if index < first_new_index)
    if old_indices and last_index - first_new_index < _MAX_NEW_SYMBOL_STROKES:
        return old_indices, list(range(first_new_index, last_index + 1))
    return sorted(group), [last_index]


def _replaces_symbol(old: Sequence[Points], new: Sequence[Points], is_latest: bool, config: OverwriteConfig) -> bool:
    """Distinguish a new symbol from a retrace, and from a cross bar, a radical or a ring added to the `old` one."""
    new_points, old_points = np.concatenate(new), np.concatenate(old)
    thickness = _measure_thickness(new_points)
    if is_latest:
        is_ring = max(map(_measure_thickness, old)) < config.min_thickness and _is_closed_outline(new)  # as in ⊕
        if thickness < config.min_latest_thickness or is_ring:
            return False
    elif thickness < config.min_thickness:
        return False
    if not any(count_crossings(new_polyline, old_polyline) for new_polyline in new for old_polyline in old):
        return False
    distances = abs(new_points[:, None] - old_points).min(1)
    return bool(distances.mean() > config.retrace_tolerance * measure_diagonal(old_points))
