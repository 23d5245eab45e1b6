"""Write a tree as LaTeX for math mode, spaced as a person would type it."""

import re

from ..catalogue import Symbol
from ..catalogue.formula_symbols import ACCENTS
from .nodes import (
    FUNCTIONS,
    Accent,
    Atom,
    Boxed,
    Fenced,
    Fraction,
    Node,
    Root,
    Row,
    Scripts,
    Space,
    Table,
    Word,
    count_columns,
    count_primes,
    get_fence_labels,
    get_sole_table,
    has_explicit_limits,
    is_labelled_arrow,
    is_mod,
    is_wide,
    iter_descendants,
)
from .syntax import find_spaces, is_modulus

_SPACES = {"thin": "\\,", "word": "\\ ", "quad": "\\quad", "qquad": "\\qquad"}
_ENVIRONMENTS = {
    ("(", ")"): "pmatrix",
    ("[", "]"): "bmatrix",
    ("\\{", "\\}"): "Bmatrix",
    ("|", "|"): "vmatrix",
    ("\\|", "\\|"): "Vmatrix",
    ("\\{", ""): "cases",
}
_MAX_MATRIX_COLUMNS = 10  # amsmath's MaxMatrixCols
_NEEDS_AMSMATH = re.compile(
    r"\\(?:text|binom|overset|underset|substack|x(?:left|right)arrow|dddot|overleftrightarrow)(?![A-Za-z])"
    r"|\\begin\{(?!array)"
)
_TRAILING_COMMAND = re.compile(r"\\[A-Za-z]+$")
_TEXT_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": "\\textbackslash{}", "^": "\\textasciicircum{}", "~": "\\textasciitilde{}"}
)


def to_latex(row: Row, compact: bool = False) -> str:
    """Return `row` as LaTeX. `compact` omits the spaces around operators, as is usual in scripts."""
    chunks = [""]
    for node, has_space in zip(row, find_spaces(row), strict=True):
        text = _write_node(node, compact)
        is_wide_space = isinstance(node, Space) and node.width.endswith("quad") and len(chunks) > 1
        follows_wide_space = chunks[-1].endswith(("\\quad", "\\qquad"))
        if (has_space or is_wide_space or follows_wide_space) and not compact:
            chunks.append(f" {text}")
        else:
            chunks.append(_separate_from_command(chunks[-1], text))
    return "".join(chunks)


def collect_packages(row: Row) -> list[str]:
    """Return the sorted names of the packages that `to_latex(row)` needs. None of them needs an option."""
    packages = {node.symbol.package for node in iter_descendants(row) if isinstance(node, Atom)} - {"fontenc"}
    if _NEEDS_AMSMATH.search(to_latex(row)):
        packages.add("amsmath")
    return sorted(filter(None, packages))


def _separate_from_command(previous: str, text: str) -> str:
    """Return `text`, with a leading space if it would extend a command name at the end of `previous`."""
    return f" {text}" if text[:1].isalnum() and _TRAILING_COMMAND.search(previous[-40:]) else text


def _write_node(node: Node, compact: bool) -> str:
    match node:
        case Atom(symbol):
            return _write_symbol(symbol)
        case Word():
            return _write_word(node)
        case Space(width):
            return _SPACES[width]
        case Scripts():
            return _write_scripts(node, compact)
        case Fraction(bar, numerator, denominator):
            command = "\\frac" if bar else "\\binom"
            return f"{command}{{{to_latex(numerator, compact)}}}{{{to_latex(denominator, compact)}}}"
        case Root(_, radicand, degree):
            return f"\\sqrt{_write_optional_argument(degree)}{{{to_latex(radicand, compact)}}}"
        case Accent(accent, base):
            wide_command = ACCENTS[accent.symbol.id].wide if is_wide(node) else None
            return f"{wide_command or accent.symbol.id}{{{to_latex(base, compact)}}}"
        case Boxed(_, body):
            return f"\\boxed{{{to_latex(body, compact)}}}"
        case Fenced():
            return _write_fenced(node, compact)
        case Table():
            return _write_table(node)


