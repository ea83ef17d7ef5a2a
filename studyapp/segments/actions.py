"""Storing segments and the runs of their classifiers. What exists already is not made again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from analysis.classification import classify
from pipeline.clock import iso
from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.progress import Progress, silent, within
from pipeline.segments.data import Segments
from pipeline.segments.fitting import Problem
from pipeline.segments.settings import SegmentSettings
from pipeline.storage import checksum
from studyapp.core.names import MAX_NAME_LENGTH, clean_name, natural_order
from studyapp.runs.access import managed_by, may_manage
from studyapp.runs.actions import storing
from studyapp.runs.classifying import add_run, run_for
from studyapp.runs.models import DataChange, Patient, Run, SegmentSet


def _store(
    user: User, name: str, segments: Segments, until: dict[str, str], wanted: Sequence[SegmentSettings]
) -> SegmentSet:
    """Other data under a name that is taken gets a number. Nothing is stored if a `wanted` run could not be made."""
    for settings in wanted:
        Problem(segments, settings)
    name, fingerprint = clean_name(name[: MAX_NAME_LENGTH - 6], "the segments"), checksum(segments.checksum, until)
    if known := SegmentSet.objects.filter(managed_by(user), checksum=fingerprint).first():
        return known
    row = SegmentSet(checksum=fingerprint, simulated=segments.simulated, cut_until=until, owner_id=user.pk)
    with storing() as folder_for:
        segments.save(folder_for(row))
        with transaction.atomic():
            names = (f"{name} ({number})" if number > 1 else name for number in count(1))
            row.name = next(each for each in names if not SegmentSet.objects.filter(name=each).exists())
            row.save()
            DataChange.of(user, DataChange.Action.IMPORT, row).save()
    return row


def import_segments(
    user: User,
    path: Path,
    name: str = "",
    label: str = "",
    group: str = "",
    seizure: Sequence[str] = (),
    wanted: Sequence[SegmentSettings] = (),
) -> SegmentSet:
    from pipeline.segments.reading import read_segments

    return _store(
        user,
        name or path.resolve().name.partition(".")[0] or "Segments",
        read_segments(path, label, group, seizure),
        {},
        wanted,
    )


def cut_segments(
    user: User,
    patients: Sequence[Patient],
    name: str = "",
    progress: Progress = silent,
    wanted: Sequence[SegmentSettings] = (),
) -> SegmentSet:
    """Cut phases from what is not sealed. The segments can be shared, so only the patients' owner may cut them."""
    from pipeline.segments.phases import cut_phases

    if not all(may_manage(user, patient) for patient in patients):
        raise InputError("Only a patient's owner or an administrator can cut segments from them.")
    patients = sorted(set(patients), key=lambda patient: natural_order(patient.name))
    data = [patient.training_data().open() for patient in patients]
    until = {str(patient.pk): iso(own.timeline.end) for patient, own in zip(patients, data, strict=True)}
    return _store(user, name or f"Phases of {', '.join(map(str, patients))}", cut_phases(data, progress), until, wanted)


def classify_each(segments: SegmentSet, wanted: Sequence[SegmentSettings], progress: Progress = silent) -> list[Run]:
    """All are checked before the first starts, and each is stored as it ends, so an interrupted grid resumes."""
    data, runs = segments.open(), [run_for(segments, settings) for settings in wanted]
    pending = [number for number, run in enumerate(runs) if not run.pk]
    for number in pending:
        Problem(data, wanted[number])
    for done, number in enumerate(pending):
        runs[number] = add_run(segments, classify(data, wanted[number], within(progress, done, len(pending))))
    return runs


def ablations(segments: SegmentSet, settings: SegmentSettings) -> Iterator[SegmentSettings]:
    """All features, each group alone, and each two of the paper's three groups."""
    groups = list(dict.fromkeys(Column.parse(column).feature.group for column in segments.open().columns))
    pairs = map(", ".join, combinations([group for group in ("time", "frequency", "entropy") if group in groups], 2))
    for only in ("", *groups, *pairs) if len(groups) > 1 else ("",):
        yield replace(settings, only=only, without="", explain=False)
