"""What everything that can be renamed and removed has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from django.contrib.auth.models import User
from django.db import models

from pipeline.errors import InputError
from pipeline.storage import checksum
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study, StudyData
from studyapp.core.names import MAX_NAME_LENGTH, clean_name
from studyapp.core.submissions import StalePage

Row = TypeVar("Row", bound=models.Model)
StudyRow = TypeVar("StudyRow", bound=StudyData)


@dataclass
class Consequences:
    """What a removal would do, in sentences."""

    deleted: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """What stays, and is no longer as it was."""
    obstacles: list[str] = field(default_factory=list)
    """What has to be done before it can be removed."""
    backups: list[Path] = field(default_factory=list)
    """The automatic backups that would be deleted with it."""

    def count(self, noun: str, number: int) -> None:
        """Note that this many of something are deleted."""
        if number:
            self.deleted.append(counted(number, noun))

    @property
    def checksum(self) -> str:
        return checksum([list(map(str, part)) for part in astuple(self)])


def counted(number: int, noun: str) -> str:
    """Such as "1 run" or "3 runs". In a longer name, `|` shows where the plural's s goes."""
    head, _, tail = noun.partition("|")
    return f"{number:,} {head}{'' if number == 1 else 's'}{tail}"


class Thing(ABC, Generic[Row]):
    """One row, as one user may rename or remove it."""

    noun: ClassVar[str]
    name_field: ClassVar[str] = "name"
    name_length: ClassVar[int] = MAX_NAME_LENGTH
    may_be_unnamed: ClassVar[bool] = False
    must_type_name: ClassVar[bool] = False
    """Whether so much goes with it that a click is not enough."""

    def __init__(self, user: User, row: Row) -> None:
        self.user = user
        self.row = row

    @property
    def title(self) -> str:
        return str(self.row)

    @property
    def name(self) -> str:
        return str(getattr(self.row, self.name_field))

    @property
    def page(self) -> str:
        """The address of its own page."""
        return str(self.row.get_absolute_url())  # type: ignore[attr-defined]

    @property
    @abstractmethod
    def page_afterwards(self) -> str:
        """The address to go on to once it is removed."""

    @abstractmethod
    def consequences(self) -> Consequences:
        """Work out what removing it would do now."""

    @abstractmethod
    def _changing(self, is_removal: bool) -> AbstractContextManager[object]:
        """Check the user's right to rename or remove it, in a transaction that logs the change."""

    @abstractmethod
    def _delete(self, consequences: Consequences) -> None:
        """Inside `_changing`: delete it with all that `consequences` lists. Files go once that is stored."""

    def _set_name(self, name: str) -> None:
        """Inside `_changing`: store a name that has been cleaned."""
        setattr(self.row, self.name_field, name)
        self.row.save(update_fields=[self.name_field])

    def rename(self, name: str) -> Row:
        if name or not self.may_be_unnamed:
            name = clean_name(name, f"this {self.noun}", self.name_length)
        with self._changing(is_removal=False):
            self._set_name(name)
        return self.row

    def remove(self, reviewed: str) -> None:
        """Remove it for good, if its consequences still have the checksum of those that the user `reviewed`."""
        with self._changing(is_removal=True):
            consequences = self.consequences()
            if consequences.obstacles:
                raise InputError(" ".join(consequences.obstacles))
            if consequences.checksum != reviewed:
                raise StalePage("What depends on this has changed, so nothing was removed. Read the list again.")
            self._delete(consequences)


class StudyThing(Thing[StudyRow]):
    """A row of a study, whose renaming and removal go into the study's history."""

    needs: ClassVar[Right] = Right.INTERVIEW

    @property
    def study(self) -> Study:
        return self.row.study

    @property
    def page_afterwards(self) -> str:
        return self.study.get_absolute_url()

    def check_right(self) -> None:
        """Raise `PermissionDenied` if this row asks more of the user than the right that it `needs`."""

    @contextmanager
    def _changing(self, is_removal: bool) -> Iterator[object]:
        self.check_right()
        action = Action(f"remove_{self.noun}" if is_removal else f"rename_{self.noun}")
        with change(self.user, self.study, action, self.needs) as entry:
            entry.about(self.row)
            yield entry
