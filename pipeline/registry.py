"""A registry lists things that can be added to, such as predictors or explanations.

An entry is a frozen dataclass that says what the thing is called and what it can do. Callers ask an entry for a
capability, and never compare its key. Its code is imported on first use, so a command starts without NumPy.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from pipeline.errors import InputError


@dataclass(frozen=True)
class Entry:
    """An entry names one registered thing. A subclass adds the capabilities of its sort as further fields."""

    key: str
    """The name in commands, addresses and stored data, so it never changes."""
    title: str
    module: str
    """The dotted path of the module that does the work."""

    def load(self) -> ModuleType:
        """Import the entry's module, and return it."""
        return import_module(self.module)


EntryType = TypeVar("EntryType", bound=Entry)


class Registry(Mapping[str, EntryType]):
    """A registry holds entries by key, in the order in which they are offered. Messages call an entry a `noun`."""

    def __init__(self, noun: str, *entries: EntryType) -> None:
        self._noun = noun
        self._entries: dict[str, EntryType] = {}
        for entry in entries:
            if entry.key in self._entries:
                raise ValueError(f"The {noun} “{entry.key}” is registered twice.")
            self._entries[entry.key] = entry

    def __getitem__(self, key: str) -> EntryType:
        return self._entries[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def named(self, key: str) -> EntryType:
        """Return the entry that a user asked for, or raise an `InputError` that lists the choices."""
        if key not in self:
            raise InputError(f"There is no {self._noun} called “{key}”. Choose from: {', '.join(self)}.")
        return self[key]

    def choices(self) -> list[tuple[str, str]]:
        """Return each entry's key and title, as a form's field takes them."""
        return [(entry.key, entry.title) for entry in self.values()]
