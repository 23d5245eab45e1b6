import numpy as np
import pytest
from PIL import Image, ImageOps

from inkmath import InputError
from inkmath.limits import MAX_SOURCE_PIXELS
from tests.support.synthetic_inputs import encode_image, render_formula

XI = render_formula("\\xi", 36)


def encode_transparent(colour):
    image = Image.new("RGBA", XI.size, colour)
    image.putalpha(ImageOps.invert(XI))
    return encode_image(image)


def encode_with_exif_rotation():
    (exif := Image.Exif())[0x0112] = 6
    return encode_image(XI.rotate(90, expand=True), "JPEG", exif=exif)


ENCODERS = {
    "plain": lambda: encode_image(XI),
    "dark theme": lambda: encode_image(ImageOps.colorize(XI, "#c9d1d9", "#0d1117")),
    "colour": lambda: encode_image(ImageOps.colorize(XI, "red", "lightyellow")),
    "black on transparent": lambda: encode_transparent("black"),
    "white on transparent": lambda: encode_transparent("white"),
    "JPEG": lambda: encode_image(XI, "JPEG", quality=60),
    "EXIF rotation": encode_with_exif_rotation,
    "palette": lambda: encode_image(XI.convert("P"), "GIF"),
    "16 bits": lambda: encode_image(Image.fromarray(np.asarray(XI).astype(np.uint16) * 257)),
    "wide margins": lambda: encode_image(ImageOps.expand(XI, (700, 20, 90, 400), 255)),
    "14 pixels": lambda: encode_image(render_formula("\\xi", 15)),
    "2000 pixels": lambda: encode_image(render_formula("\\xi", 2000)),
}


@pytest.mark.parametrize("encoding", ENCODERS)
def test_symbol_is_recognised_in_every_encoding(recognizer, encoding):
    assert recognizer.recognize(ENCODERS[encoding]()).candidates[0].latex == "\\xi"


@pytest.mark.parametrize("border_width", [1, 12])
@pytest.mark.parametrize("is_inverted", [False, True])
def test_border_around_a_formula_is_ignored(recognizer, border_width, is_inverted):
    bordered = ImageOps.expand(render_formula("a + x^2 = b"), border_width, 0)
    result = recognizer.recognize(ImageOps.invert(bordered) if is_inverted else bordered, "formula")
    assert result.latex == "a + x^{2} = b"
    assert result.symbols[0].box[0] > border_width


def test_arrays_and_pillow_images_are_accepted(recognizer):
    for image in (XI, np.asarray(XI), np.asarray(XI) / 255, np.asarray(XI.convert("RGBA"))):
        assert recognizer.recognize(image).candidates[0].latex == "\\xi"


@pytest.mark.parametrize(
    ("make_file", "cause"),
    [
        (lambda: encode_image(Image.new("L", (40, 40), 255)), "blank"),
        (lambda: encode_image(Image.new("RGBA", (40, 40))), "blank"),
        (lambda: encode_image(XI)[:200], "corrupt"),
        (lambda: b"hello", "not InkML, JSON ink or an image"),
        (lambda: encode_image(Image.new("1", (13_000, 13_000))), f"pixels: the limit is {MAX_SOURCE_PIXELS:,}"),
    ],
)
def test_invalid_image_is_refused_with_cause(recognizer, make_file, cause):
    with pytest.raises(InputError, match=cause):
        recognizer.recognize(make_file())
