"""Renaming and removing patients, sets of segments and runs, and taking them out of a study."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from pipeline import storage
from pipeline.errors import InputError
from studyapp.conjectures.models import Attempt
from studyapp.core.access import change_by_owner_of_data
from studyapp.core.models import Action, Job, Study
from studyapp.core.names import find_named
from studyapp.interviews.guides import prepare_figures
from studyapp.interviews.models import Step
from studyapp.removal.things import Consequences, Thing
from studyapp.removal.uses import Uses
from studyapp.runs import stored, uploads
from studyapp.runs.access import AnySubject, change_to
from studyapp.runs.models import DataChange, Import, MarkedMoment, Patient, Run, Seal, SegmentImport, SegmentSet, Stored

SubjectRow = TypeVar("SubjectRow", Patient, SegmentSet)


def _uses_of(runs: QuerySet[Run], subjects: Iterable[AnySubject]) -> list[Uses]:
    """A study can use a run only if it has the run's subject."""
    run_ids = list(runs.values_list("pk", flat=True))
    studies = {study for subject in subjects for study in subject.studies.all()}
    return [Uses(study, run_ids) for study in sorted(studies, key=lambda study: study.pk)]


def _describe_runs(user: User, runs: QuerySet[Run], uses: Iterable[Uses], consequences: Consequences) -> None:
    consequences.count("run|, retrains included, with all scores and figures", runs.count())
    consequences.count("marked moment", MarkedMoment.objects.filter(run__in=runs).count())
    for use in uses:
        use.describe(user, consequences)


def _delete_runs(user: User, runs: QuerySet[Run], uses: Iterable[Uses]) -> None:
    for use in uses:
        use.release(user)
    for run in list(runs.order_by("-pk")):  # A retrain comes after its parent.
        transaction.on_commit(partial(stored.forget, run))
        _delete_with_folder(run)


def _delete_with_folder(row: Stored) -> None:
    transaction.on_commit(partial(storage.remove, row.folder))
    row.delete()


def _draw_again(runs: QuerySet[Run]) -> None:
    """A stored figure has its run's name on it."""
    for run in runs:
        stored.forget(run)
    prepare_figures(Step.unscoped.filter(run__in=runs))


class RunThing(Thing[Run]):
    noun = "run"
    may_be_unnamed = True

    @property
    def page_afterwards(self) -> str:
        return self.row.subject.get_absolute_url()

    @property
    def _runs(self) -> QuerySet[Run]:
        return Run.objects.filter(Q(pk=self.row.pk) | Q(parent=self.row))

    def consequences(self) -> Consequences:
        consequences = Consequences()
        _describe_runs(self.user, self._runs, _uses_of(self._runs, [self.row.subject]), consequences)
        return consequences

    def _changing(self, is_removal: bool) -> AbstractContextManager[object]:
        return change_to(
            self.user, self.row.subject, DataChange.Action.REMOVE_RUN if is_removal else DataChange.Action.RENAME_RUN
        )

    def _set_name(self, name: str) -> None:
        super()._set_name(name)
        _draw_again(Run.objects.filter(pk=self.row.pk))

    def _delete(self, consequences: Consequences) -> None:
        _delete_runs(self.user, self._runs, _uses_of(self._runs, [self.row.subject]))


class _SubjectThing(Thing[SubjectRow]):
    must_type_name = True

    def _changing(self, is_removal: bool) -> AbstractContextManager[object]:
        return change_to(self.user, self.row, DataChange.Action.REMOVE if is_removal else DataChange.Action.RENAME)

    def _set_name(self, name: str) -> None:
        """The old name may have been a real one, so it also goes from wherever the program itself wrote it."""
        if find_named(type(self.row).objects.exclude(pk=self.row.pk), name):
            raise InputError(f"Another {self.noun} has that name. Choose a different one.")
        old_name = self.row.name
        super()._set_name(name)
        runs = self.row.runs.all()
        for step in Step.unscoped.filter(run__in=runs, title__endswith=f": {old_name}"):
            step.title = (step.title.removesuffix(old_name) + name)[:200]
            step.save(update_fields=["title"])
        run_ids = set(runs.values_list("pk", flat=True))
        for attempt in Attempt.unscoped.filter(study__in=self.row.studies.all()):
            if attempt.run_ids & run_ids:
                attempt.rows = [
                    row | {"name": self.row.title} if row["run"] in run_ids else row for row in attempt.rows
                ]
                attempt.save(update_fields=["rows"])
        _draw_again(runs)


