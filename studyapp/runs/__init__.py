"""Importing patients, training models and looking at their runs."""
