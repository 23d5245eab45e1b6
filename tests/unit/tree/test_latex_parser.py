import contextlib
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from inkmath import InputError
from inkmath.catalogue import load_symbols
from inkmath.tree import latex_commands, to_latex, to_mathml, to_typst, to_unicode
from inkmath.tree.flatten import flatten_tree
from inkmath.tree.latex_parser import MAX_LATEX_LENGTH, parse_latex, parse_tagged_latex
from inkmath.tree.nodes import MAX_DEPTH, Atom, Node, Word, iter_descendants


def describe_tree(tree):
    """Write an atom as its label, a word in quotes, a row in brackets and any other node as `Type(fields)`."""
    if isinstance(tree, Atom):
        return tree.symbol.id
    if isinstance(tree, Word):
        return f"{'text' if tree.is_text else ''}'{tree.text}'"
    if isinstance(tree, Node):
        return f"{type(tree).__name__}({' '.join(map(describe_tree, tree))})"
    return f"[{' '.join(map(describe_tree, tree))}]" if isinstance(tree, tuple) else str(tree)


def list_atom_indices(row):
    return sorted(node.symbol_index for node in iter_descendants(row) if isinstance(node, Atom))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("", ""),
        ("x_1^23", "Scripts(x [1] [2] False) 3"),
        ("f''_n", r"Scripts(f [n] [\prime \prime] False)"),
        ("{}^{14}C", "Scripts('' [] [1 4] False) C"),
        ("R^a{}_b", "Scripts(Scripts(R [] [a] False) [b] [] False)"),
        (r"\sum_i \int_a", r"Scripts(\sum [i] [] True) Scripts(\int [a] [] False)"),
        (r"\int\limits_a", r"Scripts(\int [a] [] True)"),
        (r"\frac12", "Fraction(- [1] [2])"),
        (r"\binom nk", "Fraction(None [n] [k])"),
        (r"\sqrt[3]x", r"Root(\sqrt{} [x] [3])"),
        (r"\widehat{ab}", r"Accent(\hat [a b])"),
        (r"\underbrace{a}_n", r"Scripts(Accent(\underbrace [a]) [n] [] True)"),
        (r"\boxed{x}", r"Boxed(\boxed [x])"),
        (r"\xrightarrow[b]{a}", r"Scripts(\rightarrow [b] [a] True)"),
        (r"\left. x \right|_0", "Scripts(Fenced(None [x] |) [0] [] False)"),
        (r"\pmod n", "Fenced(( ['mod' n] ))"),
        (r"\sin x\,\mathrm{cm}\quad", "'sin' x Space(thin) 'cm' Space(quad)"),
        (r"\text{if $x^{2}$ is, naïve}", "text'if ' Scripts(x [] [2] False) text' is, naïve'"),
        (r"{\bf x + \alpha} y", r"\mathbf{x} + \mathbf{\alpha} y"),
        (r"1, \dots, n + \dots + 1", r"1 , \ldots , n + \cdots + 1"),
        (r"\begin{cases} a & b \\ c \\ \end{cases}", r"Fenced(\{ [Table([[[a] [b]] [[c]]] matrix [])] None)"),
        (r"\begin{array}{c|c} a & b \\[2pt] [c] & \end{array}", "Table([[[a] [b]] [[[ c ]] []]] matrix [1])"),
        (r"a &= b \\ &= c", "Table([[[a] [= b]] [[] [= c]]] aligned [])"),
        (r"\substack{a \\ b}", "Table([[[a]] [[b]]] substack [])"),
    ],
)
def test_tree_structure(latex, expected):
    row = parse_latex(latex)
    assert describe_tree(row) == f"[{expected}]"
    indices = list_atom_indices(row)
    assert indices == list(range(len(indices)))


@pytest.mark.parametrize(
    "spellings",
    [
        (r"\leq", r"\le", "≤"),
        (r"\rightarrow", r"\to", "→"),
        (r"\neq", r"\ne", r"\not=", r"\not =", "≠", "=\u0338"),
        (r"\notin", r"\not\in", r"\not{\in}"),
        (r"\nmid", r"\not|", r"\not\mid"),
        ("|x|", r"\lvert x\rvert", r"\bigl|x\bigr|", r"\vert x\vert"),
        (r"\left\langle x\right\rangle", r"\left<x\right>"),
        (r"\mathbb{R}", r"\mathbb R", r"\Bbb R", "ℝ"),
        (r"\mathcal{A}", r"{\cal A}", r"\cal A", "𝒜"),
        (r"\mathbf{x}", r"{\bf x}", r"\textbf{x}", r"\text{\bf x}", "𝐱"),
        (r"\mathrm{d}", r"{\rm d}", r"\text{d}", r"\operatorname{d}"),
        (r"\sin", r"\operatorname{sin}", r"\mathrm{s i n}"),
        (r"\frac{a}{b}", r"{a \over b}", r"\dfrac ab"),
        (r"\frac{1}{2}", "½"),
        (r"\binom{n}{k}", r"{n \choose k}"),
        (r"\overset{a}{=}", r"\stackrel a=", r"\mathop{=}\limits^a"),
        ("f'", r"f^\prime", "f^{'}", "f′"),
        ("x^{2}", "x²", "$x^2$", "$$x^2$$", r"\(x^2\)", r"\[ x^2 \]", "x^2 % comment", "𝑥\u200b²"),
        ("x_{12}^{-1}", "x₁₂⁻¹"),
        (r"\alpha\beta", "αβ", r"\alphaβ"),
        (r"90^\circ", "90°", r"90\degree"),
        (r"\sqrt{x+1}y", "√(x+1)y"),
        (r"\sqrt{25}", "√25"),
        (r"\hat{x}", "x\u0302"),
        (r"\ldots", "...", r"\dots", "…"),
        (r"50\%x", "50% x"),
        ("x", r"\displaystyle{{x}}", r"\color{red} x\phantom{y}", r"\begin{equation*}x\label{a}\end{equation*}"),
    ],
    ids=lambda spellings: spellings[0],
)
def test_synonyms_give_one_tree(spellings):
    descriptions = [describe_tree(parse_latex(spelling)) for spelling in spellings]
    assert descriptions == descriptions[:1] * len(spellings)


