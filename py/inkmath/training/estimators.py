"""The feature extractor and the spectral labeller as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.metrics import pairwise_distances
from sklearn.utils.validation import check_is_fitted, validate_data

from ..arrays import Floats
from ..gallery import propagate_labels
from ..ink import coerce_ink, preprocess_ink
from .trainers.classical import extract_features


class InkFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Transforms drawings, each a list of strokes, into the `davila` or the `default` features."""

    def __init__(self, features: str = "davila") -> None:
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        """Return `self`: the transformer is stateless."""
        return self

    def transform(self, X: Any) -> Floats:
        """Return the features of the drawings `X`, shape (drawing_count, feature_count)."""
        return extract_features(preprocess_ink([coerce_ink(strokes) for strokes in X]), self.features)

    def __sklearn_is_fitted__(self) -> bool:
        return True


class SpectralLabeller(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`propagate_labels` as a classifier. A label of -1 is unknown.

    The points to predict join the graph together, so each one's prediction depends on the others.
    """

    def __init__(
        self,
        t: float | None = None,
        method: str = "direct",
        neighbours: int | None = None,
        normalise_mass: bool = False,
        metric: str = "euclidean",
    ) -> None:
        self.t = t
        self.method = method
        self.neighbours = neighbours
        self.normalise_mass = normalise_mass
        self.metric = metric

    def fit(self, X: Any, y: Any) -> Self:
        """Store `X`, shape (sample_count, feature_count), and infer the labels of all its rows as `transduction_`."""
        self.points_, targets = validate_data(self, X, np.asarray(y))
        is_labelled = np.array([label not in (-1, "-1") for label in targets.tolist()])
        self.labels_ = np.full(len(targets), -1)
        self.classes_, self.labels_[is_labelled] = np.unique(targets[is_labelled], return_inverse=True)
        self.transduction_ = self.classes_[self._propagate(self.points_, self.labels_).argmax(1)]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return the label distribution of each row of `X`, shape (sample_count, class_count)."""
        check_is_fitted(self)
        queries = validate_data(self, X, reset=False)
        labels = np.concatenate([self.labels_, np.full(len(queries), -1)])
        return self._propagate(np.concatenate([self.points_, queries]), labels)[len(self.points_) :]

    def predict(self, X: Any) -> Any:
        """Return the most probable class of each row of `X`, shape (sample_count,)."""
        class_indices = self.predict_proba(X).argmax(1)
        return self.classes_[class_indices]

    def _propagate(self, points: Floats, labels: Any) -> Floats:
        distances = pairwise_distances(points, metric=self.metric)
        return propagate_labels(
            distances,
            labels,
            self.t,
            method=self.method,
            neighbours=self.neighbours,
            normalise_mass=self.normalise_mass,
        )
