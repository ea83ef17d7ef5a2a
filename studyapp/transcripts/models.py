"""This module defines a transcript's turns, an interview's recordings, and the record of imported texts."""

from pathlib import Path

from django.conf import settings
from django.db import models

from studyapp.core.models import Job, StudyData
from studyapp.interviews.models import Interview, Question, Source, Step

SEPARATOR = "\n\n"
"""What stands between two turns in a transcript's text."""


class Turn(StudyData):
    """What one speaker said at a stretch: the part of a transcript's text from `start` to the next turn."""

    WORDS = ("speaker",)
    INTERVIEW = "source__interview"

    source = models.ForeignKey(Source, models.CASCADE, related_name="turns")
    start = models.PositiveIntegerField()
    speaker = models.CharField(max_length=120, blank=True)
    seconds = models.FloatField(null=True)
    """When it began on the transcript's own clock, or None if the file gave no time."""
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    question = models.ForeignKey(Question, models.PROTECT, null=True, related_name="+")
    view = models.JSONField(default=dict)
    """How the step was zoomed then."""
    by_hand = models.BooleanField(default=False)
    """Whether a user chose its question, which its time then does not overrule."""

    class Meta:
        ordering = ["start", "pk"]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Recording(StudyData):
    """Audio of an interview. The bytes are in a file at `path`."""

    WORDS = ("title",)
    INTERVIEW = "interview"

    title = models.CharField(max_length=120, blank=True)
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="recordings")
    key = models.UUIDField(unique=True)
    """The name of its file. The browser chooses it for audio that the console records."""
    content_type = models.CharField(max_length=40)
    offset = models.FloatField()
    """Where it starts on the interview's clock, in seconds."""
    pieces = models.PositiveIntegerField(default=0)
    """How many pieces have been stored, which is also the number of the next."""
    size = models.BigIntegerField(default=0)
    """How many bytes of the file have been acknowledged."""
    deleted = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    """The latest job that was started to transcribe it."""
    transcript = models.ForeignKey(Source, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["offset", "pk"]

    def __str__(self) -> str:
        return f"Recording {self.pk}"

    @property
    def path(self) -> Path:
        return Path(settings.HOME, "audio", self.key.hex)


class Arrival(StudyData):
    """A text has come into the study. It is not taken in a second time, which would bring erased words back."""

    fingerprint = models.CharField(max_length=64, db_index=True)
    """A checksum of its words as they came, or the GUID that a REFI-QDA project knows it by."""
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="arrivals")
    """The stored text, or None once its speaker has withdrawn."""

    def __str__(self) -> str:
        return f"Arrival {self.pk}"


def turn_ends(text: str, starts: list[int]) -> list[int]:
    """Return where each turn's words end in a transcript's text, given where each turn starts."""
    return [start - len(SEPARATOR) for start in starts[1:]] + [len(text)]


def spans(source: Source) -> list[tuple[Turn, int]]:
    """Return each of a text's turns with the place where its words end. A typed answer has no turns."""
    turns = list(source.turns.all())
    ends = turn_ends(source.text, [turn.start for turn in turns])
    return list(zip(turns, ends, strict=False))


def update_turns(source: Source, turns: list[Turn], fields: list[str]) -> None:
    """Save these fields of stored turns. An upsert does so without the long CASE that `bulk_update` builds."""
    Turn.objects.of(source.study).bulk_create(turns, update_conflicts=True, unique_fields=["id"], update_fields=fields)
