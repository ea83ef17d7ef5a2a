"""This package reads labelled EEG segments, and cross-validates classifiers of them. Importing it loads nothing."""
