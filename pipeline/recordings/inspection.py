"""This module describes one EDF or BDF file, and says nothing about who was recorded."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from pipeline.clock import iso, seconds
from pipeline.recordings.channels import channel_name
from pipeline.recordings.edf_file import EdfFile, Signal


def describe(path: Path) -> dict[str, Any]:
    """Return what a file holds, as plain data for JSON.

    Returns:
        A dictionary with `start`, `date_known`, `recorded_seconds`, `channels`, `gaps` and `annotations`. Times are
        ISO 8601, or None if the header has no valid start. A gap's `offset` and an annotation's `onset` are seconds
        after the first sample.
    """
    file = EdfFile(path)
    gaps = _describe_gaps(file) if file.signals else []
    return {
        "start": _time_at(file, 0),
        "date_known": file.date_is_known,
        "recorded_seconds": file.records * file.record_seconds if file.signals else 0.0,
        "channels": [_describe_channel(signal) for signal in file.signals],
        "gaps": gaps,
        "annotations": [{"time": _time_at(file, note.onset), **note._asdict()} for note in file.annotations],
    }


def _describe_channel(signal: Signal) -> dict[str, Any]:
    return {
        "label": signal.label,
        "name": channel_name(signal.label),
        "rate": signal.sampling_frequency,
        "unit": signal.physical_dimension,
    }


def _describe_gaps(file: EdfFile) -> list[dict[str, Any]]:
    gaps = []
    for before, after in pairwise(file.parts):
        gap_start = before.offset + len(before.records) * file.record_seconds
        gaps.append(
            {
                "start": _time_at(file, gap_start),
                "end": _time_at(file, after.offset),
                "offset": gap_start,
                "seconds": after.offset - gap_start,
            }
        )
    return gaps


def _time_at(file: EdfFile, offset: float) -> str | None:
    """Return the time `offset` seconds after a file's first sample, or None if its start is not known."""
    if file.start is None:
        return None
    return iso(file.start + seconds(offset))
