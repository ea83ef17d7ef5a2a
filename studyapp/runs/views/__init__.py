"""The pages of patients and runs. NumPy and matplotlib are imported when a view first needs them."""
