"""This module defines the change log, and the snapshots that undo its entries."""

import json
from functools import cached_property
from typing import Any, TypeVar

from django.conf import settings
from django.db import models

from studyapp.core.models.studies import StudyData

Row = TypeVar("Row", bound=models.Model)
RowKey = tuple[str, int]
"""The label of a row's model, such as `coding.memo`, and the row's ID."""
RowValues = dict[str, Any]
"""A row's columns, as JSON holds them."""


class Change(StudyData):
    """One row of the change log. It refers to people's words by ID and never copies them."""

    WORDS = ("reason",)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """Who made the change, or None if a participant did."""
    reason = models.TextField(blank=True)
    undone = models.BooleanField(default=False)
    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=40)
    """The value of an `Action`."""
    subject = models.CharField(max_length=60)
    """The label of the changed row's model."""
    subject_id = models.BigIntegerField()
    details = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.action} {self.subject} {self.subject_id}"

    @cached_property
    def before(self) -> dict[RowKey, RowValues | None]:
        """The earlier values of each row that the change touches, or None for a row that it made. It is not stored."""
        return {}

    @property
    def in_words(self) -> str:
        return self.action.replace("_", " ")

    def remember(self, *rows: models.Model) -> None:
        """Keep the values of rows that are about to be changed or deleted, so that the change can be undone."""
        for row in rows:
            self.before.setdefault(key_of(row), image_of(row))

    def made(self, row: Row) -> Row:
        """Note that the change created this saved row, so that an undo deletes it. Return the row."""
        self.before[key_of(row)] = None
        return row

    def has_made(self, row: models.Model) -> bool:
        key = key_of(row)
        return key in self.before and self.before[key] is None

    def about(self, row: Row, **details: Any) -> Row:
        """Name the row that the log shows this change under, and return it. `details` must hold nobody's words."""
        self.subject, self.subject_id = key_of(row)
        self.details = details
        return row


def key_of(row: models.Model) -> RowKey:
    return row._meta.label_lower, row.pk


def image_of(row: models.Model) -> RowValues:
    """Return a copy of a row's columns as JSON holds them, with dates and UUIDs as text."""
    values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return dict(json.loads(json.dumps(values, default=str)))


class Snapshot(StudyData):
    """The rows that undo a change. A snapshot does copy words, so it is kept apart from the log and can be erased."""

    change = models.OneToOneField(Change, models.CASCADE, related_name="snapshot")
    rows = models.JSONField()
    """Each row's model, ID, values before, and a checksum of its values after."""

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"
