"""Formula labels outside the catalogue: accents, the frame of `\\boxed`, and letters in other fonts."""

import contextlib
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from .symbols import Symbol, find_symbol, load_symbols, resolve_symbol

BAR, ROOT, FRAME = "-", "\\sqrt{}", "\\boxed"
OTHER_GLYPH = "<other>"
"""The class of the image formula model for every glyph outside its other classes. It is never a result."""


class AccentSpec(NamedTuple):
    """The spellings of one accent, whose label is its LaTeX command."""

    typst: str
    combining: str  # the combining character; empty if Unicode has none
    character: str  # the spacing character, for MathML
    homoglyph: str  # the id of the catalogue symbol with the most similar shape
    wide: str | None = None  # the LaTeX command for a base of several symbols
    is_below: bool = False


ACCENTS = {
    "\\hat": AccentSpec("hat", "\u0302", "^", "\\wedge", "\\widehat"),
    "\\bar": AccentSpec("macron", "\u0304", "¯", "-", "\\overline"),
    "\\vec": AccentSpec("arrow", "\u20d7", "→", "\\rightarrow", "\\overrightarrow"),
    "\\tilde": AccentSpec("tilde", "\u0303", "~", "\\sim", "\\widetilde"),
    "\\dot": AccentSpec("dot", "\u0307", "˙", "."),
    "\\ddot": AccentSpec("dot.double", "\u0308", "¨", "\\textasciidieresis"),
    "\\check": AccentSpec("caron", "\u030c", "ˇ", "\\vee"),
    "\\breve": AccentSpec("breve", "\u0306", "˘", "\\smile"),
    "\\acute": AccentSpec("acute", "\u0301", "´", "\\textasciiacute"),
    "\\grave": AccentSpec("grave", "\u0300", "`", "\\textasciigrave"),
    "\\mathring": AccentSpec("circle", "\u030a", "˚", "\\circ"),
    "\\overleftarrow": AccentSpec("arrow.l", "\u20d6", "←", "\\leftarrow"),
    "\\overleftrightarrow": AccentSpec("arrow.l.r", "\u20e1", "↔", "\\leftrightarrow"),
    "\\dddot": AccentSpec("dot.triple", "\u20db", "⋯", "\\cdots"),
    "\\underline": AccentSpec("underline", "\u0332", "_", "-", is_below=True),
    "\\overbrace": AccentSpec("overbrace", "", "⏞", "\\frown"),
    "\\underbrace": AccentSpec("underbrace", "", "⏟", "\\smile", is_below=True),
}
BRACES = frozenset(["\\overbrace", "\\underbrace"])
"""The accents that take an annotation."""


class _Font(NamedTuple):
    unicode_style: str  # as in the names of the mathematical alphanumeric symbols
    typst: str  # a format string
    package: str | None = None


_FONTS = {
    "mathbf": _Font("BOLD", "upright(bold({}))"),
    "boldsymbol": _Font("BOLD ITALIC", "bold({})", "amsmath"),
    "mathsf": _Font("SANS-SERIF", "upright(sans({}))"),
    "mathsfit": _Font("SANS-SERIF ITALIC", "sans({})"),
    "mathtt": _Font("MONOSPACE", "mono({})"),
    "mathbb": _Font("DOUBLE-STRUCK", "bb({})", "amssymb"),
    "mathcal": _Font("SCRIPT", "cal({})"),
    "mathscr": _Font("SCRIPT", "scr({})", "mathrsfs"),
    "mathfrak": _Font("FRAKTUR", "frak({})", "amssymb"),
}
_VARIANT = re.compile(rf"\\({'|'.join(_FONTS)}|text)\{{(\w|\\[A-Za-z]+)\}}")


def resolve_formula_symbol(label: str) -> Symbol:
    """Like `resolve_symbol`, but also resolve accents, the frame, and letters such as `\\mathbf{x}` and `\\text{d}`."""
    symbol = resolve_symbol(label)
    return symbol if symbol.id in load_symbols() else _derive_symbol(symbol)


@lru_cache(4096)
def _derive_symbol(symbol: Symbol) -> Symbol:
    label = symbol.id
    if accent := ACCENTS.get(label):
        return symbol._replace(unicode=accent.character, typst=accent.typst, kind="accent")
    if label == FRAME:
        return symbol._replace(unicode="▭", typst="rect.stroked.h", package="amsmath")
    variant = _VARIANT.fullmatch(label)
    if not variant:
        return symbol
    command, letter = variant.groups()
    plain_symbol = find_symbol(letter)
    if command == "text" and letter.isalpha() and not letter.isascii():
        return symbol._replace(unicode=letter, kind="upright", typst=f"upright({letter})")
    if not plain_symbol:
        return symbol
    if command == "text":
        latex, typst = f"\\mathrm{{{plain_symbol.latex}}}", f"upright({plain_symbol.typst})"
        return symbol._replace(unicode=plain_symbol.unicode, kind="upright", latex=latex, typst=typst)
    font = _FONTS[command]
    return symbol._replace(
        latex=label.replace("\\mathsfit", "\\mathsf"),  # pdfLaTeX has no \mathsfit
        unicode=_find_styled_character(plain_symbol, font.unicode_style),
        typst=font.typst.format(plain_symbol.typst),
        package=font.package,
    )


def get_plain_label(label: str) -> str:
    """Return the id of the catalogue symbol that has the shape of `label`."""
    if label in ACCENTS:
        return ACCENTS[label].homoglyph
    if label == FRAME:
        return "\\square"
    variant = _VARIANT.fullmatch(label)
    is_separate_shape = label in load_symbols() and not label.startswith(("\\mathbf", "\\boldsymbol", "\\text{"))
    return variant[2] if variant and not is_separate_shape else label


def _find_styled_character(plain_symbol: Symbol, style: str) -> str | None:
    name = re.sub(r"^(LATIN|GREEK) |LETTER |LUNATE ", "", plain_symbol.name or "")
    for full_name in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):  # the second form is in Letterlike Symbols
        with contextlib.suppress(KeyError):
            return unicodedata.lookup(full_name)
    return plain_symbol.unicode
