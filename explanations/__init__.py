"""A run in; plain data and figures out. One module a kind."""
