"""Storing segments and the runs of their classifiers. What exists already is not made again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from analysis.classification import classify
from pipeline.clock import iso
from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.progress import Progress, silent, within
from pipeline.segments.data import Segments
from pipeline.segments.phases import cut_phases
from pipeline.segments.reading import read_segments
from pipeline.segments.settings import SegmentSettings
from pipeline.storage import checksum
from studyapp.core.names import MAX_NAME_LENGTH, clean_name, natural_order
from studyapp.runs.access import managed_by, may_manage
from studyapp.runs.actions import storing
from studyapp.runs.classifying import add_run, run_for
from studyapp.runs.models import DataChange, Patient, Run, SegmentSet

_ROOM_FOR_NUMBER = len(" (999)")
"""A name is cut this much short of the longest, so that a number can tell it from its namesakes."""
_PAIRED_GROUPS = ("time", "frequency", "entropy")
"""The groups of features that the paper also compares in pairs."""


def check_possible(segments: Segments, wanted: Iterable[SegmentSettings]) -> None:
    """Raise an `InputError` if any of these classifiers could not be trained and tested on the segments."""
    from pipeline.segments.fitting import Problem  # It loads scikit-learn, which would slow the server's start.

    for settings in wanted:
        Problem(segments, settings)


def _store(user: User, name: str, segments: Segments, cut_until: dict[str, str]) -> SegmentSet:
    """Store segments as the user's own, or return the set of theirs that has the same content."""
    name = clean_name(name[: MAX_NAME_LENGTH - _ROOM_FOR_NUMBER], "the segments")
    fingerprint = checksum(segments.checksum, cut_until)
    existing = SegmentSet.objects.filter(managed_by(user), checksum=fingerprint).first()
    if existing:
        return existing
    row = SegmentSet(checksum=fingerprint, simulated=segments.simulated, cut_until=cut_until, owner_id=user.pk)
    with storing() as folders:
        segments.save(folders.assign(row))
        with transaction.atomic():
            row.name = _free_name(name)
            row.save()
            DataChange.of(user, DataChange.Action.IMPORT, row).save()
    return row


def _free_name(name: str) -> str:
    """Return the name, followed by the first free number if other segments have it already."""
    candidate = name
    number = 1
    while SegmentSet.objects.filter(name=candidate).exists():
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def import_segments(
    user: User,
    path: Path,
    name: str = "",
    label: str = "",
    group: str = "",
    seizure: Sequence[str] = (),
    wanted: Sequence[SegmentSettings] = (),
) -> SegmentSet:
    """Read and store a labelled table, or the Bonn folder or zip.

    Args:
        user: Who imports, and so owns the segments.
        path: The file or folder.
        name: What to call the segments. By default they take the file's name.
        label: The table's column of labels, if its name is not a usual one.
        group: The table's column of patients or recordings, if its name is not a usual one.
        seizure: The labels that are seizures.
        wanted: The classifiers that are to follow. If one of them is impossible, nothing is stored.
    """
    segments = read_segments(path, label, group, seizure)
    check_possible(segments, wanted)
    file_name = path.resolve().name.partition(".")[0]
    return _store(user, name or file_name or "Segments", segments, cut_until={})


def cut_segments(
    user: User,
    patients: Sequence[Patient],
    name: str = "",
    progress: Progress = silent,
    wanted: Sequence[SegmentSettings] = (),
) -> SegmentSet:
    """Cut the patients' unsealed data into segments of four phases, and store them.

    The segments can be shared, so only the patients' owner may cut them. `wanted` is as in `import_segments`.
    """
    if not all(may_manage(user, patient) for patient in patients):
        raise InputError("Only a patient's owner or an administrator can cut segments from them.")
    patients = sorted(set(patients), key=lambda patient: natural_order(patient.name))
    data_by_patient = {patient: patient.training_data().open() for patient in patients}
    segments = cut_phases(list(data_by_patient.values()), progress)
    check_possible(segments, wanted)
    cut_until = {str(patient.pk): iso(data.timeline.end) for patient, data in data_by_patient.items()}
    patient_names = ", ".join(patient.name for patient in patients)
    return _store(user, name or f"Phases of {patient_names}", segments, cut_until)


def classify_each(segments: SegmentSet, wanted: Sequence[SegmentSettings], progress: Progress = silent) -> list[Run]:
    """Return a run for each of the settings, and make those that are not stored yet.

    Each is stored as it ends, so an interrupted grid resumes. Callers pass the settings through `check_possible`
    first, so that a grid does not fail halfway.
    """
    data = segments.open()
    runs = [run_for(segments, settings) for settings in wanted]
    pending = [position for position, run in enumerate(runs) if not run.pk]
    for done, position in enumerate(pending):
        result = classify(data, wanted[position], within(progress, done, len(pending)))
        runs[position] = add_run(segments, result)
    return runs


def ablations(segments: SegmentSet, wanted: Iterable[SegmentSettings]) -> list[SegmentSettings]:
    """Vary each of the settings to use all features, each group alone, and each pair of the paper's three groups."""
    columns = segments.open().columns
    groups = list(dict.fromkeys(Column.parse(column).feature.group for column in columns))
    subsets = [""]  # An empty `only` keeps all features.
    if len(groups) > 1:
        paired = [group for group in _PAIRED_GROUPS if group in groups]
        subsets += groups
        subsets += [", ".join(pair) for pair in combinations(paired, 2)]
    return [replace(settings, only=only, without="", explain=False) for settings, only in product(wanted, subsets)]
