"""Trace pen strokes in a binary image: thin it, cut the skeleton at its junctions, and join by good continuation.

Where two symbols touch or cross, their lines meet at an angle, so they become separate strokes.
"""

from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np

from ..arrays import Indices, Mask, Points, compute_offsets

_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))  # (row, column), clockwise from north
_RING_BITS = 1 << np.arange(8, dtype=np.uint8)
_MAX_SPUR_LENGTH = 0.9  # in line widths, as are the next two
_MAX_BRIDGE_LENGTH = 1.3  # thinning turns a crossing into two junctions with a short bridge between them
_TANGENT_LENGTH = 2.5
_MIN_STRAIGHTNESS = 0.55  # the cosine of the largest turn that a stroke takes through a junction

type _Chain = list[int]  # skeleton pixel indices
type _End = tuple[int, int]  # a chain's index, and 0 for its first pixel or -1 for its last


def trace_strokes(is_ink: Mask) -> list[Points]:
    """Return smooth polylines along the lines of `is_ink`, shape (height, width). A pixel's centre is at 0.5."""
    padded = np.pad(is_ink, 1).astype(np.uint8, order="C")
    area = np.count_nonzero(padded)
    if not area:
        return []
    ring_offsets = np.array([row * padded.shape[1] + column for row, column in _RING])
    flat_indices = _thin(padded.ravel(), ring_offsets)
    rows, columns = np.divmod(flat_indices, padded.shape[1])
    points = columns - 0.5 + 1j * (rows - 0.5)
    line_width = area / len(flat_indices)
    chains = _split_chains(_list_neighbours(padded.ravel(), flat_indices, ring_offsets))
    chains, junctions = _simplify_junctions(chains, line_width)
    links = _link_ends(chains, junctions, points.tolist(), round(_TANGENT_LENGTH * line_width) + 2)
    return _smooth_chains(_join_chains(chains, links), points)


