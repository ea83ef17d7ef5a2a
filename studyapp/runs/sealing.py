"""Holding data back. One study's seal hides the data from every account."""

from django.contrib.auth.models import User

from pipeline.errors import InputError
from pipeline.settings import Settings
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.runs.access import change_to
from studyapp.runs.kinds import IMPORTED
from studyapp.runs.models import DataChange, Patient, Seal, SegmentSet
from studyapp.runs.sharing import share


def seal(user: User, study: Study, patient: Patient, last: int | None = None) -> Seal:
    """Seal the `last` lead seizures with all the time that leads up to them, or else the whole patient."""
    with (
        change(user, study, Action.SEAL, Right.MANAGE) as entry,
        change_to(user, patient, DataChange.Action.SEAL, study),
    ):
        share(user, study, [patient])
        if patient.seals.filter(opened=None).exists():
            raise InputError(f"Patient {patient} is under a seal already.")
        after = Seal.EVERYTHING if last is None else _cutoff(patient, last)
        was_cut_into_segments = SegmentSet.objects.filter(cut_until__has_key=str(patient.pk)).exists()
        seen = patient.runs.exists() or was_cut_into_segments
        row = Seal.objects.of(study).create(study=study, patient=patient, after=after, seen=seen)
        return entry.about(row, patient=patient.pk)


def seen_so_far() -> dict[str, str]:
    """Return, by patient's ID, the end of the data that someone could have looked at, in ISO 8601."""
    from pipeline.clock import iso  # It loads NumPy, which start-up must not.

    seen = {}
    for patient in Patient.objects.prefetch_related("seals", "datasets"):
        timelines = [dataset.open(sealed_too=True).timeline for dataset in patient.datasets.all()]
        for run in patient.runs.filter(IMPORTED.condition):
            timelines.append(run.kind.with_timeline().open(sealed_too=True).timeline)
        end = max((iso(timeline.end) for timeline in timelines), default=Seal.EVERYTHING)
        never_seen_after = [seal.after for seal in patient.seals.all() if not (seal.opened or seal.seen)]
        seen[str(patient.pk)] = min([end, *never_seen_after])
    return seen


def _cutoff(patient: Patient, last: int) -> str:
    """Return the time after which the `last` lead seizures lie: the end of the postictal time of the one before."""
    # These load NumPy, which start-up must not.
    from pipeline.clock import iso
    from pipeline.periods import Periods

    dataset = patient.dataset
    if dataset:
        settings = Settings()
        periods = Periods(dataset.open().timeline, settings, min(settings.sop_grid))
    else:
        imported_output = patient.runs.latest("pk").kind.with_timeline()
        periods = imported_output.open().periods
    if not 0 < last < len(periods.targets):
        raise InputError(
            f"Patient {patient} has {len(periods.targets)} lead seizures to score, and at least one must stay open. "
            "Seal fewer, or the whole patient."
        )
    last_open_seizure = periods.targets[-last - 1]
    return iso(periods.excluded_until(last_open_seizure))
