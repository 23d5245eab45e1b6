"""Search images and ink of formulas by subexpression."""

from .file_search import Hit, SearchResult, search

__all__ = ["Hit", "SearchResult", "search"]
