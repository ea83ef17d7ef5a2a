"""Measurements. Run one from the repository's root, such as `python -m benchmarks.features`."""
