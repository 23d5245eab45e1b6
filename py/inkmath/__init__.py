"""Handwritten and typeset mathematics to LaTeX, Typst, Unicode, MathML and Markdown."""

from .errors import InputError
from .gallery import Gallery, propagate_labels
from .recognizer import (
    Candidate,
    FormulaResult,
    Markup,
    PageFormula,
    PageResult,
    Pin,
    Recognizer,
    SymbolResult,
    convert,
)

__all__ = [
    "Candidate",
    "FormulaResult",
    "Gallery",
    "InputError",
    "Markup",
    "PageFormula",
    "PageResult",
    "Pin",
    "Recognizer",
    "SymbolResult",
    "convert",
    "propagate_labels",
]
