"""Transcripts as TXT, DOCX, PDF, SRT, VTT, Otter text or Whisper JSON, read into turns."""

from analysis.qualitative.transcripts.files import MAX_BYTES, read_transcript
from analysis.qualitative.transcripts.turns import Transcript, Turn

__all__ = ["MAX_BYTES", "Transcript", "Turn", "read_transcript"]
