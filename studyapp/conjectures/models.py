from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from analysis.conjectures import Plan
from studyapp.coding.models import Memo, Quotation
from studyapp.core.models import Job, StudyData
from studyapp.interviews.models import Step
from studyapp.runs.models import Run, Seal


class Conjecture(StudyData):
    WORDS = ("claim",)

    claim = models.TextField()
    quotation = models.ForeignKey(Quotation, models.SET_NULL, null=True, related_name="conjectures")
    memo = models.ForeignKey(Memo, models.SET_NULL, null=True, related_name="+")
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    moment = models.CharField(max_length=60, blank=True)
    """Where it came from: any of these four."""
    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    raised_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    registered = models.DateTimeField(null=True)
    seals = models.ManyToManyField(Seal, related_name="opened_by")
    cohort = models.BooleanField(default=False)
    """It is about every patient with a run of this model."""
    plan = models.JSONField(default=dict)
    rule = models.TextField(blank=True)
    seen = models.JSONField(default=dict)
    """Set by registering: the test, its rule, and by patient the time up to which data could have been looked at."""

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Conjecture {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("conjecture", args=[self.study_id, self.pk])

    @property
    def about(self) -> str:
        kind = "simulated patients" if self.run.subject.simulated else "patients"
        return f"all {kind} with a run of {self.run.model}" if self.cohort else str(self.run)

    def rule_of(self, plan: Plan) -> str:
        return plan.entry.rule_for_segments(f"{plan.margin:g}") if self.run.segments_id else plan.rule

    @property
    def status(self) -> str:
        latest = max(self.attempts.all(), key=lambda attempt: attempt.pk, default=None)
        return latest.status if latest else "Not tested"


class Attempt(StudyData):
    """One use of a test. It is never changed or deleted once it has a result."""

    conjecture = models.ForeignKey(Conjecture, models.CASCADE, related_name="attempts")
    plan = models.JSONField()
    rule = models.TextField()
    created = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    confirmatory = models.BooleanField(default=False)
    family = models.CharField(max_length=60, blank=True, db_index=True)
    """Equal for attempts whose p-values are adjusted for each other."""
    fingerprint = models.CharField(max_length=64, blank=True)
    """Equal for the same test of the same data, which counts once."""
    rows = models.JSONField(default=list)
    """For each patient: the `run`, the time judged (`after` and `until`), the `finding` and the `retrains`."""
    steps = models.ManyToManyField(Step, related_name="+")
    """Its follow-up in interviews."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(Plan(**self.plan))

    def get_absolute_url(self) -> str:
        return f"{reverse('conjecture', args=[self.study_id, self.conjecture_id])}?attempt={self.pk}"

    @cached_property
    def result(self) -> dict[str, Any] | None:
        """None until it is done, and while any of its data is sealed."""
        from analysis.conjectures.finding import Finding, across

        run, used = self.conjecture.run, [(row["patient"], row["until"]) for row in self.rows]
        if not self.rows or (run.subject.sealed_after if run.segments_id else Seal.hides(used)):
            return None
        findings = [Finding(**row["finding"]) for row in self.rows]
        tries = Attempt.objects.of(self.study).filter(family=self.family).values("fingerprint").distinct().count()
        found = (across(findings) if self.conjecture.cohort else findings[0]).judged(tries).to_json()
        rows = [
            {"run": row["run"], "patient": row["name"], "retrains": row["retrains"]} | finding.judged(tries).to_json()
            for row, finding in zip(self.rows, findings, strict=True)
        ]
        standing = "confirmatory" if self.confirmatory else "exploratory"
        return found | {"standing": standing, "attempts": tries, "patients": rows}

    @property
    def status(self) -> str:
        if self.result:
            return f"{self.result['verdict'].capitalize()} ({self.result['standing']})"
        return "Sealed" if self.rows else self.job.get_state_display() if self.job else "Not finished"

    @cached_property
    def retrains(self) -> models.QuerySet[Run]:
        """Of an attempt on one patient."""
        return Run.objects.filter(pk__in=self.rows[0]["retrains"]).select_related("patient").order_by("pk")
