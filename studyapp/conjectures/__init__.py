"""This app raises conjectures from what participants said, and tests them on runs."""
