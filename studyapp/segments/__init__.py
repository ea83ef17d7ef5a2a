"""Classifying labelled segments."""
