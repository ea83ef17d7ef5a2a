"""This package analyses what people said: transcripts, codes, agreement, saturation and ratings."""
