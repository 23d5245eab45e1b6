"""Tokenise LaTeX with pylatexenc, and rewrite Unicode notation such as `x²` as LaTeX tokens.

A token is a string: one character, a command with its backslash, or `\\begin{name}` or `\\end{name}`.
A run of whitespace is the one token " ".
"""

import re
import unicodedata
from typing import NoReturn

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream, LatexWalkerParseError
from pylatexenc.macrospec import LatexContextDb

from ..catalogue import find_symbol
from ..catalogue.formula_symbols import ACCENTS
from ..errors import InputError

_EMPTY_CONTEXT = LatexContextDb()  # no ligatures or special characters: the parser interprets them
_ENVIRONMENT_COMMANDS = {"begin_environment": "\\begin", "end_environment": "\\end"}
_COMBINING_ACCENTS = {spec.combining: label for label, spec in ACCENTS.items() if spec.combining} | {"\u0305": "\\bar"}
_SCRIPT_OPERATORS = {"<super>": "^", "<sub>": "_"}
_CHARACTER_TOKENS = {"′": "'", "″": "''", "‴": "'''", "’": "'", "·": "⋅", "–": "-", "µ": "μ", "⁄": "/"}
# Keyed by the words of a Unicode name. The first match wins, and any other font is plain italic.
_UNICODE_FONTS = {
    "DOUBLE-STRUCK": "\\mathbb",
    "SCRIPT": "\\mathcal",
    "FRAKTUR": "\\mathfrak",
    "SANS-SERIF": "\\mathsf",
    "MONOSPACE": "\\mathtt",
    "BOLD ITALIC": "\\boldsymbol",
    "BOLD": "\\mathbf",
}
# pylatexenc takes any alphabetic character as part of a command name. TeX takes only ASCII letters.
_COMMAND_BEFORE_UNICODE = re.compile(r"(\\\\)|(\\[A-Za-z]+)(?=[^\x00-\x7f])")


class TokenStream:
    """A cursor over the tokens of `latex`. Spaces are skipped by default, and "" is the end of the input."""

    def __init__(self, latex: str) -> None:
        self._tokens = [*_tokenize_latex(latex), ""]
        self._index = 0

    def peek(self) -> str:
        """Return the next token that is not a space, without consuming it."""
        while self._tokens[self._index] == " ":
            self._index += 1
        return self._tokens[self._index]

    def pop(self, skip_space: bool = True) -> str:
        """Consume and return the next token."""
        token = self.peek() if skip_space else self._tokens[self._index]
        if token:
            self._index += 1
        return token

    def skip(self, token_count: int) -> None:
        """Consume `token_count` tokens, spaces included."""
        self._index += token_count

    def accept(self, token: str) -> bool:
        """Consume the next token if it is `token`, and return whether it was."""
        return self.peek() == token and bool(self.pop())

    def accept_run(self, *tokens: str) -> bool:
        """Consume all of `tokens` if they come next, or else none."""
        start = self._index
        if all(self.accept(token) for token in tokens):
            return True
        self._index = start
        return False

    def expect(self, closing: str) -> None:
        """Consume the token `closing`, or raise `InputError`."""
        if (token := self.pop()) != closing:
            self.reject(token, closing)

    def reject(self, token: str, closing: str) -> NoReturn:
        """Raise the error for `token`, which was found where `closing` was expected."""
        if token == "}" or (closing == "}" and not token):
            raise InputError(f"unbalanced braces in the LaTeX: {_describe_mismatch(token, closing)}")
        raise InputError(f"malformed LaTeX: {_describe_mismatch(token, closing)}")

    def peek_source(self, token_count: int) -> str:
        """Return the source of the next `token_count` tokens, spaces included."""
        return "".join(self._tokens[self._index : self._index + token_count])

    def pop_source(self, command: str) -> str:
        """Consume one argument of `command` without parsing it, and return its source without the outer braces."""
        token = self.pop()
        if token in ("", "}"):
            raise InputError(f"{command} in the LaTeX is missing an argument")
        return self._pop_until("{", "}") if token == "{" else token

    def pop_optional_source(self) -> str:
        """Consume an argument in square brackets, if one comes next, and return its source."""
        return self._pop_until("[", "]") if self.accept("[") else ""

    def replace_parentheses_with_braces(self) -> None:
        """Turn the next token, an opening parenthesis, and its closing parenthesis into a group."""
        self.expect("(")
        start = self._index - 1
        self._pop_until("(", ")")
        self._tokens[start], self._tokens[self._index - 1] = "{", "}"
        self._index = start

    def _pop_until(self, opening: str, closing: str) -> str:
        start = self._index
        depth = 1
        while depth:
            if not (token := self.pop()):
                self.reject(token, closing)
            if token in (opening, closing):
                depth += 1 if token == opening else -1
        return "".join(self._tokens[start : self._index - 1])


