import pytest

from inkmath.tree import Edge, Relation
from inkmath.tree.equation_number import find_equation_number


def find_tag(number, gap):
    labels = ["x", "=", "1", *number]
    lefts = [index + gap * (index >= 3) for index in range(len(labels))]
    edges = [Edge(index, index + 1, Relation.RIGHT) for index in range(len(labels) - 1)]
    return find_equation_number(labels, edges, [(left, 0, left + 1, 1) for left in lefts])


@pytest.mark.parametrize("tag", ["7", "2.4", "A.12", "3b", "1-2"])
def test_number_after_a_wide_gap_is_a_tag(tag):
    assert find_tag(f"({tag})", 3) == (tag, 3)


@pytest.mark.parametrize(("number", "gap"), [("(2)", 0.3), ("(n)", 3), ("(x>0)", 3), ("(1,2)", 3), ("(2)x", 3)])
def test_factor_or_condition_is_not_a_tag(number, gap):
    assert find_tag(number, gap) is None
