from pathlib import Path

from django.conf import settings
from django.db import models

from studyapp.core.models import Job, StudyData
from studyapp.interviews.models import Interview, Question, Source, Step

SEPARATOR = "\n\n"


class Turn(StudyData):
    """The part of a transcript's text from `start` to the next turn."""

    WORDS = ("speaker",)
    INTERVIEW = "source__interview"

    source = models.ForeignKey(Source, models.CASCADE, related_name="turns")
    start = models.PositiveIntegerField()
    speaker = models.CharField(max_length=120, blank=True)
    seconds = models.FloatField(null=True)
    """On the transcript's own clock."""
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    question = models.ForeignKey(Question, models.PROTECT, null=True, related_name="+")
    view = models.JSONField(default=dict)
    """How the step was zoomed then."""
    by_hand = models.BooleanField(default=False)

    class Meta:
        ordering = ["start", "pk"]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Recording(StudyData):
    WORDS = ("title",)
    INTERVIEW = "interview"

    title = models.CharField(max_length=120, blank=True)
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="recordings")
    key = models.UUIDField(unique=True)
    content_type = models.CharField(max_length=40)
    offset = models.FloatField()
    """Where it starts on the interview's clock."""
    pieces = models.PositiveIntegerField(default=0)
    size = models.BigIntegerField(default=0)
    """How much of the file has been acknowledged."""
    deleted = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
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
    """None once its speaker has withdrawn."""

    def __str__(self) -> str:
        return f"Arrival {self.pk}"


def turn_ends(text: str, starts: list[int]) -> list[int]:
    return [start - len(SEPARATOR) for start in starts[1:]] + [len(text)]


def spans(source: Source) -> list[tuple[Turn, int]]:
    """Each turn with where its words end."""
    turns = list(source.turns.all())
    return list(zip(turns, turn_ends(source.text, [turn.start for turn in turns]), strict=False))
