"""Explanations of how a model uses its features over the test period. Each kind has its own module."""
