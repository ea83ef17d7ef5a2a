"""These are the pages for coding, with one module for each group of them."""
