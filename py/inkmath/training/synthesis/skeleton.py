"""Convert a glyph outline to pen strokes: along its skeleton, with one point for a dot and hatching for a fill."""

import numpy as np
from matplotlib.path import Path
from scipy import ndimage
from skimage import measure, morphology

from ...arrays import Floats, Mask
from ...ink import Ink
from ..rendering.outlines import compute_bounds, rasterise_to_fit

_SIZE = 72
type _Pixel = tuple[int, int]
type _Branch = list[_Pixel]


def trace_skeleton(outline: Path, has_serifs: bool, rng: np.random.Generator) -> Ink:
    """Return strokes that draw `outline`. The serif pruning and the joins at junctions are random."""
    foreground = np.pad(rasterise_to_fit(outline, int(_SIZE * rng.uniform(0.85, 1.15))) > 0.25, 2)
    edge_distances = ndimage.distance_transform_edt(foreground)
    label_map, component_count = ndimage.label(foreground, np.ones((3, 3)))
    pixels_per_em = _SIZE / compute_bounds(outline)[1].max()
    strokes: Ink = []
    for label in range(1, component_count + 1):
        component = label_map == label
        max_radius = edge_distances[component].max()
        is_dot = component.sum() < 5.5 * max_radius**2 and max_radius < 0.085 * pixels_per_em
        if is_dot:
            strokes.append(np.argwhere(component).mean(0)[None, ::-1])
            continue
        filled = component & (edge_distances > max(0.085 * pixels_per_em, 5))
        filled &= filled.sum() > 25  # a smaller region is a junction or an arrowhead
        if filled.any():
            filled = component & (ndimage.distance_transform_edt(~filled) < max(0.1 * pixels_per_em, 7))
            strokes += _hatch_region(filled, rng)
        serif_ems = rng.uniform(0.02, 0.17 if has_serifs else 0.06)
        max_spur_length = min(serif_ems * pixels_per_em, 0.24 * _SIZE) + max_radius / 2
        branches = _trace_branches(morphology.skeletonize(component) & ~filled)
        branches = _join_branches(_prune_branches(branches, max_spur_length), rng)
        strokes += [_smooth_branch(branch) for branch in branches if len(branch) > 8 or not filled.any()]
    return _sort_strokes(strokes or [np.zeros((1, 2))])


def _hatch_region(region: Mask, rng: np.random.Generator) -> Ink:
    """Return the contours of the mask `region`, and one zigzag stroke across it at a random angle."""
    outlines = [contour[:, ::-1] for contour in measure.find_contours(region, 0.5) if len(contour) > 12]
    inside = np.argwhere(region)[:, ::-1].astype(float)
    angle = rng.uniform(0, np.pi)
    across, along = inside @ [np.cos(angle), np.sin(angle)], inside @ [-np.sin(angle), np.cos(angle)]
    bands = np.round((across - across.min()) / (np.ptp(across) + 1e-9) * rng.integers(7, 16))
    turns = [
        inside[bands == band][(along[bands == band] * (-1) ** index).argmax()]
        for index, band in enumerate(np.unique(bands))
    ]
    return [*outlines, np.array(turns)]


def _trace_branches(skeleton: Mask) -> list[_Branch]:
    """Return the skeleton's branches: the pixel chains between endpoints and junctions, and the closed loops."""
    pixels = {(int(x), int(y)) for y, x in np.argwhere(skeleton)}

    def list_neighbours(x: int, y: int) -> list[_Pixel]:
        sides = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        # A diagonal neighbour that is also reachable through a side neighbour would create a false junction.
        corners = [(x + i, y + j) for i in (1, -1) for j in (1, -1) if not {(x + i, y), (x, y + j)} & pixels]
        return [pixel for pixel in sides + corners if pixel in pixels]

    neighbours = {pixel: list_neighbours(*pixel) for pixel in sorted(pixels, key=lambda p: p[::-1])}
    terminals = {pixel for pixel, others in neighbours.items() if len(others) != 2}
    branches = []
    for start in sorted(neighbours, key=lambda pixel: pixel not in terminals):
        while neighbours[start]:
            branch = [start]
            while neighbours[branch[-1]] and (len(branch) == 1 or branch[-1] not in terminals):
                branch.append(neighbours[branch[-1]].pop())
                neighbours[branch[-1]].remove(branch[-2])
            branches.append(branch)
    return branches


def _prune_branches(branches: list[_Branch], max_spur_length: float) -> list[_Branch]:
    """Remove short spurs, and short links between junctions, unless under 45% of the skeleton would remain."""
    ends = [pixel for branch in branches for pixel in (branch[0], branch[-1])]
    spur_flags = [min(ends.count(branch[0]), ends.count(branch[-1])) == 1 for branch in branches]
    pruned = [
        branch
        for branch, is_spur in zip(branches, spur_flags, strict=True)
        if len(branch) > (max_spur_length if is_spur else 5)
    ]
    return pruned if sum(map(len, pruned)) > 0.45 * sum(map(len, branches)) else branches


def _join_branches(branches: list[_Branch], rng: np.random.Generator) -> list[_Branch]:
    """Greedily join branches that meet at a junction, the straightest pair first, down to a random threshold."""
    min_straightness = rng.uniform(-0.7, 0.6)
    while len(branches) > 1:
        directed = [path for branch in branches for path in (branch, branch[::-1])]
        ends = np.array([complex(*path[-1]) for path in directed])
        headings = ends - [complex(*path[max(-9, -len(path))]) for path in directed]
        headings /= abs(headings) + 1e-9
        straightness = -(headings[:, None] * headings.conj()).real + rng.normal(0, 0.1, (len(directed), 1))
        branch_indices = np.arange(len(directed)) // 2
        straightness[(abs(ends[:, None] - ends) > 6) | (branch_indices[:, None] == branch_indices)] = -2
        first, second = np.unravel_index(straightness.argmax(), straightness.shape)
        if straightness[first, second] < min_straightness:
            break
        remaining = [branch for index, branch in enumerate(branches) if index not in branch_indices[[first, second]]]
        branches = [*remaining, directed[first] + directed[second][::-1]]
    return branches


def _smooth_branch(branch: _Branch) -> Floats:
    smooth: Floats = ndimage.gaussian_filter1d(np.array(branch, float), 1.5, axis=0, mode="nearest")
    return smooth


def _sort_strokes(strokes: Ink) -> Ink:
    """Direct each stroke away from the top left, and sort the strokes likewise, with dots last."""
    directed = [stroke if (stroke[-1] - stroke[0]) @ [0.7, 1] >= 0 else stroke[::-1] for stroke in strokes]
    return sorted(directed, key=lambda stroke: (len(stroke) == 1, stroke.min(0) @ [1, 0.8]))
