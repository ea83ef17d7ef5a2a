"""Where studies use some runs, and what becomes of those uses when the runs go."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db.models import QuerySet

from studyapp.conjectures.actions import delete_conjectures
from studyapp.conjectures.models import Attempt, Conjecture
from studyapp.core.access import change_by_owner_of_data, studies_of
from studyapp.core.models import Action, Job, Study
from studyapp.interviews.models import Step
from studyapp.interviews.steps import REMOVED
from studyapp.removal.things import Consequences, counted


class Uses:
    """The steps, conjectures and results of one study that rest on some runs."""

    def __init__(self, study: Study, run_ids: Collection[int]) -> None:
        self.study = study
        self.run_ids = set(run_ids)
        self.steps = Step.objects.of(study).filter(run__in=run_ids)
        self.conjectures = Conjecture.objects.of(study).filter(run__in=run_ids)
        others = Attempt.objects.of(study).exclude(conjecture__in=self.conjectures)
        self.results = [attempt for attempt in others if attempt.run_ids & self.run_ids]

    def __bool__(self) -> bool:
        return bool(self.results) or self.steps.exists() or self.conjectures.exists()

    def describe(self, user: User, consequences: Consequences) -> None:
        """Add to the consequences. A study that the user is not in goes unnamed."""
        is_member = studies_of(user).filter(pk=self.study.pk).exists()
        where = f"in “{self.study}”" if is_member else "in a study that you are not a member of"
        consequences.count(f"conjecture| with their attempts, {where}", self.conjectures.count())
        if steps := self.steps.count():
            consequences.changed.append(
                f"The figure goes from {counted(steps, 'step')} {where}. Questions, answers and quotations stay."
            )
        if self.results:
            consequences.changed.append(
                f"The result goes from {counted(len(self.results), 'attempt')} {where}. Such a test can be run again."
            )
        if self._tests_under_way().exists():
            consequences.obstacles.append(f"A test is under way {where}. Wait for it, or cancel it.")

    def _tests_under_way(self) -> QuerySet[Attempt]:
        active = Attempt.objects.of(self.study).filter(job__state__in=Job.ACTIVE)
        return active.filter(conjecture__in=self.conjectures) | active.filter(conjecture__cohort=True)

    def release(self, user: User) -> None:
        """Inside the transaction that removes the runs: let go of them, and say so in the study's history."""
        for step in Step.objects.of(self.study).exclude(others=[]):
            if self.run_ids.intersection(step.others):
                step.others = [pk for pk in step.others if pk not in self.run_ids]
                step.save(update_fields=["others"])
        if not self:
            return
        with change_by_owner_of_data(user, self.study, Action.LOSE_RUNS) as entry:
            Attempt.objects.of(self.study).filter(pk__in=[attempt.pk for attempt in self.results]).update(rows=[])
            delete_conjectures(self.conjectures)
            for step in self.steps:  # A drafted step's title ends with the patient's name.
                step.title = step.title.removesuffix(f": {step.run and step.run.subject}")
                step.save(update_fields=["title"])
            self.steps.update(run=None, shows=REMOVED.key, moment="", others=[])
            entry.about(self.study)
