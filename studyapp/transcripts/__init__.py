"""Audio, transcripts, and taking words back: anonymisation and withdrawal."""
