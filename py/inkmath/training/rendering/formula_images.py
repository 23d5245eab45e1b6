"""Render and degrade batches of formulas, with the symbol index of every foreground pixel."""

import contextlib
import copy
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import distance_transform_edt

from ...arrays import Bytes
from ...errors import InputError
from ...formula.image_primitives import normalise_formula_image
from ...image import extract_intensity
from ...image.config import DEFAULT_NORMALISATION_CONFIG
from ...tree import Edge
from ..augmentation import capture_degradation
from ..augmentation.image_degradation import degrade_image, downsample_rendering
from ..synthesis.typeset_sampler import TypesetFormula, TypesetSampler
from .browser_engines import render_in_browser
from .colour_coding import ColouredSource, decode_label_map
from .coloured_latex import ColouredLatexWriter
from .coloured_typst import ColouredTypstWriter
from .engines import typeset_with_tex, typeset_with_typst
from .font_setups import COMPUTER_MODERN, FontSetup

# For each kind of capture: its weight, and its range of font sizes in pixels. 11 points are 23 pixels at 150 dpi.
_CAPTURES = {
    "screenshot": (50, (14, 44)),
    "small screenshot": (20, (11.5, 17)),
    "blur": (3, (18, 48)),
    "noise": (2, (20, 48)),
    "highlight": (1, (16, 44)),
    "skew": (3, (18, 48)),
    "1-bit": (5, (22, 50)),
    "scan": (3, (28, 54)),
    "photo": (16, (24, 54)),
}
_GHOSTSCRIPT_PROBABILITY = 0.3  # of the batches in Computer Modern
_NATIVE_PROBABILITY = 0.35  # that a screenshot is rasterised at its own size, with the rasteriser's pixel snapping
_MIN_NATIVE_FONT_SIZE = 15
_SUPERSAMPLED_FONT_SIZE = 36  # at least
_MAX_LABEL_DISTANCE = 0.2  # in ems; a component that is further from every glyph is dust
_MAX_WARPED_WIDTH = 16  # in ems; the cost of a rotation is quadratic in the width
_NO_SYMBOL = 255


class Rendering(NamedTuple):
    """One rendered formula."""

    intensity: Image.Image
    label_map: Bytes  # (height, width), as from `decode_label_map`
    font_size: float  # in pixels
    capture: str  # a key of `_CAPTURES`


class FormulaImage(NamedTuple):
    """A rendered, degraded and normalised formula, and its ground truth."""

    intensity: Bytes  # (height, width)
    pixel_symbols: Bytes  # the symbol index of each pixel of `find_foreground_pixels(intensity)`
    labels: list[str]
    edges: list[Edge]


def render_formula_images(sampler: TypesetSampler, setup: FontSetup, count: int, seed: str) -> list[FormulaImage]:
    """Return up to `count` formulas in one font. Those that the engine rejects or that lose a symbol are left out."""
    rng = Random(seed)
    images = []
    for formula, rendering in render_formulas(sampler, setup, count, rng):
        with contextlib.suppress(InputError):
            capture, label_map = simulate_capture(rendering, rng)
            images.append(_label_foreground(formula, capture, label_map, rendering.font_size))
    return images


def render_formulas(
    sampler: TypesetSampler, setup: FontSetup, count: int, rng: Random
) -> Iterator[tuple[TypesetFormula, Rendering]]:
    """Sample and set up to `count` formulas, each at a size that suits a random kind of capture."""
    formulas: list[TypesetFormula] = []
    sources = []
    while len(formulas) < count:
        formula = sampler.sample(setup.variants, rng)
        is_typst = setup.engine == "typst"
        writer = (
            ColouredTypstWriter(formula.row, rng) if is_typst else ColouredLatexWriter(formula.row, rng, setup.engine)
        )
        with contextlib.suppress(InputError):
            sources.append(writer.write(formula.is_display))
            formulas.append(formula)
    render = _render_pdf if setup.engine in ("tex", "typst") else _render_screenshots
    for formula, rendering in zip(formulas, render(sources, setup, rng), strict=True):
        if rendering:
            yield formula, rendering


def _sample_font_size(min_size: float, max_size: float, rng: Random) -> float:
    return math.exp(rng.uniform(math.log(min_size), math.log(max_size)))


def _render_screenshots(sources: Sequence[ColouredSource], setup: FontSetup, rng: Random) -> Iterator[Rendering | None]:
    font_sizes = [_sample_font_size(14, 42, rng) for _ in sources]
    images = render_in_browser([source.source for source in sources], font_sizes, setup, rng)
    for source, image, font_size in zip(sources, images, font_sizes, strict=True):
        yield _crop_and_downsample(image, source, font_size, 1, "screenshot", rng)


