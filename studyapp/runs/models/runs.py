"""Runs, and the jobs and notes that belong to them."""

from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from explanations.kinds import Trait
from pipeline.predictors import model_title
from studyapp.core.models import Job
from studyapp.runs.kinds import RUN_KINDS
from studyapp.runs.models.base import Stored, to_the_minute
from studyapp.runs.models.patients import Dataset, Patient
from studyapp.runs.models.segment_sets import SegmentSet

if TYPE_CHECKING:
    import pipeline.run
    from analysis.score import Score
    from analysis.segment_score import SegmentScore
    from pipeline.segments.run import SegmentRun
    from studyapp.runs.kinds.interface import RunKind


class Run(Stored):
    """One model's stored result. Whatever differs between the kinds of run is asked of `kind`."""

    FOLDER = "runs"
    MAX_VARIANT_LENGTH = 120

    patient = models.ForeignKey(Patient, models.PROTECT, null=True, related_name="runs")
    segments = models.ForeignKey(SegmentSet, models.PROTECT, null=True, related_name="runs")
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="runs")
    """Which of these three are set decides the run's kind, as `RUN_KINDS` lists them."""
    model = models.CharField(max_length=120)
    name = models.CharField(max_length=120, blank=True)
    """What its owner calls it, if anything."""
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="retrains")
    variant = models.CharField(max_length=MAX_VARIANT_LENGTH, blank=True)
    """What a retrain changed, or what sets a classifier's settings apart, in words."""
    fingerprint = models.CharField(max_length=64, db_index=True)
    """A checksum that is equal for runs of the same data and settings."""
    whole_score = models.JSONField()
    """The score with any sealed data included, which must not be shown. Show `score`."""

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=reduce(or_, (entry.condition for entry in RUN_KINDS.values())), name="run_is_of_one_kind"
            )
        ]

    def __str__(self) -> str:
        parts = [self.subject.title, self.name or self.model, self.variant]
        description = ", ".join(part for part in parts if part)
        return f"{description} (run {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def kind(self) -> "RunKind":
        """This run as a trained predictor, as imported output or as a classifier of segments."""
        entry = next(entry for entry in RUN_KINDS.values() if entry.describes(self))
        return entry.wrap(self)

    @property
    def subject(self) -> Patient | SegmentSet:
        """The patient, or the set of segments, that the run is of."""
        subject = self.segments or self.patient
        assert subject, "The table's constraint gives every run one of them."
        return subject

    @property
    def short(self) -> str:
        """A name that tells it from the other runs of its subject."""
        return f"Run {self.pk}, {self.name or self.variant or self.model}"

    @property
    def is_outdated(self) -> bool:
        """Whether the data that it was trained on has been replaced since."""
        if self.dataset is None:
            return False
        return self.dataset.checksum != self.dataset.patient.training_data().checksum

    @property
    def score(self) -> "Score | SegmentScore | None":
        """The score of the part that is not sealed, or None if all of the run is sealed."""
        return self.kind.score

    @cached_property
    def traits(self) -> set[Trait]:
        """What the run offers to explanations."""
        return self.kind.traits

    def open(self) -> "pipeline.run.Run | SegmentRun":
        """Read the result from its folder, without its sealed part."""
        return self.kind.open()

    def visible_moments(self) -> models.QuerySet["MarkedMoment"]:
        """Return the moments that users marked, apart from those in sealed time."""
        sealed_after = self.subject.sealed_after
        return self.moments.all() if sealed_after is None else self.moments.filter(end__lte=sealed_after)

    def as_json(self) -> dict[str, Any]:
        """Return the run and its score as commands print them."""
        score = self.score
        return self.kind.identity() | (score.to_json() if score else {})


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

    WORDS = ("label", "note")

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
        return reverse("moment", args=[self.run_id], query={"at": self.place})

    @property
    def place(self) -> str:
        """The key that names this moment in an address or in a step of a guide."""
        return f"{self.start}/{self.end}"

    @property
    def when(self) -> str:
        return to_the_minute(self.start)


class ExplanationJob(models.Model):
    """The latest job that was to make a slow explanation."""

    key = models.CharField(max_length=64, unique=True)
    """The explanation's checksum, from `stored.key_of`."""
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.key
