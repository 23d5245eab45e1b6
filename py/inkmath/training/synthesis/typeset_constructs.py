"""LaTeX for constructs that are common in print, are seldom written by hand, and are rare in the LaTeX dataset."""

import string
from collections.abc import Sequence
from random import Random

from .rare_constructs import ConstructGenerator

_WORDS = (
    "speed distance time mass volume density force area total profit cost revenue price rate loss error penalty data "
    "fit efficiency output input true false positives precision recall number of cases work energy power flow signal "
    "noise prior likelihood evidence weight height bias variance index sample size value growth effect key query"
).split()
_PHRASES = ("for all", "for some", "for every", "and", "or", "if", "where", "with", "such that", "as", "subject to")
_SUBSCRIPTS = "in out ref max min eff tot avg net ext loss obs init th rms".split()
_UNITS = "m s kg g N J W Hz K V A Pa mol cm mm km eV GeV kJ C rad L".split()


class TypesetConstructGenerator(ConstructGenerator):
    """Adds words, units, stacked limits, labelled arrows and the like to the constructs of handwriting."""

    def __init__(self, terms: Sequence[str], rng: Random) -> None:
        super().__init__(terms, rng)
        self._templates = {generate: weight / 2 for generate, weight in self._templates.items()} | {
            self._generate_brace: 5,
            self._generate_boxed_answer: 3,
            self._generate_annotated_terms: 4,
            self._generate_stacked_limit: 5,
            self._generate_labelled_sign: 4,
            self._generate_congruence: 2,
            self._generate_evaluation: 4,
            self._generate_augmented_matrix: 4,
            self._generate_words: 5,
            self._generate_condition: 3,
            self._generate_quantity: 4,
            self._generate_identifier: 4,
        }

    def _generate_text(self) -> str:
        text = " ".join(self._rng.sample(_WORDS, self._rng.choice([1, 1, 2, 2, 3])))
        return f"\\text{{{self._choose(text, text, text.capitalize(), text.title())}}}"

    def _generate_comparison(self) -> str:
        relation = self._choose("=", "=", "<", ">", "\\leq ", "\\geq ", "\\neq ", "\\in ")
        operand = self._choose("0", "1", self._generate_variable(), self._generate_variable(), self._generate_term())
        return self._choose(*"ijknm", self._generate_variable()) + relation + operand

    def _generate_annotated_terms(self) -> str:
        terms = [
            self._choose("\\underbrace{%s}_{%s}", "\\underbrace{%s}_{%s}", "\\overbrace{%s}^{%s}")
            % (self._generate_term(), self._choose(self._generate_text(), self._generate_text(), "n\\text{ times}"))
            for _ in range(self._rng.choice([1, 2, 2]))
        ]
        return self._add_context(self._choose("+", "-", "\\cdot ").join(terms))

    def _generate_stacked_limit(self) -> str:
        lines = "\\\\ ".join(self._generate_comparison() for _ in range(self._rng.choice([2, 2, 2, 3])))
        operator = self._choose("\\sum", "\\sum", "\\sum", "\\prod", "\\lim", "\\max", "\\sup", "\\bigcup")
        superscript = self._choose("", "", "^n") if operator in ("\\sum", "\\prod") else ""
        return self._add_context(f"{operator}_{{\\substack{{{lines}}}}}{superscript}{{{self._generate_term()}}}")

    def _generate_labelled_sign(self) -> str:
        label = self._choose(self._generate_variable(), self._generate_term(), "n\\to\\infty", self._generate_text())
        annotation = self._choose("\\text{def}", "?", "!", "(1)", "d", "\\text{iid}")
        sign = self._choose(
            *[f"\\xrightarrow{{{label}}}"] * 3,
            f"\\xrightarrow[{self._generate_term()}]{{{label}}}",
            f"\\xleftarrow{{{label}}}",
            f"\\overset{{{annotation}}}{{{self._choose('=', '\\sim')}}}",
        )
        return f"{self._generate_term()}{sign}{self._generate_term()}"

    def _generate_congruence(self) -> str:
        modulus = self._choose(self._generate_integer(), "n", "p", "m", self._generate_term())
        command = self._choose("\\quad\\pmod", "\\bmod")
        return f"{self._generate_term()}\\equiv {self._generate_term()}{command}{{{modulus}}}"

    def _generate_evaluation(self) -> str:
        variable = self._generate_variable()
        sign = self._choose("d", "\\partial ")
        body = self._choose(
            f"\\frac{{{sign}{self._generate_variable()}}}{{{sign}{variable}}}",
            f"\\frac{{{self._generate_term()}}}{{{self._generate_integer()}}}",
        )
        point = self._choose("0", "1", self._generate_variable(), self._generate_integer())
        limits = self._choose(f"_{{{variable}={point}}}", f"_{{{point}}}^{{{self._generate_variable()}}}")
        return self._add_context(f"\\left.{body}\\right|{limits}")

    def _generate_augmented_matrix(self) -> str:
        left_count = self._rng.choice([2, 2, 3, 3])
        right_count = self._rng.choice([1, 1, 1, left_count])
        matrix = self._generate_matrix("array", self._rng.choice([2, left_count]), left_count + right_count)
        matrix = matrix.replace("{array}", f"{{array}}{{{'c' * left_count}|{'c' * right_count}}}", 1)
        left, right = self._rng.choice([("[", "]"), ("[", "]"), ("(", ")")])
        return f"\\left{left}{matrix}\\right{right}"

    def _generate_words(self) -> str:
        first, second, third = (self._generate_text() for _ in range(3))
        operator = self._choose("+", "-", "\\times", "\\cdot")
        return f"{self._generate_text()}=" + self._choose(
            f"\\frac{{{first}}}{{{second}}}", f"{first}{operator}{second}", f"\\frac{{{first}}}{{{second}+{third}}}"
        )

    def _generate_condition(self) -> str:
        phrase = f"{self._choose('', '', '\\quad')}\\text{{ {self._choose(*_PHRASES)} }}"
        return f"{self._generate_term()}={self._generate_term()}{phrase}{self._generate_comparison()}"

    def _generate_quantity(self) -> str:
        units = [
            f"\\mathrm{{{unit}}}" + self._choose("", "", "", "^2", "^3", "^{-1}", "^{-2}")
            for unit in self._rng.sample(_UNITS, self._rng.choice([1, 2, 2, 3]))
        ]
        power = self._choose("", "", f"\\times 10^{{{self._rng.randint(-34, 30)}}}")
        separator = self._choose("\\,", "\\,", "/", "\\cdot ")
        return f"{self._generate_variable()}={self._generate_number()}{power}\\,{separator.join(units)}"

    def _generate_identifier(self) -> str:
        first, second = (self._choose(*_SUBSCRIPTS) for _ in range(2))
        letter = self._choose(*string.ascii_letters, *string.digits)
        name = self._choose(f"\\mathrm{{{first}}}\\_{letter}", f"{first}\\_{second}", f"\\mathrm{{{first}}}")
        text = "\\_".join(f"\\mathrm{{{word}}}" for word in self._rng.sample(_WORDS, 2))
        return self._add_context(self._choose(*[f"{self._generate_variable()}_{{{name}}}"] * 3, text))
