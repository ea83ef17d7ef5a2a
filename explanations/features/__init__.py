"""Explanations of how a model uses its features over the test period. One module a kind."""
