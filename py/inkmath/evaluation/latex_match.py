"""LaTeX equality and token edit distance: the measures behind every published formula figure.

Both compare canonical token sequences, which latex2mathml produces, so neither depends on the project's own parser.
Spacing, delimiter sizes, upright type, redundant braces, equation tags and alignment points are not significant,
and a binomial equals a column of two in parentheses.
"""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, fromstring

from latex2mathml.converter import convert

type LatexTokens = tuple[str, ...]

_SYNONYMS = {
    "<": "lt",
    ">": "gt",
    "|": "lvert rvert",
    ":=": "coloneqq",
    "\\|": "lVert rVert",
    "\\bar": "overline",
    "\\dagger": "dag",
    "\\geq": "ge",
    "\\hat": "widehat",
    "\\ldots": "dots",
    "\\Leftrightarrow": "iff Longleftrightarrow",
    "\\leq": "le",
    "\\neq": "ne",
    "\\rightarrow": "to",
    "\\tilde": "widetilde",
}
_CANONICAL_COMMANDS = {f"\\{name}": command for command, names in _SYNONYMS.items() for name in names.split()}
_PRESENTATION_COMMANDS = "|".join(
    [
        *("left", "middle", "right", "[bB]igg?[lmr]?"),
        *("displaystyle", "textstyle", "limits", "nolimits", "quad", "qquad"),
        *("hbox", "mbox", "text", "textrm", "it", "rm", "mathit", "mathrm", "operatorname"),
    ]
)
_PRESENTATION_MARKUP = re.compile(rf"[~$]|\\(?:{_PRESENTATION_COMMANDS})(?![A-Za-z])|(?<!\\)\\[ !,:;]")
_INVISIBLE_CONSTRUCT = re.compile(r"\\(?:tag|hspace)\*?\s*\{[^}]*\}|\\(?:left|right)\s*\.")
_ENVIRONMENT_TOKEN = re.compile(r"\\(?P<boundary>begin|end)\s*\{(?P<name>[^}]*)\}|\\.|&")
_DERIVATION_ENVIRONMENT = re.compile(r"aligned|gathered|split|(?:align|gather)\*?")
_TRAILING_LINE_BREAK = re.compile(r"\\\\\s*(?=\\end\b)")
_FONT_SWITCH = re.compile(r"\{\s*\\(?P<font>bf|cal)(?![A-Za-z])\s*(?P<body>[^{}]*)\}")
_COMMAND = re.compile(r"\\(?:\\|[A-Za-z]+)")
_SOURCE_TOKEN = re.compile(r"\\[A-Za-z]+|\\?\S")

_SCRIPT_OPERATORS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_CANONICAL_CHARACTERS = {"−": "-", "∗": "*", "'": "′", "″": "′′", "⋯": "…", "∣": "|", "‖": "||", "∥": "||"}
_SPACES = " \N{NO-BREAK SPACE}"
_OPEN, _CLOSE, _TABLE_ROW = "<group>", "</group>", "<mtr>"


def is_same_formula(prediction: str, ground_truth: str) -> bool:
    """Return whether two LaTeX strings denote the same formula. A string that cannot be parsed equals none."""
    tokens = tokenise_canonically(ground_truth)
    return tokens is not None and tokens == tokenise_canonically(prediction)


def count_token_errors(prediction: str, ground_truth: str) -> tuple[int, int]:
    """Return the Levenshtein distance between the canonical tokens, and the token count of `ground_truth`.

    If either string cannot be parsed, every token of `ground_truth` is an error.
    """
    expected_tokens = tokenise_canonically(ground_truth)
    if expected_tokens is None:
        token_count = len(_SOURCE_TOKEN.findall(ground_truth))
        return token_count, token_count
    return _compute_edit_distance(tokenise_canonically(prediction) or (), expected_tokens), len(expected_tokens)


