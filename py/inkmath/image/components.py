"""Connected components of an image's foreground, split where two glyphs touch.

Only foreground pixels are stored, so the cost is proportional to their count and not to the image's area.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bytes, Floats, Indices, Mask, compute_offsets

FOREGROUND_THRESHOLD = 40  # of 255: above JPEG noise, below a hairline
PATCH_SIZE = 13
NEIGHBOUR_OFFSETS = ((0, 1), (1, 0), (1, 1), (1, -1))  # (row, column) of the neighbours that follow in raster order
_MARGIN = PATCH_SIZE // 2
_MIN_COMPONENT_AREA = 5  # pixels; a split that leaves a smaller component is undone
_MIN_COMPONENT_MASS = 110  # summed intensity; a component with less is noise


class ForegroundPixels(NamedTuple):
    """The foreground pixels of an image, in raster order."""

    padded: Bytes  # the intensity image with a margin of half a patch
    flat_indices: Indices  # (pixel_count,): indices into `padded.ravel()`
    neighbours: Indices  # (pixel_count, 4): the pixel at each of `NEIGHBOUR_OFFSETS`, or -1 for background

    def get_coordinates(self) -> tuple[Indices, Indices]:
        """Return the rows and the columns in the unpadded image, each of shape (pixel_count,)."""
        rows, columns = np.divmod(self.flat_indices, self.padded.shape[1])
        return rows - _MARGIN, columns - _MARGIN

    def get_intensities(self) -> Bytes:
        """Return each pixel's intensity, shape (pixel_count,)."""
        return self.padded.take(self.flat_indices)

    def extract_patches(self, pixel_indices: Indices | slice) -> Bytes:
        """Return the square patch centred on each selected pixel, shape (selected_count, PATCH_SIZE ** 2)."""
        offsets = np.arange(PATCH_SIZE) - _MARGIN
        flat_offsets = (offsets[:, None] * self.padded.shape[1] + offsets).ravel()
        patches: Bytes = self.padded.take(self.flat_indices[pixel_indices, None] + flat_offsets)
        return patches

    def select(self, pixel_indices: Indices) -> ForegroundPixels:
        """Return the pixels at the ascending `pixel_indices`, without their links to the others."""
        new_indices = np.full(len(self.flat_indices) + 1, -1)  # the last entry serves the index -1
        new_indices[pixel_indices] = np.arange(len(pixel_indices))
        neighbours = new_indices[self.neighbours[pixel_indices]]
        return ForegroundPixels(self.padded, self.flat_indices[pixel_indices], neighbours)


def find_foreground_pixels(intensity: Bytes) -> ForegroundPixels:
    """Threshold `intensity`, shape (height, width), and link each foreground pixel to its neighbours."""
    padded = np.pad(intensity, _MARGIN)
    flat_indices = np.flatnonzero(padded >= FOREGROUND_THRESHOLD)
    flat_offsets = [row * padded.shape[1] + column for row, column in NEIGHBOUR_OFFSETS]
    neighbour_flat_indices = flat_indices[:, None] + flat_offsets
    is_foreground = padded.take(neighbour_flat_indices) >= FOREGROUND_THRESHOLD
    neighbours = np.where(is_foreground, flat_indices.searchsorted(neighbour_flat_indices), -1)
    return ForegroundPixels(padded, flat_indices, neighbours)


def label_components(pixels: ForegroundPixels, is_linked: Mask) -> Indices:
    """Label connected components by vectorised union-find.

    Args:
        pixels: The nodes of the graph.
        is_linked: Which entries of `pixels.neighbours` are edges, shape (pixel_count, 4).

    Returns:
        For each pixel, the index of the first pixel of its component, shape (pixel_count,).
    """
    roots = np.arange(len(pixels.flat_indices))
    sources = is_linked.nonzero()[0]
    targets = pixels.neighbours[is_linked]
    while len(sources):
        roots[np.maximum(sources, targets)] = np.minimum(sources, targets)
        while not np.array_equal(roots, grandparents := roots[roots]):  # path compression
            roots = grandparents
        sources, targets = roots[sources], roots[targets]
        is_unmerged = sources != targets
        sources, targets = sources[is_unmerged], targets[is_unmerged]
    return roots


def split_components(pixels: ForegroundPixels, boundary_logits: Floats) -> Indices:
    """Like `label_components`, without the edges whose `boundary_logits`, shape (pixel_count, 4), are positive.

    A removed edge is restored, lowest logit first, if a component at either end is below `_MIN_COMPONENT_AREA`.
    """
    is_adjacent = pixels.neighbours >= 0
    is_linked = is_adjacent & (boundary_logits <= 0)
    roots = label_components(pixels, is_linked)

    sources, directions = (is_adjacent & ~is_linked).nonzero()
    targets = pixels.neighbours[sources, directions]
    order = boundary_logits[sources, directions].argsort(kind="stable")
    parents: dict[int, int] = {}
    areas = np.bincount(roots, minlength=len(roots)).tolist()
    for edge in zip(roots[sources[order]].tolist(), roots[targets[order]].tolist(), strict=True):
        first, second = sorted(_find_root(parents, component) for component in edge)
        if first != second and min(areas[first], areas[second]) < _MIN_COMPONENT_AREA:
            parents[second] = first
            areas[first] += areas[second]
    merged_roots = np.arange(len(roots))
    merged_roots[list(parents)] = [_find_root(parents, component) for component in parents]
    return merged_roots[roots]


def _find_root(parents: dict[int, int], component: int) -> int:
    while component in parents:
        component = parents[component]
    return component


def collect_components(pixels: ForegroundPixels, roots: Indices) -> list[Indices]:
    """Return the pixel indices of each component of at least `_MIN_COMPONENT_MASS`, from left to right.

    Args:
        pixels: The foreground.
        roots: The result of `label_components` or `split_components`, shape (pixel_count,).
    """
    masses = np.bincount(roots, pixels.get_intensities())
    pixel_indices = np.flatnonzero(masses[roots] >= _MIN_COMPONENT_MASS)
    if not len(pixel_indices):
        return []
    pixel_indices = pixel_indices[roots[pixel_indices].argsort(kind="stable")]
    areas = np.bincount(roots[pixel_indices])
    starts = compute_offsets(areas[areas > 0])
    components = np.split(pixel_indices, starts[1:])
    _, columns = pixels.get_coordinates()
    left_edges = np.minimum.reduceat(columns[pixel_indices], starts)
    return [components[index] for index in left_edges.argsort(kind="stable")]
