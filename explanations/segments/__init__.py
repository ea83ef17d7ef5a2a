"""Explanations of a classifier of segments. One module a kind."""
