"""This package reads EEG files and patient folders, and simulates patients."""
