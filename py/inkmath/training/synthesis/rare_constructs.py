"""LaTeX for constructs that people write often and the LaTeX dataset holds seldom."""

import re
import string
from collections.abc import Callable, Iterable, Sequence
from random import Random

_MATRIX_WEIGHTS = {"pmatrix": 10, "bmatrix": 7, "vmatrix": 3, "Vmatrix": 0.4, "Bmatrix": 0.4}
_ACCENTS = r"\hat \bar \vec \tilde \dot \ddot \underline \check \breve".split()
_ACCENT_WEIGHTS = [6, 6, 6, 6, 5, 2, 3, 0.5, 0.3]
_WIDE_ACCENTS = r"\overline \overline \overline \widehat \widetilde \overrightarrow \underline".split()
_VARIABLES = [*"xyzabcnkmtuvrpqfAB", *r"\alpha \beta \theta \lambda \pi \omega \phi \mu".split()]
_RELATIONS = r"= = < > \leq \geq \neq".split()
_TERM = re.compile(r"(?!.*(\\(begin|text|in|to|le|ge|ne|approx|equiv|sim)|[=<>,;&:.]))\S.{0,15}")


def select_terms(sources: Iterable[str]) -> list[str]:
    """Return those of the LaTeX `sources` that are short and have no relation or punctuation."""
    return list(filter(_TERM.fullmatch, sources))


