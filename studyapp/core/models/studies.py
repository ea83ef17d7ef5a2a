"""A study, its members, and the base of every row that belongs to one."""

from collections.abc import Set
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
        """Whether, after an undo has put it back, it still fits the rest of the study."""
        return True