def _describe_mismatch(token: str, closing: str) -> str:
    if not token:
        return f"missing {closing}"
    return f"expected {closing}, got {token}" if closing else f"unexpected {token}"


def _tokenize_latex(latex: str) -> list[str]:
    """Return the tokens of `latex`, without comments. Raise `InputError` if a command is malformed."""
    if latex.isascii():
        return _split_tokens(latex)
    latex = unicodedata.normalize("NFC", latex)
    latex = _COMMAND_BEFORE_UNICODE.sub(lambda match: match[1] or f"{match[2]} ", latex)
    return _rewrite_unicode(_split_tokens(latex))


def _split_tokens(latex: str) -> list[str]:
    walker = LatexWalker(latex, latex_context=_EMPTY_CONTEXT, tolerant_parsing=False)
    parsing_state = walker.make_parsing_state()
    tokens: list[str] = []
    position = 0
    while True:
        try:
            token = walker.get_token(position, parsing_state=parsing_state)
        except LatexWalkerEndOfStream:
            if latex[position:].strip():
                raise InputError("the LaTeX ends with a backslash") from None
            return tokens
        except LatexWalkerParseError:
            raise InputError("\\begin or \\end in the LaTeX has no environment name") from None
        position = token.pos + token.len
        if token.pre_space:
            tokens.append(" ")
        if token.tok == "macro":
            tokens.append("\\ " if token.arg.isspace() else f"\\{token.arg}")
        elif token.tok in _ENVIRONMENT_COMMANDS:
            tokens.append(f"{_ENVIRONMENT_COMMANDS[token.tok]}{{{token.arg}}}")
        elif token.tok == "comment":
            # In "50% of x" the sign was meant as a symbol. Dropping the rest would lose it in silence.
            if tokens and tokens[-1].isdigit() and "\n" not in latex[token.pos : position]:
                tokens.append("\\%")
                position = token.pos + 1
        else:
            tokens.append(" " if token.arg.isspace() else token.arg)


def _rewrite_unicode(tokens: list[str]) -> list[str]:
    rewritten: list[str] = []
    previous_operator = None  # "^" or "_" while in a run of Unicode superscripts or subscripts
    base_index = 0  # where the last character that is not a combining mark starts in `rewritten`
    for token in tokens:
        if token in _COMBINING_ACCENTS and rewritten:
            rewritten.insert(base_index, _COMBINING_ACCENTS[token])
            previous_operator = None
            continue
        base_index = len(rewritten)
        tag = unicodedata.decomposition(token).partition(" ")[0] if len(token) == 1 else ""
        operator = _SCRIPT_OPERATORS.get(tag) if token not in "™℠ªº" else None
        if operator and operator == previous_operator:
            rewritten[-1:] = [*unicodedata.normalize("NFKC", token), "}"]
        elif operator:
            rewritten += [operator, "{", *unicodedata.normalize("NFKC", token), "}"]
        else:
            rewritten += _rewrite_character(token, tag)
        previous_operator = operator
    return rewritten


def _rewrite_character(token: str, decomposition_tag: str) -> list[str]:
    if len(token) > 1 or token.isascii():
        return [token]
    if token in _CHARACTER_TOKENS:
        return list(_CHARACTER_TOKENS[token])
    if unicodedata.category(token) == "Cf" or token in "\ufe0e\ufe0f":
        return []
    plain = unicodedata.normalize("NFKC", token)
    if decomposition_tag == "<fraction>":
        numerator, _, denominator = plain.partition("⁄")
        return ["\\frac", "{", *numerator, "}", "{", *denominator, "}"]
    if find_symbol(token):
        return [token]
    if decomposition_tag == "<font>":
        name = unicodedata.name(token)
        font = next((command for words, command in _UNICODE_FONTS.items() if words in name), None)
        plain = chr(int(unicodedata.decomposition(token).split()[1], 16))  # NFKC would also turn ϵ into ε
        return [font, plain] if font else [plain]
    return list(plain)
