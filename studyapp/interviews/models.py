from django.conf import settings
from django.db import models
from django.urls import reverse

from explanations.kinds import KINDS
from studyapp.core.models import StudyData
from studyapp.runs.models import Run


class Guide(StudyData):
    """Once an interview has used it, it no longer changes, so answers keep their questions."""

    title = models.CharField(max_length=120)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("guide", args=[self.study_id, self.pk])

    @property
    def in_use(self) -> bool:
        return self.interviews.exists()


class Step(StudyData):
    """One screen of an interview: some text, perhaps an explanation of a run, and open questions."""

    guide = models.ForeignKey(Guide, models.CASCADE, related_name="steps")
    position = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    text = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=30, blank=True)
    moment = models.CharField(max_length=26, blank=True)
    """The wall-clock end of the moment that is explained, in ISO 8601."""

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def shown(self) -> str:
        return f"{KINDS[self.kind].title} of {self.run}" if self.run_id else ""


class Question(StudyData):
    step = models.ForeignKey(Step, models.CASCADE, related_name="questions")
    text = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Participant(StudyData):
    pseudonym = models.CharField(max_length=120)
    group = models.CharField(max_length=120, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "pseudonym"], name="one_pseudonym_a_study")]

    def __str__(self) -> str:
        return self.pseudonym


class Interview(StudyData):
    guide = models.ForeignKey(Guide, models.PROTECT, related_name="interviews")
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="interviews")
    interviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    invented = models.BooleanField(default=False)
    """Nobody said these words: they were written as an example."""
    started = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Interview {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("interview", args=[self.study_id, self.pk, 1])


class Answer(StudyData):
    interview = models.ForeignKey(Interview, models.CASCADE, related_name="answers")
    question = models.ForeignKey(Question, models.PROTECT, related_name="+")
    text = models.TextField(blank=True)
    """With LF line ends."""
    revision = models.PositiveIntegerField(default=0)
    editor = models.CharField(max_length=40, blank=True)
    """The open page that saved it last."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["interview", "question"], name="one_answer_a_question")]

    def __str__(self) -> str:
        return f"Answer {self.pk}"
