from xml.etree import ElementTree

import pytest

from inkmath.catalogue import load_symbols
from inkmath.tree import Edge, Relation, build_tree, collect_packages, to_latex, to_mathml, to_typst, to_unicode
from inkmath.tree.latex_parser import parse_latex
from tests.support.compilers import compile_katex, compile_latex, convert_typst_to_mathml
from tests.support.trees import generate_trees, get_mathml_structure, make_tree, remove_typography

# LaTeX in the form that the writer prints, Typst, and Unicode.
FORMULAS = [
    (r"x^{2} + 1", "x^2 + 1", "x² + 1"),
    (r"\frac{a + b}{2}", "(a + b)/2", "(a + b)/2"),
    (r"\sqrt[3]{x}", "root(3, x)", "∛x"),
    (r"\sum_{i}^{n} a", "sum_i^n a", "∑ᵢⁿ a"),
    (r"f'(x)", "f'(x)", "f′(x)"),
    (r"\vec{v}", "arrow(v)", "v\u20d7"),
    (r"\left(\frac{1}{2}\right)", "(1/2)", "(1/2)"),
    (r"p = -3.14", "p = -3.14", "p = −3.14"),
    (r"f(x) := 1.5^{2}", "f(x) := 1.5^2", "f(x) := 1.5²"),
    (r"37^{\circ}C", "37 degree C", "37°C"),
    (r"7'28''", "7'28''", "7′28′′"),
    (r"\sqrt{x^{2}} + \sqrt{x}^{2}", "sqrt(x^2) + sqrt(x)^2", "√(x²) + (√x)²"),
    (r"2\sqrt[5]{y} + 2^{5}\sqrt{y}", "2 root(5, y) + 2^5 sqrt(y)", "2 (⁵√y) + 2⁵ √y"),
    (r"a\sin \frac{x}{2}", "a sin x/2", "a sin (x/2)"),
    (r"e^{\pi}i + \sqrt{2}x", "e^pi i + sqrt(2) x", "e^(π)i + √(2)x"),
    (r"\cos \frac{n\pi}{4}", "cos (n pi)/4", "cos ((nπ)/4)"),
    (r"r_{b}r_{a}", "r_b r_a", "r_b rₐ"),
    (r"\overline{12}", "overline(12)", "1\u03052\u0305"),
    (r"\overline{x_{12}}", "overline(x_12)", "overline(x₁₂)"),
    (r"E[|X|] = \|v\|_{2}", "E[abs(X)] = norm(v)_2", "E[|X|] = ‖v‖₂"),
    (r"|-x| + ||a| - |b||", "abs(-x) + abs(abs(a) - abs(b))", "|−x| + ||a| − |b||"),
    (r"P[|a] \in [0, 1)", "P[ | a] in [0, 1)", "P[|a] ∈ [0, 1)"),
    (r"\boxed{E = m}", "#box(stroke: 0.5pt, inset: 3pt, $display(E = m)$)", "boxed(E = m)"),
    (r"\underbrace{x + x}_{2x}", "underbrace(x + x, 2 x)", "underbrace(x + x)₂ₓ"),
    (r"\overbrace{1 + 1}^{n}", "overbrace(1 + 1, n)", "overbrace(1 + 1)ⁿ"),
    (r"A \xrightarrow[n]{f} B", "A stretch(->)_n^f B", "A →ₙᶠ B"),
    (r"a \equiv b \pmod{n}", "a equiv b quad (mod n)", "a ≡ b (mod n)"),
    (r"a \bmod n", "a mod n", "a mod n"),
    (r"\left.\frac{a}{b}\right|_{0}", "lr(a/b |)_0", "(a/b) |₀"),
    (r"\sum_{\substack{i<n \\ j<m}} a", r"sum_(i < n \ j < m) a", "∑_(⟮i<n; j<m⟯) a"),
    (r"x\text{ for all }y", 'x "for all" y', "x for all y"),
    (r"a, \qquad b\,c", "a, wide b thin c", "a,\u2003\u2003b\u2009c"),
    (r"\binom{n}{k}", "binom(n, k)", "binom(n, k)"),
    (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "mat(a, b; c, d)", "(a, b; c, d)"),
    (r"\begin{Vmatrix} a \\ b \end{Vmatrix}", 'mat(delim: "‖", a; b)', "‖a; b‖"),
    (
        r"\left[\begin{array}{c|c} 1 & 2 \\ 3 & 4 \end{array}\right]",
        'mat(delim: "[", augment: #1, 1, 2; 3, 4)',
        "[1 │ 2; 3 │ 4]",
    ),
    (
        r"\begin{cases} 1, & \text{if }x \\ 0 & y \end{cases}",
        r'cases(1\, & "if" x, 0 & y)',
        "{1,  if x; 0, y",
    ),
    (r"\begin{aligned} a &= b \\ &= c \end{aligned}", r"a &= b \ &= c", "a = b\n= c"),
    (r"{}^{14}C", '""^14 C', "¹⁴C"),
    (r"\mathsf{T}\acute{a}", "upright(sans(T)) acute(a)", "𝖳a\u0301"),
]


