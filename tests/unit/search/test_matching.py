import pytest

from inkmath.search.matching import count_matches
from inkmath.search.normalisation import normalise_row, parse_query
from inkmath.tree import Edge, Relation, build_tree
from inkmath.tree.latex_parser import parse_latex


def count_latex_matches(query, formula):
    return count_matches(parse_query(query), normalise_row(parse_latex(formula)))


@pytest.mark.parametrize(
    ("query", "formula"),
    [
        ("x^2", r"\sqrt{1 + x^{2}}"),
        (r"\(x^2\)", "x^{2} + 1"),
        ("x²", "x^{2} + 1"),
        (r"\mathbb R", r"x \in \mathbb{R}^{n}"),
        ("ℝ", r"\mathds{R}"),
        (r"\frac{?}{n}", r"1 + \frac{a + b}{n}"),
        (r"\binom{?}{?}", r"{n \choose k + 1}"),
        ("(a+b)", r"\left(a + b\right)^{2}"),
        (r"\left(a+b\right)^?", r"\bigl(a + b\bigr)^{2}"),
        (r"b \right)^2", r"\left(a + b\right)^{2}"),
        ("a + ? = c", "a + 2b = c"),
        (r"\le", r"a \leq b"),
        ("sin x", r"\sin x"),
        ("dx", r"\int f\,\mathrm{d}x"),
        (r"\sum_{i}^{n}", r"\sum\nolimits^n_i x"),
        ("1, ..., n", r"1, \cdots, n"),
        ("a | b", r"a \mid b"),
        (":=", r"a \coloneqq b"),
        ("f'", r"f^{\prime}(x)"),
        ("R^a_b", "R^a{}_b"),
        ("{}^{14}C", "x = {}^{14}C"),
        ("90°", r"90^\circ"),
        (r"\bar{?}", r"\overline{a + b}"),
        ("y = mx", r"\begin{aligned} y &= mx \\ &= 1 \end{aligned}"),
        ("i < j", r"\sum_{\substack{i < j \\ j < n}} x"),
        ("for all", r"x \quad\text{ for all } y"),
        ("x = 1", r"\boxed{x = 1}"),
        (r"\boxed{?}", r"\boxed{x = 1}"),
        (r"\underbrace{?}_n", r"\underbrace{a + b}_{n}"),
        (r"\to^f", r"A \xrightarrow{f} B"),
        (r"\bmod n", r"a \pmod{n}"),
        ("|_0^1", r"\left. x \right|_0^1"),
        (r"\begin{bmatrix} 1 & ? \end{bmatrix}", r"\left[\begin{array}{c|c} 1 & 2x \end{array}\right]"),
    ],
)
def test_query_matches_formula(query, formula):
    assert count_latex_matches(query, formula) == 1


@pytest.mark.parametrize(
    ("query", "formula"),
    [
        ("x^2", "x^{23}"),
        ("x^2", "x_2"),
        ("ab", "a^2b"),
        (r"\mathbb R", "R"),
        (r"\mathbf{x}", "x"),
        (r"\frac{?}{n}", r"\frac{a}{n + 1}"),
        (r"\binom{?}{?}", r"\left(\frac{a}{b}\right)"),
        (r"\frac{?}{?}", r"\binom{a}{b}"),
        (r"\sqrt{x}", r"\sqrt[3]{x}"),
        (r"\hat{x}", r"\bar{x}"),
        (r"\overbrace{?}", r"\underbrace{a}"),
        (r"\boxed{?}", r"\sqrt{x}"),
        ("ab", r"\begin{pmatrix} a & b \end{pmatrix}"),
        ("a?b", "ab"),
    ],
)
def test_query_does_not_match_formula(query, formula):
    assert count_latex_matches(query, formula) == 0


def test_matches_are_counted_at_every_depth():
    assert count_latex_matches("x", r"x + \frac{x}{y^x}") == 3


@pytest.mark.parametrize(
    ("labels", "query"),
    [(["\\sin", "x"], r"\sin x"), (["s", "i", "n", "x"], r"\sin x"), ([".", ".", "."], r"\dots"), (["1", "°"], "1°")],
)
def test_recognised_symbols_normalise_like_parsed_latex(labels, query):
    edges = [Edge(index, index + 1, Relation.RIGHT) for index in range(len(labels) - 1)]
    assert normalise_row(build_tree(labels, edges)) == parse_query(query)
