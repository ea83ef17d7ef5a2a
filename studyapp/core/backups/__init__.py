"""Backups: one zip file with the rows of the database and the stored files."""
