"""Renaming and removing what people have made, after showing them what depends on it."""
