"""Who may see and change a patient or a set of segments, with its runs, EEG and moments."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet

from studyapp.core.access import Right, studies_of
from studyapp.core.models import Study
from studyapp.core.submissions import guarded_write
from studyapp.runs.models import DataChange, Patient, Run, SegmentSet

AnySubject = Patient | SegmentSet


def patients_of(user: User, needs: Right = Right.VIEW) -> QuerySet[Patient]:
    """The patients that a user owns, and those of the studies in which they have this right."""
    if user.is_superuser:
        return Patient.objects.all()
    shared = Patient.objects.filter(studies__in=studies_of(user, needs)).values("pk")
    return Patient.objects.filter(Q(owner=user) | Q(pk__in=shared))


def segment_sets_of(user: User, needs: Right = Right.VIEW) -> QuerySet[SegmentSet]:
    """The sets of segments that a user owns, and those of the studies in which they have this right."""
    if user.is_superuser:
        return SegmentSet.objects.all()
    shared = SegmentSet.objects.filter(studies__in=studies_of(user, needs)).values("pk")
    return SegmentSet.objects.filter(Q(owner=user) | Q(pk__in=shared))


def runs_of(user: User, needs: Right = Right.VIEW) -> QuerySet[Run]:
    if user.is_superuser:
        return Run.objects.all()
    return Run.objects.filter(Q(patient__in=patients_of(user, needs)) | Q(segments__in=segment_sets_of(user, needs)))


def runs_for(user: User, study: Study) -> QuerySet[Run]:
    """The runs that a user may use in a study: those that it has, and those that they may add to it."""
    patients = study.patients.all() | Patient.objects.filter(managed_by(user))
    sets = study.segmentsets.all() | SegmentSet.objects.filter(managed_by(user))
    return Run.objects.filter(Q(patient__in=patients.values("pk")) | Q(segments__in=sets.values("pk")))


def managed_by(user: User) -> Q:
    """The filter for the patients, or the sets of segments, that a user may replace, seal, share and remove."""
    return Q(pk__isnull=False) if user.is_superuser else Q(owner=user)


def may_manage(user: User, subject: AnySubject) -> bool:
    return user.is_superuser or subject.owner_id == user.pk


def may_work_on(user: User, subject: AnySubject) -> bool:
    """Whether a user may train it and mark its moments, which a viewer may not."""
    return may_manage(user, subject) or subject.studies.filter(pk__in=studies_of(user, Right.CODE)).exists()


@contextmanager
def change_to(user: User, subject: AnySubject, action: DataChange.Action, study: Study | None = None) -> Iterator[None]:
    """Check that the user owns the subject or is an administrator, write, and log it, in one transaction."""
    with transaction.atomic():
        stored = type(subject).objects.select_for_update(no_key=True).filter(pk=subject.pk).first()
        if stored is None or not may_manage(user, stored):
            raise PermissionDenied
        entry = DataChange.of(user, action, subject)
        entry.study = study
        with guarded_write():
            yield
        entry.save()
