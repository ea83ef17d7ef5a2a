"""This package holds the statistics, conjecture tests and qualitative analysis that build on runs."""
