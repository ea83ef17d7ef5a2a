"""The index of what lies in the home folder. All accounts share patients and runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from pipeline.errors import InputError
from studyapp.core.models import Job

if TYPE_CHECKING:
    import pipeline.patient
    import pipeline.run


class Patient(models.Model):
    name = models.CharField(max_length=120, unique=True)
    simulated = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("patient", args=[self.pk])

    @property
    def title(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name

    @property
    def dataset(self) -> "Dataset | None":
        """The latest import. A patient who came only with a model's output has none."""
        return self.datasets.order_by("pk").last()

    def training_data(self) -> "Dataset":
        dataset = self.dataset
        if dataset is None:
            raise InputError(f"Patient {self} has only imported output. Import their EEG or features to train.")
        return dataset


class Stored(models.Model):
    """A row for a folder that is complete before the row exists, and never changes."""

    FOLDER: str
    key = models.UUIDField(unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def folder(self) -> Path:
        return Path(settings.HOME, self.FOLDER, self.key.hex)


class Dataset(Stored):
    """One import of a patient's features and history. Earlier ones stay, for the runs made on them."""

    FOLDER = "patients"
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="datasets")
    checksum = models.CharField(max_length=64)
    warnings = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Import {self.pk} of {self.patient}"

    def open(self) -> "pipeline.patient.Patient":
        from pipeline.patient import Patient

        return Patient.open(self.folder)


class Import(models.Model):
    """An import that was started from the web app."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    path = models.TextField()
    uploaded = models.BooleanField()
    options = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    patients = models.ManyToManyField(Patient, related_name="+")

    def __str__(self) -> str:
        return f"Importing {self.options.get('name') or Path(self.path).name}"


class Run(Stored):
    FOLDER = "runs"
    patient = models.ForeignKey(Patient, models.PROTECT, related_name="runs")
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="runs")
    """None for imported output."""
    model = models.CharField(max_length=120)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="retrains")
    variant = models.CharField(max_length=120, blank=True)
    """What a retrain changed, as a key and in words."""
    variant_label = models.CharField(max_length=120, blank=True)
    fingerprint = models.CharField(max_length=64, db_index=True)
    """Equal for runs of the same data and settings."""
    score = models.JSONField()

    def __str__(self) -> str:
        variant = f", {self.variant_label} only" if self.variant else ""
        return f"{self.patient.title}, {self.model}{variant} (run {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def has_model(self) -> bool:
        return self.dataset_id is not None

    def open(self) -> "pipeline.run.Run":
        from pipeline.run import Run

        return Run.open(self.folder)

    def as_json(self) -> dict[str, Any]:
        patient = self.patient
        return {
            "run": self.pk,
            "patient": patient.name,
            "simulated": patient.simulated,
            "model": self.model,
        } | self.score
