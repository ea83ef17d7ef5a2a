"""These types hold a project as plain data. They refer to each other by GUID, and offsets are code points."""

from dataclasses import dataclass, field
from datetime import datetime

MAX_DEPTH = 50
"""The most levels that a codebook may have."""
KINDS_WRITTEN_AS_SETS = ("theme", "category")
"""The standard has no kinds of code, so the codes of each of these kinds are listed in a set of that name."""


@dataclass
class Code:
    """A code of the codebook. One at the top level has no parent."""

    guid: str
    name: str
    parent: str = ""
    description: str = ""
    colour: str = ""
    kind: str = "code"
    """Either "code" or one of `KINDS_WRITTEN_AS_SETS`."""


@dataclass
class Coding:
    """One user's application of one code to a selection."""

    guid: str
    code: str
    user: str
    created: datetime | None


@dataclass
class Selection:
    """The range [start, end) of a source's text."""

    guid: str
    start: int
    end: int
    codings: list[Coding] = field(default_factory=list)


@dataclass
class Source:
    """A document, such as an interview's transcript, with LF line ends."""

    guid: str
    name: str
    text: str
    selections: list[Selection] = field(default_factory=list)


@dataclass
class Case:
    """A participant, with their attributes and the GUIDs of their sources."""

    guid: str
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)


@dataclass
class Note:
    """A memo. It is `about` the thing with that GUID, or about the whole project if that is empty."""

    guid: str
    title: str
    text: str
    about: str = ""
    user: str = ""
    created: datetime | None = None


@dataclass
class Project:
    """All that is exchanged about a study."""

    name: str
    users: dict[str, str] = field(default_factory=dict)
    """Each user's name, by GUID."""
    codes: list[Code] = field(default_factory=list)
    """The codes, with parents before their children."""
    sources: list[Source] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    """The links between codes, each as its origin, its target and its name."""
    left_out: list[str] = field(default_factory=list)
    """Sentences that name what a file held and could not be read."""
