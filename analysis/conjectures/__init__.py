"""Ways to test a conjecture about a run, one module each."""
