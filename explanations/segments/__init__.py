"""Explanations of a classifier of segments. Each kind has its own module."""