def tokenise_canonically(latex: str) -> LatexTokens | None:
    """Return one token for each character, construct and group boundary, or None if `latex` cannot be parsed."""
    try:
        flat_tokens = list(_tokenize_element(fromstring(convert(_normalise_source(latex)))))
    except Exception:  # latex2mathml's errors have no common base class
        return None
    tokens: list[str] = []
    for token in flat_tokens:
        if token == "." and len(tokens) > 1 and tokens[-1] == "." and tokens[-2].endswith("."):
            tokens[-2:] = [tokens[-2].replace(".", "…")]  # the ellipsis has the font of its first dot
        else:
            tokens.append(token)
    return tuple(tokens)


def _normalise_source(latex: str) -> str:
    latex = _INVISIBLE_CONSTRUCT.sub(" ", latex)
    latex = _convert_derivations(latex)
    latex = _TRAILING_LINE_BREAK.sub(" ", latex)
    latex = _FONT_SWITCH.sub(r"{\\math\g<font>{\g<body>}}", latex)
    latex = _COMMAND.sub(lambda command: f"{_CANONICAL_COMMANDS.get(command[0], command[0])} ", latex)
    return _PRESENTATION_MARKUP.sub(" ", latex)


def _convert_derivations(latex: str) -> str:
    """Turn each `aligned` or similar environment into an array of one column."""
    is_derivation_stack = [False]

    def convert_token(token: re.Match[str]) -> str:
        if not token["boundary"]:
            return " " if token[0] == "&" and is_derivation_stack[-1] else token[0]
        is_derivation = bool(_DERIVATION_ENVIRONMENT.fullmatch(token["name"]))
        if token["boundary"] == "begin":
            is_derivation_stack.append(is_derivation)
            return "\\begin{array}{l}" if is_derivation else token[0]
        if len(is_derivation_stack) > 1:
            is_derivation_stack.pop()
        return "\\end{array}" if is_derivation else token[0]

    return _ENVIRONMENT_TOKEN.sub(convert_token, latex)


def _tokenize_element(element: Element) -> Iterator[str]:
    tag = element.tag.rpartition("}")[2]
    children = list(element)
    if tag in _SCRIPT_OPERATORS:
        operators = _SCRIPT_OPERATORS[tag]
        base_length = len(children) - len(operators)  # a matrix and its brackets are three children
        for child in children[:base_length]:
            yield from _tokenize_element(child)
        for operator, script in zip(operators, children[base_length:], strict=False):
            yield from (operator, *_tokenize_group([script]))
    elif tag == "mfrac" and element.get("linethickness") == "0":
        for child in children:
            yield from (_TABLE_ROW, *_tokenize_group([child]))
    elif tag in ("mfrac", "mroot", "mtr"):
        yield f"<{tag}>"
        for child in children:
            yield from _tokenize_group([child])
    elif tag in ("msqrt", "menclose"):
        yield from (f"<{tag}>", *_tokenize_group(children))
    else:
        yield from _tokenize_text(element)
        for child in children:
            yield from _tokenize_element(child)


def _tokenize_group(elements: Sequence[Element]) -> list[str]:
    return [_OPEN, *(token for element in elements for token in _tokenize_element(element)), _CLOSE]


def _tokenize_text(element: Element) -> Iterator[str]:
    font = element.get("mathvariant", "normal")
    for source_character in element.text or "":
        for character in _CANONICAL_CHARACTERS.get(source_character, source_character).strip(_SPACES):
            yield character if font in ("normal", "italic") else f"{font} {character}"


def _compute_edit_distance(source: LatexTokens, target: LatexTokens) -> int:
    distances = list(range(len(target) + 1))
    for source_token in source:
        previous_distances, distances = distances, [distances[0] + 1]
        for index, target_token in enumerate(target):
            substitution_cost = previous_distances[index] + (source_token != target_token)
            distances.append(min(substitution_cost, previous_distances[index + 1] + 1, distances[index] + 1))
    return distances[-1]
