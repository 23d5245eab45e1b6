"""The model file format, and the forward pass of each model architecture."""

from .classifier import Classifier, ClassifierOutput
from .serialisation import MODEL_COMPONENTS, Model, deserialise_model, load_shipped_model, serialise_model

__all__ = [
    "MODEL_COMPONENTS",
    "Classifier",
    "ClassifierOutput",
    "Model",
    "deserialise_model",
    "load_shipped_model",
    "serialise_model",
]
