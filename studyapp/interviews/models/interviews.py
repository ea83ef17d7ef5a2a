"""This module defines an interview, what happened in it, and what was answered."""

import uuid
from enum import StrEnum, auto

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studyapp.core.models import StudyData
from studyapp.interviews.models.guides import Guide, Question, Step
from studyapp.interviews.models.people import Participant

_SIGNATURE_LENGTH = 32


class Interview(StudyData):
    """One sitting with a participant: their order of steps, what the screens show, and the link to their screen."""

    WORDS = ("title",)
    INTERVIEW = "pk"

    title = models.CharField(max_length=120, blank=True)
    """What tells it from the participant's other interviews, such as "Pilot"."""
    guide = models.ForeignKey(Guide, models.PROTECT, null=True, related_name="interviews")
    """The guide that it follows, or None if it is known only from its transcript."""
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="interviews")
    interviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    invented = models.BooleanField(default=False)
    """Whether its words were written as an example, and said by nobody."""
    slot = models.PositiveIntegerField(null=True)
    """Its row of the Latin square. A drop-out gives it up."""
    order = models.JSONField(default=list)
    """The IDs of its steps, in the order in which this participant sees them."""
    created = models.DateTimeField(auto_now_add=True)
    begun = models.DateTimeField(null=True)
    """The zero of its clock."""
    finished = models.DateTimeField(null=True)
    self_paced = models.BooleanField(default=False)
    """Whether the participant turns the steps and types the answers, instead of following the console."""
    position = models.PositiveIntegerField(default=0)
    """The index in `order` of the step on screen."""
    view = models.JSONField(default=dict)
    """What both screens show of the step: any `range`, `zoom`, `pointer`, `moment` and `question`."""
    version = models.PositiveIntegerField(default=0)
    """The count of changes to what the screens show. A polling screen compares it with its own."""
    link_key = models.UUIDField(null=True, unique=True)
    """The first half of the participant's `token`, or None without a link."""
    link_expires = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Interview {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("interview", args=[self.study_id, self.pk])

    @property
    def name(self) -> str:
        """The participant's pseudonym, followed by the interview's title if it has one."""
        return f"{self.participant} ({self.title})" if self.title else str(self.participant)

    def steps(self) -> list[Step]:
        """Return its steps, in the order in which this participant sees them."""
        step_by_id = Step.objects.of(self.study).select_related("run__patient").in_bulk(self.order)
        return [step_by_id[step_id] for step_id in self.order]

    @property
    def current_step_id(self) -> int:
        return self.order[self.position]

    @property
    def elapsed(self) -> float:
        """The seconds on its clock, which starts at the first event and stops when the interview is finished."""
        if not self.begun:
            return 0.0
        end = self.finished or timezone.now()
        return (end - self.begun).total_seconds()

    @property
    def token(self) -> str:
        """The secret in the participant's link, which is empty without a live link.

        It is the key followed by a signature of the key, so a copy of the database alone does not give it.
        """
        if not self.link_key or not self.link_expires or self.link_expires <= timezone.now():
            return ""
        signature = salted_hmac("participant link", self.link_key.hex, algorithm="sha256").hexdigest()
        return self.link_key.hex + signature[:_SIGNATURE_LENGTH]


class Event(StudyData):
    """Something that happened on the screens, in seconds on the interview's clock."""

    class Kind(StrEnum):
        """What an event is. The log stores its name in lower case, so a name never changes."""

        STEP = auto()
        """A step was shown. The value is its position in the interview, from 0."""
        QUESTION = auto()
        """The talk turned to one of the step's questions. The value is its ID."""
        RANGE = auto()
        """A time plot was zoomed. The value is its first and last time, in ISO 8601."""
        ZOOM = auto()
        """An image was enlarged. The value is the centre, as shares of its width and height."""
        POINTER = auto()
        """Someone pointed at the figure. The value is the place, as shares of its width and height."""
        MOMENT = auto()
        """A moment of a time plot was opened. The value is the moment's key."""
        FINISH = auto()
        CODE = auto()
        """The interviewer marked this time with a code. The screens stay as they are."""
        CONJECTURE = auto()
        """The interviewer noted a conjecture. The screens stay as they are."""

    SENT_BY_SCREENS = (Kind.STEP, Kind.QUESTION, Kind.RANGE, Kind.ZOOM, Kind.POINTER, Kind.MOMENT, Kind.FINISH)
    """The kinds that a browser may send. The server logs the others itself."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="events")
    seconds = models.FloatField()
    kind = models.CharField(max_length=12)
    """The value of an `Event.Kind`."""
    by_participant = models.BooleanField(default=False)
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    view = models.JSONField(default=dict)
    """The interview's view from then on."""

    class Meta:
        ordering = ["seconds", "pk"]

    def __str__(self) -> str:
        return self.kind


class Source(StudyData):
    """Text that can be coded: a typed answer, the interviewer's notes on a step, or a transcript."""

    class Kind(models.TextChoices):
        ANSWER = "answer"
        NOTES = "notes"
        TRANSCRIPT = "transcript"

    WORDS = ("title", "text")
    INTERVIEW = "interview"

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10, choices=Kind)
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    question = models.ForeignKey(Question, models.PROTECT, null=True, related_name="+")
    title = models.CharField(max_length=255, blank=True)
    text = models.TextField(blank=True)
    """The words, with LF line ends. Earlier revisions are not kept."""
    revision = models.PositiveIntegerField(default=0)
    editor = models.CharField(max_length=40, blank=True)
    """The open page that saved it last."""
    offset = models.FloatField(default=0)
    """Where a transcript's 0:00 is on the interview's clock, in seconds."""
    guid = models.UUIDField(default=uuid.uuid4)
    """What a REFI-QDA project knows it by."""

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["interview", "question"], name="one_answer_a_question")]

    def __str__(self) -> str:
        return f"Source {self.pk}"

    def is_sound(self) -> bool:
        """Return whether each of its quotations still lies on its own words."""
        return all(self.text[quotation.start : quotation.end] == quotation.text for quotation in self.quotations.all())

    @property
    def heading(self) -> str:
        if self.title:
            return self.title
        if self.question:
            return self.question.text
        return "The interviewer's notes"


class Response(StudyData):
    """A participant's response to a rating, a choice or a ranking."""

    interview = models.ForeignKey(Interview, models.CASCADE, related_name="responses")
    question = models.ForeignKey(Question, models.PROTECT, related_name="+")
    value = models.JSONField()
    """A list of the chosen option's index, or for a ranking of each option's rank from 0. None is left open."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["interview", "question"], name="one_response_a_question")]

    def __str__(self) -> str:
        return f"Response {self.pk}"
