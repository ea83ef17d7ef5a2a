"""This module defines background work as its users see it. `core.jobs` starts and runs that work."""

from django.conf import settings
from django.db import models

from studyapp.core.models.studies import Study


class Job(models.Model):
    """The state and progress of one background task."""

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
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    """Who started it. A job of no study is seen by them and by administrators alone."""
    queue = models.CharField(max_length=20)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    progress = models.FloatField(default=0)
    """The share done, from 0 to 1."""
    error = models.TextField(blank=True)
    """Why it failed, in words for its user."""
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    ended = models.DateTimeField(null=True)
    """When it was done. A job that failed or was cancelled has no such time."""

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
