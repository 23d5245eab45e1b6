import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from inkmath import InputError
from inkmath.tree import build_tree, to_latex
from inkmath.tree.flatten import flatten_tree
from inkmath.tree.latex_parser import parse_latex

SYMBOLS = st.sampled_from(["x", "y", "2", "+", "=", r"\alpha ", r"\mathbf{v}", r"\hat{x}", r"\dot{\bar{y}}", "f''"])
# Each @ stands for a row.
TEMPLATES = [
    "@@",
    "x^{@}",
    "y_{@}^{@}",
    r"\frac{@}{@}",
    r"\binom{@}{@}^{@}",
    r"\sqrt{@}",
    r"\sqrt[{@}]{@}",
    r"\sum_{@}^{@}",
    r"\lim_{@}+",
    r"\sin^{@}2",
    r"\overline{x@}",
    r"\underline{@}",
    r"\overbrace{@}^{@}",
    r"\underbrace{@}_{@}",
    r"\boxed{@}",
    r"\xrightarrow[{@}]{@}",
    r"\left(\frac{@}{@}\right)^{@}",
    r"\begin{pmatrix} @ & @ \\ @ & @ \end{pmatrix}",
    r"\left[\begin{array}{c|c} @ & @ \\ @ & @ \end{array}\right]",
    r"\prod_{\substack{@ \\ @}}",
]


def fill_template(template, rows):
    for row in rows:
        template = template.replace("@", row, 1)
    return template


FORMULAS = st.recursive(
    SYMBOLS,
    lambda rows: st.builds(fill_template, st.sampled_from(TEMPLATES), st.lists(rows, min_size=4, max_size=4)),
    max_leaves=12,
)


@settings(deadline=None)
@given(FORMULAS)
@example(r"\sum_{x}^{\hat{x}}")
def test_build_tree_inverts_flatten_tree(latex):
    row = parse_latex(latex)
    assert to_latex(build_tree(*flatten_tree(row))) == to_latex(row)


@pytest.mark.parametrize(
    ("latex", "expected_labels", "expected_edges"),
    [
        (r"x^2\,y", "x 2 y", "0 SUP 1, 0 RIGHT 2"),
        (r"a \over b", "a b -", "2 ABOVE 0, 2 BELOW 1"),
        (r"\hat{x}", r"\hat x", "1 ABOVE 0"),
        (r"\hat{xy}", r"\hat x y", "0 BELOW 1, 1 RIGHT 2"),
        (r"\binom{n}{k}", "n k ( )", "2 ABOVE 0, 2 BELOW 1, 2 RIGHT 3"),
        (r"\begin{cases} a & b \\ & c \end{cases}", r"\{ a b c", "0 TABLE 1, 1 CELL 2, 1 LINE 3"),
        (r"a &= b \\ &= c", "a = b = c", "0 RIGHT 1, 1 RIGHT 2, 0 LINE 3, 3 RIGHT 4"),
    ],
)
def test_labels_follow_atom_indices(latex, expected_labels, expected_edges):
    labels, edges = flatten_tree(parse_latex(latex))
    assert labels == expected_labels.split()
    assert {f"{parent} {relation.name} {child}" for parent, child, relation in edges} == set(expected_edges.split(", "))


@pytest.mark.parametrize("latex", ["{}^{14}C", "{x^2}^3", r"\begin{matrix} a & b \end{matrix} c"])
def test_layout_without_edges_is_rejected(latex):
    with pytest.raises(InputError, match="no edges express"):
        flatten_tree(parse_latex(latex))
