import numpy as np

from inkmath.ink import coerce_ink, preprocess_ink
from inkmath.training.augmentation.perlin import PerlinConfig, displace_traces, select_rows_to_oversample
from tests.support.synthetic_inputs import (
    CIRCLE,
)


def test_mean_displacement_grows_with_the_displacement_parameter():
    traces = preprocess_ink([coerce_ink([CIRCLE])] * 50)
    rng = np.random.default_rng(0)
    zero, small, large = (
        abs(displace_traces(traces, PerlinConfig(displacement=displacement), rng).points - traces.points).mean()
        for displacement in (0, 0.05, 0.2)
    )
    assert zero < 0.01 < small < large / 2 < 0.2


def test_oversampling_fills_each_class_to_a_fraction_of_the_largest():
    labels = np.repeat([0, 1, 2], [100, 60, 3])
    oversampled_rows = select_rows_to_oversample(labels, 0.5, 100, np.random.default_rng(0))
    assert np.bincount(np.concatenate([labels, labels[oversampled_rows]])).tolist() == [100, 60, 50]
