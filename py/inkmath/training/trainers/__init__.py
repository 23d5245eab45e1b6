"""Losses, initialisation and export for each model architecture."""
