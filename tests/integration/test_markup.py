"""The markup of recognised formulas."""

from pathlib import Path

import pytest

from tests.support.compilers import compile_katex, convert_typst_to_mathml
from tests.support.trees import get_mathml_structure

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures/markup"
EXPECTED = [
    ("decimal", "latex", "p = 0.05"),
    ("decimal", "unicode", "p = 0.05"),
    ("coloneq", "latex", "f(x) := x^{2}"),
    ("int_limits", "latex", r"\int_{0}^{1} x\,dx"),
    ("unicode_root", "unicode", "√(x²) + (√x)²"),
    ("unicode_index", "unicode", "2 (⁵√y)"),
    ("unicode_sin", "unicode", "a sin (x/2)"),
    ("unicode_exp", "unicode", "e^(π)i + √(2)x"),
    ("unicode_overline", "unicode", "1\u03052\u0305 + 10²"),
    ("abs-in-brackets", "typst", "E[abs(X)] = 0.5"),
    ("aligned", "latex", r"\begin{aligned} S_{n} &= \sum_{k=1}^{n} k \\ &= \frac{n(n + 1)}{2} \end{aligned}"),
    ("text", "latex", r"x^{2} \geq 0\text{ for all }x \in \mathbb{R}"),
    ("quad", "latex", r"a = 1, \qquad b = 2 \quad (n \geq 1)"),
    ("units", "latex", r"g = 9.81\,\mathrm{m}\,\mathrm{s}^{-2}"),
    ("augmented", "latex", r"\left[\begin{array}{cc|c} 1 & 2 & 3 \\ 4 & 5 & 6 \end{array}\right]"),
    ("evalbar", "latex", r"\left.\frac{df}{dx}\right|_{x=0} = 1"),
    ("state", "unicode", "[p\u0307; q\u0307] = [−R/C, k; −k, −R/C][p; q]"),
]


@pytest.fixture(scope="module")
def results(recognizer):
    return {path.stem: recognizer.recognize(path, "formula") for path in sorted(FIXTURE_DIRECTORY.glob("*.png"))}


@pytest.mark.parametrize(("name", "output_format", "expected"), EXPECTED)
def test_image_gives_markup(results, name, output_format, expected):
    assert getattr(results[name], output_format) == expected


def test_formats_of_real_results_agree(results):
    typst_mathml = convert_typst_to_mathml([result.typst for result in results.values()])
    expected = [get_mathml_structure(result.mathml) for result in results.values()]
    assert list(map(get_mathml_structure, typst_mathml)) == expected
    assert len({result.unicode for result in results.values()}) == len(set(expected))
    compile_katex([result.latex for result in results.values()])
