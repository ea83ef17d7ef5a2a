"""These models hold a study's conjectures, and each attempt to test one."""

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
    """A conjecture is a claim about a run that a test could show to be wrong.

    Any of `quotation`, `memo`, `step` and `moment` may say where it came from. Registering it freezes its `plan`,
    its `rule` and `seen`.
    """

    WORDS = ("claim",)

    claim = models.TextField()
    quotation = models.ForeignKey(Quotation, models.SET_NULL, null=True, related_name="conjectures")
    memo = models.ForeignKey(Memo, models.SET_NULL, null=True, related_name="+")
    step = models.ForeignKey(Step, models.PROTECT, null=True, related_name="+")
    moment = models.CharField(max_length=60, blank=True)
    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    raised_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    registered = models.DateTimeField(null=True)
    reworded = models.DateTimeField(null=True)
    """When its claim was last changed, if that was after registering."""
    seals = models.ManyToManyField(Seal, related_name="opened_by")
    """The held-back data that was opened to test it."""
    cohort = models.BooleanField(default=False)
    """Whether the claim is about every patient of the study who has a run of this model."""
    plan = models.JSONField(default=dict)
    """The registered test, as the fields of a `Plan`."""
    rule = models.TextField(blank=True)
    """How the registered test decides, in words."""
    seen = models.JSONField(default=dict)
    """For each patient, the time up to which data could have been looked at before registering."""

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Conjecture {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("conjecture", args=[self.study_id, self.pk])

    @property
    def about(self) -> str:
        """The run or the cohort that the claim is about, in words."""
        if not self.cohort:
            return str(self.run)
        patients = "simulated patients" if self.run.subject.simulated else "patients"
        return f"all of the study's {patients} with a run of {self.run.model}"

    @property
    def registered_plan(self) -> Plan | None:
        """The test that was frozen by registering, or None if the conjecture is not registered."""
        return Plan(**self.plan) if self.registered else None

    def rule_of(self, plan: Plan) -> str:
        """Return, in words, how this plan's test would reach its verdict on the conjecture's run."""
        return self.run.kind.rule(plan.entry, f"{plan.margin:g}")

    @property
    def status(self) -> str:
        """The status of the latest attempt. It is picked here, so that prefetched attempts need no query."""
        latest = max(self.attempts.all(), key=lambda attempt: attempt.pk, default=None)
        return latest.status if latest else "Not tested"


class Attempt(StudyData):
    """An attempt is one use of a test. Its result stays until its conjecture or the data that it judged is removed."""

    conjecture = models.ForeignKey(Conjecture, models.CASCADE, related_name="attempts")
    plan = models.JSONField()
    rule = models.TextField()
    created = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    confirmatory = models.BooleanField(default=False)
    """Whether it judged only data that nobody could have seen when the conjecture was registered."""
    family = models.CharField(max_length=60, blank=True, db_index=True)
    """Attempts of the same family have their p-values adjusted for each other."""
    fingerprint = models.CharField(max_length=64, blank=True)
    """Attempts with the same fingerprint ran the same test on the same data, and count as one."""
    rows = models.JSONField(default=list)
    """What was found on each run, as JSON. Read it through `tested`."""
    steps = models.ManyToManyField(Step, related_name="+")
    """The steps of guides that show its result to participants."""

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
        """The IDs of the runs that the attempt tested or trained."""
        ids: set[int] = set()
        for row in self.rows:
            ids.add(row["run"])
            ids.update(row["retrains"])
        return ids

    @cached_property
    def result(self) -> "Outcome | None":
        """The verdict. It is None until the attempt is done, and while any of its data is sealed."""
        from studyapp.conjectures.outcomes import judge  # It loads NumPy.

        tested = self.tested
        if not tested or self.conjecture.run.kind.is_sealed_since(tested):
            return None
        attempts = self._count_family()
        return judge(tested, cohort=self.conjecture.cohort, confirmatory=self.confirmatory, attempts=attempts)

    def _count_family(self) -> int:
        """Count the different attempts of this one's family in the study, including those that were removed."""
        kept = Attempt.objects.of(self.study).filter(family=self.family).order_by().values("fingerprint")
        removed = RemovedAttempt.objects.of(self.study).filter(family=self.family).values("fingerprint")
        return kept.union(removed).count()

    @property
    def status(self) -> str:
        """The verdict in words, or else why there is none."""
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
    """This row remains of a removed conjecture's attempt, so that removing it makes no other verdict stronger."""

    family = models.CharField(max_length=60, db_index=True)
    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Removed attempt {self.pk}"
