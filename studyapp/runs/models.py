"""The index of what lies in the home folder. All accounts share patients and runs."""

from collections.abc import Collection
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.http import urlencode

from explanations.kinds import Trait, traits_of, traits_of_segments
from pipeline.errors import InputError
from pipeline.predictors import model_title
from pipeline.segments.settings import CLASSIFIERS
from studyapp.core.models import Job, StudyData

if TYPE_CHECKING:
    import pipeline.patient
    import pipeline.run
    from pipeline.segments.data import Segments
    from pipeline.segments.run import SegmentRun

SEALED = "This data is sealed by a study, until one of its registered conjectures opens it."


class Subject(models.Model):
    """What a run is of."""

    name = models.CharField(max_length=120, unique=True)
    simulated = models.BooleanField(default=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name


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


@lru_cache(maxsize=8)
def _open_segments(folder: Path) -> "Segments":
    from pipeline.segments.data import Segments

    return Segments.open(folder)


@lru_cache(maxsize=8)
def _open_classified(folder: Path, segments: "Segments") -> "SegmentRun":
    from pipeline.segments.run import SegmentRun

    return SegmentRun.open(folder, segments)


class SegmentSet(Stored, Subject):
    """Labelled segments. To the runs of their classifiers, they are what a patient is to a predictor's."""

    FOLDER = "segments"

    checksum = models.CharField(max_length=64, db_index=True)
    cut_until = models.JSONField(default=dict)
    """By the ID of each patient that they were cut from, the end of the data that was used."""
    jobs = models.ManyToManyField(Job, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("segment_set", args=[self.pk])

    @property
    def sealed_after(self) -> str | None:
        """All of them are hidden while any of the data that they were cut from is sealed."""
        return Seal.EVERYTHING if Seal.hides(self.cut_until.items()) else None

    def open(self) -> "Segments":
        if self.sealed_after:
            raise InputError(SEALED)
        return _open_segments(self.folder)


class Reading(models.Model):
    """An import that was started from the web app."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    path = models.TextField()
    uploaded = models.BooleanField()
    options = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True


class SegmentImport(Reading):
    segments = models.ForeignKey(SegmentSet, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Import {self.pk} of segments"


class Import(Reading):
    patients = models.ManyToManyField(Patient, related_name="+")

    def __str__(self) -> str:
        return f"Importing {self.options.get('name') or Path(self.path).name}"


class Run(Stored):
    FOLDER = "runs"
    patient = models.ForeignKey(Patient, models.PROTECT, null=True, related_name="runs")
    segments = models.ForeignKey(SegmentSet, models.PROTECT, null=True, related_name="runs")
    """A run has one of these two."""
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="runs")
    """None for imported output."""
    model = models.CharField(max_length=120)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="retrains")
    variant = models.CharField(max_length=120, blank=True)
    """What a retrain changed, or what sets a classifier's settings apart, in words."""
    fingerprint = models.CharField(max_length=64, db_index=True)
    """Equal for runs of the same data and settings."""
    whole_score = models.JSONField()
    """Sealed data included. Show `score`."""

    def __str__(self) -> str:
        variant = f", {self.variant}" if self.variant else ""
        return f"{self.subject.title}, {self.model}{variant} (run {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def subject(self) -> Patient | SegmentSet:
        return self.segments or self.whose

    @property
    def whose(self) -> Patient:
        if self.patient is None:
            raise InputError("This run classifies segments, so it has no patient and no timeline.")
        return self.patient

    @property
    def model_title(self) -> str:
        return CLASSIFIERS[self.model].title if self.segments_id else model_title(self.model)

    @property
    def has_model(self) -> bool:
        return bool(self.dataset_id or self.segments_id)

    @property
    def short(self) -> str:
        """Among one patient's runs."""
        return f"Run {self.pk}, {self.variant or self.model}"

    @property
    def score(self) -> dict[str, Any]:
        """Empty if all of the run is sealed."""
        if (sealed_after := self.subject.sealed_after) is None:
            return self.whole_score
        return {} if self.segments_id else _score_of_part(self.folder, sealed_after)

    @cached_property
    def traits(self) -> set[Trait]:
        if self.segments_id:
            return traits_of_segments(self.classified())
        return traits_of(self.open(), self.dataset.open() if self.dataset else None)

    def open(self, *, sealed_too: bool = False) -> "pipeline.run.Run":
        sealed_after = self.whose.sealed_after
        return _open_run(self.folder, None if sealed_too else sealed_after)

    def classified(self) -> "SegmentRun":
        assert self.segments
        return _open_classified(self.folder, self.segments.open())

    def with_eeg(self) -> "pipeline.patient.Patient":
        if self.dataset is None:
            raise InputError("This run is imported output or classifies segments, so it has no EEG to page through.")
        return self.dataset.open()

    def visible_moments(self) -> models.QuerySet["MarkedMoment"]:
        sealed_after = self.subject.sealed_after
        return self.moments.all() if sealed_after is None else self.moments.filter(end__lte=sealed_after)

    def as_json(self) -> dict[str, Any]:
        return (
            {
                "run": self.pk,
                "dataset" if self.segments_id else "patient": self.subject.name,
                "simulated": self.subject.simulated,
                "model": self.model,
            }
            | ({"variant": self.variant} if self.segments_id else {})
            | self.score
        )


class Training(models.Model):
    """The jobs, one a patient, that were started together."""

    model = models.CharField(max_length=120)
    jobs = models.ManyToManyField(Job, related_name="+")

    def __str__(self) -> str:
        return f"Training: {model_title(self.model)}"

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