def test_tag_is_returned_separately():
    row, tag = parse_tagged_latex(r"x \tag{3.1a}")
    assert (describe_tree(row), tag) == ("[x]", "3.1a")
    assert parse_tagged_latex("x").tag is None


def test_extra_commands_are_accepted_as_symbols():
    assert describe_tree(parse_latex(r"\myop x", extra_commands={r"\myop"})) == r"[\myop x]"


def test_every_catalogue_command_parses():
    for symbol in load_symbols().values():
        if symbol.latex:
            assert list_atom_indices(parse_latex(symbol.latex)), symbol.id


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\frac{a", "unbalanced braces"),
        ("a}", "unbalanced braces"),
        (r"\text{a", "unbalanced braces"),
        (r"\frac{a}", r"\\frac .* missing an argument"),
        ("x^", "missing an argument"),
        ("x^2^3", "double superscript"),
        ("x_2_3", "double subscript"),
        (r"\alpah", r"unknown command \\alpah"),
        ("x\x00", "unknown character"),
        (r"\begin{tikzcd}\end{tikzcd}", "unknown environment tikzcd"),
        (r"\begin{matrix} a \end{cases}", r"expected \\end\{matrix\}, got \\end\{cases\}"),
        (r"\left( x", r"missing \\right"),
        (r"x \right)", r"unexpected \\right"),
        ("$x", r"missing \$"),
        ("x\\", "ends with a backslash"),
        (r"\begin x", "no environment name"),
        (r"a \over b \over c", "ambiguous"),
    ],
)
def test_error_names_its_cause(latex, cause):
    with pytest.raises(InputError, match=cause):
        parse_latex(latex)


def test_length_limit():
    assert len(parse_latex("x" * MAX_LATEX_LENGTH)) == MAX_LATEX_LENGTH
    for length in (MAX_LATEX_LENGTH + 1, 50_000_000):
        with pytest.raises(InputError, match="too long"):
            parse_latex("{" * length)


NESTINGS = [
    ("{", "}"),
    ("x^{", "}"),
    ("{", "}^2"),
    (r"\sqrt ", ""),
    (r"\sqrt[", "]x"),
    (r"\frac1", ""),
    (r"{1\over ", "}^2"),
    (r"\left(", r"\right)^2"),
    (r"\text{$", "$}"),
    (r"\overset a{b", "}^2"),
    (r"\begin{pmatrix}", r"\end{pmatrix}^2"),
    ("√(", ")"),
    ("", "\u0302"),
]


@pytest.mark.parametrize(("opening", "closing"), NESTINGS)
def test_deep_nesting_is_rejected_and_accepted_nesting_can_be_written(opening, closing):
    def nest_latex(depth):
        return f"{opening * depth}x{closing * depth}"

    with pytest.raises(InputError, match="nested too deeply"):
        parse_latex(nest_latex((MAX_LATEX_LENGTH - 1) // len(opening + closing)))
    deepest_row = parse_latex(nest_latex(8))
    with contextlib.suppress(InputError):
        for depth in range(9, MAX_DEPTH + 2):
            deepest_row = parse_latex(nest_latex(depth))
    assert all(write(deepest_row) for write in (to_latex, to_mathml, to_typst, to_unicode))


COMMAND_TABLES = [table for table in vars(latex_commands).values() if isinstance(table, dict | frozenset)]
COMMANDS = sorted({key for table in COMMAND_TABLES for key in table if key.startswith("\\")})
SYNTAX = [
    *"{}{}[]()^_'&$%~.,|<= \n\\xd12²₁√°½\u0302",
    *r"\\ \left \right \over \atop \frac \binom \sqrt \not \text \tag \overset \substack \boxed \pmod \sum".split(),
    *r"\hspace \kern 2pt \mathchoice \) \] \begin{array} \end{array} \begin{aligned} \end{aligned}".split(),
]
FRAGMENTS = st.lists(
    st.sampled_from(SYNTAX) | st.sampled_from(COMMANDS).map("{} ".format) | st.characters(), max_size=6
)
LATEX = st.recursive(
    FRAGMENTS.map("".join),
    lambda inner: st.builds(lambda a, pair, b: a + b.join(pair), inner, st.sampled_from(NESTINGS), inner),
    max_leaves=5,
)


@settings(suppress_health_check=[HealthCheck.filter_too_much])
@given(LATEX)
def test_arbitrary_input_gives_a_writable_tree_or_an_input_error(latex):
    try:
        row = parse_latex(latex)
    except InputError:
        reject()  # the test fails if every input is rejected
    indices = list_atom_indices(row)
    assert indices == list(range(len(indices)))
    assert all(isinstance(write(row), str) for write in (to_latex, to_mathml, to_typst, to_unicode))
    with contextlib.suppress(InputError):
        labels, edges = flatten_tree(row)
        assert len(edges) == max(len(labels) - 1, 0)


def test_tree_package_does_not_import_the_parser():
    code = "import sys, inkmath.tree; sys.exit('pylatexenc' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
