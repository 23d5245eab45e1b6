import io

import numpy as np
import pytest

from inkmath import InputError
from inkmath.models import Model, deserialise_model, serialise_model

HEADER = {"part": "symbol", "classes": ["α"]}


@pytest.mark.parametrize("levels", [7, 31, 127])
def test_quantisation_error_is_at_most_half_of_each_rows_step(levels):
    rng = np.random.default_rng(0)
    row_scales = np.logspace(-3, 3, 100, dtype=np.float32)[:, None]
    matrix = rng.standard_normal((100, 100), np.float32) * row_scales
    restored = deserialise_model(serialise_model(Model(HEADER, {"w": matrix}), levels)).arrays["w"]
    errors_in_steps = abs(restored - matrix).max(1) / (abs(matrix).max(1) / levels)
    assert restored.dtype == np.float32
    assert errors_in_steps.min() > 0.4 and errors_in_steps.max() < 0.5001


def test_small_integer_and_zero_arrays_round_trip_exactly():
    arrays = {
        "small": np.random.default_rng(0).standard_normal((8, 8), np.float32),
        "integers": np.arange(10_000).reshape(100, 100),
        "zeros": np.zeros((100, 100), np.float32),
    }
    restored = deserialise_model(serialise_model(Model(HEADER, arrays), 7))
    assert restored.header == HEADER | {"format": 1}
    np.testing.assert_equal(restored.arrays, arrays)


@pytest.mark.parametrize(
    ("arrays", "reason"),
    [
        ({"w": np.array([np.nan])}, "'w' has values that are not finite"),
        ({"w": np.array(["text"])}, "'w' has values that are not finite"),
        ({"w": np.zeros((2, 2), np.int8), "w.step": np.ones((3, 1))}, "'w.step' has shape"),
        ({"header": np.frombuffer(b"[]", np.uint8)}, "header must be an object"),
    ],
)
def test_corrupt_array_is_named_in_error(arrays, reason):
    with pytest.raises(InputError, match=reason):
        deserialise_model(serialise_model(Model(HEADER, arrays)))


def test_archive_without_header_is_rejected():
    file = io.BytesIO()
    np.savez(file, w=np.zeros(2))
    with pytest.raises(InputError, match="'header' is missing"):
        deserialise_model(file.getvalue())


def test_pickle_in_a_model_is_never_executed(tmp_path):
    class TouchOnUnpickle:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(file := io.BytesIO(), header=np.array([TouchOnUnpickle()]))
    with pytest.raises(InputError):
        deserialise_model(file.getvalue())
    assert not (tmp_path / "ran").exists()
