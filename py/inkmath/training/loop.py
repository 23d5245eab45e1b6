"""The training loop of every neural network, on JAX and Optax: seeded, with a progress bar and checkpoints."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from tqdm import tqdm

from ..models.layers import Dropout, Weights
from .checkpoints import restore_checkpoint, save_checkpoint
from .data_loader import BatchSampler, iter_batches

_CHECKPOINT_INTERVAL_SECONDS = 120
_LOG_INTERVAL_STEPS = 10  # reading the loss blocks on the accelerator
_LOSS_AVERAGE_WINDOW = 20
_MIN_MUON_DIMENSION = 32


@dataclass(frozen=True)
class TrainingConfig:
    """The optimiser's hyperparameters."""

    steps: int
    learning_rate: float = 4e-3  # the peak, after warm-up
    weight_decay: float = 0.1  # applies to matrices only
    seed: int = 0
    checkpoint: Path | None = None  # training resumes from this file if it exists


class _TrainingState(NamedTuple):
    weights: dict[str, Any]
    optimiser_state: Any


def initialise_layers(rng: np.random.Generator, layer_widths: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    """Return random weights and zero biases.

    Args:
        rng: The source of the weights.
        layer_widths: The input, hidden and output widths by name. Two widths make a linear layer,
            and more make an MLP.
    """
    weights: dict[str, Any] = {}
    for name, widths in layer_widths.items():
        for index, (input_width, output_width) in enumerate(pairwise(widths)):
            layer_name = name if len(widths) == 2 else f"{name}{index}"
            deviation = 0.8 * input_width**-0.5
            weights[f"{layer_name}.w"] = rng.normal(0, deviation, (output_width, input_width)).astype(np.float32)
            weights[f"{layer_name}.b"] = np.zeros(output_width, np.float32)
    return weights


def sample_dropout_noise(rng: np.random.Generator, row_count: int, unit_count: int) -> Any:
    """Return random bytes for `create_dropout`, shape (row_count, unit_count rounded up to a multiple of 8)."""
    word_count = (unit_count + 7) // 8
    return rng.bit_generator.random_raw((row_count, word_count)).view(np.uint8)


def create_dropout(noise: Any, probability: float) -> Dropout:
    """Return an inverted dropout function for one forward pass.

    Each call consumes the next columns of `noise`, from `sample_dropout_noise`. The noise comes with
    the batch because JAX's own generator is slow on a CPU.
    """
    offset = 0

    def apply_dropout(activations: Any) -> Any:
        nonlocal offset
        width = activations.shape[-1]
        layer_noise = noise[:, offset : offset + width].reshape(activations.shape)
        offset += width
        keep_mask = layer_noise >= int(probability * 256)
        return activations * keep_mask / (1 - probability)

    return apply_dropout


def train_weights(
    initial_weights: Weights,
    compute_loss: Callable[[Weights, Any], Any],
    sample_batch: BatchSampler,
    config: TrainingConfig,
    description: str,
) -> dict[str, Any]:
    """Minimise `compute_loss(weights, batch)`, and return the weights as NumPy arrays.

    Args:
        initial_weights: The starting point, unless `config.checkpoint` exists.
        compute_loss: Returns a scalar, and must be traceable by `jax.jit`.
        sample_batch: Builds each step's batch; see `iter_batches`.
        config: The hyperparameters.
        description: The label of the progress bar.
    """
    optimiser = _create_optimiser(initial_weights, config)

    # These are compiled separately, so that a batch of a new shape recompiles only the gradients.
    compute_gradients = jax.jit(jax.value_and_grad(compute_loss))

    @partial(jax.jit, donate_argnums=0)
    def apply_gradients(state: _TrainingState, gradients: Weights) -> _TrainingState:
        updates, optimiser_state = optimiser.update(gradients, state.optimiser_state, state.weights)
        return _TrainingState(optax.apply_updates(state.weights, updates), optimiser_state)

    initial_state = _TrainingState(dict(initial_weights), optimiser.init(dict(initial_weights)))
    first_step, state = restore_checkpoint(config.checkpoint, initial_state)
    worker_count = 0 if jax.default_backend() == "cpu" else os.cpu_count() or 1
    batches = iter_batches(sample_batch, config.seed, range(first_step, config.steps), worker_count)
    last_checkpoint_time = time.monotonic()
    average_loss = 0.0
    with tqdm(batches, description, config.steps, initial=first_step, mininterval=2) as progress_bar:
        for step, batch in enumerate(progress_bar, first_step):
            loss, gradients = compute_gradients(state.weights, batch)
            state = apply_gradients(state, gradients)
            log_count, steps_since_log = divmod(step - first_step, _LOG_INTERVAL_STEPS)
            if not steps_since_log:
                average_loss += (float(loss) - average_loss) / min(log_count + 1, _LOSS_AVERAGE_WINDOW)
                progress_bar.set_postfix_str(f"loss {average_loss:.3f}", refresh=False)
            if config.checkpoint and time.monotonic() > last_checkpoint_time + _CHECKPOINT_INTERVAL_SECONDS:
                save_checkpoint(config.checkpoint, step + 1, state)
                last_checkpoint_time = time.monotonic()
    if config.checkpoint:
        save_checkpoint(config.checkpoint, config.steps, state)
    return {name: np.array(array) for name, array in state.weights.items()}


def _create_optimiser(weights: Weights, config: TrainingConfig) -> Any:
    """Use Muon for hidden matrices and Adam for the rest, with linear warm-up and linear decay."""
    warmup_steps = config.steps // 40 + 1
    warmup = optax.linear_schedule(0, config.learning_rate, warmup_steps)
    decay = optax.linear_schedule(config.learning_rate, config.learning_rate / 100, config.steps - warmup_steps)
    is_matrix = {name: array.ndim == 2 for name, array in weights.items()}
    optimiser_names = {name: "muon" if _is_hidden_matrix(name, array) else "adam" for name, array in weights.items()}
    return optax.chain(
        optax.clip_by_global_norm(1.0),
        optax.partition({"muon": _create_muon(), "adam": optax.scale_by_adam(b2=0.99)}, optimiser_names),
        optax.add_decayed_weights(config.weight_decay, is_matrix),
        optax.scale_by_learning_rate(optax.join_schedules([warmup, decay], [warmup_steps])),
    )


def _is_hidden_matrix(name: str, array: Any) -> bool:
    return bool(array.ndim == 2 and "classes" not in name and min(array.shape) >= _MIN_MUON_DIMENSION)


def _create_muon() -> Any:
    """Muon's orthogonalised updates, rescaled to the magnitude of Adam's so that one learning rate serves both."""
    dimension_numbers = partial(jax.tree.map, lambda _: optax.contrib.MuonDimensionNumbers())
    orthogonalise = optax.contrib.scale_by_muon(beta=0.9, ns_steps=4, weight_dimension_numbers=dimension_numbers)
    rescale = optax.stateless_with_tree_map(lambda update, _: update * 0.2 * max(update.shape) ** 0.5)
    return optax.chain(orthogonalise, rescale)
