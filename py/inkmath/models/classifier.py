"""The single-symbol classifier of a model file, behind one interface for every architecture."""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, dot_rows, iter_batch_slices
from ..catalogue import resolve_symbol
from .layers import Weights, apply_mlp, apply_mlp_classifier, validate_mlp_classifier
from .serialisation import Model
from .svm import apply_linear_svm, apply_rbf_svm, validate_linear_svm, validate_rbf_svm
from .tree_ensemble import add_leaf_offsets, apply_tree_ensemble, validate_tree_ensemble
from .validation import InvalidModelError, check_class_count, check_shape, get_class_labels

_VALIDATORS = {
    "adaboost": validate_tree_ensemble,
    "forest": validate_tree_ensemble,
    "svm-linear": validate_linear_svm,
    "svm-rbf": validate_rbf_svm,
    "mlp": validate_mlp_classifier,
}
_CLASSICAL_FORWARD_PASSES = {
    "adaboost": apply_tree_ensemble,
    "forest": apply_tree_ensemble,
    "svm-linear": apply_linear_svm,
    "svm-rbf": apply_rbf_svm,
}
CLASSIFIER_TYPES = tuple(_VALIDATORS)
STYLE_MATRIX = "style.w"
"""The optional array that projects a drawing to how its writer forms it; see `append_style_embedding`."""
_STYLE_INPUT_SCALE = 16.0  # gives a unit embedding about the magnitude of standardised features
_BATCH_SIZE = 256  # bounds the memory of an SVM's kernel matrix


class ClassifierOutput(NamedTuple):
    """A classifier's output for a batch."""

    logits: Floats  # (batch_size, class_count)
    embedding: Floats  # (batch_size, width), of unit length


class Classifier:
    """Maps feature vectors to logits and embeddings.

    Attributes:
        classes: The symbol id of each logit.
        feature_count: The length of an input vector.
        has_own_prior: Whether the logits include the prior of the training data. An MLP's do not:
            they are log likelihoods, to which any log prior may be added.
        has_style: Whether the model has a style embedding, which improves teaching.
    """

    def __init__(self, model: Model) -> None:
        classifier_type = model.header.get("classifier")
        if classifier_type not in CLASSIFIER_TYPES:
            raise InvalidModelError(f"unknown classifier {classifier_type!r}")
        self.model = model
        self.classes = [resolve_symbol(label).id for label in get_class_labels(model.header)]
        (self.feature_count,) = check_shape(model.arrays, "mean", None)
        check_shape(model.arrays, "scale", self.feature_count)
        output_width = _VALIDATORS[classifier_type](model.arrays, self.feature_count)
        check_class_count(output_width, len(set(self.classes)))

        self._classical_forward_pass = _CLASSICAL_FORWARD_PASSES.get(classifier_type)
        self.has_own_prior = self._classical_forward_pass is not None
        self.has_style = STYLE_MATRIX in model.arrays and not self.has_own_prior
        if self.has_style:
            check_shape(model.arrays, STYLE_MATRIX, None, self.feature_count + model.arrays["classes.w"].shape[1])
        self._weights: Weights = model.arrays
        if self._classical_forward_pass is apply_tree_ensemble:
            self._weights = add_leaf_offsets(model.arrays)

    def predict(self, features: Floats, with_style: bool = False) -> ClassifierOutput:
        """Classify unstandardised `features`, of shape (sample_count, feature_count).

        With `with_style`, the embedding includes the style embedding if the model has one.
        """
        if len(features) > _BATCH_SIZE:
            batches = iter_batch_slices(len(features), _BATCH_SIZE)
            outputs = [self.predict(features[batch], with_style) for batch in batches]
            return ClassifierOutput(*map(np.concatenate, zip(*outputs, strict=True)))
        standardised = self._standardise(features)
        if self._classical_forward_pass:
            logits = self._classical_forward_pass(self._weights, standardised)
            embedding = standardised
        else:
            logits, embedding = apply_mlp_classifier(self._weights, standardised)
        return ClassifierOutput(logits, self._finish_embedding(standardised, embedding, with_style))

    def embed(self, features: Floats, with_style: bool = False) -> Floats:
        """Return the `embedding` of `predict`, without computing the logits."""
        standardised = self._standardise(features)
        embedding = standardised if self._classical_forward_pass else apply_mlp(self._weights, "hidden", standardised)
        return self._finish_embedding(standardised, embedding, with_style)

    def _standardise(self, features: Floats) -> Floats:
        standardised: Floats = (features - self._weights["mean"]) / self._weights["scale"]
        return standardised

    def _finish_embedding(self, standardised: Floats, embedding: Floats, with_style: bool) -> Floats:
        unit_embedding: Floats = normalise_rows(embedding)
        if with_style and self.has_style:
            unit_embedding = append_style_embedding(self._weights[STYLE_MATRIX], standardised, unit_embedding)
        return unit_embedding


def normalise_rows(vectors: Any) -> Any:
    """Scale the last axis of a NumPy or JAX array to unit length."""
    squared_norms = vectors.__array_namespace__().vecdot(vectors, vectors)
    return vectors / (squared_norms[..., None] + 1e-12) ** 0.5


def append_style_embedding(matrix: Any, features: Any, embedding: Any) -> Any:
    """Return unit vectors whose two equal-length parts are `embedding` and the style embedding.

    Args:
        matrix: Shape (style_width, feature_count + width).
        features: Standardised, shape (..., feature_count).
        embedding: The classifier's unit vectors, shape (..., width).
    """
    xp = matrix.__array_namespace__()
    inputs = xp.concat([features, embedding * _STYLE_INPUT_SCALE], axis=-1)
    style = normalise_rows(dot_rows(inputs, matrix))
    return xp.concat([embedding, style], axis=-1) * 0.5**0.5
