"""The classes of the `picture-formula` model, and what becomes of a symbol that a font cannot tell from another."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from functools import cache

from ...catalogue import load_symbols
from ...catalogue.formula_symbols import ACCENTS, FRAME, OTHER_GLYPH, resolve_formula_symbol
from .handwriting_labels import EVERYDAY_LABELS

_COVERAGE = 0.9993  # of the symbol occurrences, after `fold_font_variant`
_FONT_VARIANT = re.compile(r"\\(boldsymbol|math(?:bf|bb|sf|sfit|tt|frak|cal|scr))\{(.+)\}")
_CAPITALS_ONLY = ("mathbb", "mathcal", "mathscr")
# Commands that print the glyph of a more common one.
_SYNONYMS = {
    "\\colon": ":",
    "\\ast": "*",
    "\\Box": "\\square",
    "\\backslash": "\\setminus",
    "\\bigtriangleup": "\\triangle",
    "\\lhd": "\\vartriangleleft",
    "\\rhd": "\\vartriangleright",
    "\\lozenge": "\\Diamond",
    "\\centerdot": "\\cdot",
}
_REQUIRED_LABELS = frozenset(
    [
        *EVERYDAY_LABELS,
        *ACCENTS,
        FRAME,
        OTHER_GLYPH,
        "\\mathbb{1}",
        *(f"\\{font}{{{letter}}}" for font in ("mathsf", "mathfrak") for letter in "abcdefghiklmnpqrstuvx"),
        *(f"\\mathscr{{{letter}}}" for letter in "ABCDEFHILMNPRS"),
        *(f"\\{font}{{{letter}}}" for font in ("text", "mathbf", "boldsymbol") for letter in string.ascii_letters),
        *(f"\\{font}{{{letter}}}" for font in ("mathbb", "mathcal") for letter in string.ascii_uppercase),
        *(f"\\mathbf{{{digit}}}" for digit in string.digits),
        *r"""\succeq \preceq \succ \prec \_ \iiint \nexists \because \nleq \ngeq \nsubseteq \nmid \not\equiv \odot
        \longleftarrow \longmapsto \uparrow \downarrow \bigotimes \bigsqcup \sqsubseteq \sqcap \rtimes \asymp
        \triangleleft \triangleright \natural \nearrow \searrow \longleftrightarrow""".split(),
    ]
)


@cache
def fold_font_variant(label: str, variants: frozenset[str] | None = None) -> str:
    """Return the label to set for `label`, in a font whose `variants` are as in `FontSetup`. None allows them all."""
    if not (match := _FONT_VARIANT.fullmatch(label)):
        return label
    font, plain = match.groups()
    if label == "\\mathbb{1}":
        return label if variants is None or "mathds" in variants else plain
    if font == "mathbf" and plain.startswith("\\"):  # it has no lower-case Greek
        font = "boldsymbol" if plain[1].isupper() else ""
    elif font == "boldsymbol" and plain.isdigit():
        font = "mathbf"
    elif font == "mathscr" and variants is not None and font not in variants:
        font = "mathcal"
    is_missing = (font in _CAPITALS_ONLY and not plain.isupper()) or (font != "mathbf" and plain.isdigit())
    if is_missing or font in ("", "mathsfit"):
        return plain
    if variants is not None and font not in variants:
        font = "text" if font in ("mathsf", "mathtt") else ""
    return resolve_formula_symbol(f"\\{font}{{{plain}}}").id if font else plain


def get_class_label(label: str) -> str:
    """Return the class whose glyph `label` prints."""
    return _SYNONYMS.get(label, label)


def select_classes(label_counts: Counter[str], inherited_classes: Iterable[str]) -> list[str]:
    """Return the most frequent classes up to `_COVERAGE`, with the everyday symbols and `inherited_classes`."""
    class_counts: Counter[str] = Counter()
    for label, count in label_counts.items():
        class_counts[get_class_label(fold_font_variant(label))] += count
    classes = {get_class_label(resolve_formula_symbol(label).id) for label in (*_REQUIRED_LABELS, *inherited_classes)}
    remaining_count = _COVERAGE * class_counts.total() - sum(class_counts[label] for label in classes)
    for label, count in class_counts.most_common():
        if remaining_count > 0 and label not in classes:
            classes.add(label)
            remaining_count -= count
    return sorted(classes)


def list_other_labels(classes: Iterable[str]) -> list[str]:
    """Return the AMS symbols that are homoglyphs of none of `classes`. They are the examples of `OTHER_GLYPH`."""
    groups = {resolve_formula_symbol(label).group for label in classes}
    return [
        symbol.id
        for symbol in load_symbols().values()
        if symbol.package in (None, "amssymb")
        and symbol.latex
        and symbol.latex_mode != "text"
        and symbol.kind in ("ord", "bin", "rel", "op")
        and symbol.group not in groups
        and symbol.id not in _SYNONYMS
        and "{" not in symbol.id
    ]
