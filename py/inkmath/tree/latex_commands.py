"""The LaTeX commands that the parser knows beside the catalogue, and the canonical label of each symbol."""

import unicodedata
from functools import lru_cache

from ..catalogue import Symbol, find_symbol
from ..catalogue.formula_symbols import ACCENTS, resolve_formula_symbol
from .nodes import FUNCTIONS, Environment, SpaceWidth


def _list_commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


def _map_commands[T](values: dict[str, T]) -> dict[str, T]:
    """Expand keys that are space-separated command names."""
    return {command: value for names, value in values.items() for command in _list_commands(names)}


# A font is the command in a label such as `\mathbf{x}`. "" is math italic, and "text" is upright.
MATH_FONTS = _map_commands(
    {
        "mathrm mathup operatorname operatornamewithlimits": "text",
        "mathit mathnormal": "",
        "mathbf bold": "mathbf",
        "boldsymbol bm pmb mathbfit": "boldsymbol",
        "mathbb Bbb mathds mathbbm": "mathbb",
        "mathcal": "mathcal",
        "mathscr": "mathscr",
        "mathfrak frak": "mathfrak",
        "mathsf": "mathsf",
        "mathsfit": "mathsfit",
        "mathtt": "mathtt",
    }
)
FONT_SWITCHES = _map_commands(
    {"rm": "text", "it mit sl em": "", "bf": "mathbf", "cal": "mathcal", "sf": "mathsf", "tt": "mathtt"}
)
TEXT_FONTS = _map_commands(
    {
        "text textrm textup textnormal textit textsl textsc textmd emph mbox hbox": "text",
        "textbf": "mathbf",
        "textsf": "mathsf",
        "texttt": "mathtt",
    }
)
SPACES: dict[str, SpaceWidth] = {
    **_map_commands({", : > thinspace medspace": "thin"}),
    **_map_commands({"; thickspace enspace enskip space nobreakspace": "word"}),
    "\\ ": "word",
    "~": "word",
    "\\quad": "quad",
    "\\qquad": "qquad",
}
# Commands that do not change the tree, with the number of arguments that are discarded with each.
IGNORED_COMMANDS = _map_commands(
    {
        "displaystyle textstyle scriptstyle scriptscriptstyle tiny scriptsize footnotesize small normalsize large "
        "Large LARGE huge Huge ! / - negthinspace negmedspace negthickspace nonumber notag nobreak allowbreak "
        "mathstrut strut relax protect expandafter hline hdashline hfill hfil boldmath unboldmath limits nolimits "
        "displaylimits": 0,
        "label phantom hphantom vphantom color textcolor cline vspace noalign": 1,
        "multicolumn rule": 2,
    }
)
# Commands whose argument is parsed as a group.
GROUP_COMMANDS = frozenset(
    _list_commands("mathord mathop mathbin mathrel mathopen mathclose mathpunct mathinner smash ensuremath mathclap")
)
SIZE_COMMANDS = frozenset(
    ["\\middle", *(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))]
)
ACCENT_LABELS = {label: label for label in ACCENTS} | {spec.wide: label for label, spec in ACCENTS.items() if spec.wide}
TEXT_ACCENTS = {'\\"': "\u0308", "\\'": "\u0301", "\\`": "\u0300", "\\^": "\u0302", "\\~": "\u0303", "\\c": "\u0327"}
FUNCTION_NAMES = {f"\\{name}": name for name in (*FUNCTIONS, "mod")} | {"\\bmod": "mod"}
EXTENSIBLE_ARROWS = {
    f"\\x{name}": f"\\{name}"
    for name in "rightarrow leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow mapsto hookrightarrow".split()
}
# For each environment name without its star: the table's kind and its left and right delimiter.
ENVIRONMENTS: dict[str, tuple[Environment, str | None, str | None]] = {
    **dict.fromkeys(["matrix", "smallmatrix", "array"], ("matrix", None, None)),
    **dict.fromkeys(["pmatrix", "psmallmatrix"], ("matrix", "(", ")")),
    **dict.fromkeys(["bmatrix", "bsmallmatrix"], ("matrix", "[", "]")),
    "Bmatrix": ("matrix", "\\{", "\\}"),
    "vmatrix": ("matrix", "|", "|"),
    "Vmatrix": ("matrix", "\\|", "\\|"),
    **dict.fromkeys(["cases", "dcases"], ("matrix", "\\{", None)),
    "rcases": ("matrix", None, "\\}"),
    **dict.fromkeys(["aligned", "align", "alignedat", "alignat", "split", "eqnarray"], ("aligned", None, None)),
    **dict.fromkeys(["gathered", "gather", "multline"], ("lines", None, None)),
    "subarray": ("substack", None, None),
}
FORMULA_ENVIRONMENTS = frozenset(["equation", "displaymath", "math"])
MATH_DELIMITERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}

# Spellings of one glyph, beside the catalogue's aliases.
_SYNONYMS = {
    **_map_commands(
        {
            "lvert rvert": "|",
            "lVert rVert": "\\|",
            "ast": "*",
            "vcentcolon": ":",
            "dag": "\\dagger",
            "ddag": "\\ddagger",
            "dots dotsc dotso hdots mathellipsis": "\\ldots",
            "dotsb dotsi dotsm": "\\cdots",
            "cdotp": "\\cdot",
            "ldotp": ".",
            "slash": "/",
            "iff": "\\Longleftrightarrow",
            "implies": "\\Longrightarrow",
            "impliedby": "\\Longleftarrow",
        }
    ),
    "'": "\\prime",
    "∗": "*",
}
_BOLD_FONTS = ("mathbf", "boldsymbol")


@lru_cache(8192)
def find_token_symbol(token: str, font: str = "") -> Symbol | None:
    """Return the canonical symbol of a character or command in `font`, or None if `token` is unknown."""
    symbol = find_symbol(_SYNONYMS.get(token, token))
    if not symbol:
        is_letter = len(token) == 1 and token.isalpha()
        return resolve_formula_symbol(f"\\text{{{token}}}") if is_letter else None
    if font and _has_font_variant(symbol, font):
        return resolve_formula_symbol(f"\\{font}{{{symbol.id}}}")
    return symbol


def _has_font_variant(symbol: Symbol, font: str) -> bool:
    if len(symbol.id) == 1:
        return symbol.id.isalpha() or (symbol.id.isdigit() and font != "text")
    is_greek = (symbol.name or "").startswith("GREEK") and symbol.id[1:].isalpha()
    return font in _BOLD_FONTS and (is_greek or symbol.id in ("\\nabla", "\\partial"))


def find_negated_symbol(symbol: Symbol) -> Symbol | None:
    """Return the catalogue symbol for `\\not` followed by `symbol`, or None if there is none."""
    character = {"|": "∣", "\\|": "∥", "\\models": "⊨"}.get(symbol.id, symbol.unicode or "")
    named = find_symbol(f"\\not{symbol.id}") or (symbol.kind == "rel" and find_symbol(f"\\n{symbol.id[1:]}"))
    return named or find_symbol(unicodedata.normalize("NFC", f"{character}\u0338"))
