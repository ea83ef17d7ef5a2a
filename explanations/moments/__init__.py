"""Explanations of one moment of a run. Each kind has its own module."""
