"""One module a test. `analysis.conjectures.TESTS` lists them."""
