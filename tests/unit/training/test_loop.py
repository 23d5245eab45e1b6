import itertools
from dataclasses import replace

import numpy as np
import pytest

from inkmath.models.layers import apply_linear
from inkmath.training import loop
from inkmath.training.data_loader import iter_batches
from inkmath.training.loop import TrainingConfig, initialise_layers, train_weights

WIDTH = 32  # the matrix is optimised by Muon and the bias by Adam, so a checkpoint holds both states


def sample_batch(rng):
    return rng.standard_normal((64, WIDTH), np.float32)


def compute_loss(weights, batch):
    return ((apply_linear(weights, "linear", batch) - batch) ** 2).mean()


def create_interrupting_sampler(batch_count):
    counter = itertools.count()

    def sample_or_interrupt(rng):
        if next(counter) == batch_count:
            raise KeyboardInterrupt
        return sample_batch(rng)

    return sample_or_interrupt


def test_resumed_training_equals_uninterrupted_training(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_INTERVAL_SECONDS", -1)
    monkeypatch.setattr(loop.jax, "default_backend", lambda: "cpu")  # the samplers count calls in this process
    initial = initialise_layers(np.random.default_rng(0), {"linear": (WIDTH, WIDTH)})
    config = TrainingConfig(steps=12, learning_rate=0.05)
    expected = train_weights(initial, compute_loss, sample_batch, config, "")
    batch = sample_batch(np.random.default_rng(1))
    assert compute_loss(expected, batch) < compute_loss(initial, batch) * 0.7

    config = replace(config, checkpoint=tmp_path / "checkpoints/state.npz")
    with pytest.raises(KeyboardInterrupt):
        train_weights(initial, compute_loss, create_interrupting_sampler(5), config, "")
    resumed = train_weights(initial, compute_loss, create_interrupting_sampler(7), config, "")
    np.testing.assert_equal(resumed, expected)


def test_worker_process_yields_same_batches_as_caller():
    def sample_value(rng):
        return rng.random()

    expected = list(iter_batches(sample_value, 3, range(8), worker_count=0))
    assert len(set(expected)) == 8
    assert list(iter_batches(sample_value, 3, range(2, 8), worker_count=1)) == expected[2:]