class ConstructGenerator:
    """Fills templates with numbers, variables and terms of real formulas."""

    def __init__(self, terms: Sequence[str], rng: Random) -> None:
        """`terms` is the LaTeX of short real expressions without relations; variables stand in if it is empty."""
        self._terms = terms or _VARIABLES
        self._rng = rng
        self._templates: dict[Callable[[], str], float] = {
            self._generate_matrix_formula: 30,
            self._generate_binomial: 7,
            self._generate_cases: 6,
            self._generate_lines: 7,
            self._generate_measurement: 7,
            self._generate_geometry: 6,
            self._generate_arithmetic: 12,
            self._generate_root: 5,
            self._generate_accented: 12,
            self._generate_brace: 3,
            self._generate_boxed_answer: 1.5,
            self._generate_derivative: 5,
        }

    def generate(self) -> str:
        """Return one random formula."""
        return self._rng.choices(list(self._templates), list(self._templates.values()))[0]()

    def _choose(self, *options: str) -> str:
        return self._rng.choice(options)

    def _generate_term(self) -> str:
        return self._rng.choice(self._terms)

    def _generate_variable(self) -> str:
        return self._rng.choice(_VARIABLES) + " "

    def _generate_integer(self) -> str:
        return str(self._rng.randrange(self._rng.choice([10, 10, 100, 100, 1000])))

    def _generate_number(self) -> str:
        return self._generate_integer() + self._choose("", "", f".{self._generate_integer()}")

    def _add_context(self, latex: str) -> str:
        """Sometimes make `latex` one side of an equation or one factor of a term."""
        term = self._generate_term()
        operator = self._choose("=", "=", "=", "+", "-", " ", "\\cdot ")
        return self._choose(latex, f"{term}{operator}{latex}", f"{latex}{operator}{term}")

    def _generate_matrix(self, environment: str, row_count: int, column_count: int) -> str:
        letter = self._rng.choice("aabcmxu")
        offset = self._rng.randrange(10)
        sparse = ["0", "0", "0", "1", "1", "-1"]
        generators: list[Callable[[int, int], str]] = [
            lambda i, j: self._choose("", "", "-") + str(self._rng.randrange(10)),
            lambda i, j: self._choose("", "", "-") + self._generate_integer(),
            lambda i, j: self._choose(*sparse),
            lambda i, j: self._choose(*sparse, *[self._generate_term()] * 4),
            lambda i, j: self._choose(self._generate_variable(), self._generate_term()),
            lambda i, j: self._choose(*sparse, self._generate_number(), f"\\frac{{{i + 1}}}{{{offset + 2}}}"),
            lambda i, j: f"{letter}_{{{i + 1}{j + 1 if column_count > 1 else ''}}}",
            lambda i, j: string.ascii_lowercase[offset // 7 * 4 + i * column_count + j],
        ]
        generate_entry = self._rng.choices(generators, [5, 2, 3, 4, 3, 2, 2, 1])[0]
        cells = [[generate_entry(i, j) for j in range(column_count)] for i in range(row_count)]
        if max(row_count, column_count) > 2 and 2 not in (row_count, column_count) and self._rng.random() < 0.25:
            for i, row in enumerate(cells):
                for j in range(column_count):
                    dots = ["", "\\cdots", "\\vdots", "\\ddots"][2 * (i == row_count - 2) + (j == column_count - 2)]
                    row[j] = dots or row[j].replace(str(max(row_count, column_count)), "n")
        return _format_environment(environment, cells)

    def _generate_matrix_formula(self) -> str:
        environment = self._rng.choices(list(_MATRIX_WEIGHTS), list(_MATRIX_WEIGHTS.values()))[0]
        row_count = self._rng.choices([1, 2, 3, 4], [0.6, 9, 6, 1.5])[0]
        column_count = self._rng.choice([row_count, row_count, 1, self._rng.randint(2, 4)])
        column_count = max(column_count, 3 - row_count)
        latex = self._generate_matrix(environment, row_count, column_count)
        latex += self._choose(*[""] * 12, "^T", "^{-1}", "^2")
        while len(latex) < 110 and self._rng.random() < 0.35:
            operand = self._generate_matrix(environment, max(column_count, 2), self._rng.choice([1, row_count]))
            latex += self._choose(" ", " ", "=", "=", "+", ",", "\\times ", "\\cdot ") + operand
        return self._add_context(latex)

    def _generate_binomial(self) -> str:
        generate = self._rng.choice([self._generate_integer, self._generate_variable, self._generate_term])
        upper = self._choose(generate(), generate(), "n", "n-1", "n+k", "2n")
        lower = self._choose(generate(), generate(), "k", "k-1", "2", "r", "i")
        return self._add_context(f"\\binom{{{upper}}}{{{lower}}}")

    def _generate_cases(self) -> str:
        variable = self._generate_variable()
        line_count = self._rng.choice([2, 2, 3])
        if self._rng.random() < 0.3:
            lines = [[f"{self._generate_term()}={self._generate_integer()}"] for _ in range(line_count)]
            return _format_environment("cases", lines)
        word = self._choose("", "\\text{if }", "\\text{if }", "\\text{for }")
        comma = self._choose("", ",")
        lines = [
            [
                self._choose(self._generate_term(), "0", "1") + comma,
                f"{word}{variable}{self._choose(*_RELATIONS)} {self._choose('0', '1', self._generate_variable())}",
            ]
            for _ in range(line_count)
        ]
        lines[-1][1] = self._choose(lines[-1][1], lines[-1][1], "\\text{otherwise}", "\\text{else}")
        return f"{self._choose('f', 'g', 'F')}({variable})={_format_environment('cases', lines)}"

    def _generate_lines(self) -> str:
        is_derivation = self._rng.random() < 0.5
        lines = [
            [
                "" if is_derivation and index else self._generate_term(),
                self._choose("=", "=", *_RELATIONS) + " " + self._generate_term(),
            ]
            for index in range(self._rng.choice([2, 2, 3, 4]))
        ]
        return _format_environment("aligned", lines)

    def _generate_measurement(self) -> str:
        degrees, minutes, seconds = (self._rng.randrange(limit) for limit in (self._rng.choice([100, 361]), 60, 60))
        return self._add_context(
            self._choose(
                f"{degrees}^\\circ",
                f"{self._generate_number()}^\\circ {self._choose('C', 'C', 'F')}",
                f"{degrees}^\\circ {minutes}'{seconds}''",
                f"{degrees}^\\circ {minutes}'",
                f"{self._rng.randrange(13)}'{seconds}''",
                f"\\{self._choose('sin', 'cos', 'tan')} {degrees}^\\circ",
                f"{self._generate_number()}\\%",
            )
        )

    def _generate_geometry(self) -> str:
        start = self._rng.choice([0, 0, 0, 1, 3, 12, 15, 20])
        points = list(string.ascii_uppercase[start : start + 6])
        if self._rng.random() < 0.5:
            self._rng.shuffle(points)
        a, b, c, d, e, f = points
        relation = self._choose("\\parallel", "\\parallel", "\\perp", "\\cong", "=")
        accent = self._choose("\\overline", "\\overrightarrow")
        return self._choose(
            f"\\triangle {a}{b}{c}",
            f"\\triangle {a}{b}{c}{self._choose('\\cong', '\\sim')}\\triangle {d}{e}{f}",
            f"\\angle {a}{b}{c}={self._rng.randrange(5, 180, 5)}^\\circ",
            f"\\angle {a}+\\angle {b}=\\angle {c}{d}{e}",
            f"{a}{b}{relation} {c}{d}",
            f"{a}{b}{relation} {c}{d}",
            f"{accent}{{{a}{b}}}{relation}{accent}{{{c}{d}}}",
            f"{self._generate_variable()}\\parallel {self._generate_variable()}",
        )

    def _generate_arithmetic(self) -> str:
        product = self._choose("\\cdot ", "\\cdot ", "\\times ")
        generate = self._rng.choice([self._generate_integer, self._generate_number])
        latex = generate()
        for _ in range(self._rng.randint(0, 3)):
            operand = self._choose(*[generate()] * 4, f"10^{{{self._rng.randint(-12, 12)}}}", self._generate_term())
            latex += self._choose(product, product, product, "+", "-", "/", "\\div ", "=", "\\approx ") + operand
        return latex

    def _generate_root(self) -> str:
        index = self._choose("3", "3", "4", "5", "n", "n", "k", "m", "p", self._generate_integer())
        radicand = self._choose(self._generate_term(), self._generate_term(), self._generate_integer())
        return self._add_context(f"\\sqrt[{index}]{{{radicand}}}")

    def _generate_accented(self) -> str:
        if self._rng.random() < 0.3:
            return self._add_context(f"{self._choose(*_WIDE_ACCENTS)}{{{self._generate_term()}}}")
        accent = self._rng.choices(_ACCENTS, _ACCENT_WEIGHTS)[0]
        letter = self._choose(self._generate_variable(), self._rng.choice(string.ascii_letters))
        suffix = self._choose("", "", f"_{{{self._generate_variable()}}}", "_0", "_1", "^2", "(t)", "(x)")
        return self._add_context(f"{accent}{{{letter}}}{suffix}")

    def _generate_brace(self) -> str:
        variable = self._generate_variable()
        body = self._choose(self._generate_term(), self._generate_term(), f"{variable}+\\cdots+{variable}")
        annotation = self._choose(self._generate_variable(), self._generate_term(), f"={self._generate_integer()}")
        return self._add_context(
            self._choose(f"\\underbrace{{{body}}}_{{{annotation}}}", f"\\overbrace{{{body}}}^{{{annotation}}}")
        )

    def _generate_boxed_answer(self) -> str:
        term = self._generate_term()
        answer = self._choose(self._generate_term(), self._generate_number())
        return self._choose(f"\\boxed{{{term}={answer}}}", f"{term}=\\boxed{{{answer}}}")

    def _generate_derivative(self) -> str:
        primes = "'" * self._rng.choice([1, 1, 1, 2, 2, 3])
        letter = self._choose("f", "g", "y", "u", self._rng.choice(string.ascii_letters))
        return self._add_context(letter + primes + self._choose("", "(x)", "(t)", f"({self._generate_term()})"))


def _format_environment(name: str, lines: Sequence[Sequence[str]]) -> str:
    body = " \\\\ ".join(" & ".join(f"{{{cell}}}" for cell in line) for line in lines)
    return f"\\begin{{{name}}} {body} \\end{{{name}}}"
