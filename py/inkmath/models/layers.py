"""Neural network layers, written over the array API so that JAX differentiates the code that NumPy runs.

Weights are a flat mapping. The linear layer `name` has the matrix `name.w`, of shape
(output_width, input_width), and the bias `name.b`. The MLP `name` has the layers `name0`, `name1`, ...
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..arrays import dot_rows
from .validation import InvalidModelError, check_shape

type Weights = Mapping[str, Any]
type Dropout = Callable[[Any], Any]


def skip_dropout(activations: Any) -> Any:
    """The identity, which replaces dropout at inference."""
    return activations


def relu(activations: Any) -> Any:
    """The rectified linear unit."""
    return activations.__array_namespace__().maximum(activations, 0)


def apply_rms_norm(activations: Any) -> Any:
    """Scale the last axis to unit root mean square, with no learned gain."""
    mean_square = (activations * activations).sum(-1, keepdims=True) / activations.shape[-1]
    return activations / (mean_square + 1e-5) ** 0.5


def apply_linear(weights: Weights, name: str, inputs: Any) -> Any:
    """Apply the linear layer `name`: (..., input_width) to (..., output_width)."""
    flat_inputs = inputs.reshape(-1, inputs.shape[-1])
    flat_outputs = dot_rows(flat_inputs, weights[name + ".w"]) + weights[name + ".b"]
    return flat_outputs.reshape(*inputs.shape[:-1], -1)


def apply_mlp(weights: Weights, name: str, inputs: Any, dropout: Dropout = skip_dropout) -> Any:
    """Apply the MLP `name`, with ReLU and dropout between layers: (..., input_width) to (..., output_width)."""
    activations = apply_linear(weights, f"{name}0", inputs)
    for layer in range(1, _count_layers(weights, name)):
        activations = apply_linear(weights, f"{name}{layer}", dropout(relu(activations)))
    return activations


def apply_mlp_classifier(weights: Weights, features: Any, dropout: Dropout = skip_dropout) -> tuple[Any, Any]:
    """Classify `features`, of shape (batch_size, feature_count).

    Returns:
        Logits (batch_size, class_count), and the embedding (batch_size, width) that they are linear in.
    """
    embedding = apply_mlp(weights, "hidden", features, dropout)
    return apply_linear(weights, "classes", embedding), embedding


def validate_linear(weights: Weights, name: str, input_width: int, output_width: int | None = None) -> int:
    """Check the shapes of the linear layer `name`, and return its output width."""
    output_width, _ = check_shape(weights, name + ".w", output_width, input_width)
    check_shape(weights, name + ".b", output_width)
    return output_width


def validate_mlp(weights: Weights, name: str, input_width: int, output_width: int | None = None) -> int:
    """Check the shapes of the MLP `name`, and return its output width."""
    width = validate_linear(weights, f"{name}0", input_width)
    for layer in range(1, _count_layers(weights, name)):
        width = validate_linear(weights, f"{name}{layer}", width)
    if output_width not in (None, width):
        raise InvalidModelError(f"MLP {name!r} has {width} outputs, expected {output_width}")
    return width


def validate_mlp_classifier(weights: Weights, feature_count: int) -> int:
    """Check the arrays of `apply_mlp_classifier`, and return the number of classes."""
    embedding_width = validate_mlp(weights, "hidden", feature_count)
    return validate_linear(weights, "classes", embedding_width)


def _count_layers(weights: Weights, name: str) -> int:
    layer_count = 0
    while f"{name}{layer_count}.w" in weights or f"{name}{layer_count}.b" in weights:
        layer_count += 1
    return layer_count
