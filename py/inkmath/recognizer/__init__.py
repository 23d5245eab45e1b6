"""The public recognition API."""

from ..formula.pins import Pin
from .config import RecognizerConfig
from .markup import convert
from .recognizer import MODES, Recognizer
from .results import Candidate, FormulaResult, FormulaSymbol, Labelled, Markup, PageFormula, PageResult, SymbolResult

__all__ = [
    "MODES",
    "Candidate",
    "FormulaResult",
    "FormulaSymbol",
    "Labelled",
    "Markup",
    "PageFormula",
    "PageResult",
    "Pin",
    "Recognizer",
    "RecognizerConfig",
    "SymbolResult",
    "convert",
]
