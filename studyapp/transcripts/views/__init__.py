"""This package has the pages of transcripts, and the addresses that take and play audio."""
