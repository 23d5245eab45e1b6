"""Seeded simulations of how people capture a formula: screenshots, scans and photos.

Each degradation takes a black-on-white greyscale render with a margin, its font size in pixels and a random
generator, and returns a new image. `DEGRADATIONS` lists them by name.
"""

import io
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from ...arrays import Floats

type Degradation = Callable[[Image.Image, float, Generator], Image.Image]

_HIGHLIGHT_COLOURS = ((255, 235, 60), (150, 255, 130), (255, 160, 200), (180, 213, 254), (205, 205, 205))
_SELECTION_COLOURS = ((0, 120, 215), (51, 103, 209), (233, 84, 32), (10, 36, 106))
_THEMES = (("#000000", "#ffffff"), ("#ececec", "#212121"), ("#333333", "#f4ecd8"))  # ink and background


def _to_image(values: Floats) -> Image.Image:
    return Image.fromarray(values.round().clip(0, 255).astype(np.uint8))


def _apply_theme(image: Image.Image, rng: Generator) -> Image.Image:
    ink_colour, background_colour = _THEMES[rng.integers(len(_THEMES))]
    return ImageOps.colorize(image, ink_colour, background_colour)


def _sample_span(image: Image.Image, font_size: float, rng: Generator) -> tuple[int, int, int, int]:
    """Return a box that covers the ink's height and a third or more of its width, and ends between glyphs."""
    left, top, right, bottom = ImageOps.invert(image).getbbox() or (0, 0, *image.size)
    padding = round(font_size * rng.uniform(0.12, 0.3))
    if rng.random() < 0.7:
        span_width = round((right - left) * rng.uniform(1 / 3, 0.8))
        left += int(rng.integers(right - left - span_width + 1))
        right = left + span_width
    blank_columns = np.flatnonzero(np.asarray(image).min(0) == 255)
    left, right = (int(blank_columns[abs(blank_columns - column).argmin()]) for column in (left - 2, right + 2))
    return left, top - padding, max(right, left + 1), bottom + padding


def _sample_smooth_field(size: tuple[int, int], cell_count: int, rng: Generator) -> Floats:
    """Return values from about 0 to 1, shape (height, width), interpolated between `cell_count` squared samples."""
    samples = Image.fromarray(rng.random((cell_count, cell_count), np.float32))
    return np.asarray(samples.resize(size, Image.Resampling.BICUBIC))


