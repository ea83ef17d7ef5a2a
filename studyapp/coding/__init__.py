"""This app codes what participants said, and groups the codes into categories and themes."""
