import json

import pytest

from inkmath import InputError
from inkmath.tree import (
    Edge,
    Relation,
    build_tree,
    collect_packages,
    to_json,
    to_latex,
    to_mathml,
    to_typst,
    to_unicode,
)
from inkmath.tree.nodes import MAX_DEPTH, Atom, iter_descendants
from tests.support.compilers import compile_katex, compile_latex, compile_typst
from tests.support.trees import generate_layout, make_tree

COLUMN_EDGES = "0:table:1 1:line:2 0:right:3"


def lay_out(*left_edges, top=0, width=5):
    """Return boxes of the height of a digit in a font of size 10."""
    return [(left, top, left + width, top + 6.9) for left in left_edges]


def spell_upright(letters):
    return " ".join(f"\\text{{{letter}}}" for letter in letters)


@pytest.mark.parametrize(
    ("labels", "edges", "expected"),
    [
        ("s i n x", "", r"\sin x"),
        (r"7 \prime 2 8 \prime \prime", "", "7'28''"),
        (r"f \prime \prime", "0:sup:1", "f''"),
        (r"v \vec", "0:above:1", r"\vec{v}"),
        ("( - 1 2 )", "1:above:2 1:below:3 1:right:4", r"\left(\frac{1}{2}\right)"),
        (r"\boxed x = 1", "0:inside:1", r"\boxed{x = 1}"),
        (r"\overbrace a b n", "0:below:1 0:above:3", r"\overbrace{ab}^{n}"),
        (r"\underbrace a b n", "0:above:1 0:below:3", r"\underbrace{ab}_{n}"),
        (r"\sum i j a", "0:below:1 1:line:2 0:right:3", r"\sum_{\substack{i \\ j}} a"),
        (r"A \leftarrow f B", "1:above:2 1:right:3", r"A \xleftarrow{f} B"),
        ("a ( m o d 7 )", "", r"a \pmod{7}"),
        ("y = - a b | 0", "2:above:3 2:below:4 2:right:5 5:sub:6", r"y = \left.\frac{a}{b}\right|_{0}"),
        (r"\int \int D f", "1:sub:2 1:right:3", r"\iint_{D} f"),
        (r"\int 0 \int f", "0:sub:1 0:right:2", r"\int_{0} \int f"),
        ("f | 0", "1:sub:2", "f|_{0}"),
        (r"\| a b \|", COLUMN_EDGES, r"\begin{Vmatrix} a \\ b \end{Vmatrix}"),
        ("[ p q ]", "0:sup:1 0:sub:2 0:right:3", r"\begin{bmatrix} p \\ q \end{bmatrix}"),
        ("( ( n k ) )", "1:above:2 1:below:3 1:right:4", r"\left(\binom{n}{k}\right)"),
        ("( 5 2 )", COLUMN_EDGES, r"\binom{5}{2}"),
        ("( n + 1 k )", "0:table:1 1:line:4 0:right:5", r"\binom{n + 1}{k}"),
        ("( x y )", COLUMN_EDGES, r"\begin{pmatrix} x \\ y \end{pmatrix}"),
        ("( 0 1 )", COLUMN_EDGES, r"\begin{pmatrix} 0 \\ 1 \end{pmatrix}"),
        ("( 1 0 )", COLUMN_EDGES, r"\begin{pmatrix} 1 \\ 0 \end{pmatrix}"),
        (
            "[ 1 | 2 3 4 ]",
            "0:table:1 1:cell:2 2:cell:3 1:line:4 4:cell:5 0:right:6",
            r"\left[\begin{array}{c|c} 1 & 2 \\ 3 & 4 \end{array}\right]",
        ),
        (
            r"\{ 1 i f x 0 e l s e",
            "0:table:1 1:cell:2 1:line:5 5:cell:6",
            r"\begin{cases} 1 & \text{if }x \\ 0 & \text{else} \end{cases}",
        ),
    ],
)
def test_graph_gives_construct(labels, edges, expected):
    assert to_latex(make_tree(labels, edges)) == expected


def test_typeset_column_is_not_a_binomial():
    assert "pmatrix" in to_latex(make_tree("( 5 2 )", COLUMN_EDGES, is_typeset=True))


@pytest.mark.parametrize(("base", "expected"), [(r"\int", r"\int_{0}^{1}"), ("R", "{R_{0}}^{1}")])
def test_scripts_are_staggered_except_on_an_operator(base, expected):
    assert to_latex(make_tree(f"{base} 0 1", "0:sub:1 0:sup:2", lay_out(0, 6, 12), is_typeset=True)) == expected


@pytest.mark.parametrize(
    ("second_line_left", "expected"),
    [(8, r"\begin{aligned} a &= b \\ &= c \end{aligned}"), (40, r"\begin{array}{l} a = b \\ = c \end{array}")],
)
def test_lines_are_aligned_if_their_relations_line_up(second_line_left, expected):
    boxes = lay_out(0, 7, 14) + lay_out(second_line_left, second_line_left + 7, top=12)
    assert to_latex(make_tree("a = b = c", "0:line:3", boxes)) == expected


