"""A `Listing` is what a corpus's layout says about a patient's files, before they are put on the wall clock."""

from dataclasses import dataclass, field

from pipeline.clock import Time, seconds
from pipeline.recordings.edf_file import EdfFile
from pipeline.timeline import Seizure

DAY_SECONDS = 86400


@dataclass(frozen=True)
class SeizureMark:
    """A seizure as a list or an annotation marks it, in seconds after the start of its file."""

    onset: float
    """This is NaN where the seizure began in an earlier file, and only its end is marked in this one."""
    end: float | None
    type: str = ""
    by_clock: bool = False
    """Whether the times are instead times of day, in seconds after midnight."""

    def as_seizure(self, file_start: Time) -> Seizure:
        """Return the seizure on the wall clock. The mark must have an onset, and not be `by_clock`."""
        end = None if self.end is None else file_start + seconds(self.end)
        return Seizure(file_start + seconds(self.onset), end, self.type)


@dataclass
class Listing:
    """The seizures and start times that a layout gives for a patient's files."""

    layout: str
    """The layout's name, as users see it."""
    seizures: dict[EdfFile, list[SeizureMark]] | None = None
    """The seizures in each file, or None where the layout does not say, which is not the same as no seizures."""
    starts: dict[EdfFile, Time] = field(default_factory=dict)
    """Dates and times that replace those in the headers."""
    times_of_day: dict[EdfFile, float | None] = field(default_factory=dict)
    """The files in the order of a list that has no dates, each with any start given, in seconds after midnight."""
    warnings: list[str] = field(default_factory=list)
