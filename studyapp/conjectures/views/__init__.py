"""These are the pages for conjectures, with one module for each group of them."""
