"""A formula's layout tree, and its writers."""

from .builder import build_tree
from .graph import Edge, Relation
from .latex import collect_packages, to_latex
from .mathml import to_mathml
from .nodes import Row, to_json
from .typst import to_typst
from .unicode import to_unicode

__all__ = [
    "Edge",
    "Relation",
    "Row",
    "build_tree",
    "collect_packages",
    "to_json",
    "to_latex",
    "to_mathml",
    "to_typst",
    "to_unicode",
]
