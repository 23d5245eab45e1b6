from dataclasses import dataclass

import numpy as np
import pytest

from inkmath.training.select_config import fit_calibration, select_values


@dataclass(frozen=True)
class Inner:
    weight: float = 1.0


@dataclass(frozen=True)
class Outer:
    inner: Inner = Inner()
    margin: float = 4.0
    irrelevant: float = 3.0


def test_coordinate_descent_changes_only_the_fields_that_lower_the_loss():
    selected = select_values(Outer(), lambda config: 1 + abs(config.inner.weight - 2) + abs(config.margin - 2))
    assert selected == Outer(Inner(2.0), 2.0, 3.0)


def test_calibration_recovers_the_generating_parameters():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 3, 20_000)
    is_correct = rng.random(len(logits)) < 1 / (1 + np.exp(0.4 - 0.6 * logits))
    calibration = fit_calibration(1 / (1 + np.exp(-logits)), is_correct)
    assert (calibration.slope, calibration.intercept) == pytest.approx((0.6, -0.4), abs=0.05)
