"""Narrow a trained MLP classifier by structured pruning with least-squares reconstruction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg

from ..arrays import Floats
from ..models.layers import Weights, apply_linear, relu

_RIDGE = 1e-3  # relative to the mean variance of the retained units


def prune_classifier(weights: Weights, features: Floats, max_widths: Sequence[int]) -> dict[str, Any]:
    """Return the weights of `apply_mlp_classifier` with at most `max_widths` units in its first hidden layers.

    A pivoted QR decomposition selects each layer's least redundant units, and the next layer is refitted to its
    original outputs.

    Args:
        weights: The layers `hidden0`, `hidden1`, ... and `classes`.
        features: Standardised inputs, shape (sample_count, feature_count), with several samples for each unit.
        max_widths: A limit for each layer, in order.
    """
    names = sorted(name.removesuffix(".w") for name in weights if name.startswith("hidden") and ".w" in name)
    pruned = dict(weights)
    original = activations = features
    for name, next_name, max_width in zip(names, [*names[1:], "classes"], max_widths, strict=False):
        original, activations = apply_linear(weights, name, original), apply_linear(pruned, name, activations)
        if next_name != "classes":  # the embedding is linear
            original, activations = relu(original), relu(activations)
        if activations.shape[1] <= max_width:
            continue
        centred = activations - activations.mean(0)
        _, pivots = linalg.qr(centred * np.linalg.norm(weights[f"{next_name}.w"], axis=0), mode="r", pivoting=True)
        units = np.sort(pivots[:max_width])
        activations, centred = activations[:, units], centred[:, units]
        pruned |= {key: pruned[key][units] for key in (f"{name}.w", f"{name}.b")}

        targets = apply_linear(weights, next_name, original)
        gram = centred.T @ centred
        gram += np.eye(max_width) * (_RIDGE * gram.diagonal().mean())
        matrix = np.linalg.solve(gram, centred.T @ targets).T
        pruned |= {f"{next_name}.w": matrix, f"{next_name}.b": targets.mean(0) - matrix @ activations.mean(0)}
    return pruned
