"""This package has the pages of interviews, guides and ratings, and the two screens of a live interview."""
