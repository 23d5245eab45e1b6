import pytest

from inkmath.evaluation.latex_match import count_token_errors, is_same_formula


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (r"\left( x \right)^{2} \, \le y \tag{1}", r"(x)^2\leq y"),
        (r"\sum\limits_{i}^{n} \mathrm{d}x", r"\sum^n_i dx"),
        (r"\binom{n}{k}", r"\begin{pmatrix} n \\ k \\ \end{pmatrix}"),
        (r"\begin{aligned} a &= b \\ &= c \end{aligned}", r"\begin{array}{l} a=b \\ =c \end{array}"),
        (r"{\cal L} f' ...", r"\mathcal{L} f^{\prime} \cdots"),
        (r"\sin x", "sinx"),
    ],
)
def test_equivalent_markup(first, second):
    assert is_same_formula(first, second)
    assert count_token_errors(first, second)[0] == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x^{2}y", "x^{2y}"),
        (r"\frac{n}{k}", r"\binom{n}{k}"),
        (r"\mathbf{x}", "x"),
        (r"\sqrt{x}y", r"\sqrt{xy}"),
        (r"\begin{matrix} a & b \end{matrix}", r"\begin{matrix} a \\ b \end{matrix}"),
        ("x^", "x^"),
    ],
)
def test_different_or_invalid_markup(first, second):
    assert not is_same_formula(first, second)
    assert count_token_errors(first, second)[0] > 0


@pytest.mark.parametrize(("prediction", "error_count"), [("x^3+1", 1), ("x2+1", 3), ("x^2+1+y", 2), ("", 7)])
def test_token_error_count(prediction, error_count):
    assert count_token_errors(prediction, "x^{2}+1") == (error_count, 7)
