"""A description of one EDF or BDF file that says nothing about who was recorded."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from pipeline.clock import iso, seconds
from pipeline.recordings.channels import channel_name
from pipeline.recordings.edf_file import EdfFile


def describe(path: Path) -> dict[str, Any]:
    """Offsets are seconds after the first sample. Times are None if the header has no valid start."""
    file = EdfFile(path)

    def at(offset: float) -> str | None:
        return None if file.start is None else iso(file.start + seconds(offset))

    gaps = []
    for (offset, records), (resumes, _) in pairwise(file.parts if file.signals else []):
        stops = offset + len(records) * file.record_seconds
        gaps.append({"start": at(stops), "end": at(resumes), "offset": stops, "seconds": resumes - stops})
    return {
        "start": at(0),
        "date_known": file.date_is_known,
        "recorded_seconds": file.records * file.record_seconds if file.signals else 0.0,
        "channels": [
            {
                "label": s.label,
                "name": channel_name(s.label),
                "rate": s.sampling_frequency,
                "unit": s.physical_dimension,
            }
            for s in file.signals
        ],
        "gaps": gaps,
        "annotations": [{"time": at(a.onset), **a._asdict()} for a in file.annotations],
    }
