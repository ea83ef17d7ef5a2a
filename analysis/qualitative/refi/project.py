"""A project as plain data. Things refer to each other by GUID; offsets are code points in LF text."""

from dataclasses import dataclass, field
from datetime import datetime

MAX_DEPTH = 50


@dataclass
class Code:
    guid: str
    name: str
    parent: str = ""
    description: str = ""
    colour: str = ""
    kind: str = "code"
    """Written as a set called `theme` or `category`."""


@dataclass
class Coding:
    guid: str
    code: str
    user: str
    created: datetime | None


@dataclass
class Selection:
    guid: str
    start: int
    end: int
    codings: list[Coding] = field(default_factory=list)


@dataclass
class Source:
    guid: str
    name: str
    text: str
    selections: list[Selection] = field(default_factory=list)


@dataclass
class Case:
    guid: str
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)


@dataclass
class Note:
    guid: str
    title: str
    text: str
    about: str = ""
    user: str = ""
    created: datetime | None = None


@dataclass
class Project:
    name: str
    users: dict[str, str] = field(default_factory=dict)
    codes: list[Code] = field(default_factory=list)
    """Parents before their children."""
    sources: list[Source] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    """Between codes: origin, target and name."""
    left_out: list[str] = field(default_factory=list)
