"""English prose for synthetic pages: sentences from the docstrings of scientific libraries, and generated clauses.

Text is LaTeX, in which `FORMULA_SLOT` marks where an inline formula goes.
"""

import re
import string
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from random import Random

from ...datasets.splits import is_held_out

FORMULA_SLOT = "@"
_PACKAGES = ("scipy", "networkx", "sklearn", "skimage")  # BSD-licensed, and installed with the training extra
_CODE_SPAN = re.compile(r"(?::\w+:)?`+[^`]+`+|\$[^$]+\$")
_SENTENCE = re.compile(r"(?<=[.:] )[A-Z][a-z]*,? (?:[-A-Za-z0-9@(),;']+ ){4,40}[-A-Za-z0-9@)]+[.:?](?= )")
_CLAUSES = (
    "let @ be a ~", "let @ and @ be ~s", "suppose that @", "then @", "if @, then @", "for all @", "for every @ in @",
    "where @ is a ~", "such that @", "it follows that @", "since @, we have @", "@ is an @-~", "the @th ~ of @",
    "define @ by @", "hence @ and @", "for some @", "@ if and only if @", "a ~ @ is called a ~ if @",
    "there exists a ~ @ with @", "by the ~ of @ on @", "we write @ (or @) for a ~", "@, @, and @ are ~s", "(i.e., @)",
    "(see @)", "in a ~ @, say", "as @", "so @", "thus @; also @", "I claim that @ is a ~", "the @'s are ~s",
    "A ~ of @ is a ~", "@ or @", "from @ to @", "(@ is a ~)", "the ~ @: a ~", "with @, @", "we get", "which gives",
    "note that", "in particular", "``@''", "of order @", "at @", "(where @)", "is of the form @", "i.e.\\ @",
    "e.g.\\ a ~", "by (#)", "by Lemma #", "in Section #.#", "see [#]",
)  # fmt: skip
_NOUNS = """set group ring field map function space basis subgroup polynomial ideal sequence series limit proof integer
prime manifold morphism homomorphism topology measure operator matrix vector graph root module lattice formula theorem
derivative integral bijection isomorphism coefficient neighborhood quotient product sum element subset curve
""".split()
_ACCENTED_LETTERS = r"\'e \`e \^e \'a \`a \"a \"o \"u \'o \'{\i} \~n \c{c} \H{o} \o{} \ss{} \'E".split()
_PUNCTUATED_FORMS = (
    "``~''", "`~'", "(~)", "[~]", "~---~", "~--~", "~/~", "~!", "~?", "~;", "~:", "~'s", "~-~", "~ \\& ~", "#\\%",
    "#--#", "(#)", "[#, #]", "#.#", "#,", "19#", "(20#)", "~*", "~+~", "\\##", "\\texttt{~}", "\\texttt{~=#}",
    "\\texttt{http://~.org/~}", "\\texttt{~\\char95~\\char64~}", "\\texttt{\\char60~\\char62}", "\\texttt{\\char36 #}",
    "\\texttt{\\char34~\\char34}", "\\texttt{\\char123~\\char125}",
)  # fmt: skip
_STYLES = ("\\emph", "\\emph", "\\textbf", "\\textbf", "\\textsc", "\\textsc", "\\textsf", "\\textsl")


@cache
def load_sentences(held_out: bool) -> list[str]:
    """Return the distinct sentences of the training files, or of the held-out files."""
    sentences: dict[str, None] = {}
    for package in _PACKAGES:
        spec = find_spec(package)
        directory = Path(spec.origin).parent if spec and spec.origin else None
        for path in sorted(directory.rglob("*.py")) if directory else ():
            if "tests" not in path.parts and is_held_out(path.name) == held_out:
                docstrings = path.read_text("utf-8").replace(FORMULA_SLOT, "").split('"""')[1::2]
                text = " ".join(_CODE_SPAN.sub(FORMULA_SLOT, ". " + ". ".join(docstrings)).split())
                sentences.update(dict.fromkeys(_SENTENCE.findall(text)))
    return [sentence for sentence in sentences if "--" not in sentence]  # without the underlines of headings


class ProseSampler:
    """Samples the prose of one document."""

    def __init__(self, rng: Random, held_out: bool) -> None:
        self._rng = rng
        self._sentences = load_sentences(held_out)
        self._clause_fraction = rng.choice([0.1, 0.3, 0.5, 0.6, 0.7])

    def sample_sentence(self) -> str:
        """Return a sentence with its final punctuation."""
        rng = self._rng
        if rng.random() < self._clause_fraction:
            clauses = [self._fill_template(rng.choice(_CLAUSES)) for _ in range(rng.randint(1, 3))]
            text = rng.choice([" ", ", ", " and "]).join(clauses)
            return f"{text[0].upper()}{text[1:]}."
        *words, last_word = rng.choice(self._sentences).split()
        return " ".join([*map(self._vary_word, words), last_word])

    def sample_title(self, max_word_count: int = 6) -> str:
        """Return a few capitalised words."""
        words = [self._sample_word() for _ in range(self._rng.randint(1, max_word_count))]
        change_case = self._rng.choice([str.title, str.title, str.capitalize, str.capitalize, str.upper, str.lower])
        return change_case(" ".join(words))

    def _vary_word(self, word: str) -> str:
        """Keep most words. Others gain a formula, a style, or characters that docstrings lack."""
        rng = self._rng
        draw = rng.random()
        if draw < 0.03:
            return f"{word} {FORMULA_SLOT}"
        if draw < 0.06:
            return f"{rng.choice(_STYLES)}{{{word}}}"
        if draw < 0.10:
            return self._fill_template(rng.choice(_PUNCTUATED_FORMS))
        if draw < 0.115:
            return f"{self._sample_word().title()[:4]}{rng.choice(_ACCENTED_LETTERS)}{self._sample_word()[-3:]}"
        if draw < 0.135:
            letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 7)))
            return rng.choice([letters, letters.upper(), letters.title(), f"{letters[0].upper()}.~{word.title()}"])
        return word.title() if draw < 0.16 else word

    def _sample_word(self) -> str:
        if self._rng.random() < 0.4:
            return self._rng.choice(_NOUNS)
        words: list[str] = re.findall("[A-Za-z]+", self._rng.choice(self._sentences))
        return self._rng.choice(words).lower()

    def _fill_template(self, template: str) -> str:
        """Replace each `~` by a word, and each unescaped `#` by a number."""
        text = re.sub(r"(?<!\\)#", lambda _: str(self._rng.randrange(self._rng.choice([10, 100]))), template)
        return re.sub("~", lambda _: self._sample_word(), text)
