"""Seeded multi-day scalp EEG with a known truth about what precedes its seizures."""
