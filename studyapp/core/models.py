import json
from collections.abc import Set
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models.lookups import Exact
from django.urls import reverse

Row = TypeVar("Row", bound=models.Model)


class Study(models.Model):
    name = models.CharField(max_length=120, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="studies", through="Membership")
    created = models.DateTimeField(auto_now_add=True)
    blind = models.BooleanField(default=False)
    """Coders see each other's codings of an interview only after they have finished it."""

    rights: Set[str] = frozenset()
    """Those of the user whose request this is."""

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        INTERVIEWER = "interviewer"
        CODER = "coder"
        VIEWER = "viewer"

    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=12, choices=Role)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_a_member")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role}"


class _Likely(models.Func):
    """Without statistics, SQLite takes the study for a rare value, and reads all of its rows to find a few."""

    template, output_field = "%(expressions)s", models.BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **more: Any) -> Any:
        return self.as_sql(compiler, connection, template="likely(%(expressions)s)", **more)


class ScopedManager(models.Manager[Row]):
    """Answers only for a named study, so that a forgotten filter fails instead of leaking."""

    def get_queryset(self) -> models.QuerySet[Row]:
        raise RuntimeError(f"Query {self.model.__name__} through .of(study).")

    def of(self, study: Study) -> models.QuerySet[Row]:
        return super().get_queryset().filter(_Likely(Exact(models.F("study"), study.pk)))


class StudyData(models.Model):
    WORDS: ClassVar[tuple[str, ...]] = ()
    """The fields that may hold what someone said or is called. Anonymisation goes through them all."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")

    unscoped = models.Manager()
    """The default manager, which Django needs for relations and the admin."""
    objects: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        abstract = True

    def is_sound(self) -> bool:
        """Whether, after an undo has put it back, it still fits the rest of the study."""
        return True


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


class Invitation(StudyData):
    """The study made this account, so its owners may reset the password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class LoginAttempt(models.Model):
    """A recent one that failed, or is under way."""

    account = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=60, db_index=True)
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Login attempt {self.pk}"
