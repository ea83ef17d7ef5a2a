"""The index of what lies in the home folder. All accounts share patients and runs."""

from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.http import urlencode

from explanations.kinds import traits_of
from pipeline.errors import InputError
from pipeline.predictors import MODELS
from studyapp.core.models import Job, StudyData

if TYPE_CHECKING:
    import pipeline.patient
    import pipeline.run

SEALED = "This data is sealed by a study, until one of its registered conjectures opens it."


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


def _unsealed(whole: Any, sealed_after: str | None) -> Any:
    """A patient or a run without its sealed part. Everything that shows data opens it through this."""
    from pipeline.clock import to_time

    part = whole if sealed_after is None else whole.until(to_time(sealed_after))
    if not len(part.timeline.times):
        raise InputError(SEALED)
    return part


@lru_cache(maxsize=8)
def _open_run(folder: Path, sealed_after: str | None) -> "pipeline.run.Run":
    from pipeline.run import Run

    return _unsealed(Run.open(folder), sealed_after)


@lru_cache(maxsize=4096)
def _score_of_part(folder: Path, sealed_after: str) -> dict[str, Any]:
    from analysis.score import score_run

    try:
        return asdict(score_run(_open_run(folder, sealed_after)))
    except InputError:
        return {}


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

    def open(self, *, sealed_too: bool = False) -> "pipeline.patient.Patient":
        from pipeline.patient import Patient

        return _unsealed(Patient.open(self.folder), None if sealed_too else self.patient.sealed_after)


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
    """What a retrain changed, in words."""
    fingerprint = models.CharField(max_length=64, db_index=True)
    """Equal for runs of the same data and settings."""
    whole_score = models.JSONField()
    """Sealed data included. Show `score`."""

    def __str__(self) -> str:
        variant = f", {self.variant}" if self.variant else ""
        return f"{self.patient.title}, {self.model}{variant} (run {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def has_model(self) -> bool:
        return self.dataset_id is not None

    @property
    def short(self) -> str:
        """Among one patient's runs."""
        return f"Run {self.pk}, {self.variant or self.model}"

    @property
    def score(self) -> dict[str, Any]:
        """Empty if all of the run is sealed."""
        sealed_after = self.patient.sealed_after
        return self.whole_score if sealed_after is None else _score_of_part(self.folder, sealed_after)

    @cached_property
    def traits(self) -> set[str]:
        return traits_of(self.open(), self.dataset.open() if self.dataset else None)

    def open(self, *, sealed_too: bool = False) -> "pipeline.run.Run":
        return _open_run(self.folder, None if sealed_too else self.patient.sealed_after)

    def with_eeg(self) -> "pipeline.patient.Patient":
        if self.dataset is None:
            raise InputError("This run is imported output, so it has no EEG.")
        return self.dataset.open()

    def visible_moments(self) -> models.QuerySet["MarkedMoment"]:
        sealed_after = self.patient.sealed_after
        return self.moments.all() if sealed_after is None else self.moments.filter(end__lte=sealed_after)

    def as_json(self) -> dict[str, Any]:
        patient = self.patient
        return {
            "run": self.pk,
            "patient": patient.name,
            "simulated": patient.simulated,
            "model": self.model,
        } | self.score


class Training(models.Model):
    """The jobs, one a patient, that were started together."""

    model = models.CharField(max_length=120)
    jobs = models.ManyToManyField(Job, related_name="+")

    def __str__(self) -> str:
        return f"Training: {MODELS[self.model]}"

    def get_absolute_url(self) -> str:
        return reverse("training", args=[self.pk])


class MarkedMoment(models.Model):
    """A user's label and note on the windows in (start, end], which are wall-clock times in ISO 8601."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="moments")
    start = models.CharField(max_length=26)
    end = models.CharField(max_length=26)
    label = models.CharField(max_length=120)
    note = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["start"]
        constraints = [models.UniqueConstraint(fields=["run", "start", "end"], name="one_label_a_moment")]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("moment", args=[self.run_id]) + "?" + urlencode({"at": f"{self.start}/{self.end}"})

    @property
    def when(self) -> str:
        return self.start[:16].replace("T", " ")


class ExplanationJob(models.Model):
    """The latest job that was to make a slow explanation."""

    key = models.CharField(max_length=64, unique=True)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.key
