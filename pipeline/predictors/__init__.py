"""Models that turn the features of a window into a score."""
