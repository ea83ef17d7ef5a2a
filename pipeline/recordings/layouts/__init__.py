"""The ways that corpora list their seizures and start times, one module each."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.layouts.listing import Listing
from pipeline.registry import Entry, Registry

__all__ = ["Listing", "recognise"]

LAYOUTS = Registry(
    "layout",
    Entry("chbmit", "CHB-MIT", "pipeline.recordings.layouts.chbmit"),
    Entry("siena", "Siena", "pipeline.recordings.layouts.siena"),
    Entry("bids", "BIDS", "pipeline.recordings.layouts.bids"),
    Entry("tuh", "TUH", "pipeline.recordings.layouts.tuh"),
    Entry("annotations", "EDF+ annotations", "pipeline.recordings.layouts.annotations"),
)
"""They are tried in this order. Each module's `read` returns a `Listing`, or None if the files are not its own."""


def recognise(files: Sequence[EdfFile], others: Sequence[Path], *, seizures_known: bool) -> Listing:
    """Read the first layout that fits. With `seizures_known`, only its start times are wanted."""
    for layout in LAYOUTS.values():
        if listing := layout.load().read(files, others, seizures_known):
            return listing
    return Listing("patient folder")
