"""What a person looks through before words are erased: each occurrence, as it is and as it would be."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from pipeline.storage import checksum
from studyapp.core.submissions import StalePage
from studyapp.privacy.texts import Text

_CONTEXT = 60


@dataclass(frozen=True)
class Occurrence:
    """The code points [start, end) of a text, and what would take their place."""

    text: Text
    start: int
    end: int
    replacement: str
    is_proposed: bool
    """Whether it is ticked at first."""

    @cached_property
    def key(self) -> str:
        """What a form calls it by. It changes with the words and with their surroundings."""
        return checksum(self.text.key, self.start, self.before, self.words, self.after, self.replacement)[:16]

    @property
    def words(self) -> str:
        return self.text.value[self.start : self.end]

    @property
    def before(self) -> str:
        if self.start <= _CONTEXT:
            return self.text.value[: self.start]
        return "…" + self.text.value[self.start - _CONTEXT : self.start].split(" ", 1)[-1]

    @property
    def after(self) -> str:
        if self.end + _CONTEXT >= len(self.text.value):
            return self.text.value[self.end :]
        return self.text.value[self.end : self.end + _CONTEXT].rsplit(" ", 1)[0] + "…"


@dataclass(frozen=True)
class Section:
    title: str
    occurrences: list[Occurrence]
    advice: str = ""


@dataclass(frozen=True)
class Review:
    sections: list[Section]

    def __iter__(self) -> Iterator[Occurrence]:
        for section in self.sections:
            yield from section.occurrences

    @property
    def checksum(self) -> str:
        return checksum([occurrence.key for occurrence in self])

    @property
    def proposed(self) -> set[str]:
        """The keys of the occurrences that are ticked at first."""
        return {occurrence.key for occurrence in self if occurrence.is_proposed}

    def chosen(self, reviewed: str, keys: Collection[str]) -> list[Occurrence]:
        """The occurrences with these keys, if this is still the review that has the checksum `reviewed`."""
        if reviewed != self.checksum:
            raise StalePage("The study has changed since this list was made, so nothing was erased. Check it again.")
        return [occurrence for occurrence in self if occurrence.key in keys]
