"""The symbol table, `symbols.tsv`, and lookup by id, command, alias or character."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..limits import MAX_LABEL_LENGTH, check_limit

SYMBOL_TABLE_PATH = Path(__file__).with_name("symbols.tsv")
JUNK = "<junk>"
"""The label of ink that is not a symbol."""


class Symbol(NamedTuple):
    """One LaTeX command and its other spellings. A missing spelling is None."""

    id: str  # never changes
    latex: str | None
    package: str | None
    latex_mode: str  # math, text or both
    unicode: str | None
    name: str | None  # the character's Unicode name
    typst: str | None
    kind: str  # TeX's spacing class: ord, op, bin, rel, open, close or punct; or function
    group: str  # the id of the most common command among its homoglyphs
    aliases: tuple[str, ...] = ()

    @property
    def usepackage(self) -> str | None:
        """The line that the LaTeX preamble needs, or None."""
        option = "[T1]" if self.package == "fontenc" else ""
        return self.package and f"\\usepackage{option}{{{self.package}}}"

    @property
    def mathml(self) -> str:
        """The symbol as one MathML token element."""
        text = escape_xml(self.unicode or self.latex or self.id)
        if not self.unicode:
            return f"<mtext>{text}</mtext>"
        if self.kind not in ("ord", "function"):
            return f"<mo>{text}</mo>"
        if text.isascii() and text.isdigit():
            return f"<mn>{text}</mn>"
        upright = "\u0391" <= text <= "\u03a9" or self.id.startswith("\\mathrm")
        return f'<mi mathvariant="normal">{text}</mi>' if upright else f"<mi>{text}</mi>"


def escape_xml(text: str) -> str:
    """Escape `text` for use as element content. (`html.escape` would load the entity table.)"""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


@cache
def load_symbols() -> dict[str, Symbol]:
    """Return every symbol by id, the more common commands first."""
    symbols = {}
    for line in SYMBOL_TABLE_PATH.read_text("utf-8").splitlines()[1:]:
        id_, latex, package, mode, char, name, typst, kind, group, aliases = line.split("\t")
        symbols[id_] = Symbol(
            id_,
            latex or None,
            package or None,
            mode,
            char or None,
            name or None,
            typst or None,
            kind,
            group,
            tuple(aliases.split()),
        )
    return symbols


@cache
def _index_by_spelling() -> dict[str, Symbol]:
    symbols = list(load_symbols().values())[::-1]  # so that a character maps to its most common command
    spellings = {symbol.unicode: symbol for symbol in symbols if symbol.unicode}
    spellings |= {alias: symbol for symbol in symbols for alias in symbol.aliases}
    return spellings | {"\\lt": load_symbols()["<"], "\\gt": load_symbols()[">"]} | load_symbols()


def find_symbol(text: str) -> Symbol | None:
    """Return the symbol whose id, command, alias or character is `text`, or None."""
    return load_symbols().get(text) or _index_by_spelling().get(text.strip().replace("\ufe0f", ""))


def resolve_symbol(label: str) -> Symbol:
    """Return the catalogue's symbol for `label`, or a new symbol for a user-defined command."""
    if isinstance(label, str) and label in load_symbols():
        return load_symbols()[label]
    if not isinstance(label, str) or not label.strip() or not label.strip().isprintable():
        raise InputError("a label must be one line of text")
    check_limit(len(label), MAX_LABEL_LENGTH, "characters in a label")
    label = label.strip()
    char = label if len(label) == 1 else None
    custom_symbol = Symbol(label, label, None, "math", char, None, None, "ord", label)
    return find_symbol(label) or custom_symbol
