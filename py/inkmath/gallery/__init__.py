"""The user's gallery of examples, and label propagation over it and over the reference glyphs."""

from ..algorithms.label_propagation import propagate_labels
from .examples import Example
from .store import Gallery

__all__ = ["Example", "Gallery", "propagate_labels"]
