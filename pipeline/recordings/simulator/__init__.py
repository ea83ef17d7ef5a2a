"""This package simulates days of scalp EEG from a seed, with a known truth about what precedes its seizures."""
