"""This package holds the catalogue of features, and the engine that computes them."""