def get_mathml_body(row):
    return to_mathml(row).partition(">")[2].removesuffix("</math>")


@pytest.mark.parametrize(("latex", "typst", "text"), FORMULAS)
def test_writers_print_what_a_person_would_type(latex, typst, text):
    row = parse_latex(latex)
    assert (to_latex(row), to_typst(row), to_unicode(row)) == (latex, typst, text)


def test_mathml_has_the_namespace_that_word_requires():
    assert to_mathml(make_tree("x 1 0", "0:sup:1")) == (
        '<math xmlns="http://www.w3.org/1998/Math/MathML" display="block"><msup><mi>x</mi><mn>10</mn></msup></math>'
    )


def test_mathml_number_is_one_element():
    assert get_mathml_body(make_tree("3 . 1 4")) == "<mn>3.14</mn>"
    assert get_mathml_body(make_tree("1 0 2", "1:sup:2")) == "<msup><mn>10</mn><mn>2</mn></msup>"


@pytest.mark.parametrize("labels", ["x .", "x = 1 ."])
def test_mathml_full_stop_is_not_a_number(labels):
    full_stop = ElementTree.fromstring(get_mathml_body(make_tree(labels)))[-1]
    assert (full_stop.tag, full_stop.text) == ("mo", ".")


@pytest.mark.parametrize("marked", [False, True])
def test_mathml_separates_adjacent_fractions(marked):
    row = make_tree("- a b - c d", "0:above:1 0:below:2 0:right:3 3:above:4 3:below:5")
    tags = [child.tag.rpartition("}")[2] for child in ElementTree.fromstring(to_mathml(row, marked))[0]]
    assert tags == ["mfrac", "mspace", "mfrac"]


def test_user_defined_label_stays_text_in_mathml():
    label = "<img onerror=alert(1)>"
    assert ElementTree.fromstring(to_mathml(build_tree([label], []), marked=True))[0].text == label


def test_preview_shows_the_same_structure_as_the_exported_mathml():
    for row in generate_trees(300):
        if "\\boxed" not in to_latex(row):  # the preview draws the frame with CSS
            assert get_mathml_structure(to_mathml(row, marked=True)) == get_mathml_structure(to_mathml(row))


@pytest.mark.parametrize(
    "labels",
    [r"a q 2 - - \sqrt{} ( ) /", r"q 2 , ; ( ) [ ] | \{ -", r"q 2 . \bar \hat \prime \sin \sum \circ - \sqrt{} \_ ="],
)
def test_different_trees_give_different_unicode(labels):
    # Few labels and small trees, so that similar trees are frequent.
    trees_by_text = {}
    for row in generate_trees(2500, labels.split(), max_size=6):
        first = trees_by_text.setdefault(to_unicode(row), row)
        assert remove_typography(first) == remove_typography(row), (to_latex(first), to_latex(row))


def test_typst_renders_the_structure_of_the_mathml():
    rows = [*generate_trees(500), *(parse_latex(latex) for latex, _, _ in FORMULAS)]
    sources = [to_typst(row) for row in rows]
    for row, source, typst_mathml in zip(rows, sources, convert_typst_to_mathml(sources), strict=True):
        assert get_mathml_structure(typst_mathml) == get_mathml_structure(to_mathml(row)), source


def test_typst_puts_a_subscript_beside_every_ordinary_symbol():
    symbols = [symbol for symbol in load_symbols().values() if symbol.unicode and symbol.kind not in ("op", "function")]
    sources = [to_typst(build_tree([symbol.id, "1"], [Edge(0, 1, Relation.SUB)])) for symbol in symbols]
    renderings = convert_typst_to_mathml(sources)
    assert [source for source, mathml in zip(sources, renderings, strict=True) if "<munder" in mathml] == []


def test_latex_compiles_in_katex():
    compile_katex([*(latex for latex, _, _ in FORMULAS), *map(to_latex, generate_trees(500))])


@pytest.mark.full
def test_latex_compiles_with_the_packages_that_it_names(tmp_path):
    rows = [*generate_trees(2000), *(parse_latex(latex) for latex, _, _ in FORMULAS)]
    assert compile_latex([(to_latex(row), collect_packages(row)) for row in rows], tmp_path)


def test_t1_symbol_needs_no_package_option():
    row = make_tree("\\guillemotleft")
    assert (to_latex(row), collect_packages(row)) == (r"\text{\UseTextSymbol{T1}{\guillemotleft}}", ["amsmath"])


@pytest.mark.full
def test_t1_symbol_compiles(tmp_path):
    row = make_tree("\\guillemotleft x \\DH")
    assert compile_latex([(to_latex(row), collect_packages(row))], tmp_path)
