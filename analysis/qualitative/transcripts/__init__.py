"""This package reads transcripts into turns, from TXT, DOCX, PDF, SRT, VTT, Otter's text or Whisper's JSON."""

from analysis.qualitative.transcripts.files import MAX_BYTES, read_transcript
from analysis.qualitative.transcripts.turns import Transcript, Turn

__all__ = ["MAX_BYTES", "Transcript", "Turn", "read_transcript"]
