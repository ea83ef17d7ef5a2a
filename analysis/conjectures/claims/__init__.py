"""One module a test. Each follows `analysis.conjectures.Test`."""
