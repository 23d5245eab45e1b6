"""Find the connected components that are no part of the formula: edge fragments, frames and speckles."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bytes, Floats, Indices, Mask, compute_offsets
from .components import (
    FOREGROUND_THRESHOLD,
    ForegroundPixels,
    collect_components,
    find_foreground_pixels,
    label_components,
)
from .config import ClutterConfig
from .filters import compute_quantile, dilate

MAX_CLUTTER_COMPONENTS = 2000  # the gaps between all pairs are computed
_MIN_LINE_FRAGMENT_COUNT = 4
MIN_BAR_ASPECT_RATIO = 4
_MAX_GLYPH_COMPONENTS = 4
_MAX_SLIVER_DEPTH = 2.5  # pixels


class Components(NamedTuple):
    """The connected components of an intensity image."""

    foreground: ForegroundPixels
    pixel_indices: list[Indices]  # into `foreground`, for each component
    boxes: Indices  # (component_count, 4): x0, y0, x1, y1, with x1 and y1 exclusive
    masses: Floats  # (component_count,): in pixels of full ink
    peak_intensities: Floats  # (component_count,): from 0 to 1

    def get_sides(self) -> Indices:
        """Return the width and the height of each box, shape (component_count, 2)."""
        return self.boxes[:, 2:] - self.boxes[:, :2]

    def get_coordinates(self, selection: Mask) -> tuple[Indices, Indices]:
        """Return the rows and the columns of the pixels of the selected components, of which there must be one."""
        indices = np.concatenate([self.pixel_indices[index] for index in np.flatnonzero(selection)])
        rows, columns = self.foreground.get_coordinates()
        return rows[indices], columns[indices]

    def estimate_glyph_size(self, selection: Mask) -> float:
        """Return the median longer side of the selected components, without those as light as a dot."""
        masses = np.sort(self.masses[selection])
        cumulative_masses = masses.cumsum()
        min_glyph_mass = masses[cumulative_masses.searchsorted(cumulative_masses[-1] / 10)] / 2
        return compute_quantile(self.get_sides().max(1)[selection & (self.masses >= min_glyph_mass)], 0.5)

    def compute_gaps(self) -> Floats:
        """Return the horizontal and vertical gap of each pair of boxes, negative for an overlap: (2, count, count)."""
        starts, stops = self.boxes[:, :2].T.astype(np.float32), self.boxes[:, 2:].T.astype(np.float32)
        directed_gaps = starts[:, :, None] - stops[:, None]
        gaps: Floats = np.maximum(directed_gaps, directed_gaps.swapaxes(1, 2))
        return gaps


def find_components(intensity: Bytes) -> Components:
    """Label and measure the components of `intensity`, shape (height, width)."""
    foreground = find_foreground_pixels(intensity)
    pixel_indices = collect_components(foreground, label_components(foreground, foreground.neighbours >= 0))
    return measure_components(foreground, pixel_indices)


def measure_components(foreground: ForegroundPixels, pixel_indices: list[Indices]) -> Components:
    """Measure the components that `collect_components` returned."""
    if not pixel_indices:
        return Components(foreground, [], np.zeros((0, 4), np.intp), np.zeros(0), np.zeros(0))
    indices = np.concatenate(pixel_indices)
    offsets = compute_offsets(np.array([len(component) for component in pixel_indices]))
    points = np.stack(foreground.get_coordinates()[::-1], 1)[indices]
    boxes = np.concatenate([np.minimum.reduceat(points, offsets), np.maximum.reduceat(points, offsets) + 1], 1)
    intensities = foreground.get_intensities()[indices] / 255
    masses, peak_intensities = np.add.reduceat(intensities, offsets), np.maximum.reduceat(intensities, offsets)
    return Components(foreground, pixel_indices, boxes, masses, peak_intensities)


def erase_components(intensity: Bytes, components: Components, selection: Mask) -> Bytes:
    """Return `intensity` without the selected components and their faint outlines, stretched to a maximum of 255."""
    is_erased = np.zeros(intensity.shape, bool)
    is_erased[components.get_coordinates(selection)] = True
    is_erased |= dilate(is_erased, 1) & (intensity < FOREGROUND_THRESHOLD)
    remainder = intensity * ~is_erased
    stretched: Bytes = (remainder * np.float32(255.5 / remainder.max())).astype(np.uint8)
    return stretched


def find_edge_fragments(components: Components, shape: tuple[int, ...], config: ClutterConfig) -> Mask:
    """Select what the crop cut from neighbouring lines and panels, but not the glyphs that a tight crop touches.

    Args:
        components: Those of the uncropped image.
        shape: Its height and width.
        config: The thresholds.
    """
    height, width = shape
    x0, y0, x1, y1 = components.boxes.T
    touches = np.array([y0 == 0, y1 == height, x0 == 0, x1 == width])  # (edge, component)
    is_interior = ~touches.any(0)
    is_fragment = np.zeros(len(x0), bool)
    is_tight_glyph = touches.any(1).sum() >= 3 and len(x0) <= _MAX_GLYPH_COMPONENTS
    if is_tight_glyph or not is_interior.any():
        return is_fragment
    glyph_size = max(components.estimate_glyph_size(selection) for selection in (is_interior, ~is_fragment))
    depths = np.array([y1, height - y0, x1, width - x0]) / glyph_size  # from the edge to the far side of the box
    offsets = np.array([y0, height - y1, x0, width - x1]) / glyph_size  # to its near side
    is_attached = _find_attached(components, is_interior, glyph_size, config)
    is_sliver = (touches & (depths * glyph_size <= _MAX_SLIVER_DEPTH)).any(0)
    is_punctuation = (x1 - x0 > max(glyph_size / 10, 1)) & (y1 - y0 < glyph_size * config.max_fragment_depth)
    is_punctuation &= (y1 > y0[is_interior].min()) & (y0 < y1[is_interior].max())

    for edge, is_touching in enumerate(touches):
        is_horizontal = edge < 2
        is_candidate = is_touching & (depths[edge] < config.max_line_fragment_depth)
        if not is_horizontal or np.count_nonzero(is_candidate) < _MIN_LINE_FRAGMENT_COUNT:
            is_candidate &= depths[edge] < config.max_fragment_depth / (1 if is_horizontal else 2)
        if not is_horizontal:
            is_candidate &= ~is_punctuation
        band_depth = depths[edge, is_candidate].max(initial=0)
        is_beyond = (depths[edge] > band_depth) & ~is_fragment
        if not is_beyond.any() or np.ptp([offsets[edge, is_beyond], depths[edge, is_beyond]]) < band_depth:
            continue
        # Lines are separated by a blank band. An ascender may come close to some fragments, so the majority decides.
        min_gap = 0 if is_horizontal else config.min_side_gap
        formula_offset = offsets[edge, is_beyond & ~is_sliver].min(initial=np.inf)
        is_detached = ~is_attached & (depths[edge] + min_gap < formula_offset)
        if np.count_nonzero(is_candidate & is_detached) > np.count_nonzero(is_candidate & ~is_detached):
            is_fragment |= depths[edge] <= band_depth
    formula_touches_side = (touches[2:] & ~is_fragment).any(1)
    is_tight_crop = formula_touches_side.all() or (formula_touches_side.any() and touches.any(1).all())
    if is_tight_crop or not (is_interior & ~is_fragment).any():
        is_fragment[:] = False
    return is_fragment


def _find_attached(components: Components, is_interior: Mask, glyph_size: float, config: ClutterConfig) -> Mask:
    """Select the components that are placed like an accent, a script, a numerator or a denominator."""
    horizontal_gaps, vertical_gaps = components.compute_gaps() / glyph_size
    widths, heights = components.get_sides().T
    is_base = is_interior & (np.maximum(widths, heights) > glyph_size / 2)
    is_base |= heights > glyph_size * config.max_line_fragment_depth
    is_close = (np.maximum(horizontal_gaps, vertical_gaps) < config.max_attachment_gap) & is_base
    is_bar = is_interior & (widths > MIN_BAR_ASPECT_RATIO * heights) & (heights < glyph_size / 3)
    is_within = (horizontal_gaps * glyph_size <= 1 - widths[:, None]) & (horizontal_gaps < 0)
    is_close |= is_bar & is_within & (vertical_gaps < config.max_fraction_gap)
    np.fill_diagonal(is_close, False)
    is_attached: Mask = is_close.any(1)
    return is_attached


def find_frames(components: Components, config: ClutterConfig) -> Mask:
    """Select the outline or the shadow of a card: a hollow component that surrounds all the others at a distance."""
    boxes = components.boxes
    is_frame: Mask = (boxes == [*boxes[:, :2].min(0), *boxes[:, 2:].max(0)]).all(1)
    if len(boxes) < 4 or not is_frame.any():  # a symbol may be a circle or a square around another
        return np.zeros(len(boxes), bool)
    rows, columns = components.get_coordinates(is_frame)
    others = boxes[~is_frame]
    (x0, y0), (x1, y1) = others[:, :2].min(0), others[:, 2:].max(0)
    in_rows, in_columns = (rows >= y0) & (rows < y1), (columns >= x0) & (columns < x1)
    sides = (in_columns & (rows < y0), in_columns & (rows >= y1), in_rows & (columns < x0), in_rows & (columns >= x1))
    if not all(side.any() for side in sides) or (in_rows & in_columns).any():
        return np.zeros(len(boxes), bool)
    padding = (np.ptp(columns) - (x1 - x0) + np.ptp(rows) - (y1 - y0)) / 4
    return is_frame & bool(padding > config.max_box_padding * components.estimate_glyph_size(~is_frame))


def find_speckles(components: Components, is_one_bit: bool, config: ClutterConfig) -> Mask:
    """Select dust and noise. Without evidence of either, nothing is selected, since small type has tiny dots."""
    glyph_size = components.estimate_glyph_size(np.ones(len(components.boxes), bool))
    is_faint = components.peak_intensities < config.min_peak_intensity
    is_tiny = components.masses < (config.max_speckle_side * glyph_size) ** 2
    is_small = is_tiny | (components.get_sides().max(1) < config.max_dot_side * glyph_size)
    if not is_small.any() or is_small.all():
        return np.zeros_like(is_small)

    gaps = components.compute_gaps().max(0) / glyph_size
    np.fill_diagonal(gaps, np.inf)
    glyph_gaps = gaps[:, ~is_small].min(1)
    mass_ratios = components.masses[:, None] / components.masses
    is_similar = (mass_ratios < 1.6) & (mass_ratios > 1 / 1.6)
    has_similar_neighbour = (is_similar & (gaps < config.min_isolation_gap)).any(1)  # as in an ellipsis
    y0, y1 = components.boxes.T[1::2]
    shares_row = ((y0[:, None] < y1[~is_small] + 1) & (y1[:, None] > y0[~is_small] - 1)).any(1)  # as a full stop does
    is_isolated = is_small & (glyph_gaps > config.min_isolation_gap)
    is_speckle: Mask = is_isolated & (is_tiny | is_faint | ~shares_row) & ~has_similar_neighbour
    is_speckle |= is_tiny & (components.masses < (config.max_speckle_side * glyph_size / 2) ** 2) & (glyph_gaps > 0.2)
    if not is_speckle.any():
        return is_speckle

    is_speckle |= is_faint & is_small
    if not is_one_bit:
        return is_speckle | is_tiny
    # What is adjacent to a glyph is probably the remainder of a hairline that thresholding broke.
    rows, columns = components.foreground.get_coordinates()
    is_glyph = np.zeros((rows.max() + 1, columns.max() + 1), bool)
    is_glyph[components.get_coordinates(~is_small)] = True
    is_near_glyph = dilate(is_glyph, 2)[rows, columns]
    is_detached = np.array([not is_near_glyph[indices].any() for indices in components.pixel_indices])
    is_speckle |= is_tiny & is_detached
    return is_speckle
