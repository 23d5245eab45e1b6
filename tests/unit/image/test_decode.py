import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from inkmath import InputError
from inkmath.image import IntensityImage
from inkmath.inputs import coerce_input
from tests.support.synthetic_inputs import encode_image, render_formula

IMAGE = render_formula("a + x^{2} = b")


@pytest.mark.parametrize("mode", ["LA", "RGB", "RGBA"])
@pytest.mark.parametrize("latex", ["\\blacktriangle", "=", "\\sim"])
def test_small_tight_crop_is_an_image(latex, mode):
    glyph = render_formula(latex, 20)
    crop = glyph.crop(ImageOps.invert(glyph).getbbox())
    assert isinstance(coerce_input(np.asarray(crop.convert(mode))), IntensityImage)


@pytest.mark.parametrize(
    ("file_format", "cause"),
    [("TIFF", "several pages"), ("GIF", "animated"), ("PNG", "animated"), ("WEBP", "animated")],
)
def test_multi_frame_file_is_refused(file_format, cause):
    with pytest.raises(InputError, match=cause):
        coerce_input(encode_image(IMAGE, file_format, save_all=True, append_images=[ImageOps.mirror(IMAGE)]))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (Image.open(io.BytesIO(encode_image(IMAGE)[:600])), "corrupt"),
        (b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>', "SVG .* PNG"),
        (np.asarray(IMAGE.convert("RGB")).transpose(2, 0, 1) / 255, "rows, columns, channels"),
    ],
    ids=["truncated Pillow image", "SVG", "channels first"],
)
def test_unreadable_image_is_refused_with_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        coerce_input(value)