class SegmentSetThing(_SubjectThing[SegmentSet]):
    noun = "set of segments"

    @property
    def page_afterwards(self) -> str:
        return reverse("segment_sets")

    def consequences(self) -> Consequences:
        consequences = Consequences([f"The stored segments of “{self.row}”"])
        runs = self.row.runs.all()
        _describe_runs(self.user, runs, _uses_of(runs, [self.row]), consequences)
        if self.row.jobs.filter(state__in=Job.ACTIVE).exists():
            consequences.obstacles.append("Segments are being classified. Wait for that, or cancel it.")
        return consequences

    def _delete(self, consequences: Consequences) -> None:
        _delete_segments(self.user, self.row)


def _delete_segments(user: User, segments: SegmentSet) -> None:
    _delete_runs(user, segments.runs.all(), _uses_of(segments.runs.all(), [segments]))
    Job.objects.filter(pk__in=SegmentImport.objects.filter(segments=segments).values("job")).delete()
    segments.jobs.all().delete()
    _delete_with_folder(segments)


class PatientThing(_SubjectThing[Patient]):
    noun = "patient"

    @property
    def page_afterwards(self) -> str:
        return reverse("cohort")

    @property
    def _segments(self) -> QuerySet[SegmentSet]:
        """The sets that hold some of this patient's data."""
        return SegmentSet.objects.filter(cut_until__has_key=str(self.row.pk))

    @property
    def _training_jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(title__startswith="Training ", title__endswith=f" for {self.row.name}")

    def consequences(self) -> Consequences:
        patient = self.row
        consequences = Consequences()
        consequences.count("import| of their features and history, with any uploaded EEG", patient.datasets.count())
        consequences.count("set| of segments cut from them", self._segments.count())
        runs = Run.objects.filter(Q(patient=patient) | Q(segments__in=self._segments))
        _describe_runs(self.user, runs, _uses_of(runs, [patient, *self._segments]), consequences)
        consequences.count("seal", patient.seals.count())
        consequences.changed.append("EEG files that were linked from a folder stay where they are, and so do backups.")
        classifying = self._segments.filter(jobs__state__in=Job.ACTIVE)
        if self._training_jobs.filter(state__in=Job.ACTIVE).exists() or classifying.exists():
            consequences.obstacles.append("A model is being trained on their data. Wait for that, or cancel it.")
        return consequences

    def _set_name(self, name: str) -> None:
        for job in self._training_jobs:
            job.title = job.title.removesuffix(self.row.name) + name
            job.save(update_fields=["title"])
        self._forget_own_imports()
        super()._set_name(name)

    def _forget_own_imports(self) -> None:
        """An import's row and its job name the patient, if it was of this one alone."""
        for row in Import.objects.filter(patients=self.row):
            if row.patients.count() == 1:
                Job.objects.filter(pk=row.job_id or 0).delete()
                row.delete()

    def _delete(self, consequences: Consequences) -> None:
        patient = self.row
        for segments in self._segments:
            _delete_segments(self.user, segments)
        _delete_runs(self.user, patient.runs.all(), _uses_of(patient.runs.all(), [patient]))
        datasets = list(patient.datasets.all())
        uploaded = uploads.folders_named_by(datasets)
        for dataset in datasets:
            _delete_with_folder(dataset)
        self._forget_own_imports()
        self._training_jobs.delete()
        Seal.unscoped.filter(patient=patient).delete()
        patient.delete()
        transaction.on_commit(partial(uploads.clear_up, uploaded))


class Share(Thing[Patient | SegmentSet]):
    """A patient's or a set's place in one study. It has no name of its own."""

    noun = "share"

    def __init__(self, user: User, row: AnySubject, study: Study) -> None:
        super().__init__(user, row)
        self.study = study
        self._uses = partial(Uses, study, list(row.runs.values_list("pk", flat=True)))

    @property
    def page_afterwards(self) -> str:
        return f"{self.page}access/"

    def consequences(self) -> Consequences:
        consequences = Consequences(changed=["Its members no longer see it. The data and its runs stay."])
        self._uses().describe(self.user, consequences)
        if self._seals.exists():
            consequences.changed.append("The study's seal on it ends, so held-back data can be seen.")
        return consequences

    @property
    def _seals(self) -> QuerySet[Seal]:
        own = Seal.objects.of(self.study).filter(opened=None)
        return own.filter(patient=self.row) if isinstance(self.row, Patient) else own.none()

    def _changing(self, is_removal: bool) -> AbstractContextManager[object]:
        return change_to(self.user, self.row, DataChange.Action.UNSHARE, self.study)

    def _delete(self, consequences: Consequences) -> None:
        self._uses().release(self.user)
        with change_by_owner_of_data(self.user, self.study, Action.REMOVE_PATIENT) as entry:
            self._seals.delete()
            entry.about(self.row).studies.remove(self.study)
