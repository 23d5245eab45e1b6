"""Generators of synthetic formulas and ink."""
