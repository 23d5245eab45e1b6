from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from scipy.optimize import linear_sum_assignment

from inkmath.algorithms.linear_assignment import solve_assignment


@given(st.data(), st.integers(1, 12), st.integers(0, 5), st.sampled_from([st.integers(0, 3), st.floats(-99, 99)]))
def test_assignment_cost_equals_scipy_optimum(data, row_count, extra_column_count, entries):
    costs = data.draw(arrays(float, (row_count, row_count + extra_column_count), elements=entries, fill=st.nothing()))
    columns = solve_assignment(costs)
    assert len(set(columns)) == row_count
    assert costs[range(row_count), columns].sum() == approx(costs[linear_sum_assignment(costs)].sum(), abs=1e-6)
