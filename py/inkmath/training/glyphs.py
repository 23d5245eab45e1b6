"""Regenerate `glyphs.json` and the catalogue's homoglyph groups: `python -m inkmath.training.glyphs`.

Needs TeX Live with the catalogue's packages, dvisvgm and, for characters without a command, the fonts in `_FONTS`.
"""

import json
from collections import defaultdict
from pathlib import Path as FilePath

import numpy as np
from matplotlib.path import Path

from ..catalogue import Symbol, load_symbols
from ..catalogue.symbols import SYMBOL_TABLE_PATH
from .rendering.homoglyphs import derive_groups
from .rendering.outlines import GLYPHS_PATH, UNITS_PER_EM, Font, OutlinePen, to_svg
from .rendering.tex import render_outlines

_FONTS = (
    "STIXTwoMath-Regular.otf",
    "DejaVuSans.ttf",
    "NotoSans-Regular.ttf",
    "NotoSansMath-Regular.ttf",
    "NotoSansSymbols2-Regular.ttf",
    "Symbola_hint.ttf",
    "DroidSansFallbackFull.ttf",
)


def find_font(name: str) -> FilePath:
    """Return the path of the font file `name` in the system's or TeX Live's font directories."""
    for directory in ("/usr/share/fonts", "/usr/share/texmf/fonts", "/usr/share/texlive/texmf-dist/fonts/opentype"):
        for path in FilePath(directory).rglob(name):
            return path
    raise FileNotFoundError(f"the font {name} is not installed; docs/training.md lists the packages")


def _render_catalogue_outlines() -> dict[str, Path]:
    by_package: dict[str, list[Symbol]] = defaultdict(list)
    outlines = {}
    fonts = [Font(find_font(name)) for name in _FONTS]
    for symbol in load_symbols().values():
        if symbol.latex and symbol.package != "unicode-math":  # which has no fonts of its own
            by_package[symbol.usepackage or ""].append(symbol)
        else:
            font_outlines = (font.get_outline(symbol.unicode) for font in fonts)
            outlines[symbol.id] = next(path for path in font_outlines if path is not None)
    for preamble, symbols in by_package.items():
        pages = [str(symbol.latex) if symbol.latex_mode == "text" else f"${symbol.latex}$" for symbol in symbols]
        for symbol, recording in zip(symbols, render_outlines(preamble, pages), strict=True):
            pen = OutlinePen()
            recording.replay(pen)
            outlines[symbol.id] = pen.to_path()
    empty = [id_ for id_, path in outlines.items() if not np.size(path.vertices)]
    if empty:
        raise RuntimeError(f"these commands render an empty glyph: {empty}")
    return {id_: outlines[id_] for id_ in load_symbols()}


def main() -> None:
    """Write `glyphs.json`, and the `group` column of `symbols.tsv`."""
    outlines = _render_catalogue_outlines()
    rows = (f"{json.dumps(id_)}:{json.dumps(to_svg(path), separators=(',', ':'))}" for id_, path in outlines.items())
    GLYPHS_PATH.write_text(f'{{"unitsPerEm":{UNITS_PER_EM},"glyphs":{{\n' + ",\n".join(rows) + "\n}}\n")
    groups = derive_groups(outlines)
    header, *table = (line.split("\t") for line in SYMBOL_TABLE_PATH.read_text("utf-8").splitlines())
    for row in table:
        row[header.index("group")] = groups[row[0]]
    SYMBOL_TABLE_PATH.write_text("".join("\t".join(row) + "\n" for row in [header, *table]), "utf-8")


if __name__ == "__main__":
    main()