def add_blur(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Defocus with a Gaussian whose standard deviation is 2 to 4% of `font_size`."""
    return image.filter(ImageFilter.GaussianBlur(font_size * rng.uniform(0.02, 0.04)))


def add_noise(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Reduce the contrast, and add sensor noise with a standard deviation of 4 to 14 grey levels."""
    ink_level, paper_level = rng.uniform(10, 60), rng.uniform(190, 240)
    values = ink_level + np.asarray(image) / 255 * (paper_level - ink_level)
    return _to_image(values + rng.normal(0, rng.uniform(4, 14), values.shape))


def add_speckles(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Scatter dust of up to half the diameter of a full stop, about one speckle in two square ems."""
    values = np.array(image)
    speckle_count = 2 + rng.poisson(values.size / font_size**2 / 2)
    for row, column in rng.integers(values.shape, size=(speckle_count, 2)):
        side = max(round(font_size * rng.uniform(0.02, 0.055)), 1)
        speckle = values[row : row + side, column : column + side]
        np.minimum(speckle, int(rng.integers(120)), out=speckle)
    return Image.fromarray(values)


def add_uneven_light(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Multiply by a smooth illumination field, and in half the cases by a shadow with a soft straight edge."""
    illumination = 1 - rng.uniform(0.3, 0.6) * _sample_smooth_field(image.size, 3, rng)
    if rng.random() < 0.5:
        rows, columns = np.indices(illumination.shape)
        distance = columns - image.width * rng.uniform(0.2, 0.8) + (rows - image.height / 2) * rng.uniform(-1, 1)
        edge = np.tanh(distance / (font_size * rng.uniform(0.2, 1.5))) * rng.choice([-1, 1])
        illumination = illumination * (1 - rng.uniform(0.1, 0.2) * (1 + edge))
    reflectance = 0.12 + np.asarray(image) / 255 * 0.85
    return _to_image(255 * reflectance * illumination)


def add_skew(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Rotate by 1 to 15 degrees in either direction."""
    angle = rng.uniform(1, 15) * rng.choice([-1, 1])
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def add_slight_skew(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Rotate by up to 3 degrees in either direction."""
    return image.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def add_perspective(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Tilt the page, so that the scale changes by up to 15% across the image, and shear it by up to 4 degrees."""
    padded = ImageOps.expand(image, (image.width // 8, image.height // 4), 255)
    horizontal_tilt, vertical_tilt = rng.uniform(-0.15, 0.15, 2) / max(padded.size)
    homography = np.array([[1, rng.uniform(-0.07, 0.07), 0], [0, 1, 0], [horizontal_tilt, vertical_tilt, 1]])
    translation = np.array([[1, 0, padded.width / 2], [0, 1, padded.height / 2], [0, 0, 1]])
    homography = translation @ homography @ np.linalg.inv(translation)
    coefficients = (homography.ravel()[:8] / homography[2, 2]).tolist()
    return padded.transform(
        padded.size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BICUBIC, fillcolor=255
    )


def add_highlight(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Colour the background of a span, and leave its ink black."""
    box = _sample_span(image, font_size, rng)
    result = image.convert("RGB")
    result.paste(ImageOps.colorize(image.crop(box), "black", tuple(rng.choice(_HIGHLIGHT_COLOURS).tolist())), box)
    return result


def add_selection(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Show a span as white ink on a dark colour."""
    box = _sample_span(image, font_size, rng)
    result = image.convert("RGB")
    result.paste(ImageOps.colorize(image.crop(box), "white", tuple(rng.choice(_SELECTION_COLOURS).tolist())), box)
    return result


def add_edge_strips(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Apply a theme, and add strips of another colour, of 1 pixel to 1 em, to between one and four sides."""
    widths = np.zeros(4, int)
    sides = rng.permutation(4)[: rng.integers(1, 5)]
    widths[sides] = np.exp(rng.uniform(0, np.log(font_size), len(sides))).round()
    colours = [(0, 0, 0), (255, 255, 255), tuple(rng.integers(256, size=3).tolist())]
    return ImageOps.expand(_apply_theme(image, rng), tuple(widths.tolist()), colours[rng.integers(len(colours))])


def add_edge_pixels(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Apply a theme, and invert a few short runs of pixels on the image's border."""
    values = np.array(_apply_theme(image, rng))
    for _ in range(rng.integers(1, 4)):
        edge = np.rot90(values, int(rng.integers(4)))[0]
        start = rng.integers(len(edge))
        run = edge[start : start + rng.choice([1, 2, 2, 8, 40])]
        run[:] = 255 * (run < 128)
    return Image.fromarray(values)


def add_window_shadow(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Make the image a rounded card with a drop shadow, in a margin that is transparent in two cases of three."""
    margin = round(font_size * rng.uniform(0.5, 2.5))
    card_mask = Image.new("L", (image.width + 2 * margin, image.height + 2 * margin))
    card_box = (margin, margin, margin + image.width - 1, margin + image.height - 1)
    ImageDraw.Draw(card_mask).rounded_rectangle(card_box, font_size * rng.uniform(0, 0.4), 255)
    shadow_opacity = rng.choice([0, 0.3, 0.6])
    shadow = _to_image(np.asarray(card_mask.filter(ImageFilter.GaussianBlur(margin / 3))) * shadow_opacity)
    result = Image.new("RGBA", card_mask.size, (255, 255, 255, 255) if rng.random() < 1 / 3 else (0, 0, 0, 0))
    result.alpha_composite(Image.merge("LA", [Image.new("L", shadow.size), shadow]).convert("RGBA"))
    result.paste(ImageOps.expand(_apply_theme(image, rng), margin), mask=card_mask)
    return result


def add_line_fragments(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Add the cut-off part of a line of text above the formula, below it, or both."""
    _, top, _, bottom = ImageOps.invert(image).getbbox() or (0, 0, *image.size)
    has_line_above, has_line_below = [(True, False), (False, True), (True, True)][rng.integers(3)]
    top_gap, bottom_gap = (font_size * rng.uniform(0.3, 0.8, 2)).round().astype(int).tolist()
    top_depth, bottom_depth = (font_size * rng.uniform(0.08, 0.5, 2)).round().astype(int).tolist()
    result = Image.new("L", (image.width, top_depth + top_gap + bottom - top + bottom_gap + bottom_depth), 255)
    result.paste(image.crop((0, top, image.width, bottom)), (0, top_depth + top_gap))
    lines = ((has_line_above, top_depth, "ld"), (has_line_below, result.height - bottom_depth, "lt"))
    for is_present, row, anchor in lines:
        if is_present:
            text = "".join(rng.choice(list("eeaaoonnrrsstthdlgypb,    "), 200))
            position = (-font_size * rng.random(), row)
            ImageDraw.Draw(result).text(position, text, 0, anchor=anchor, font_size=font_size * 0.9)
    return result


def binarise(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Threshold to 1 bit, at 35 to 55% of the ink's intensity."""
    threshold = 255 * rng.uniform(0.45, 0.65)
    return image.point(lambda level: 255 * (level > threshold))


def compress_jpeg(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Encode and decode at a JPEG quality of 30 to 80."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(rng.integers(30, 81)))
    return Image.open(file)


def simulate_photo(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Combine perspective, skew, uneven light, blur, noise and JPEG compression."""
    for degrade in (add_perspective, add_skew, add_uneven_light, add_blur):
        image = degrade(image, font_size, rng)
    values = np.asarray(image)
    noisy_image = _to_image(values + rng.normal(0, rng.uniform(2, 6), values.shape))
    return compress_jpeg(noisy_image, font_size, rng)


def simulate_scan(image: Image.Image, font_size: float, rng: Generator) -> Image.Image:
    """Combine a skew of up to 3 degrees, dust, and thresholding with ragged edges."""
    values = np.asarray(add_speckles(add_slight_skew(image, font_size, rng), font_size, rng))
    return binarise(_to_image(values + rng.normal(0, 15, values.shape)), font_size, rng)


DEGRADATIONS: dict[str, Degradation] = {
    "blur": add_blur,
    "noise": add_noise,
    "speckles": add_speckles,
    "uneven light": add_uneven_light,
    "skew": add_skew,
    "perspective": add_perspective,
    "highlight": add_highlight,
    "selection": add_selection,
    "edge strips": add_edge_strips,
    "edge pixels": add_edge_pixels,
    "window shadow": add_window_shadow,
    "line fragments": add_line_fragments,
    "1-bit": binarise,
    "JPEG": compress_jpeg,
    "scan": simulate_scan,
    "photo": simulate_photo,
}
GEOMETRIC_STEPS: dict[str, tuple[Degradation, ...]] = {
    "skew": (add_skew,),
    "perspective": (add_perspective,),
    "scan": (add_slight_skew,),
    "photo": (add_perspective, add_skew),
}
"""The first steps of those that warp. Given a generator in the same state, they warp a label map alike."""
