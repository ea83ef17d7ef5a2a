"""Explanations of a run as a whole, which need only its output. Each kind has its own module."""
