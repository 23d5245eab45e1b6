import io

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import Image

from tests.support.synthetic_inputs import encode_image, render_formula

LATEX = "a + x^{2} = b"
IMAGE = render_formula(LATEX)
RGB = np.asarray(IMAGE.convert("RGB"))
OTHER_FRAME = render_formula("y").resize(IMAGE.size)

INPUTS = {
    "imread RGBA": lambda: imread(io.BytesIO(encode_image(IMAGE.convert("RGBA")))),
    "float 0 to 255": lambda: RGB.astype(float),
    "float -1 to 1": lambda: (RGB / 127.5 - 1).astype(np.float16),
    "int64": lambda: RGB.astype(np.int64),
    "uint16": lambda: RGB * np.uint16(257),
    "one channel": lambda: RGB[..., :1] / 255,
    "grey and alpha": lambda: np.asarray(IMAGE.convert("LA")),
    "alpha 0 to 1": lambda: np.dstack([np.full(RGB.shape, 200.0), 1 - RGB[..., 0] / 255]),
    "bool": lambda: np.asarray(render_formula(LATEX, 80).convert("RGB")) < 128,
    "AVIF": lambda: encode_image(IMAGE, "AVIF"),
    "CMYK": lambda: encode_image(IMAGE.convert("CMYK"), "JPEG", quality=95),
    "float TIFF": lambda: encode_image(IMAGE.convert("F"), "TIFF"),
    "JPEG with preview": lambda: encode_image(
        IMAGE, "MPO", save_all=True, append_images=[OTHER_FRAME.copy()], quality=95
    ),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_image_is_recognized(recognizer, kind):
    assert recognizer.recognize(INPUTS[kind](), "formula").latex == LATEX


@pytest.mark.parametrize("orientation", [3, 6, 8])
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_exif_orientation_is_applied_once(recognizer, file_format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    rotated = IMAGE.rotate({3: 180, 6: 90, 8: 270}[orientation], expand=True)
    assert recognizer.recognize(encode_image(rotated, file_format, exif=exif), "formula").latex == LATEX


@pytest.mark.parametrize("convert", [lambda image: image, np.asarray], ids=["Pillow", "array"])
def test_large_image_is_reduced_and_boxes_stay_in_original_pixels(recognizer, convert):
    formula = render_formula(LATEX, 120)
    scan = Image.new("L", (4960, 7016), 255)  # A4 at 600 dpi
    scan.paste(formula, (3000, 5000))
    expected = np.array([symbol.box for symbol in recognizer.recognize(formula, "formula").symbols])
    result = recognizer.recognize(convert(scan), "formula")
    assert result.latex == LATEX
    np.testing.assert_allclose([symbol.box for symbol in result.symbols], expected + [3000, 5000] * 2, atol=6)