def test_tall_bar_after_a_table_is_its_rule():
    boxes = [(0, 0, 2, 20), *lay_out(5, 25), *lay_out(5, 25, top=12), (17, 0, 18, 20), (33, 0, 35, 20)]
    row = make_tree("[ 1 2 3 4 | ]", "0:table:1 1:cell:2 1:line:3 3:cell:4 0:right:5", boxes, is_typeset=True)
    assert to_latex(row) == r"\left[\begin{array}{c|c} 1 & 2 \\ 3 & 4 \end{array}\right]"


@pytest.mark.parametrize(("left_edges", "expected"), [((0, 14, 20, 34), r"A\text{ or }B"), ((0, 6, 12, 18), "AorB")])
def test_handwritten_keyword_needs_gaps_around_it(left_edges, expected):
    assert to_latex(make_tree("A o r B", boxes=lay_out(*left_edges))) == expected


@pytest.mark.parametrize(
    ("labels", "left_edges", "expected"),
    [
        ("1 2 3", (0, 16, 42), r"1 \quad 2 \qquad 3"),
        (f"9 {spell_upright('kg')}", (0, 7.3, 12.8), r"9\,\mathrm{kg}"),
        (f"0 {spell_upright('holdby')} 1", (0, 9, 14.5, 20, 25.5, 34.5, 40, 49), r"0\text{ hold by }1"),
        (r"\int y d y", (0, 7, 14.3, 19.8), r"\int y\,dy"),
    ],
)
def test_typeset_gaps_give_spaces(labels, left_edges, expected):
    assert to_latex(make_tree(labels, boxes=lay_out(*left_edges), is_typeset=True)) == expected


def test_random_layouts_keep_every_symbol():
    for seed in range(1500):
        labels, *arguments = generate_layout(seed)
        row = build_tree(labels, *arguments)
        indices = [node.symbol_index for node in iter_descendants(row) if isinstance(node, Atom)]
        assert len(indices) == len(set(indices))
        # A binomial's parentheses and a table's rules are printed, but have no atoms.
        latex = to_latex(row)
        implied_labels = {"(", ")"} if "\\binom" in latex else set()
        if "c|" in latex or "l|" in latex:
            implied_labels.add("|")
        assert {label for index, label in enumerate(labels) if index not in indices} <= implied_labels, latex


def nest_layout(label, relation, depth):
    return build_tree([label] * depth + ["x"], [Edge(index, index + 1, relation) for index in range(depth)])


NESTINGS = [("x", Relation.SUP), ("-", Relation.BELOW), ("\\sqrt{}", Relation.INSIDE), ("\\{", Relation.TABLE)]


@pytest.mark.parametrize(("label", "relation"), NESTINGS)
def test_nesting_is_preserved_up_to_the_limit_and_refused_beyond(label, relation):
    row = nest_layout(label, relation, MAX_DEPTH)
    assert to_latex(row).count("{") >= MAX_DEPTH
    assert "x" in to_unicode(row) and "x" in to_mathml(row, marked=True) and json.dumps(to_json(row))
    compile_typst(to_typst(row))
    compile_katex([to_latex(row)])
    with pytest.raises(InputError, match=f"nesting.*{MAX_DEPTH}"):
        nest_layout(label, relation, MAX_DEPTH + 1)


@pytest.mark.full
def test_nesting_at_the_limit_compiles_in_latex(tmp_path):
    rows = [nest_layout(label, relation, MAX_DEPTH) for label, relation in NESTINGS[:3]]
    assert compile_latex([(to_latex(row), collect_packages(row)) for row in rows], tmp_path)


@pytest.mark.parametrize("label", ["-", "\\overbrace", "\\sqrt{}"])
def test_nested_bases_of_scripts_are_written_once(label):
    # Writing a base twice would take 2 ** MAX_DEPTH steps.
    labels = [label] * MAX_DEPTH + ["x"] * (2 * MAX_DEPTH + 1)
    edges = []
    for index in range(MAX_DEPTH):
        edges.append(Edge(index, index + 1, Relation.BELOW))
        edges.append(Edge(index, MAX_DEPTH + 1 + index, Relation.ABOVE))
        edges.append(Edge(index, 2 * MAX_DEPTH + 1 + index, Relation.SUB))
    row = build_tree(labels, edges)
    assert to_latex(row).count("x") == to_typst(row).count("x") == to_mathml(row).count(">x<") == 2 * MAX_DEPTH + 1
    assert sum(map(to_unicode(row).count, "xₓˣ")) == 2 * MAX_DEPTH + 1


def test_many_nested_brackets_do_not_overflow_the_stack():
    row = make_tree("( " * 240 + "\\sum " + ") " * 240)
    assert to_latex(row).count("(") == to_unicode(row).count("(") == to_typst(row).count("(") == 240
