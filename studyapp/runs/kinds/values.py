"""The values that the kinds of run hand to guides and to conjectures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

from explanations.kinds import Kind
from studyapp.runs.models import Run

if TYPE_CHECKING:
    from analysis.conjectures.finding import Finding


@dataclass(frozen=True)
class OfferedPlace:
    """A moment or a segment that a user can choose to have explained."""

    name: str
    when: str = ""

    def __str__(self) -> str:
        return f"{self.name}, {self.when}" if self.when else self.name


@dataclass(frozen=True)
class Introduction:
    """The words that prepare a participant for runs of one kind."""

    title: str
    text: str


@dataclass(frozen=True)
class Scene:
    """An explanation of a run that is worth showing in an interview."""

    run: Run
    explanation: Kind
    title: str = ""
    """Its heading, if that should not be the explanation's title."""
    place: str = ""
    others: Sequence[int] = ()
    """The IDs of runs to draw behind it."""


@dataclass(frozen=True)
class TestedRun:
    """What a test of a conjecture found on one run."""

    run: int
    patient: int | None
    """The IDs of the run and of its patient. A classifier has no patient."""
    name: str
    after: str | None
    until: str | None
    """The time that was judged, in ISO 8601. Without `after`, it is all of the test period up to `until`."""
    finding: "Finding"
    retrains: list[int]
    """The IDs of the runs that the test trained."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        from analysis.conjectures.finding import Finding  # It loads NumPy.

        fields = dict(data)
        fields["finding"] = Finding(**data["finding"])
        return cls(**fields)


@dataclass(frozen=True)
class Evaluation:
    """All that one use of a test found, which an attempt stores."""

    tested: list[TestedRun]
    confirmatory: bool
    """Whether only data that nobody could have seen at registration was judged."""
    family: str
    """A name that is equal for attempts whose p-values are adjusted for each other."""
    fingerprint: str
    """A checksum that is equal for the same test of the same data, which counts once."""
