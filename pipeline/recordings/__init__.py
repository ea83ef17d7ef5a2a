"""Readers of EEG files and patient folders, and the simulator."""
