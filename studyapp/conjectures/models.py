from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse

from analysis.conjectures import Plan
from studyapp.coding.models import Memo, Quotation
from studyapp.core.models import Job, StudyData
from studyapp.interviews.models import Step
from studyapp.runs.kinds.values import TestedRun
from studyapp.runs.models import Run, Seal

if TYPE_CHECKING:
    from studyapp.conjectures.outcomes import Outcome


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
    reworded = models.DateTimeField(null=True)
    """When its claim was last changed, if that was after registering."""
    seals = models.ManyToManyField(Seal, related_name="opened_by")
    cohort = models.BooleanField(default=False)
    """It is about every patient of the study with a run of this model."""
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
        return f"all of the study's {kind} with a run of {self.run.model}" if self.cohort else str(self.run)

    def rule_of(self, plan: Plan) -> str:
        return self.run.kind.rule(plan.entry, f"{plan.margin:g}")

    @property
    def status(self) -> str:
        latest = max(self.attempts.all(), key=lambda attempt: attempt.pk, default=None)
        return latest.status if latest else "Not tested"


class Attempt(StudyData):
    """One use of a test. Its result stays until its conjecture or the data that it judged is removed."""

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
    """What was found on each run, as JSON. Read it through `tested`."""
    steps = models.ManyToManyField(Step, related_name="+")
    """Its follow-up in interviews."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(Plan(**self.plan))

    def get_absolute_url(self) -> str:
        return f"{reverse('conjecture', args=[self.study_id, self.conjecture_id])}?attempt={self.pk}"

    @property
    def tested(self) -> list[TestedRun]:
        """What was found on each run, which is nothing until the attempt is done."""
        return [TestedRun.from_json(row) for row in self.rows]

    @property
    def run_ids(self) -> set[int]:
        """The runs that it tested or trained."""
        return {pk for row in self.rows for pk in (row["run"], *row["retrains"])}

    @cached_property
    def result(self) -> "Outcome | None":
        """The verdict. It is None until the attempt is done, and while any of its data is sealed."""
        from studyapp.conjectures.outcomes import judge  # It loads NumPy.

        tested = self.tested
        if not tested or self.conjecture.run.kind.is_sealed_since(tested):
            return None
        kept = Attempt.objects.of(self.study).filter(family=self.family).order_by().values("fingerprint")
        removed = RemovedAttempt.objects.of(self.study).filter(family=self.family).values("fingerprint")
        attempts = kept.union(removed).count()
        return judge(tested, cohort=self.conjecture.cohort, confirmatory=self.confirmatory, attempts=attempts)

    @property
    def status(self) -> str:
        if self.result:
            return f"{self.result.verdict.capitalize()} ({self.result.standing})"
        if self.rows:
            return "Sealed"
        if self.fingerprint:
            return "Removed with its data"
        return self.job.get_state_display() if self.job else "Not finished"

    @cached_property
    def retrains(self) -> models.QuerySet[Run]:
        """The runs that an attempt on one patient trained."""
        return Run.objects.filter(pk__in=self.tested[0].retrains).select_related("patient").order_by("pk")


class RemovedAttempt(StudyData):
    """What remains of a removed conjecture's attempt, so that removing it does not make other verdicts stronger."""

    family = models.CharField(max_length=60, db_index=True)
    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Removed attempt {self.pk}"