@cache
def _build_deletion_tables() -> Mask:
    """Return whether each subiteration of Guo and Hall's algorithm deletes a pixel, by its ring's bits: (2, 256)."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) & _RING_BITS[:, None]) > 0
    crossing_count = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], 0)
    pair_count = np.minimum(np.sum([nw | n, ne | e, se | s, sw | w], 0), np.sum([n | ne, e | se, s | sw, w | nw], 0))
    is_simple = (crossing_count == 1) & (pair_count >= 2) & (pair_count <= 3)
    return np.stack([is_simple & ~((s | sw | ~nw) & w), is_simple & ~((n | ne | ~se) & e)])


def _thin(pixels: np.ndarray, ring_offsets: Indices) -> Indices:
    """Thin the flattened image `pixels` in place, and return the indices of the remaining foreground."""
    flat_indices = np.flatnonzero(pixels)
    previous_count = 0
    while len(flat_indices) != previous_count:
        previous_count = len(flat_indices)
        for table in _build_deletion_tables():
            codes = (pixels.take(ring_offsets[:, None] + flat_indices) * _RING_BITS[:, None]).sum(0, np.uint8)
            is_deleted = table.take(codes)
            pixels[flat_indices[is_deleted]] = 0
            flat_indices = flat_indices[~is_deleted]
    return flat_indices


def _list_neighbours(pixels: np.ndarray, flat_indices: Indices, ring_offsets: Indices) -> list[list[int]]:
    """Return the adjacency lists. A diagonal is omitted if two sides also lead there, as it would add a junction."""
    neighbour_indices = flat_indices[:, None] + ring_offsets
    is_adjacent = pixels.take(neighbour_indices) > 0
    is_adjacent[:, 1::2] &= ~(is_adjacent[:, ::2] | is_adjacent[:, [2, 4, 6, 0]])
    neighbours = flat_indices.searchsorted(neighbour_indices[is_adjacent]).tolist()
    stops = is_adjacent.sum(1).cumsum().tolist()
    return [neighbours[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def _split_chains(neighbours: list[list[int]]) -> list[_Chain]:
    """Return the isolated pixels, the paths between endpoints and junctions, and the loops. Empties `neighbours`."""
    is_interior = [len(adjacent) == 2 for adjacent in neighbours]
    chains = [[pixel] for pixel, adjacent in enumerate(neighbours) if not adjacent]
    terminals = [pixel for pixel, flag in enumerate(is_interior) if not flag]
    for start in (*terminals, *range(len(neighbours))):
        while neighbours[start]:
            chain = [pixel := start]
            while neighbours[pixel]:
                previous, pixel = pixel, neighbours[pixel].pop()
                neighbours[pixel].remove(previous)
                chain.append(pixel)
                if not is_interior[pixel]:
                    break
            chains.append(chain)
    return chains


def _simplify_junctions(chains: list[_Chain], line_width: float) -> tuple[list[_Chain], list[list[_End]]]:
    """Remove spurs and contract bridges. Return the other chains, and the ends that meet at each junction."""
    degrees: dict[int, int] = defaultdict(int)
    for chain in chains:
        degrees[chain[0]] += 1
        degrees[chain[-1]] += 1
    parents: dict[int, int] = {}

    def find_root(pixel: int) -> int:
        while pixel in parents:
            pixel = parents[pixel]
        return pixel

    retained = []
    for chain in sorted(chains, key=len):
        first, last = find_root(chain[0]), find_root(chain[-1])
        low_degree, high_degree = sorted((degrees[first], degrees[last]))
        length = len(chain) - 1
        if low_degree == 1 and high_degree > 2 and length <= _MAX_SPUR_LENGTH * line_width + 0.5:
            degrees[first] -= 1
            degrees[last] -= 1
        elif low_degree > 2 and length <= _MAX_BRIDGE_LENGTH * line_width + 0.5:
            degrees[first] += -2 if first == last else degrees[last] - 2
            if first != last:
                parents[last] = first
        else:
            retained.append(chain)
    ends: dict[int, list[_End]] = defaultdict(list)
    for index, chain in enumerate(retained):
        for side in (0, -1):
            ends[find_root(chain[side])].append((index, side))
    return retained, [meeting for meeting in ends.values() if len(meeting) > 1]


def _link_ends(
    chains: list[_Chain], junctions: list[list[_End]], points: list[complex], tangent_length: int
) -> dict[_End, _End]:
    """Pair the ends at each junction, straightest first. The result has both directions of each pair."""
    links: dict[_End, _End] = {}
    for ends in junctions:
        centre = sum(points[chains[index][side]] for index, side in ends) / len(ends)
        tangents = {}
        for index, side in ends:
            chain = chains[index]
            depth = min(tangent_length, len(chain) // 2 if chain[0] == chain[-1] else len(chain) - 1)
            offset = points[chain[side - depth if side else depth]] - centre
            tangents[index, side] = offset / (abs(offset) + 1e-9)
        pairs = sorted(((tangents[a] * tangents[b].conjugate()).real, a, b) for a, b in combinations(ends, 2))
        for cosine, first, second in pairs:
            if (len(ends) == 2 or -cosine > _MIN_STRAIGHTNESS) and first not in links and second not in links:
                links[first], links[second] = second, first
    return links


def _join_chains(chains: list[_Chain], links: dict[_End, _End]) -> list[_Chain]:
    """Follow `links` from each free end, and then around each cycle."""
    free_ends = [(index, side) for index in range(len(chains)) for side in (0, -1) if (index, side) not in links]
    visited: set[int] = set()
    joined = []
    for start in (*free_ends, *links):
        path: _Chain = []
        end: _End | None = start
        while end and end[0] not in visited:
            index, side = end
            visited.add(index)
            path += chains[index][::-1] if side else chains[index]
            end = links.get((index, -1 - side))
        if path:
            joined.append(path)
    return joined


def _smooth_chains(chains: list[_Chain], points: Points) -> list[Points]:
    """Remove the staircase of the pixel grid with a binomial filter that leaves the endpoints in position."""
    sizes = np.array([len(chain) for chain in chains])
    starts = compute_offsets(sizes)
    smoothed = points[np.concatenate(chains)]
    weights = np.full(len(smoothed), 0.25)
    weights[starts] = weights[starts - 1] = 0
    for _ in range(2):
        smoothed[1:-1] += weights[1:-1] * (smoothed[2:] + smoothed[:-2] - 2 * smoothed[1:-1])
    return [smoothed[start : start + size] for start, size in zip(starts.tolist(), sizes.tolist(), strict=True)]
