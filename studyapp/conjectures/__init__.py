"""Raising conjectures and testing them."""
