"""Patients, their imported data, and the seals that hide some of it."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from django.db import models
from django.urls import reverse

from pipeline.errors import InputError
from studyapp.core.models import Job, StudyData
from studyapp.runs.models.base import SEALED, Stored, Subject

if TYPE_CHECKING:
    import pipeline.patient


class Patient(Subject):
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("patient", args=[self.pk])

    @property
    def dataset(self) -> "Dataset | None":
        """The latest import. A patient who came only with a model's output has none."""
        return self.datasets.order_by("pk").last()

    @property
    def sealed_after(self) -> str | None:
        """The wall-clock time after which nothing may be shown."""
        return min((seal.after for seal in self.seals.all() if not seal.opened), default=None)

    def training_data(self) -> "Dataset":
        dataset = self.dataset
        if dataset is None:
            raise InputError(f"Patient {self} has only imported output. Import their EEG or features.")
        return dataset


class Seal(StudyData):
    EVERYTHING = "0001-01-01T00:00:00"

    patient = models.ForeignKey(Patient, models.PROTECT, related_name="seals")
    after = models.CharField(max_length=26)
    seen = models.BooleanField()
    """The patient had runs before, so someone may have looked at this data."""
    created = models.DateTimeField(auto_now_add=True)
    opened = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.patient.title + ("" if self.whole else f" after {self.after[:16].replace('T', ' ')}")

    @property
    def whole(self) -> bool:
        return self.after == self.EVERYTHING

    @classmethod
    def hides(cls, used: Collection[tuple[int | str, str]]) -> bool:
        """Whether any of these patients, by ID, is sealed before the time that comes with it."""
        seals = cls.unscoped.filter(opened=None, patient__in=[pk for pk, _ in used]).values_list("patient", "after")
        return any(after < until for sealed, after in seals for pk, until in used if int(pk) == sealed)


def unsealed(whole: Any, sealed_after: str | None) -> Any:
    """A patient or a run without its sealed part. Everything that shows data opens it through this."""
    from pipeline.clock import to_time

    part = whole if sealed_after is None else whole.until(to_time(sealed_after))
    if not len(part.timeline.times):
        raise InputError(SEALED)
    return part


class Dataset(Stored):
    """One import of a patient's features and history. Earlier ones stay, for the runs made on them."""

    FOLDER = "patients"
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="datasets")
    checksum = models.CharField(max_length=64)
    warnings = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Import {self.pk} of {self.patient}"

    def open(self, *, sealed_too: bool = False) -> "pipeline.patient.Patient":
        from pipeline.patient import Patient

        return unsealed(Patient.open(self.folder), None if sealed_too else self.patient.sealed_after)
