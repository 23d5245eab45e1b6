"""Render the pages of a PDF with pdfium. In the browser, pdf.js does this instead."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ..errors import InputError
from ..image import IntensityImage
from ..limits import MAX_FILE_BYTES, MAX_PAGE_PIXELS, MAX_PAGE_POINTS, MAX_PDF_PAGES, PDF_DPI, check_limit
from .page_image import extract_page_intensity

_POINTS_PER_INCH = 72
_MAX_TEXT_LAYER_CHARACTERS = 100_000  # more cannot be legible on one page


class RenderedPage(NamedTuple):
    """One page of a PDF. Positions are in points from the top left corner of the page as it is displayed."""

    number: int  # from 1
    image: IntensityImage | None  # None if the page is blank
    text_layer: list[dict[str, Any]]


def count_pages(file: Path | bytes) -> int:
    """Return the number of pages, after checking the limits."""
    with _open_document(file) as document:
        _check_page_sizes(document, range(len(document)))
        return len(document)


def iter_rendered_pages(
    file: Path | bytes, indices: range | None = None, with_text_layer: bool = True
) -> Iterator[RenderedPage]:
    """Yield the pages at `indices`, by default all. One is in memory at a time.

    Raises:
        InputError: The PDF is encrypted, corrupt or beyond a limit.
    """
    with _open_document(file) as document:
        indices = range(len(document)) if indices is None else indices
        _check_page_sizes(document, indices)
        for index in indices:
            with closing(document[index]) as page:
                width, height = page.get_size()
                scale = min(PDF_DPI / _POINTS_PER_INCH, math.sqrt(MAX_PAGE_PIXELS / (width * height)))
                bitmap = page.render(scale, grayscale=True, draw_annots=False)
                image = extract_page_intensity(bitmap.to_numpy().reshape(bitmap.height, -1), 1 / scale)
                text_layer = _read_words(page, bitmap.get_posconv(page), scale) if with_text_layer else []
            yield RenderedPage(index + 1, image, text_layer)


@contextmanager
def _open_document(file: Path | bytes) -> Iterator[Any]:
    try:
        check_limit(len(file) if isinstance(file, bytes) else file.stat().st_size, MAX_FILE_BYTES, "bytes in a file")
        with closing(pypdfium2.PdfDocument(file)) as document:
            check_limit(len(document), MAX_PDF_PAGES, "pages")
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted: save a copy without the password") from None
        raise InputError(f"the PDF is corrupt: {error}") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _check_page_sizes(document: Any, indices: range) -> None:
    for index in indices:
        longer_side = max(document.get_page_size(index))
        check_limit(longer_side, MAX_PAGE_POINTS, f"points along a side of page {index + 1} ({longer_side:,.0f})")


def _read_words(page: Any, converter: Any, scale: float) -> list[dict[str, Any]]:
    """Return the runs of `TextLayer`, one for each word. `converter` maps the page to its bitmap, at `scale`."""
    runs = []
    with closing(page.get_textpage()) as text_page:
        count = min(text_page.count_chars(), _MAX_TEXT_LAYER_CHARACTERS)
        letters: list[str] = []
        for index in range(count + 1):
            code = pdfium.FPDFText_GetUnicode(text_page, index) if index < count else ord(" ")
            is_hyphen = code < ord(" ") and pdfium.FPDFText_IsHyphen(text_page, index)  # at the end of a line
            character = "-" if is_hyphen else chr(min(code, 0xFFFD))
            if not character.isspace():
                letters.append(character)
            if letters and (is_hyphen or character.isspace()):
                last_index = index if is_hyphen else index - 1
                first, last = (
                    text_page.get_charbox(i, loose=True) for i in (last_index - len(letters) + 1, last_index)
                )
                xs, ys = zip(converter.to_bitmap(*first[:2]), converter.to_bitmap(*last[2:]), strict=True)
                box = [value / scale for value in (min(xs), min(ys), max(xs), max(ys))]
                runs.append({"text": "".join(letters), "box": box})
                letters = []
    return runs
