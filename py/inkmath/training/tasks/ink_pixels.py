"""Train the `picture-ink` model on simulated images of handwriting, and on typeset formulas."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
import optax
from numpy.random import Generator
from PIL import Image
from tqdm import tqdm

from ...arrays import Bytes, Floats, Mask
from ...datasets.ink_dataset import InkDataset, describe_sources
from ...datasets.latex_dataset import LatexFormula
from ...features.ink_pixels import PIXEL_FEATURE_COUNT, SHAPE_FEATURE_COUNT, InkPixels
from ...image.capture import Capture
from ...image.filters import dilate
from ...image.grey import convert_to_grey
from ...image.strips import crop_edge_strips
from ...models import Model
from ...models.layers import Weights, apply_mlp
from ...recognizer.ink_detector import predict_style_logits, sample_dark_pixels
from ..augmentation.capture_degradation import DEGRADATIONS, add_skew
from ..loop import TrainingConfig, initialise_layers, train_weights
from ..rendering.outlines import load_catalogue_outlines, rasterise_to_fit
from ..rendering.typst_images import convert_formulas, render_with_typst
from ..synthesis.formula_graph import FormulaGraph, PlacedFormula
from ..synthesis.ink_rendering import render_strokes
from ..synthesis.paper_rendering import capture_page, draw_ruling, simulate_handwriting_image
from ..synthesis.pen_rendering import draw_label_map
from .ink_formulas import HandwritingSampler, create_handwriting_sampler

DEFAULT_STEPS = 4500
_IMAGES_PER_STEP = 0.75  # of each style
_SINGLE_SYMBOL_FRACTION = 0.2
_SKEWED_TYPE_FRACTION = 0.33
_PIXELS_PER_IMAGE = 500
_STYLE_PIXELS_PER_IMAGE = 128
_BATCH_PIXEL_COUNT = 2048
_BATCH_IMAGE_COUNT = 64
_BATCH_STYLE_PIXEL_COUNT = 20
_CORE_RADIUS = 0.33  # in pen widths: the target is narrower than the stroke, which keeps small loops open
_MIN_CORE_RADIUS = 0.95  # pixels, so that the target is connected
_LAYER_WIDTHS = {
    "ink": (PIXEL_FEATURE_COUNT, 80, 40, 1),
    "patch": (SHAPE_FEATURE_COUNT, 112, 64, 48),
    "style": (48, 32, 1),
}


class PixelExample(NamedTuple):
    """Pixels sampled from one image."""

    features: Floats  # (pixel_count, PIXEL_FEATURE_COUNT)
    is_ink: Mask  # (pixel_count,)
    style_features: Floats  # (_STYLE_PIXELS_PER_IMAGE, SHAPE_FEATURE_COUNT)
    is_handwritten: bool


def iter_handwriting_examples(sampler: HandwritingSampler, count: int, rng: Generator) -> Iterator[PixelExample]:
    """Yield the examples of about `count` simulated images of formulas and of single symbols."""
    python_rng = Random(int(rng.integers(1 << 62)))
    for _ in range(count):
        formula = sampler.sample_formula(python_rng)
        is_single_symbol = rng.random() < _SINGLE_SYMBOL_FRACTION
        if is_single_symbol:
            index = python_rng.randrange(len(formula.boxes))
            graph = FormulaGraph([formula.graph.labels[index]], [-1], [0])
            formula = PlacedFormula(graph, [formula.sample_ids[index]], [formula.boxes[index]], [[0]])
        strokes, _ = render_strokes([formula], sampler.samples, rng, mouse_fraction=0.15)
        image = simulate_handwriting_image(strokes.points, strokes.sizes, rng)
        pixels = InkPixels(Capture(image.grey))
        points = image.strokes.points / pixels.reduction
        radius = max(_CORE_RADIUS * image.pen_width / pixels.reduction, _MIN_CORE_RADIUS)
        is_ink = draw_label_map(points, image.strokes.stroke_ids, radius, pixels.darkness.shape) >= 0
        yield from _sample_pixels(pixels, is_ink, True, rng)


def iter_typeset_examples(latex_formulas: Sequence[str], count: int, rng: Generator) -> Iterator[PixelExample]:
    """Yield the examples of about `count` images. Those whose pixels a degradation moves have no ink targets."""
    python_rng = Random(int(rng.integers(1 << 62)))
    for image, font_size in _render_type(latex_formulas, count, python_rng):
        if np.asarray(image).min() > 128 or image.width > 2500:
            continue
        if rng.random() < _SKEWED_TYPE_FRACTION:
            image = add_skew(image, font_size, rng)
        has_targets = rng.random() < 0.65
        grey = _capture_type(np.asarray(image), font_size, rng) if has_targets else _degrade(image, font_size, rng)
        pixels = InkPixels(Capture(grey))
        is_ink = np.asarray(image.reduce(pixels.reduction)) < 165 if has_targets else None
        yield from _sample_pixels(pixels, is_ink, False, rng)


def _render_type(latex_formulas: Sequence[str], count: int, rng: Random) -> Iterator[tuple[Image.Image, float]]:
    """Yield about `count` images of glyphs and formulas, each with its font size in pixels."""
    glyph_count = round(count * _SINGLE_SYMBOL_FRACTION)
    for outline in rng.choices(list(load_catalogue_outlines().values()), k=glyph_count):
        size = round(math.exp(rng.uniform(math.log(16), math.log(240))))
        intensity = np.pad(rasterise_to_fit(outline, size), rng.randint(2, size))
        yield Image.fromarray((255 - 255 * intensity).astype(np.uint8)), 1.3 * size
    sources = convert_formulas(rng.choices(latex_formulas, k=count - glyph_count))
    for png, font_size in render_with_typst(sources, (13, 90), rng):
        yield Image.open(io.BytesIO(png)).convert("L"), font_size


def _capture_type(grey: Bytes, font_size: float, rng: Generator) -> Bytes:
    """Vary the weight, and in some cases print on ruled paper, or scan or photograph."""
    reflectance = (grey / np.float32(255)) ** float(rng.lognormal(0, 0.3))
    if rng.random() < 0.2:  # toner and old type are uneven
        reflectance = 1 - (1 - reflectance) * rng.normal(rng.uniform(0.6, 1), rng.uniform(0, 0.2), grey.shape).clip(
            0, 1
        )
    if rng.random() < 0.1:
        reflectance *= 1 - 0.5 * draw_ruling("squared", reflectance.shape, font_size / 2, 0, np.zeros(2), rng)
    device = rng.random()
    return capture_page((reflectance * 255).astype(np.uint8), font_size / 2, device < 0.5, device > 0.75, rng)


def _degrade(image: Image.Image, font_size: float, rng: Generator) -> Bytes:
    if rng.random() < 0.3:  # rescaled by a viewer
        size = np.ceil(np.multiply(image.size, rng.uniform(0.6, 1.8))).astype(int).tolist()
        image = image.resize(size, Image.Resampling(int(rng.choice([0, 1, 2, 3]))))
    else:
        names = [*DEGRADATIONS, *["photo", "scan"] * 4]
        image = DEGRADATIONS[names[rng.integers(len(names))]](image, font_size, rng)
    return crop_edge_strips(convert_to_grey(np.atleast_3d(np.asarray(image))))[0]


def _sample_pixels(
    pixels: InkPixels, is_ink: Mask | None, is_handwritten: bool, rng: Generator
) -> Iterator[PixelExample]:
    style_pixels = sample_dark_pixels(pixels, 20 * _STYLE_PIXELS_PER_IMAGE)
    if is_ink is not None:  # as in recognition, nearly all are on the writing
        is_near_ink = dilate(is_ink, 2)[np.divmod(style_pixels, pixels.darkness.shape[1])]
        style_pixels = style_pixels[is_near_ink | (rng.random(len(style_pixels)) < 0.02)]
    if not len(style_pixels):
        return
    count = 0 if is_ink is None else _PIXELS_PER_IMAGE // (1 if is_handwritten else 5)
    indices = rng.choice(pixels.candidates, min(count, len(pixels.candidates)), replace=False)
    features = pixels.extract_features(indices).astype(np.float16)
    style_features = pixels.extract_shape_features(rng.choice(style_pixels, _STYLE_PIXELS_PER_IMAGE)).astype(np.float16)
    targets = np.zeros(0, bool) if is_ink is None else is_ink[np.divmod(indices, pixels.darkness.shape[1])]
    yield PixelExample(features, targets, style_features, is_handwritten)


def train_ink_detector(
    dataset: InkDataset, latex_formulas: Sequence[LatexFormula], steps: int | None, seed: int, work_directory: Path
) -> Model:
    """Train a `picture-ink` model.

    Args:
        dataset: The ink that is drawn on simulated paper.
        latex_formulas: What is written with that ink, and what is typeset.
        steps: The step count, which also sets the number of images, or None for the default.
        seed: Seeds the weights, the images and the batches.
        work_directory: Holds the checkpoint.
    """
    sampler = create_handwriting_sampler(dataset, latex_formulas, steps)
    steps = steps or DEFAULT_STEPS
    examples = generate_pixel_examples(sampler, [formula.latex for formula in latex_formulas], steps, seed)
    sources = describe_sources({*sampler.sources, "synthetic", *(formula.credit for formula in latex_formulas)})
    header = {"part": "picture-ink", "classes": ["typeset", "handwritten"], "sources": sources}
    return Model(header, train_ink_pixels(examples, steps, seed, work_directory))


def generate_pixel_examples(
    sampler: HandwritingSampler, latex_formulas: Sequence[str], steps: int, seed: int
) -> list[PixelExample]:
    """Simulate as many images of both styles as `steps` training steps need."""
    rng = np.random.default_rng(seed)
    count = round(steps * _IMAGES_PER_STEP) + 8
    handwritten = tqdm(iter_handwriting_examples(sampler, count, rng), "drawing", count, mininterval=2)
    typeset = tqdm(iter_typeset_examples(latex_formulas, count, rng), "typesetting", count, mininterval=2)
    return [*handwritten, *typeset]


def train_ink_pixels(examples: Sequence[PixelExample], steps: int, seed: int, work_directory: Path) -> dict[str, Any]:
    """Return the arrays of a `picture-ink` model. `work_directory` holds the checkpoint."""
    features = np.concatenate([example.features for example in examples])
    is_ink = np.concatenate([example.is_ink for example in examples])
    style_features = np.stack([example.style_features for example in examples])
    is_handwritten = np.array([example.is_handwritten for example in examples])
    mean = features[:: 1 + len(features) // 20_000].mean(0, np.float32)
    style_mean = style_features[:, 0].mean(0, np.float32)

    def sample_batch(rng: Generator) -> Any:
        pixels = rng.integers(len(features), size=_BATCH_PIXEL_COUNT)
        images = rng.integers(len(examples), size=_BATCH_IMAGE_COUNT)
        style_pixels = rng.integers(_STYLE_PIXELS_PER_IMAGE, size=(_BATCH_IMAGE_COUNT, _BATCH_STYLE_PIXEL_COUNT))
        return features[pixels], is_ink[pixels], style_features[images[:, None], style_pixels], is_handwritten[images]

    def compute_loss(weights: Weights, batch: Any) -> Any:
        pixel_inputs, pixel_targets, style_inputs, style_targets = (values.astype(jnp.float32) for values in batch)
        ink_logits = apply_mlp(weights, "ink", pixel_inputs - mean)[:, 0]
        style_logits = predict_style_logits(weights, style_inputs - style_mean)
        ink_loss = optax.sigmoid_binary_cross_entropy(ink_logits, pixel_targets).mean()
        return ink_loss + 0.3 * optax.sigmoid_binary_cross_entropy(style_logits, style_targets).mean()

    initial_weights = initialise_layers(np.random.default_rng(seed), _LAYER_WIDTHS)
    config = TrainingConfig(steps, 6e-3, 0.05, seed, work_directory / "ink.npz")
    weights = train_weights(initial_weights, compute_loss, sample_batch, config, "ink")
    for name, input_mean in (("ink0", mean), ("patch0", style_mean)):  # the centring is folded into the first layers
        weights[f"{name}.b"] -= weights[f"{name}.w"] @ input_mean
    return weights