def _write_symbol(symbol: Symbol) -> str:
    text = symbol.latex or symbol.unicode or ""
    if symbol.package == "fontenc":
        # A list of package names cannot carry fontenc's T1 option, and this form needs no package.
        text = f"\\UseTextSymbol{{T1}}{{{text}}}"
    if symbol.latex_mode == "text":
        return f"\\text{{{text}}}"
    return "\\prime" if text == "'" else text


def _write_word(word: Word) -> str:
    text = word.text.translate(_TEXT_ESCAPES)
    if not text:
        return "{}"
    if word.is_text or not text.isascii():
        return f"\\text{{{text}}}"
    if is_mod(word):
        return "\\bmod"
    return f"\\{text}" if text in FUNCTIONS else f"\\mathrm{{{text}}}"


def _write_optional_argument(row: Row) -> str:
    text = to_latex(row, compact=True)
    if "\\begin" in text or "\\substack" in text:
        # LaTeX strips one pair of braces here, and a table within a table needs one left.
        return f"[{{{{{text}}}}}]"
    if "]" in text:
        return f"[{{{text}}}]"
    return f"[{text}]" if text else ""


def _write_scripts(node: Scripts, compact: bool) -> str:
    base = _write_node(node.base, compact)
    if is_labelled_arrow(node):
        return f"\\x{base[1:]}{_write_optional_argument(node.sub)}{{{to_latex(node.sup, compact=True)}}}"
    subscript = to_latex(node.sub, compact=True)
    superscript = to_latex(node.sup, compact=True)
    if has_explicit_limits(node):
        if superscript:
            base = f"\\overset{{{superscript}}}{{{base}}}"
        return f"\\underset{{{subscript}}}{{{base}}}" if subscript else base
    if isinstance(node.base, Scripts | Space) or is_mod(node.base) or is_modulus(node.base):
        base = f"{{{base}}}"
    primes = "'" * count_primes(node.sup)
    text = base + primes
    if subscript:
        text += f"_{{{subscript}}}"
    if superscript and not primes:
        text += f"^{{{superscript}}}"
    return text


def _write_fenced(node: Fenced, compact: bool) -> str:
    if is_modulus(node):
        return f"\\pmod{{{to_latex(node.body[1:], compact)}}}"
    left, right = get_fence_labels(node)
    name = _ENVIRONMENTS.get((left, right))
    table = get_sole_table(node.body)
    max_columns = 2 if name == "cases" else _MAX_MATRIX_COLUMNS
    if name and table and table.environment == "matrix" and not table.rules and count_columns(table) <= max_columns:
        return _write_environment(name, table)
    body = _separate_from_command(left, to_latex(node.body, compact))
    return f"\\left{left or '.'}{body}\\right{right or '.'}"


def _write_table(table: Table) -> str:
    column_count = count_columns(table)
    if table.environment == "substack" and column_count == 1:
        return f"\\substack{{{_write_lines(table, compact=True)}}}"
    if table.environment == "aligned":
        return _write_environment("aligned", table)
    if table.environment == "matrix" and not table.rules and column_count <= _MAX_MATRIX_COLUMNS:
        return _write_environment("matrix", table)
    alignment = "l" if table.environment == "lines" else "c"
    columns = alignment.join("|" if index in table.rules else "" for index in range(max(column_count, 1) + 1))
    return _write_environment("array", table, f"{{{columns}}}")


def _write_environment(name: str, table: Table, argument: str = "") -> str:
    return f"\\begin{{{name}}}{argument} {_write_lines(table)} \\end{{{name}}}"


def _write_lines(table: Table, compact: bool = False) -> str:
    lines = []
    for cells in table.lines:
        line = ""
        for index, cell in enumerate(cells):
            if index:
                is_alignment_point = table.environment == "aligned" and index % 2 == 1
                line += (" &" if line else "&") + ("" if is_alignment_point else " ")
            line += to_latex(cell, compact)
        # A leading [ or * would be parsed as an argument of \\.
        lines.append(f"{{}}{line}" if line.startswith(("[", "*")) else line)
    return " \\\\ ".join(lines)
