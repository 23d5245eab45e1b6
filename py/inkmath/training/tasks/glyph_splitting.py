"""Train the component and boundary classifiers of `GlyphSplitter`."""

from collections.abc import Iterable
from typing import Any

import jax.numpy as jnp
import numpy as np
import optax

from ...formula.glyph_splitter import COMPONENT_FEATURE_COUNT, extract_component_features, predict_boundary_logits
from ...formula.image_primitives import ImagePrimitives
from ...image import IntensityImage
from ...image.clutter import find_components
from ...image.components import NEIGHBOUR_OFFSETS, PATCH_SIZE
from ...models.layers import Weights, apply_mlp
from ..loop import TrainingConfig, initialise_layers, train_weights
from ..rendering.formula_images import FormulaImage

_LAYER_WIDTHS = {
    "patch": (PATCH_SIZE**2, 96, 64, len(NEIGHBOUR_OFFSETS)),
    "component": (COMPONENT_FEATURE_COUNT, 96, 48, 1),
}
_PATCH_BATCH_SIZE = 3072
_COMPONENT_BATCH_SIZE = 384
_MIN_SYMBOL_FRACTION = 0.25  # of a symbol's pixels: a component with fewer has only its fringe
# The probabilities of sampling a pixel that is on no boundary.
_TOUCHING_PIXEL_PROBABILITY = 0.25
_SINGLE_GLYPH_PIXEL_PROBABILITY = 0.015


def create_primitives(formula: FormulaImage) -> ImagePrimitives:
    """Return the connected components of `formula`, whose foreground `formula.pixel_symbols` labels."""
    return ImagePrimitives(IntensityImage(formula.intensity), find_components(formula.intensity))


def count_symbol_pixels(formula: FormulaImage, primitives: ImagePrimitives) -> Any:
    """Return how many pixels of each symbol each primitive has, shape (primitive_count, symbol_count)."""
    symbol_count = len(formula.labels)
    return np.array(
        [np.bincount(formula.pixel_symbols[indices], minlength=symbol_count) for indices in primitives.pixel_indices]
    )


def find_held_symbols(pixel_counts: Any) -> Any:
    """Return whether each primitive holds a substantial part of each symbol, given `count_symbol_pixels`."""
    is_held = pixel_counts > _MIN_SYMBOL_FRACTION * pixel_counts.sum(0)
    is_held[np.arange(len(is_held)), pixel_counts.argmax(1)] = True
    return is_held


def extract_splitting_examples(formulas: Iterable[FormulaImage]) -> dict[str, Any]:
    """Return the training data of both classifiers.

    Returns:
        "components" (component_count, COMPONENT_FEATURE_COUNT), and "is_several" (component_count,).
        "patches" (pixel_count, PATCH_SIZE ** 2), and "is_boundary" (pixel_count, 4): 1 if that neighbour belongs to
        another symbol, 0 if to the same, and -1 if it is background.
    """
    rng = np.random.default_rng(0)
    examples = []
    for formula in formulas:
        primitives = create_primitives(formula)
        pixels, symbols = primitives.foreground, formula.pixel_symbols
        is_several = find_held_symbols(count_symbol_pixels(formula, primitives)).sum(1) > 1
        is_boundary = np.where(pixels.neighbours < 0, -1, symbols[:, None] != symbols[pixels.neighbours])
        probabilities = np.full(len(symbols), _SINGLE_GLYPH_PIXEL_PROBABILITY)
        for index in np.flatnonzero(is_several):
            indices = primitives.pixel_indices[index]
            probabilities[indices] = np.where(is_boundary[indices].max(1) > 0, 1, _TOUCHING_PIXEL_PROBABILITY)
        selection = np.flatnonzero(rng.random(len(symbols)) < probabilities)
        features = extract_component_features(primitives).astype(np.float16)
        examples.append(
            (features, is_several, pixels.extract_patches(selection), is_boundary[selection].astype(np.int8))
        )
    names = ("components", "is_several", "patches", "is_boundary")
    return dict(zip(names, map(np.concatenate, zip(*examples, strict=True)), strict=True))


def train_glyph_splitter(
    examples: dict[str, Any], config: TrainingConfig, pretrained_weights: Weights
) -> dict[str, Any]:
    """Return the weights of `GlyphSplitter`, given the arrays of `extract_splitting_examples`."""

    def sample_batch(rng: np.random.Generator) -> Any:
        pixels = rng.integers(len(examples["patches"]), size=_PATCH_BATCH_SIZE)
        components = rng.integers(len(examples["components"]), size=_COMPONENT_BATCH_SIZE)
        return {
            name: array[pixels if name in ("patches", "is_boundary") else components]
            for name, array in examples.items()
        }

    def compute_loss(weights: Weights, batch: Any) -> Any:
        boundary_logits = predict_boundary_logits(weights, batch["patches"])
        boundary_losses = optax.sigmoid_binary_cross_entropy(boundary_logits, jnp.float32(batch["is_boundary"] > 0))
        component_logits = apply_mlp(weights, "component", jnp.float32(batch["components"]))[:, 0]
        component_losses = optax.sigmoid_binary_cross_entropy(component_logits, jnp.float32(batch["is_several"]))
        return 10 * (boundary_losses * (batch["is_boundary"] >= 0)).mean() + component_losses.mean()

    weights = initialise_layers(np.random.default_rng(config.seed), _LAYER_WIDTHS) | dict(pretrained_weights)
    return train_weights(weights, compute_loss, sample_batch, config, "splitting")
