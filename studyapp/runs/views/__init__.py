"""The pages of patients and runs."""
