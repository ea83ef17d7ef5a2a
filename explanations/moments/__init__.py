"""Explanations of one moment of a run. One module a kind."""
