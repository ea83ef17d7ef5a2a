"""This module defines a study, its members, and the base of every row that belongs to one."""

from collections.abc import Set
from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.db.models.lookups import Exact
from django.urls import reverse

Row = TypeVar("Row", bound=models.Model)


class Study(models.Model):
    """One piece of interview research. Its guides, interviews, codes and log are seen by its members alone."""

    name = models.CharField(max_length=120, unique=True)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="studies", through="Membership")
    created = models.DateTimeField(auto_now_add=True)
    blind = models.BooleanField(default=False)
    """Whether coders see each other's codings of an interview only after they have finished it."""

    rights: Set[str] = frozenset()
    """The rights of the user whose request this is. `access.requires` sets them, and they are not stored."""

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])


class Membership(models.Model):
    """A user's role in a study. `access` says which rights each role has."""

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
    """A condition that SQLite's query planner is told is usually true. Other databases get it unchanged.

    Without statistics, SQLite takes the study for a rare value, and reads all of the study's rows to find a few.
    """

    template = "%(expressions)s"
    output_field = models.BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="likely(%(expressions)s)", **context)


class ScopedManager(models.Manager[Row]):
    """A manager that answers only for a named study, so that a forgotten filter fails instead of leaking."""

    def get_queryset(self) -> models.QuerySet[Row]:
        raise RuntimeError(f"Query {self.model.__name__} through .of(study).")

    def of(self, study: Study) -> models.QuerySet[Row]:
        """Return the rows that belong to a study."""
        is_in_study = Exact(models.F("study"), study.pk)
        return super().get_queryset().filter(_Likely(is_in_study))


class StudyData(models.Model):
    """The base of every row that belongs to a study. Query it with `Model.objects.of(study)`."""

    WORDS: ClassVar[tuple[str, ...]] = ()
    """The fields that may hold what someone said or is called. The privacy app goes through them all."""
    INTERVIEW: ClassVar[str] = ""
    """For a row that is part of an interview, the lookup that gives the interview's ID."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")

    unscoped = models.Manager()
    """The default manager, which Django needs for relations and the admin."""
    objects: ClassVar[ScopedManager[Self]] = ScopedManager()

    class Meta:
        abstract = True

    def is_sound(self) -> bool:
        """Return whether this row still fits the rest of the study, after an undo has put it back."""
        return True
