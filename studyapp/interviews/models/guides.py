"""This module defines a guide, its steps and their questions."""

from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from analysis.qualitative.rating_scale import POINTS
from studyapp.core.models import StudyData
from studyapp.interviews.steps import STEP_KINDS, TEXT
from studyapp.runs.models import Run

if TYPE_CHECKING:
    from studyapp.interviews.steps.display import Display


class Guide(StudyData):
    """One version of an interview guide. Once it is used it no longer changes, so answers keep their questions."""

    WORDS = ("title",)

    title = models.CharField(max_length=120)
    version = models.PositiveIntegerField(default=1)
    lent = models.BooleanField(default=False)
    """Whether one of its steps was added to an interview that began with an earlier version."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.title}, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("guide", args=[self.study_id, self.pk])

    @property
    def in_use(self) -> bool:
        """Whether an interview has used it, after which it cannot be edited."""
        return self.lent or self.interviews.exists()

    def steps_for(self, group: str) -> list["Step"]:
        """Return the steps that a participant of this group sees, in the guide's order."""
        return [step for step in self.steps.all() if step.is_for(group)]


class Picture(StudyData):
    """An uploaded image, as PNG without its metadata."""

    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Picture {self.pk}"


class Step(StudyData):
    """One screen of an interview: some text, perhaps an explanation of a run or a picture, and questions."""

    WORDS = ("title", "text")

    guide = models.ForeignKey(Guide, models.CASCADE, related_name="steps")
    position = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=30, blank=True)
    """The key of the kind of explanation that it shows of the run."""
    moment = models.CharField(max_length=60, blank=True)
    """The moment or segment that is explained. A moment is its start and end in ISO 8601, with a slash between."""
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="+")
    groups = models.JSONField(default=list)
    """The groups of participants who see it. If the list is empty, everyone does."""
    block = models.CharField(max_length=120, blank=True)
    """Steps of one block stay together, and blocks take turns to come first."""
    others = models.JSONField(default=list)
    """The IDs of runs to draw behind a time plot."""
    shows = models.CharField(max_length=30, default=TEXT.key)
    """The key of its kind of step in `STEP_KINDS`. Whatever differs between those is asked of `display`."""

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def display(self) -> "Display":
        """What the step shows besides its text and its questions."""
        return STEP_KINDS[self.shows].wrap(self)

    @property
    def explanation(self) -> str:
        """The name under which its ratings and quotations are counted."""
        return self.display.title

    @property
    def shown(self) -> str:
        """What was on screen, in the words that stand beside a quotation."""
        return self.display.caption

    def is_for(self, group: str) -> bool:
        """Return whether a participant of this group sees the step. Letter case does not matter."""
        return not self.groups or group.casefold() in map(str.casefold, self.groups)


class Question(StudyData):
    """One question of a step. An open one is answered by a `Source`, and any other by a `Response`."""

    class Kind(models.TextChoices):
        OPEN = "open", "Open question"
        RATING = "rating", "Rating from 1 to 5"
        CHOICE = "choice", "Choice"
        RANKING = "ranking", "Ranking"

    WORDS = ("text", "options", "probes")

    step = models.ForeignKey(Step, models.CASCADE, related_name="questions")
    text = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.OPEN)
    options = models.JSONField(default=list)
    """What can be chosen or ranked. For a rating, these are the words for its two ends."""
    probes = models.JSONField(default=list)
    """Follow-up questions, which only the interviewer sees."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @property
    def labels(self) -> list[str]:
        """The words on the options that are offered. A rating has one for each point, such as "1 Not at all"."""
        if self.kind != self.Kind.RATING:
            return list(self.options)
        words_at_ends = dict(zip((1, POINTS), self.options, strict=False))
        return [f"{point} {words_at_ends.get(point, '')}".strip() for point in range(1, POINTS + 1)]
