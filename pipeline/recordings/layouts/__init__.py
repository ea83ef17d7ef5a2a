"""The ways that corpora list their seizures and start times, one module each."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts import annotations, bids, chbmit, siena, tuh
from pipeline.recordings.layouts.listing import Listing

__all__ = ["Listing", "recognise"]


def recognise(files: Sequence[EdfFile], others: Sequence[Path], *, seizures_known: bool) -> Listing:
    """Read the first layout that fits. With `seizures_known`, only its start times are wanted."""
    for layout in (chbmit, siena, bids, tuh, annotations):
        if listing := layout.read(files, others, seizures_known):
            return listing
    return Listing("patient folder")
