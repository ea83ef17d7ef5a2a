from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.urls import reverse

Row = TypeVar("Row", bound=models.Model)


class Study(models.Model):
    name = models.CharField(max_length=120, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="studies")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])


class ScopedManager(models.Manager[Row]):
    """Answers only for a named study, so that a forgotten filter fails instead of leaking."""

    def get_queryset(self) -> models.QuerySet[Row]:
        raise RuntimeError(f"Query {self.model.__name__} through .of(study).")

    def of(self, study: Study) -> models.QuerySet[Row]:
        return super().get_queryset().filter(study=study)


class StudyData(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")

    unscoped = models.Manager()
    """The default manager, which Django needs for relations and the admin."""
    objects: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        abstract = True


class Change(StudyData):
    """One row of the change log. It refers to people's words by ID and never copies them."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    time = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=40)
    subject = models.CharField(max_length=60)
    subject_id = models.BigIntegerField()
    details = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.action} {self.subject} {self.subject_id}"

    def about(self, row: Row, **details: Any) -> Row:
        self.subject, self.subject_id, self.details = row._meta.label_lower, row.pk, details
        return row


class Job(models.Model):
    """What the user sees of a background task."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        CANCELLING = "cancelling"
        CANCELLED = "cancelled"
        FAILED = "failed"
        DONE = "done"

    ACTIVE = (State.WAITING, State.RUNNING, State.CANCELLING)

    title = models.CharField(max_length=200)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")
    queue = models.CharField(max_length=20)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
