"""Each module here holds one test. `analysis.conjectures.TESTS` lists them."""
