"""Simulate images of handwriting: paper or a board with its ruling and dirt, seen by a scanner or a camera."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from ...arrays import Bytes, Floats, Indices, Points
from ..augmentation import capture_degradation
from .pen_rendering import PENS, DenseStrokes, densify_strokes, draw_strokes

SURFACES = {"plain": 0.36, "ruled": 0.26, "squared": 0.2, "dotted": 0.08, "board": 0.1}
"""The probability of each surface."""
_SCREENSHOT_FRACTION = 0.3
_PHOTO_FRACTION = 0.38  # the other images are scans
_MAX_WIDTH = 1100  # pixels


class SimulatedImage(NamedTuple):
    """An image with its ground truth."""

    grey: Bytes  # (height, width)
    strokes: DenseStrokes  # in its pixels
    pen_width: float  # pixels
    angle: float  # the clockwise rotation of the page, in radians


def simulate_handwriting_image(points: Points, sizes: Indices, rng: Generator) -> SimulatedImage:
    """Draw one formula with a random pen, surface and device.

    Args:
        points: The concatenated strokes, in units of their typical size, shape (point_count,).
        sizes: The number of points in each stroke, shape (stroke_count,).
        rng: The source of every choice.
    """
    device = rng.random()
    is_screenshot, is_photo = device < _SCREENSHOT_FRACTION, device > 1 - _PHOTO_FRACTION
    surface = str(rng.choice(list(SURFACES), p=list(SURFACES.values())))
    pen_names = ["marker", "chalk"] if surface == "board" else ["ballpoint", "ballpoint", "pencil", "marker"]
    pen_name = "stylus" if is_screenshot else str(rng.choice(pen_names))
    unit = min(math.exp(rng.uniform(math.log(17), math.log(62))), _MAX_WIDTH / float(np.ptp(points.real) + 2))  # pixels
    pen_width = max(rng.uniform(*PENS[pen_name].widths) * unit, 1.1)

    angle = math.radians(rng.uniform(-15, 15)) * (rng.random() ** 0.5 if is_photo else 0 if is_screenshot else 0.1)
    points = points * unit * np.exp(1j * angle)
    left, top, right, bottom = rng.uniform(0.1, 1.5, 4) ** 2 * unit * rng.choice([0.3, 1, 1]) + pen_width
    points -= complex(points.real.min() - left, points.imag.min() - top)
    shape = math.ceil(points.imag.max() + bottom), math.ceil(points.real.max() + right)
    strokes = densify_strokes(points, sizes)
    opacity = draw_strokes(strokes, PENS[pen_name], pen_width, shape, rng)

    ink_opacity = float(opacity.max())
    tilt = rng.uniform(-0.2, 0.2, 2) * is_photo
    reflectance = (1 - opacity) * (1 - draw_ruling(surface, shape, unit, angle, tilt, rng) * ink_opacity)
    if not is_screenshot:
        reflectance *= 1 - draw_dirt(opacity, unit, surface == "board", rng) * ink_opacity
    if pen_name == "chalk" or (is_screenshot and rng.random() < 0.15):
        reflectance = 1 - reflectance * rng.uniform(0.6, 0.95)
    if is_photo and rng.random() < 0.25:
        side = rng.integers(4)
        _draw_desk(np.rot90(reflectance, side), (top, right, bottom, left)[side] - pen_width, rng)
    grey = (reflectance * 255).astype(np.uint8)
    return SimulatedImage(capture_page(grey, unit, is_screenshot, is_photo, rng), strokes, pen_width, angle)


def _draw_desk(reflectance: Floats, max_depth: float, rng: Generator) -> None:
    """Replace the first rows, down to a slanted edge above `max_depth`, by a textured surface, in place."""
    strip = reflectance[: int(max_depth) + 1]
    grain = Image.fromarray(rng.standard_normal(rng.integers(2, np.add(strip.shape, 3)), np.float32))
    texture = np.asarray(grain.resize(strip.shape[::-1], Image.Resampling.BICUBIC)) * rng.uniform(0, 0.2)
    depths = np.linspace(rng.uniform(-0.3, 0.9), rng.uniform(-0.3, 0.9), strip.shape[1]) * max_depth
    is_desk = np.arange(len(strip))[:, None] < depths
    strip[is_desk] = (rng.uniform(0.1, 0.8) * (1 + texture[is_desk])).clip(0, 1)


def draw_ruling(
    surface: str, shape: tuple[int, int], unit: float, angle: float, tilt: Floats, rng: Generator
) -> Floats:
    """Return the opacity of the printed lines or dots and of a frame, relative to the ink's, as an array of `shape`.

    Args:
        surface: A key of `SURFACES`.
        shape: The image's height and width.
        unit: The typical stroke size, in pixels.
        angle: The clockwise rotation of the page, in radians.
        tilt: The relative change of scale across the image along x and y, from perspective.
        rng: The source of the spacing, width and opacity.
    """
    y: Floats = np.arange(shape[0], dtype=np.float32)[:, None] - shape[0] / 2
    x: Floats = np.arange(shape[1], dtype=np.float32) - shape[1] / 2
    x_tilt, y_tilt = (tilt / max(shape)).tolist()
    depth = 1 + x * x_tilt + y * y_tilt
    along = (x * math.cos(angle) + y * math.sin(angle)) / depth
    across = (y * math.cos(angle) - x * math.sin(angle)) / depth
    across += np.sin(x / shape[1] * 3 + rng.uniform(0, 6)) * (rng.uniform(0, 0.15) * unit * bool(x_tilt))  # paper curls
    half_width = max(rng.uniform(0.008, 0.035) * unit, 0.35)
    spacing = unit * (rng.uniform(1.3, 3.2) if surface == "ruled" else rng.uniform(0.5, 1.8))

    def measure_distances(coordinates: Floats) -> Floats:
        cycles = coordinates / spacing + rng.random()
        distances: Floats = abs(cycles - np.rint(cycles)) * spacing
        return distances

    opacity: Floats = np.zeros(shape, np.float32)
    if surface == "dotted":
        opacity = (2 * half_width + 0.5 - np.hypot(measure_distances(across), measure_distances(along))).clip(0, 1)
    elif surface in ("ruled", "squared"):
        distances = measure_distances(across)
        if surface == "squared":
            distances = np.minimum(distances, measure_distances(along))
        opacity = (half_width + 0.5 - distances).clip(0, 1)
    opacity *= 0.1 + 0.75 * rng.random() ** 1.7
    if rng.random() < 0.3:  # the ruling ends within the image
        opacity *= (abs(along) < shape[1] * rng.uniform(0.4, 0.5)) & (abs(across) < shape[0] * rng.uniform(0.3, 0.6))
    for coordinates, length in ((across, shape[0]), (across, -shape[0]), (along, shape[1]), (along, -shape[1])):
        if rng.random() < 0.12:  # a side of a frame, or a margin line
            distances = abs(coordinates - length * rng.uniform(0.4, 0.5))
            line = (half_width * rng.uniform(1, 2.5) + 0.5 - distances).clip(0, 1)
            opacity = np.maximum(opacity, line * rng.uniform(0.3, 1.3))
    return opacity.clip(0, 1)


def draw_dirt(ink_opacity: Floats, unit: float, is_board: bool, rng: Generator) -> Floats:
    """Return the relative opacity of specks, fibres, and bleed-through or wiped writing, shaped as `ink_opacity`."""
    height, width = ink_opacity.shape
    image = Image.new("L", (width, height))
    draw = ImageDraw.Draw(image)
    for _ in range(rng.poisson(ink_opacity.size / unit**2 * rng.choice([0, 0.1, 0.6]))):
        position = rng.random(2) * (width, height)
        length = rng.exponential(unit * rng.choice([0.015, 0.015, 0.015, 0.12]))
        level = int(255 * (0.12 + 0.8 * rng.random() ** 3) / (1 + length / 3))
        draw.line([*position, *position + rng.normal(0, length, 2)], level, int(rng.choice([1, 1, 2])))
    dirt = np.asarray(image, np.float32) / 255
    if rng.random() < (0.6 if is_board else 0.25):
        ghost = np.roll(ink_opacity if is_board else ink_opacity[:, ::-1], rng.integers((height, width)), (0, 1))
        ghost_image = Image.fromarray((ghost * (255 / ghost.max())).astype(np.uint8))
        blurred = np.asarray(ghost_image.filter(ImageFilter.GaussianBlur(unit * rng.uniform(0.015, 0.07))), np.float32)
        dirt = np.maximum(dirt, blurred * float(rng.uniform(0.08, 0.33) / blurred.max()))
    return dirt


def capture_page(grey: Bytes, unit: float, is_screenshot: bool, is_photo: bool, rng: Generator) -> Bytes:
    """Apply the optics, the sensor and the compression of a device to `grey`. No pixel moves."""
    image = Image.fromarray(grey)
    if rng.random() < 0.5:  # rasterisers, viewers and scanners differ in gamma and in sharpness
        sharpened = ImageEnhance.Sharpness(image).enhance(rng.uniform(-0.5, 2.5))
        image = sharpened.point((255 * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.35)).round().tolist())
    if is_screenshot and rng.random() < 0.08:
        grey_range = int(grey.min()) + int(grey.max())
        image = image.point(lambda level: 255 * (2 * level > grey_range * 1.1))
    if is_photo:
        image = capture_degradation.add_uneven_light(image, unit, rng)
    if not is_screenshot:
        image = capture_degradation.add_blur(image, unit * rng.uniform(0.3, 1.35 if is_photo else 0.8), rng)
        noise = rng.standard_normal(grey.shape, np.float32) * (7 if is_photo else 4) * rng.random() ** 1.5
        levels = np.asarray(image) * np.float32(rng.uniform(0.85, 1.08)) + noise
        image = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    if not is_screenshot and not is_photo and rng.random() < 0.1 and grey.min() < 60 < 200 < grey.mean():
        image = capture_degradation.binarise(image, unit, rng)
    elif rng.random() < (0.2 if is_screenshot else 0.65):
        image = capture_degradation.compress_jpeg(image, unit, rng)
    return np.asarray(image)
