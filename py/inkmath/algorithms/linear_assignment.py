"""The linear assignment problem, solved exactly by shortest augmenting paths (Jonker and Volgenant, 1987).

Each row first takes its cheapest column, so only the rows that conflict need a search. The worst
case is O(row_count² * column_count). SciPy has a solver, but is not available in the browser.
"""

import numpy as np

from ..arrays import Floats, Indices

_UNASSIGNED = -1


def solve_assignment(costs: Floats) -> Indices:
    """Return a distinct column for each row that minimises the total cost, shape (row_count,).

    Args:
        costs: Finite, of shape (row_count, column_count) with row_count <= column_count.
    """
    costs = np.asarray(costs, np.float64)
    row_count, column_count = costs.shape
    if row_count > column_count:
        raise ValueError(f"costs must have no more rows than columns, got shape {costs.shape}")
    if not np.isfinite(costs).all():
        raise ValueError("costs must be finite")
    if not row_count:
        return np.empty(0, np.intp)
    # Column reduction is valid only when every column must be assigned.
    potentials = costs.min(0) if row_count == column_count else np.zeros(column_count)
    row_by_column = [_UNASSIGNED] * column_count
    column_by_row = [_UNASSIGNED] * row_count
    for row, column in enumerate((costs - potentials).argmin(1).tolist()):
        if row_by_column[column] == _UNASSIGNED:
            row_by_column[column] = row
            column_by_row[row] = column
    for row in range(row_count):
        if column_by_row[row] == _UNASSIGNED:
            _augment_matching(costs, potentials, row_by_column, column_by_row, row)
    return np.array(column_by_row, np.intp)


def _augment_matching(
    costs: Floats, potentials: Floats, row_by_column: list[int], column_by_row: list[int], start_row: int
) -> None:
    """Run Dijkstra's search from `start_row` to a free column, then update the potentials and matching in place."""
    distances = costs[start_row] - potentials
    predecessor_rows = np.full(len(potentials), start_row)
    unvisited_potentials = potentials.copy()  # -inf for a visited column, so that it is never relaxed again
    visited = []
    while True:
        column = int(distances.argmin())
        path_length = distances[column]
        row = row_by_column[column]
        if row == _UNASSIGNED:
            break
        visited.append((column, path_length))
        distances[column] = np.inf
        unvisited_potentials[column] = -np.inf
        distances_via_row = costs[row] - unvisited_potentials
        distances_via_row += path_length - costs[row, column] + potentials[column]
        predecessor_rows[distances_via_row < distances] = row
        np.minimum(distances, distances_via_row, out=distances)
    for visited_column, distance in visited:
        potentials[visited_column] += distance - path_length
    while column != _UNASSIGNED:
        row = int(predecessor_rows[column])
        row_by_column[column] = row
        column_by_row[row], column = column, column_by_row[row]