def _render_pdf(sources: Sequence[ColouredSource], setup: FontSetup, rng: Random) -> Iterator[Rendering | None]:
    pages = [source.source for source in sources]
    if setup.engine == "tex":
        document = typeset_with_tex(pages, setup.font, rng.choice([10, 10, 11, 12, 12]))
    else:
        document = typeset_with_typst(pages, setup.font)
    uses_ghostscript = setup == COMPUTER_MODERN and rng.random() < _GHOSTSCRIPT_PROBABILITY
    font_size = _sample_font_size(22, 38, rng)
    images = document.rasterise_with_ghostscript(font_size) if uses_ghostscript else []
    for source, page_index in zip(sources, document.page_indices, strict=True):
        if page_index is None:
            yield None
        elif uses_ghostscript:
            yield _crop_and_downsample(images[page_index], source, font_size, 1, "screenshot", rng)
        else:
            capture = rng.choices(list(_CAPTURES), [weight for weight, _ in _CAPTURES.values()])[0]
            font_size = _sample_font_size(*_CAPTURES[capture][1], rng)
            if (
                capture in capture_degradation.GEOMETRIC_STEPS
                and document.measure_width(page_index) > _MAX_WARPED_WIDTH
            ):
                capture, font_size = "blur", font_size * 0.8
            is_native = font_size > _MIN_NATIVE_FONT_SIZE and rng.random() < _NATIVE_PROBABILITY
            supersampling = 1 if is_native else math.ceil(_SUPERSAMPLED_FONT_SIZE / font_size)
            image = document.rasterise_page(page_index, font_size * supersampling)
            yield _crop_and_downsample(image, source, font_size, supersampling, capture, rng)


def _crop_and_downsample(
    coloured: Image.Image, source: ColouredSource, font_size: float, supersampling: int, capture: str, rng: Random
) -> Rendering | None:
    """Crop an RGBA render at a random subpixel offset, and downsample its intensity and label map."""
    if not (box := coloured.getbbox()):
        return None
    margin = round(font_size * (0.25 if "screenshot" in capture else 0.5)) + 1
    left, top = (edge - margin * supersampling - rng.randrange(supersampling) for edge in box[:2])
    width, height = (box[2] - left) // supersampling + margin + 1, (box[3] - top) // supersampling + margin + 1
    coloured = coloured.crop((left, top, left + width * supersampling, top + height * supersampling))
    intensity = coloured.getchannel("A")
    label_map = decode_label_map(coloured, source.shared_colours)
    if supersampling > 1:
        keys = np.asarray(intensity, np.uint16) * (label_map > 0) << 8 | label_map
        offsets = range(supersampling)
        blocks = [keys[row::supersampling, column::supersampling] for row in offsets for column in offsets]
        label_map = np.maximum.reduce(blocks).astype(np.uint8)  # a block takes its strongest pixel's label
        intensity = downsample_rendering(intensity, (0, 0, *intensity.size), (width, height), rng)
    return Rendering(intensity, label_map, font_size, capture)


def simulate_capture(rendering: Rendering, rng: Random) -> tuple[Image.Image, Bytes]:
    """Return a dark-on-light capture, and the symbol index of each of its pixels, with `_NO_SYMBOL` for background."""
    label_map = rendering.label_map - np.uint8(1)
    if "screenshot" in rendering.capture:
        return Image.fromarray(degrade_image(rendering.intensity, rng)), label_map
    generator = np.random.default_rng(rng.getrandbits(32))
    label_image = Image.fromarray(label_map).convert("P")  # which Pillow resamples by nearest neighbour
    label_generator = copy.deepcopy(generator)
    for transform in capture_degradation.GEOMETRIC_STEPS.get(rendering.capture, ()):
        label_image = transform(label_image, rendering.font_size, label_generator)
    degrade = capture_degradation.DEGRADATIONS[rendering.capture]
    return degrade(ImageOps.invert(rendering.intensity), rendering.font_size, generator), np.asarray(label_image)


def _label_foreground(
    formula: TypesetFormula, capture: Image.Image, label_map: Bytes, font_size: float
) -> FormulaImage:
    """Normalise `capture` as inference does, and give each foreground pixel the symbol that is nearest in `label_map`.

    Raises:
        InputError: The capture is refused, or has lost a symbol.
    """
    image, components = normalise_formula_image(extract_intensity(np.asarray(capture)), DEFAULT_NORMALISATION_CONFIG)
    rows, columns = components.foreground.get_coordinates()
    points = image.map_to_original(columns + 0.5 + 1j * (rows + 0.5))
    source_rows = points.imag.astype(np.intp).clip(0, label_map.shape[0] - 1)
    source_columns = points.real.astype(np.intp).clip(0, label_map.shape[1] - 1)
    nearest = distance_transform_edt(label_map >= len(formula.labels), return_distances=False, return_indices=True)
    nearest_rows, nearest_columns = nearest[:, source_rows, source_columns]
    pixel_symbols = label_map[nearest_rows, nearest_columns]

    is_dust = np.hypot(nearest_rows - source_rows, nearest_columns - source_columns) > _MAX_LABEL_DISTANCE * font_size
    intensity = image.intensity.copy()
    intensity[rows[is_dust], columns[is_dust]] = 0
    pixel_symbols = pixel_symbols[~is_dust]
    if is_dust.mean() > 0.05 or set(pixel_symbols.tolist()) != set(range(len(formula.labels))):
        raise InputError("the capture has lost a symbol, or has ink that belongs to none")
    if len(components.boxes) > 3 * len(formula.labels) + 8:
        raise InputError("the capture's glyphs are broken into fragments")
    return FormulaImage(intensity, pixel_symbols, formula.labels, formula.edges)
