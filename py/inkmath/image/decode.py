"""Decode image files with Pillow. In the browser the page decodes them instead."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from ..errors import InputError
from ..limits import MAX_SOURCE_PIXELS
from .intensity import IntensityImage
from .normalisation import choose_reduction, extract_intensity

_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")  # some of Pillow's others start programs
_DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError, LookupError, struct.error)
_TIFF_THUMBNAIL_FLAG = 1


def decode_image(data: bytes) -> IntensityImage:
    """Decode a file that holds one image."""
    with _translate_errors():
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        _check_single_frame(image)
    return convert_image(image)


def convert_image(image: Image.Image) -> IntensityImage:
    """Convert the current frame of a Pillow image, upright and reduced to at most `MAX_PIXELS`."""
    factor = choose_reduction(image.width * image.height)
    with _translate_errors():
        image.load()
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            image = ImageOps.exif_transpose(image)
        if image.mode.startswith(("I", "F")):  # converting would clip these at 255
            return extract_intensity(np.asarray(image))
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
        if image.mode != mode:
            image = image.convert(mode)
        pixels = np.asarray(image.reduce(factor))
    return extract_intensity(pixels, factor)


def _check_single_frame(image: Any) -> None:
    """Refuse a multi-page or animated file, of which only the first frame would be read."""
    # The further frames of a camera's JPEG (MPO) are previews, depth maps and gain maps.
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        return
    if image.format != "TIFF":
        raise InputError("the image is animated: save the frame to read as a separate file")
    for frame in ImageSequence.Iterator(image):
        is_thumbnail = frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & _TIFF_THUMBNAIL_FLAG
        if frame.tell() > 0 and not is_thumbnail:
            raise InputError("the TIFF has several pages: save each page as a separate file")
    image.seek(0)


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Raise Pillow's errors as `InputError`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"too many pixels: the limit is {MAX_SOURCE_PIXELS:,}") from None
    except UnidentifiedImageError:
        raise InputError(f"not InkML, JSON ink or an image ({', '.join(_FORMATS)})") from None
    except _DECODER_ERRORS as error:
        raise InputError(f"the image is corrupt: {error}") from None
