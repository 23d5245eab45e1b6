"""Metrics and HTML reports."""
