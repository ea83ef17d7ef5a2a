"""The feature catalogue and the engine that computes it."""
