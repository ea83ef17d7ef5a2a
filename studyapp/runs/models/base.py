"""What the rows of patients, segments and runs have in common."""

from pathlib import Path

from django.conf import settings
from django.db import models

from studyapp.core.models import Study

SEALED = "This data is sealed by a study, until one of its registered conjectures opens it."


def to_the_minute(time: str) -> str:
    """Write a time in ISO 8601 as a reader expects it, such as 2024-01-31 14:05."""
    return time[: len("YYYY-MM-DDTHH:MM")].replace("T", " ")


class Subject(models.Model):
    """What a run is of: a patient, or a set of segments."""

    name = models.CharField(max_length=120, unique=True)
    simulated = models.BooleanField(default=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="%(class)ss")
    """Whoever imported it. None if that is not known, and then administrators alone manage it."""
    studies = models.ManyToManyField(Study, related_name="%(class)ss")
    """The studies whose members see it."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        """The name as it is shown, which always says if the data is simulated."""
        return f"{self.name} (simulated)" if self.simulated else self.name


class Stored(models.Model):
    """A row for a folder that is complete before the row exists, and never changes."""

    FOLDER: str
    """The folder, within the data folder, that holds those of all rows of this model."""
    key = models.UUIDField(unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def folder(self) -> Path:
        return Path(settings.HOME, self.FOLDER, self.key.hex)
