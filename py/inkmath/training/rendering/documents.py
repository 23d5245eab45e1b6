"""Typeset a generated document with pdfLaTeX, and read back the character, box and region of each glyph."""

import ctypes
import re
import subprocess
import tempfile
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from ...datasets.latex_dataset import LatexFormula
from ...document.text_layer import compose_accents
from ..synthesis.documents import COLOUR_LEVELS, DocumentSource

_MAX_ATTEMPTS = 4
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_UNSAFE = re.compile(r"[^ -~\n]|(?<!\\)[%#]|@|\\(?:color|textcolor|tag|hspace|phantom|label|newline|displaystyle)")


class TypesetGlyph(NamedTuple):
    """One character of a page. Lengths are in points from the top left corner."""

    character: str
    box: tuple[float, float, float, float]  # of its ink
    region: int
    follows_space: bool  # by pdfium's judgement


def _run_pdflatex(lines: Sequence[str]) -> tuple[bytes, str]:
    """Return the PDF, which is empty if there is none, and the log."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "job.tex").write_text("\n".join(lines), "utf-8")
        options = ["-interaction=batchmode", "-no-shell-escape", "-file-line-error", "-no-mktex=pk"]
        subprocess.run(["pdflatex", *options, "job.tex"], cwd=directory, capture_output=True, check=False)
        path = directory / "job.pdf"
        return path.read_bytes() if path.exists() else b"", (directory / "job.log").read_text("utf-8", "replace")


def select_compilable(formulas: Sequence[LatexFormula]) -> list[LatexFormula]:
    """Return the formulas whose commands the AMS packages define, and that do not change colours or numbering."""
    formulas = [formula for formula in formulas if not _UNSAFE.search(formula.latex)]
    names = {name for formula in formulas for name in _COMMAND.findall(formula.latex)}
    tests = [f"\\ifcsname {name}\\endcsname\\else\\typeout{{undefined: {name}}}\\fi" for name in sorted(names)]
    _, log = _run_pdflatex(["\\documentclass{article}\\usepackage{amsmath,amssymb,mathrsfs}", *tests, "\\stop"])
    undefined_names = set(re.findall(r"^undefined: (\w+)", log, re.M))
    return [formula for formula in formulas if undefined_names.isdisjoint(_COMMAND.findall(formula.latex))]


def typeset_document(source: DocumentSource) -> bytes | None:
    """Return the PDF, without the blocks that LaTeX rejects, or None if errors remain."""
    blocks = source.blocks
    for _ in range(_MAX_ATTEMPTS):
        pdf, log = _run_pdflatex([source.preamble + "\\begin{document}", *blocks, "\\end{document}"])
        error_lines = {int(number) for number in re.findall(r"^\./job\.tex:(\d+):", log, re.M)}
        if not error_lines:
            return pdf or None
        blocks = [block for number, block in enumerate(blocks, 2) if number not in error_lines]
    return None


def read_glyphs(page: Any) -> list[TypesetGlyph]:
    """Return the glyphs of a `PdfPage` in the order in which they were set. A ligature gives one for each letter."""
    text_page = page.get_textpage()
    height = page.get_height()
    channels = [ctypes.c_uint() for _ in range(4)]
    glyphs: list[TypesetGlyph] = []
    follows_space = True
    for index in range(text_page.count_chars()):
        character = chr(pdfium.FPDFText_GetUnicode(text_page, index))
        if character.isspace() and pdfium.FPDFText_IsGenerated(text_page, index):
            follows_space = True
            continue
        if "\udc00" <= character <= "\udfff" and glyphs:  # the second half of a mathematical letter
            pair = (glyphs[-1].character + character).encode("utf-16", "surrogatepass")
            glyphs[-1] = glyphs[-1]._replace(character=pair.decode("utf-16", "replace")[0])
            continue
        left, bottom, right, top = text_page.get_charbox(index)
        pdfium.FPDFText_GetFillColor(text_page, index, *channels)
        region = (channels[0].value * COLOUR_LEVELS + channels[1].value) * COLOUR_LEVELS + channels[2].value
        character = "-" if pdfium.FPDFText_IsHyphen(text_page, index) else character
        for letter in unicodedata.normalize("NFKC", character) if "ﬀ" <= character <= "ﬄ" else character:
            glyphs.append(TypesetGlyph(letter, (left, height - top, right, height - bottom), region, follows_space))
            follows_space = False
    return _split_ligatures(_merge_accents(glyphs))


def _merge_accents(glyphs: list[TypesetGlyph]) -> list[TypesetGlyph]:
    """In TeX's original encoding, an accent is a glyph of its own."""
    merged = glyphs[:1]
    for glyph in glyphs[1:]:
        previous = merged[-1]
        pair = previous.character + glyph.character
        if not pair.isascii() and len(composed := compose_accents(pair)) == 1:
            merged[-1] = glyph._replace(character=composed, follows_space=previous.follows_space)
        else:
            merged.append(glyph)
    return merged


def _split_ligatures(glyphs: list[TypesetGlyph]) -> list[TypesetGlyph]:
    """Divide a box among the letters that share it."""
    letters_by_box: dict[tuple[float, float, float, float], list[TypesetGlyph]] = {}
    for glyph in glyphs:
        letters_by_box.setdefault(glyph.box, []).append(glyph)
    separate_glyphs = []
    for (left, top, right, bottom), letters in letters_by_box.items():
        width = (right - left) / len(letters)
        for index, letter in enumerate(letters):
            separate_glyphs.append(letter._replace(box=(left + index * width, top, left + (index + 1) * width, bottom)))
    return separate_glyphs
