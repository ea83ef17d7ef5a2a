"""Statistics, conjecture tests and qualitative analysis on top of runs and their explanations."""
