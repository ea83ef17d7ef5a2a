"""The change log, and the snapshots that undo its entries."""

import json
from functools import cached_property
from typing import Any, TypeVar

from django.conf import settings
from django.db import models

from studyapp.core.models.studies import StudyData

Row = TypeVar("Row", bound=models.Model)


class Change(StudyData):
    """One row of the change log. It refers to people's words by ID and never copies them."""

    WORDS = ("reason",)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None for a participant."""
    reason = models.TextField(blank=True)
    undone = models.BooleanField(default=False)
    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=40)
    subject = models.CharField(max_length=60)
    subject_id = models.BigIntegerField()
    details = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.action} {self.subject} {self.subject_id}"

    @cached_property
    def before(self) -> dict[tuple[str, int], dict[str, Any] | None]:
        """The rows that it touches, as they were. None for one that it made."""
        return {}

    @property
    def in_words(self) -> str:
        return self.action.replace("_", " ")

    def remember(self, *rows: models.Model) -> None:
        """Call this before rows are changed or deleted, and the change can be undone."""
        for row in rows:
            self.before.setdefault((row._meta.label_lower, row.pk), image_of(row))

    def made(self, row: Row) -> Row:
        self.before[row._meta.label_lower, row.pk] = None
        return row

    def has_made(self, row: models.Model) -> bool:
        key = (row._meta.label_lower, row.pk)
        return key in self.before and self.before[key] is None

    def about(self, row: Row, **details: Any) -> Row:
        self.subject, self.subject_id, self.details = row._meta.label_lower, row.pk, details
        return row


def image_of(row: models.Model) -> dict[str, Any]:
    values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return dict(json.loads(json.dumps(values, default=str)))


class Snapshot(StudyData):
    """What undoes a change. It does copy words, so it is kept apart from the log and can be erased."""

    change = models.OneToOneField(Change, models.CASCADE, related_name="snapshot")
    rows = models.JSONField()
    """Each row's model, ID, values before, and a checksum of its values after."""

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"
