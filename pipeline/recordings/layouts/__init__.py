"""Each module of this package reads one way in which corpora list their seizures and start times.

A layout's module has a function `read(files, all_paths, seizures_known)`, whose arguments are those of `recognise`.
It returns a `Listing`, or None if the files are not in that layout. The modules `listing`, `text_lists`, `labels`
and `placement` hold what the layouts share.
"""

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
"""The layouts, in the order in which they are tried."""


def recognise(files: Sequence[EdfFile], all_paths: Sequence[Path], *, seizures_known: bool) -> Listing:
    """Return what the first layout that fits says about a patient's files, or an empty listing if none fits.

    Args:
        files: The patient's EDF or BDF files.
        all_paths: Every file in the patient's folder, among which a layout looks for its lists.
        seizures_known: Whether a table already gives the seizures, so that only start times are wanted.
    """
    for layout in LAYOUTS.values():
        listing = layout.load().read(files, all_paths, seizures_known)
        if listing is not None:
            return listing
    return Listing("patient folder")
