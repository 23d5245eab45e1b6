"""Convert every supported input type to ink or an image."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError
from .image import IntensityImage, extract_intensity
from .ink import Ink, coerce_ink, parse_json_ink
from .ink.strokes import MAX_POINT_VALUES
from .io.files import read_file
from .limits import MAX_INK_BYTES, MAX_POINTS, MAX_STROKES, check_limit

type Input = Ink | IntensityImage

# SVG and HEIF cannot be decoded. They are listed so that such a file in a directory is reported, not skipped.
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff", ".svg", ".heic")
INPUT_SUFFIXES = (".inkml", ".json", *IMAGE_SUFFIXES)
DOCUMENT_SUFFIXES = (*INPUT_SUFFIXES, ".pdf")

# Readers allow text before the header, such as a byte order mark or a mail header. Ink would start with a bracket.
_MAX_PDF_HEADER_OFFSET = 1024
_PDF_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[^<{\[\0-\x08\x80-\xff]*?%PDF-")

_BACKGROUND_TOLERANCE = 0.1  # of a channel's range
_MIN_CHANNEL_CORRELATION = 0.95
_MIN_BACKGROUND_FRACTION = 0.6
_MIN_BACKGROUND_ROWS = 8
_SATURATED_VALUES = (0, 1, 255, 65535)


class ParsedInput(NamedTuple):
    """Ink or an image, and the pins that its file holds."""

    item: Input
    pins: list[dict[str, Any]]


def load_file_bytes(value: Any) -> Any:
    """Return the `bytes` of a path or of a buffer, and any other `value` unchanged."""
    if isinstance(value, str | os.PathLike):
        return read_file(os.fspath(value))
    return bytes(value) if isinstance(value, bytearray | memoryview) else value


def is_pdf(value: Any) -> bool:
    """Return whether `value`, a result of `load_file_bytes`, is the content of a PDF."""
    return isinstance(value, bytes) and bool(_PDF_HEADER.match(value, endpos=_MAX_PDF_HEADER_OFFSET))


def is_pdf_file(path: str | os.PathLike[str]) -> bool:
    """Return whether `path` is a regular file that starts like a PDF. Only its start is read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return is_pdf(file.read(_MAX_PDF_HEADER_OFFSET))


def read_input(value: Any) -> ParsedInput:
    """Read strokes, pixels (an array or a Pillow image), a path or a file's bytes."""
    value = load_file_bytes(value)
    if isinstance(value, bytes):
        return _parse_file(value)
    if isinstance(value, IntensityImage):
        return ParsedInput(value, [])
    if isinstance(value, np.ndarray) and _is_image_array(value):
        return ParsedInput(extract_intensity(value), [])
    if hasattr(value, "getbands"):
        from .image.decode import convert_image  # Pillow is not in the browser

        return ParsedInput(convert_image(value), [])
    return ParsedInput(coerce_ink(value), [])


def coerce_input(value: Any) -> Input:
    """Return the ink or image that `read_input` gives, without the pins."""
    return read_input(value).item


def partition_by_type(inputs: Sequence[Input]) -> list[list[int]]:
    """Return the indices of the ink in `inputs`, then those of the images, omitting an empty list."""
    ink_indices = [index for index, source in enumerate(inputs) if not isinstance(source, IntensityImage)]
    image_indices = [index for index, source in enumerate(inputs) if isinstance(source, IntensityImage)]
    return [indices for indices in (ink_indices, image_indices) if indices]


def _is_image_array(array: Any) -> bool:
    """Distinguish (rows, columns, channels) from (strokes, points, values) by content: any dtype can be either."""
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or not array.size:
        return False
    if array.ndim == 2:
        if array.shape[1] in (2, 3):
            raise InputError(
                f"an array of shape {array.shape} could be a stroke or an image: pass [stroke], or a Pillow image"
            )
        return True
    row_count, column_count, channel_count = array.shape
    if channel_count > MAX_POINT_VALUES and column_count > 4:
        raise InputError(f"an image array must have shape (rows, columns, channels), got {array.shape}")
    if channel_count == 1 or array.dtype.kind == "b":
        return True
    if channel_count > 4 or row_count == 1:
        return False
    if row_count > MAX_STROKES or row_count * column_count > MAX_POINTS:
        return True
    return _has_pixel_statistics(array)


def _has_pixel_statistics(array: Any) -> bool:
    """Whether an array of shape (rows, columns, 2 to 4) is distributed like pixels, not like pen positions."""
    row_count, column_count, channel_count = array.shape
    values = array.reshape(-1, channel_count)[:, :3].astype(np.float64)
    if not np.isfinite(values).all():
        return False
    ranges = np.ptp(values, axis=0)
    # Grey on opaque alpha, or black or white on varying alpha.
    is_saturated = (ranges == 0) & [value in _SATURATED_VALUES for value in values[0]]
    if channel_count == 2 and column_count > 2 and is_saturated.any():
        return True
    # Most pixels have the background colour. Among a few strokes, two dots would have the same effect.
    median = np.sort(values, axis=0)[len(values) // 2]
    is_background = (abs(values - median) <= _BACKGROUND_TOLERANCE * ranges)[:, :2].all(1)
    if row_count >= _MIN_BACKGROUND_ROWS and is_background.mean() > _MIN_BACKGROUND_FRACTION:
        return True
    if channel_count == 2:
        return False
    # In a tight crop or under uneven lighting no colour dominates, but the channels that vary do so together.
    varying = values[:, ranges > 0]
    normalised = (varying - varying.mean(0)) / varying.std(0)
    correlations = (normalised[:, :1] * normalised).mean(0)
    return bool((abs(correlations) > _MIN_CHANNEL_CORRELATION).all() and ranges[2] > 0)


def _parse_file(data: bytes) -> ParsedInput:
    """Choose the format by content, not by file name."""
    if is_pdf(data):
        raise InputError("a PDF is not one symbol or formula: read it in mode 'page' or 'auto'")
    is_iso_media = data[4:8] == b"ftyp"  # AVIF starts with a length, which may equal any character
    first_character = b"" if is_iso_media else data[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    if first_character == b"<":
        from .ink.inkml import read_inkml  # the XML parser would slow every start

        document = read_inkml(data)
        return ParsedInput(document.ink, document.pins)
    if first_character in (b"{", b"["):
        check_limit(len(data), MAX_INK_BYTES, "bytes of ink")
        return ParsedInput(parse_json_ink(data), [])
    if not data.strip():
        raise InputError("the file is empty")
    try:
        from .image.decode import decode_image
    except ImportError:
        raise InputError("not InkML, JSON ink or an image that this browser can read") from None
    return ParsedInput(decode_image(data), [])
