"""Find homoglyphs: glyphs with the same shape, directly or after a reflection or rotation."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from scipy import ndimage

from ...arrays import Floats, Indices
from ...catalogue import load_symbols
from .outlines import rasterise_outline

_SIZE = 56
# Cosine similarities of edge descriptors.
_MIN_SIMILARITY = 0.95
_MIN_SAME_CHARACTER_SIMILARITY = 0.6
# Distances between two foregrounds, as fractions of the glyph size.
_MAX_HAUSDORFF_DISTANCE = 0.11
_MAX_CHAMFER_DISTANCE = 0.009
# Words of Unicode names that denote a small but significant difference in shape.
_DISTINGUISHING_WORDS = {"ANTICLOCKWISE", "COPYLEFT", "FROWNING", "LEG"}
_SQUARE_SYMMETRIES = (
    (-1, 0, 0, 1),
    (1, 0, 0, -1),
    (-1, 0, 0, -1),
    (0, 1, 1, 0),
    (0, -1, 1, 0),
    (0, 1, -1, 0),
    (0, -1, -1, 0),
)


class NormalisedGlyphs:
    """Glyphs rasterised at one size and a nearly square aspect ratio, with the descriptors that compare them."""

    def __init__(self, outlines: Sequence[Path]) -> None:
        sizes = np.array([outline.get_extents().size for outline in outlines])
        self.log_aspects = np.log((sizes[:, 0] + 0.03) / (sizes[:, 1] + 0.03))
        x_scales = np.exp(-0.8 * self.log_aspects.clip(-1.2, 1.2))
        rasters = list(map(_rasterise_cropped, outlines, sizes, x_scales, strict=True))
        paddings = _SIZE + 8 - np.array([raster.shape for raster in rasters])
        pad_widths = np.stack([paddings // 2, paddings - paddings // 2], 2)
        images = np.stack(list(map(np.pad, rasters, pad_widths, strict=True)))
        self._padding_parities = paddings % 2
        self._edge_maps = _compute_edge_maps(images)
        self.edges = _pool_edge_maps(self._edge_maps)
        self.masks = images > 0.3
        self.distance_maps = np.stack([ndimage.distance_transform_edt(~mask) for mask in self.masks]) / _SIZE
        self.topology = [(ndimage.label(mask, np.ones((3, 3)))[1], ndimage.label(~mask)[1]) for mask in self.masks]

    def apply_symmetry(self, matrix: Indices) -> NormalisedGlyphs:
        """Return the glyphs after the reflection or quarter turn `matrix`, shape (2, 2), without rasterising again."""
        swaps_axes = matrix[0, 0] == 0
        x_sign, y_sign = matrix.sum(1)
        # Odd padding has its extra pixel at the end of an axis, and a flip moves it to the start.
        parities = self._padding_parities[:, ::-1] if swaps_axes else self._padding_parities
        shifts = -parities * [y_sign < 0, x_sign < 0]

        def transform(images: Any) -> Any:
            flipped = (images.swapaxes(-1, -2) if swaps_axes else images)[..., ::y_sign, ::x_sign]
            return np.stack([np.roll(image, shift, (-2, -1)) for image, shift in zip(flipped, shifts, strict=True)])

        horizontal, vertical = (2, 0) if swaps_axes else (0, 2)
        rising, falling = (1, 3) if x_sign == y_sign else (3, 1)
        glyphs = copy.copy(self)
        glyphs._padding_parities = parities
        glyphs.log_aspects = -self.log_aspects if swaps_axes else self.log_aspects
        glyphs._edge_maps = transform(self._edge_maps[:, [horizontal, rising, vertical, falling]])
        glyphs.edges = _pool_edge_maps(glyphs._edge_maps)
        glyphs.masks = transform(self.masks)
        glyphs.distance_maps = transform(self.distance_maps)
        return glyphs

    def is_match(self, index: int, other: NormalisedGlyphs, other_index: int, tolerance: float = 1) -> bool:
        """Return whether two glyphs have equal component and hole counts, similar aspect ratios and close pixels.

        `tolerance` scales the thresholds on aspect ratio and distance.
        """
        if self.topology[index] != other.topology[other_index]:
            return False
        forward = self.distance_maps[index][other.masks[other_index]]
        backward = other.distance_maps[other_index][self.masks[index]]
        return bool(
            abs(self.log_aspects[index] - other.log_aspects[other_index]) < 0.4 * tolerance
            and max(forward.max(), backward.max()) < _MAX_HAUSDORFF_DISTANCE * tolerance
            and (forward.mean() + backward.mean()) / 2 < _MAX_CHAMFER_DISTANCE * tolerance
        )


def _rasterise_cropped(outline: Path, size: Floats, x_scale: float) -> Floats:
    """Rasterise `outline`, whose width and height are `size`, after scaling its width by `x_scale`."""
    scaled = outline.transformed(Affine2D().scale(x_scale, 1))
    raster = rasterise_outline(scaled, _SIZE / max(size[0] * x_scale, size[1]))
    rows, columns = np.flatnonzero(raster.any(1)), np.flatnonzero(raster.any(0))
    return raster[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _compute_edge_maps(images: Floats) -> Floats:
    """Return the smoothed edge strength in four orientations, shape (glyph_count, 4, rows, columns)."""
    y_gradient, x_gradient = np.gradient(ndimage.gaussian_filter(images, (0, 0.7, 0.7)), axis=(1, 2))
    gradient = x_gradient + 1j * y_gradient
    axes = gradient**2 / (abs(gradient) + 1e-6)
    channels = np.maximum(np.stack([axes.real, axes.imag, -axes.real, -axes.imag], 1), 0)
    maps: Floats = ndimage.gaussian_filter(channels, (0, 0, 3, 3))
    return maps


def _pool_edge_maps(maps: Floats) -> Floats:
    """Return unit vectors, shape (glyph_count, feature_count), that are insensitive to the weight of the type."""
    flat = maps[..., 2::4, 2::4].reshape(len(maps), -1) ** 0.8
    descriptors: Floats = flat / np.linalg.norm(flat, axis=1, keepdims=True)
    return descriptors


def derive_groups(outlines: Mapping[str, Path]) -> dict[str, str]:
    """Map each symbol id to the most common symbol of its homoglyph group, which may be itself."""
    symbols = list(load_symbols().values())
    glyphs = NormalisedGlyphs([outlines[symbol.id] for symbol in symbols])
    similarities = glyphs.edges @ glyphs.edges.T

    def is_homoglyph(index: int, other_index: int) -> bool:
        symbol, other = symbols[index], symbols[other_index]
        similarity = similarities[index, other_index]
        if symbol.unicode and symbol.unicode == other.unicode and "mathscr" not in symbol.id:
            return bool(similarity > _MIN_SAME_CHARACTER_SIMILARITY)  # one character in two fonts
        if symbol.id.isalnum() or similarity < _MIN_SIMILARITY:
            return False  # letters such as c and C stay separate candidates
        differing_words = set((symbol.name or "").split()) ^ set((other.name or "").split())
        return not differing_words & _DISTINGUISHING_WORDS and glyphs.is_match(index, glyphs, other_index)

    representatives: list[int] = []
    groups = {}
    for index, symbol in enumerate(symbols):
        matches = [candidate for candidate in representatives if is_homoglyph(index, candidate)]
        representative = max(matches, key=similarities[index].__getitem__, default=index)
        groups[symbol.id] = symbols[representative].id
        if not matches:
            representatives.append(index)
    return groups


def find_transformed_homoglyphs(outlines: Mapping[str, Path]) -> Iterator[tuple[str, str, Floats]]:
    """Yield (source id, target id, matrix) for each 2 by 2 reflection or rotation that maps one glyph to another."""
    ids = list(outlines)
    glyphs = NormalisedGlyphs(list(outlines.values()))
    for a, b, c, d in _SQUARE_SYMMETRIES:
        transformed_glyphs = glyphs.apply_symmetry(np.array([[a, b], [c, d]]))
        for source, target in np.argwhere(transformed_glyphs.edges @ glyphs.edges.T > 0.96).tolist():
            if transformed_glyphs.is_match(source, glyphs, target, tolerance=0.6):
                yield ids[source], ids[target], np.array([[a, b], [c, d]], float)
