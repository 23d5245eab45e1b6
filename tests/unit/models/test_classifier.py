import jax
import numpy as np
import pytest

from inkmath import InputError
from inkmath.models import Classifier, Model, layers
from inkmath.training.loop import initialise_layers

STANDARDISATION = {"mean": np.zeros(2, np.float32), "scale": np.ones(2, np.float32)}
MLP = initialise_layers(np.random.default_rng(0), {"hidden": (2, 8, 4), "classes": (4, 2)})
DECISION_STUMP = {  # the first class if feature 1 is at most 0.5, else the second
    "roots": np.array([0]),
    "right_steps": np.array([2, 0, 0]),
    "features": np.array([1, 0, 0]),
    "thresholds": np.array([0.5, 0, 0]),
    "leaf_sizes": np.array([0, 1, 1]),
    "leaf_classes": np.array([0, 1]),
    "leaf_votes": np.array([1.0, 1.0]),
    "class_count": np.array([2]),
}


def create_classifier(classifier_type, arrays):
    return Classifier(Model({"classifier": classifier_type, "classes": ["x", "y"]}, arrays | STANDARDISATION))


def test_numpy_mlp_agrees_with_jax_across_batch_boundaries():
    features = np.random.default_rng(1).standard_normal((600, 2), np.float32)
    with jax.default_matmul_precision("highest"):
        expected_logits, _ = jax.jit(layers.apply_mlp_classifier)(MLP, features)
    np.testing.assert_allclose(create_classifier("mlp", MLP).predict(features).logits, expected_logits, atol=1e-5)


def test_tree_goes_left_at_threshold():
    logits = create_classifier("forest", DECISION_STUMP).predict(np.array([[9, 0.5], [0, 0.6]])).logits
    assert logits.argmax(1).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("roots", [3]),
        ("right_steps", [2, 2, 0]),
        ("right_steps", [-1, 0, 0]),
        ("features", [2, 0, 0]),
        ("features", [1.0, 0, 0]),
        ("leaf_sizes", [0, 1, 2]),
        ("leaf_classes", [0, 2]),
    ],
)
def test_invalid_tree_index_is_rejected_on_load(name, values):
    with pytest.raises(InputError, match=name):
        create_classifier("forest", DECISION_STUMP | {name: np.array(values)})


def test_programming_error_is_not_reported_as_corrupt_model(monkeypatch):
    monkeypatch.setattr(layers, "dot_rows", None)
    with pytest.raises(TypeError):
        create_classifier("mlp", MLP).predict(np.zeros((1, 2)))
