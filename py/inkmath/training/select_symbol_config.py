"""Select `PriorConfig` and `TeachingConfig.with_style` on held-out writers.

    python -m inkmath.training.select_symbol_config MODEL DATA...

MODEL must have been trained with `--hold-out`. The script prints values to be copied into the config classes.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from scipy.optimize import minimize

from ..catalogue.vocabulary import PriorConfig, compute_mixture_prior
from ..datasets.ink_dataset import Sample, load_ink_dataset
from ..datasets.splits import is_held_out
from ..gallery.config import TeachingConfig
from ..models import Model, deserialise_model
from ..models.classifier import STYLE_MATRIX
from ..recognizer import Recognizer
from .select_config import select_values
from .trainers import style_embedding

_LOOKUP_SOURCES = ("detexify", "detypify")
_LOOKUP_WEIGHT = 0.7  # of those sources in the loss: symbol mode is mostly used to look a symbol up
_FITTED_FIELDS = ("kernel_width", "class_count_exponent", "classifier_discount_exponent")
_EPISODE_COUNT = 200
_MAX_LOSS_EVALUATIONS = 30


def select_prior(model: Model, samples: Sequence[Sample]) -> PriorConfig:
    """Minimise the sum of the top-1 and top-5 error rates, printing each change."""
    recognizer = Recognizer(model).get_component("symbol")
    ranking = recognizer.prepare_vocabulary("default").ranking
    logits = recognizer.predict([sample.ink for sample in samples]).logits
    targets = np.array([ranking.index_by_label[sample.label] for sample in samples])
    is_lookup = np.array([sample.source in _LOOKUP_SOURCES for sample in samples])
    weights = np.where(is_lookup, _LOOKUP_WEIGHT, 1 - _LOOKUP_WEIGHT) / np.bincount(is_lookup)[is_lookup * 1]

    def compute_loss(config: PriorConfig) -> float:
        if config.writing_fraction >= 1:
            return np.inf
        prior = compute_mixture_prior(config)
        ranking.log_prior = np.log([prior.get(label, 1e-30) for label in ranking.labels], dtype=np.float32)
        scores = ranking.compute_scores(logits)
        for input_scores in scores:
            ranking.prefer_standard(input_scores)
        ranks = (scores > np.take_along_axis(scores, targets[:, None], 1)).sum(1)
        return float(weights @ (ranks >= 1) + weights @ (ranks >= 5))

    selected: PriorConfig = select_values(PriorConfig(), compute_loss)
    return selected


def fit_kernel(model: Model, samples: Sequence[Sample]) -> dict[str, float]:
    """Return the values of `KERNEL_FIELDS` that minimise the cross-entropy after teaching."""
    config = TeachingConfig().with_style
    episode_samples, groups = style_embedding.prepare_episodes(model, style_embedding.group_by_writer(samples))
    rows = style_embedding.sample_episodes(groups, _EPISODE_COUNT, np.random.default_rng(0))
    support, queries = map(episode_samples.select_rows, rows)
    similarities = style_embedding.compute_similarities(model.arrays[STYLE_MATRIX], support, queries)

    def decode_constants(log_values: Any) -> dict[str, Any]:
        constants = dict(zip(_FITTED_FIELDS, jax.numpy.exp(log_values), strict=True))
        # The weight of an example that the classifier rejects stays fixed, as it bounds the harm of a wrong label.
        radius = constants["kernel_width"] * config.radius / config.kernel_width
        return constants | {"radius": radius, "label_score_exponent": config.label_score_exponent}

    def compute_loss(log_values: Any, similarities: Any, queries: style_embedding.EpisodeSamples) -> Any:
        constants = decode_constants(log_values)
        return style_embedding.compute_episode_loss(constants, config, similarities, support.labels, queries)

    initial_values = np.log([getattr(config, name) for name in _FITTED_FIELDS])
    objective = jax.jit(jax.value_and_grad(compute_loss))
    options = {"maxfun": _MAX_LOSS_EVALUATIONS}
    result = minimize(objective, initial_values, (similarities, queries), "L-BFGS-B", jac=True, options=options)
    return {name: round(float(value), 3) for name, value in decode_constants(result.x).items()}


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command in this module's docstring."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("data", nargs="+")
    arguments = parser.parse_args(argv)
    model = deserialise_model(arguments.model.read_bytes())
    classes = set(model.header["classes"])
    dataset = load_ink_dataset(arguments.data, for_training=True)
    samples = [sample for sample in dataset.samples if is_held_out(sample.writer) and sample.label in classes]
    if not samples:
        parser.error(f"found no held-out samples in {', '.join(arguments.data)}")
    print(select_prior(model, samples))
    if STYLE_MATRIX in model.arrays:
        print(fit_kernel(model, samples))


if __name__ == "__main__":
    main()
