"""Patients, their imported data, and the seals that hide some of it."""

from collections import defaultdict
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from django.db import models
from django.urls import reverse

from pipeline.errors import InputError
from studyapp.core.models import Job, StudyData
from studyapp.runs.models.base import SEALED, Stored, Subject, to_the_minute

if TYPE_CHECKING:
    import pipeline.patient


class Patient(Subject):
    """A person whose seizures are to be predicted. Their data is in a `Dataset`, or in an imported run."""

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    """The latest job that was to train a model for them."""

    def get_absolute_url(self) -> str:
        return reverse("patient", args=[self.pk])

    @property
    def dataset(self) -> "Dataset | None":
        """The latest import. A patient who came only with a model's output has none."""
        return self.datasets.order_by("pk").last()

    @property
    def sealed_after(self) -> str | None:
        """The wall-clock time after which nothing may be shown, or None if no seal is closed."""
        return min((seal.after for seal in self.seals.all() if not seal.opened), default=None)

    def training_data(self) -> "Dataset":
        """Return the latest import, or raise an `InputError` if there is none."""
        dataset = self.dataset
        if dataset is None:
            raise InputError(f"Patient {self} has only imported output. Import their EEG or features.")
        return dataset


class Seal(StudyData):
    """A study's hold on a patient's later data, which nobody sees until a registered conjecture opens it."""

    EVERYTHING = "0001-01-01T00:00:00"
    """A time before any recording. To seal what comes after it is to seal the whole patient."""

    patient = models.ForeignKey(Patient, models.PROTECT, related_name="seals")
    after = models.CharField(max_length=26)
    """The wall-clock time after which the data is hidden. It is in ISO 8601, so times compare as text."""
    seen = models.BooleanField()
    """Whether the patient had runs or segments before, so that someone may have looked at this data."""
    created = models.DateTimeField(auto_now_add=True)
    opened = models.DateTimeField(null=True)

    def __str__(self) -> str:
        if self.whole:
            return self.patient.title
        return f"{self.patient.title} after {to_the_minute(self.after)}"

    @property
    def whole(self) -> bool:
        return self.after == self.EVERYTHING

    @classmethod
    def hides(cls, used: Collection[tuple[int | str, str]]) -> bool:
        """Tell whether a closed seal covers any of some data, given as pairs of a patient's ID and the data's end."""
        ends_by_patient = defaultdict(list)
        for patient_id, end in used:
            ends_by_patient[int(patient_id)].append(end)
        closed = cls.unscoped.filter(opened=None, patient__in=list(ends_by_patient))
        return any(
            after < max(ends_by_patient[patient_id]) for patient_id, after in closed.values_list("patient", "after")
        )


def unsealed(whole: Any, sealed_after: str | None) -> Any:
    """Cut the sealed part off a patient's data or a run's result. Everything that shows data opens it through this.

    Raises:
        InputError: If nothing is left.
    """
    from pipeline.clock import to_time  # It loads NumPy, which start-up must not.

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
        """Read the data from its folder, without its sealed part unless `sealed_too` is true."""
        import pipeline.patient  # It loads NumPy, which start-up must not.

        sealed_after = None if sealed_too else self.patient.sealed_after
        return unsealed(pipeline.patient.Patient.open(self.folder), sealed_after)
