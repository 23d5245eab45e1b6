"""The symbols that inkmath knows, their names, and the vocabularies that select among them."""

from .symbols import JUNK, Symbol, find_symbol, load_symbols, resolve_symbol
from .vocabulary import VOCABULARIES, Vocabulary, compute_vocabulary_prior

__all__ = [
    "JUNK",
    "VOCABULARIES",
    "Symbol",
    "Vocabulary",
    "compute_vocabulary_prior",
    "find_symbol",
    "load_symbols",
    "resolve_symbol",
]
