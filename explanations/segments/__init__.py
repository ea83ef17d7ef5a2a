"""Explanations of a classifier of segments."""
