"""Classifiers of labelled EEG segments. Importing this package costs nothing."""
