"""Explanations of a run as a whole, which need only its output. One module a kind."""
