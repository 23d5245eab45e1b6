"""Features of glyph images: pooled gradient directions and intensity, after resampling to a fixed square."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, dot_rows

_PATCH_SIDE = 28
_GRADIENT_GRID_SIDE = 7
_INTENSITY_GRID_SIDE = 12
_DIRECTION_COUNT = 8
_GLOBAL_FEATURE_COUNT = 6
_SAMPLE_POSITIONS = np.linspace(-0.56, 0.56, _PATCH_SIDE, dtype=np.float32)  # in glyph sizes, from the centre
GLYPH_FEATURE_COUNT = _DIRECTION_COUNT * _GRADIENT_GRID_SIDE**2 + _INTENSITY_GRID_SIDE**2 + _GLOBAL_FEATURE_COUNT


def _build_pooling_matrix(cell_count: int, pixel_count: int) -> Floats:
    """Return Gaussian weights of shape (cell_count, pixel_count), whose rows sum to 1."""
    distances = (np.arange(pixel_count) + 0.5) * cell_count / pixel_count - (np.arange(cell_count)[:, None] + 0.5)
    weights = np.exp(-np.minimum(1.8 * distances**2, 20))
    matrix: Floats = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return matrix


_GRADIENT_POOLING = _build_pooling_matrix(_GRADIENT_GRID_SIDE, _PATCH_SIDE - 1)
_INTENSITY_POOLING = _build_pooling_matrix(_INTENSITY_GRID_SIDE, _PATCH_SIDE)


def extract_glyph_features(glyphs: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Extract features from `glyphs`, each an intensity array (height, width) in [0, 1] that is not all zero.

    Returns:
        Features (glyph_count, GLYPH_FEATURE_COUNT), and subpixel bounding boxes (glyph_count, 4).
    """
    patches = np.empty((len(glyphs), _PATCH_SIDE, _PATCH_SIDE), np.float32)
    boxes = np.empty((len(glyphs), 4), np.float32)
    for index, glyph in enumerate(glyphs):
        patches[index], boxes[index] = _resample_glyph(glyph)
    peak_intensities = patches.max((1, 2))
    patches /= peak_intensities[:, None, None]

    gradient_features = np.sqrt(_pool_maps(_compute_gradient_maps(patches), _GRADIENT_POOLING) * 6)
    intensity_features = _pool_maps(patches, _INTENSITY_POOLING) * 1.5
    log_sizes = np.log(boxes[:, 2:] - boxes[:, :2] + 0.5)
    log_aspect_ratio = log_sizes[:, 0] - log_sizes[:, 1]
    blur = 3 * np.exp(-log_sizes.max(1) / 2)  # grows as the resolution falls
    global_features = [
        log_aspect_ratio,
        log_aspect_ratio.clip(-0.4, 0.4) * 3,
        blur,
        blur**2,
        peak_intensities,
        patches.mean((1, 2)) * 4,
    ]
    return np.concatenate([gradient_features, intensity_features, np.stack(global_features, 1)], 1), boxes


def _resample_glyph(glyph: Floats) -> tuple[Floats, tuple[float, float, float, float]]:
    """Return a patch (_PATCH_SIDE, _PATCH_SIDE) and the box. The aspect ratio is reduced to its square root."""
    x0, x1 = _find_extent(glyph.max(0))
    y0, y1 = _find_extent(glyph.max(1))
    longer_side = max(x1 - x0, y1 - y0) + 1
    window_width = ((x1 - x0 + 1) * longer_side) ** 0.5
    window_height = ((y1 - y0 + 1) * longer_side) ** 0.5
    horizontal = _build_resampling_matrix((x0 + x1) / 2, window_width, glyph.shape[1])
    vertical = _build_resampling_matrix((y0 + y1) / 2, window_height, glyph.shape[0])
    return dot_rows(vertical, dot_rows(horizontal, glyph)), (x0, y0, x1, y1)


def _find_extent(profile: Floats) -> tuple[float, float]:
    """Return the subpixel start and end of the foreground. A faint outer pixel counts as partly covered."""
    intensities = profile.tolist()
    threshold = max(intensities) * 0.22
    foreground = [index for index, intensity in enumerate(intensities) if intensity > threshold]
    first, last = foreground[0], foreground[-1]
    if first == last:
        half_width = intensities[first] / 2
        return first + 0.5 - half_width, first + 0.5 + half_width
    first_coverage = intensities[first] / (intensities[first + 1] + 1e-6)
    last_coverage = intensities[last] / (intensities[last - 1] + 1e-6)
    return first + max(1 - first_coverage, 0) * 0.9, last + 1 - max(1 - last_coverage, 0) * 0.9


def _build_resampling_matrix(centre: float, window_length: float, pixel_count: int) -> Floats:
    """Return a triangle filter of shape (_PATCH_SIDE, pixel_count), widened against aliasing when downsampling."""
    radius = max(window_length * 1.12 / _PATCH_SIDE, 1)
    positions = _SAMPLE_POSITIONS * window_length + (centre - 0.5)
    distances = positions[:, None] - np.arange(pixel_count, dtype=np.float32)
    weights: Floats = np.maximum(1 / radius - abs(distances) * radius**-2, 0)
    return weights


def _compute_gradient_maps(patches: Floats) -> Floats:
    """Split the Roberts gradient between its two nearest directions: (glyph_count, 8, side - 1, side - 1)."""
    diagonal = patches[:, 1:, 1:] - patches[:, :-1, :-1]
    antidiagonal = patches[:, 1:, :-1] - patches[:, :-1, 1:]
    horizontal = diagonal - antidiagonal
    vertical = diagonal + antidiagonal
    axes = (
        (horizontal, vertical, 0.5),
        (vertical, horizontal, 0.5),
        (diagonal, antidiagonal, 0.7),
        (antidiagonal, diagonal, 0.7),
    )
    maps = np.empty((len(patches), _DIRECTION_COUNT, _PATCH_SIDE - 1, _PATCH_SIDE - 1), np.float32)
    for direction, (parallel, orthogonal, weight) in enumerate(axes):
        orthogonal_magnitude = abs(orthogonal)
        maps[:, direction] = (parallel - orthogonal_magnitude) * weight
        maps[:, direction + len(axes)] = (parallel + orthogonal_magnitude) * -weight  # the opposite direction
    return np.maximum(maps, 0, out=maps)


def _pool_maps(maps: Floats, pooling_matrix: Floats) -> Floats:
    """Pool the last two axes of `maps` (glyph_count, ..., side, side), and flatten to (glyph_count, -1)."""
    cell_count, side = pooling_matrix.shape
    pooled_rows = dot_rows(maps.reshape(-1, side), pooling_matrix).reshape(-1, side, cell_count)
    pooled: Floats = dot_rows(pooled_rows.swapaxes(1, 2).reshape(-1, side), pooling_matrix)
    return pooled.reshape(len(maps), -1)
