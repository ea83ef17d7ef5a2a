"""Coding answers and grouping codes into themes."""
