"""Set formulas as the pages of a PDF, with pdfLaTeX or Typst, and rasterise them."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pypdfium2
import typst
from PIL import Image

from .coloured_latex import TEX_COLOUR_MACROS
from .coloured_typst import TYPST_COLOUR_FUNCTION

_TEX_FONT_DIRECTORIES = ("/usr/share/texmf/fonts/opentype", "/usr/share/texlive/texmf-dist/fonts/opentype")
_MARGIN = 0.4  # in ems
# Each page is as large as its formula. Its index is logged, so that errors and pages can be attributed.
_TEX_PAGE_MACRO = (
    "\\pdfcompresslevel=0\\pdfobjcompresslevel=0\\pdfhorigin=0pt\\pdfvorigin=0pt\\hoffset=0pt\\voffset=0pt"
    "\\def\\SetPage#1#2{\\immediate\\write-1{formula #1}"
    f"\\setbox0\\vbox{{\\kern{_MARGIN}em\\hbox{{\\kern{_MARGIN}em$#2$\\kern{_MARGIN}em}}\\kern{_MARGIN}em}}"
    "\\pdfpagewidth=\\wd0\\pdfpageheight=\\ht0"
    "\\setbox0\\vbox{\\box0\\write-1{page shipped}}\\pdfprimitive\\shipout\\box0 }"
)
_TEX_ERROR = re.compile(r"^(!|Missing character|.*invalid in math mode)", re.MULTILINE)


class FormulaDocument:
    """A PDF with one formula on each page.

    Args:
        data: The file.
        page_indices: The page of each formula, or None for one that the engine rejected.
        point_size: The font size.
    """

    def __init__(self, data: bytes, page_indices: list[int | None], point_size: float) -> None:
        self.page_indices = page_indices
        self._data = data
        self._point_size = point_size
        self._document = pypdfium2.PdfDocument(data)

    def measure_width(self, page_index: int) -> float:
        """Return the width of a page in ems."""
        return float(self._document.get_page_size(page_index)[0] / self._point_size)

    def rasterise_page(self, page_index: int, font_size: float) -> Image.Image:
        """Return an RGBA image with a transparent background, by PDFium. `font_size` is in pixels."""
        page = self._document[page_index]
        bitmap = page.render(font_size / self._point_size, fill_color=(255, 255, 255, 0), rev_byteorder=True)
        image: Image.Image = bitmap.to_pil().copy()
        page.close()
        return image

    def rasterise_with_ghostscript(self, font_size: float) -> list[Image.Image]:
        """Like `rasterise_page`, for every page."""
        with tempfile.TemporaryDirectory() as name:
            Path(name, "job.pdf").write_bytes(self._data)
            options = (
                f"-q -sDEVICE=pngalpha -dTextAlphaBits=4 -dGraphicsAlphaBits=4 -r{font_size * 72 / self._point_size}"
            )
            subprocess.run(["gs", *options.split(), "-o", "%05d.png", "job.pdf"], cwd=name, check=True)
            return [Image.open(path).convert("RGBA") for path in sorted(Path(name).glob("*.png"))]


def typeset_with_tex(sources: Sequence[str], preamble: str, point_size: int = 10) -> FormulaDocument:
    """Set math-mode `sources`, whose braces must be balanced, with pdfLaTeX.

    Raises:
        RuntimeError: `preamble` has an error, such as a package that is not installed.
    """
    pages = "\n".join(f"\\SetPage{{{index}}}{{{source}\n}}" for index, source in enumerate(sources))
    document = (
        f"\\documentclass[{point_size}pt]{{article}}"
        f"{preamble}\\usepackage{{dsfont}}\\setcounter{{MaxMatrixCols}}{{30}}\n"
        f"\\begin{{document}}\n{TEX_COLOUR_MACROS}{_TEX_PAGE_MACRO}\n{pages}\n\\end{{document}}"
    )
    with tempfile.TemporaryDirectory() as name:
        Path(name, "job.tex").write_text(document, "utf-8")
        command = ["pdflatex", "-interaction=batchmode", "-no-shell-escape", "job.tex"]
        subprocess.run(command, cwd=name, capture_output=True, check=False)
        log = Path(name, "job.log").read_text("utf-8", "replace")
        preamble_log, *page_logs = re.split(r"^formula (\d+)$", log, flags=re.MULTILINE)
        if _TEX_ERROR.search(preamble_log) or not Path(name, "job.pdf").exists():
            errors = "\n".join(re.findall(r"^!.*", log, re.MULTILINE)[:5])
            raise RuntimeError(f"pdfLaTeX failed with the preamble {preamble!r}:\n{errors}")
        data = Path(name, "job.pdf").read_bytes()
    page_indices: list[int | None] = [None] * len(sources)
    page_count = 0
    for index, page_log in zip(page_logs[::2], page_logs[1::2], strict=True):
        shipped_count = len(re.findall("^page shipped$", page_log, re.MULTILINE))
        if shipped_count == 1 and not _TEX_ERROR.search(page_log):
            page_indices[int(index)] = page_count
        page_count += shipped_count
    return FormulaDocument(data, page_indices, point_size * 72 / 72.27)


@cache
def _load_typst_fonts() -> typst.Fonts:
    directories = [path.parent for root in _TEX_FONT_DIRECTORIES for path in Path(root).rglob("*[Mm]ath*.otf")]
    return typst.Fonts(include_system_fonts=False, font_paths=sorted(set(map(str, directories))))


def typeset_with_typst(sources: Sequence[str], font: str) -> FormulaDocument:
    """Set Typst `sources`, each an equation, in the OpenType math font `font`."""
    point_size = 10
    preamble = (
        f"#set page(width: auto, height: auto, margin: {_MARGIN + 0.4}em, fill: none)\n"
        f'#set text(size: {point_size}pt, font: "{font}")\n'
        f'#show math.equation: set text(font: ("{font}", "New Computer Modern Math"))\n'
    )
    document = preamble + TYPST_COLOUR_FUNCTION + "\n#pagebreak()\n".join(sources)
    data = typst.compile(document.encode(), format="pdf", font_paths=_load_typst_fonts())
    return FormulaDocument(data, list(range(len(sources))), point_size)
