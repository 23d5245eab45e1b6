"""Draw ink as images, with Pillow. This shares no code with the rasteriser that the models are trained on."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from inkmath.formula.geometry import estimate_typical_size
from inkmath.ink.polylines import compute_stroke_boxes
from inkmath.training.augmentation.capture_degradation import simulate_photo

SUPERSAMPLING = 3


def draw_ink(ink, size=40, pen_width=3, level=0):
    """Return `ink` on white, with a typical stroke size of `size` pixels and a margin of the same."""
    strokes = [np.asarray(stroke, float)[:, :2] for stroke in ink if len(stroke)]
    boxes = compute_stroke_boxes(strokes)
    low, high = boxes[:, :2].min(0), boxes[:, 2:].max(0)
    scale = min(size / estimate_typical_size(boxes), 2400 / max(*(high - low), 1e-9))
    image_size = np.ceil((high - low) * scale + 2 * size).astype(int) * SUPERSAMPLING
    image = Image.new("L", image_size.tolist(), 255)
    draw = ImageDraw.Draw(image)
    for stroke in strokes:
        points = (((stroke - low) * scale + size) * SUPERSAMPLING).tolist()
        draw.line([tuple(point) for point in points], level, round(pen_width * SUPERSAMPLING))
        for point in points:
            draw.circle(point, (pen_width * SUPERSAMPLING - 1) / 2, level)
    return image.reduce(SUPERSAMPLING)


def add_ruling(image, spacing, offset=0, level=170, is_squared=False):
    """Print lines 1.5 pixels wide and `spacing` pixels apart under the ink of `image`."""
    rows, columns = ((np.arange(length) + offset) % spacing - spacing / 2 for length in (image.height, image.width))
    distances = np.minimum(abs(rows)[:, None], abs(columns) if is_squared else np.full(image.width, np.inf))
    paper = 255 - (255 - level) * (1.25 - distances).clip(0, 1)
    return ImageChops.multiply(image, Image.fromarray(paper.astype(np.uint8)))


def photograph_ruled_paper(ink, seed):
    """Write `ink` with a random pen on ruled paper, and apply the photo degradation of the typeset benchmark."""
    rng = np.random.default_rng(seed)
    size = rng.uniform(30, 50)
    image = draw_ink(ink, size, size * rng.uniform(0.055, 0.095), int(rng.integers(10, 90)))
    spacing = size * rng.uniform(1.5, 2.5)
    return simulate_photo(add_ruling(image, spacing, rng.uniform(0, spacing), rng.uniform(150, 200)), size, rng)
