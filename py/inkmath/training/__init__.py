"""Distortion, fitting, export and plots. Needs the `training` extra."""
