"""Every write of patients and runs. Files are complete before the rows that point at them exist."""

import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

import pipeline.run
from analysis.score import score_run
from pipeline.errors import InputError
from pipeline.patient import Source
from pipeline.progress import Progress, silent
from pipeline.storage import checksum
from studyapp.core.names import clean_name, find_named
from studyapp.runs.access import change_to, may_manage
from studyapp.runs.models import DataChange, Dataset, Patient, Run, Stored


class _Folders(set[Path]):
    def __call__(self, row: Stored) -> Path:
        row.key = uuid.uuid4()
        row.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.add(row.folder)
        return row.folder

    def keep(self, row: Stored) -> None:
        self.remove(row.folder)


@contextmanager
def storing() -> Iterator[_Folders]:
    """Hand out new folders for rows. If anything fails, those that were not kept are removed."""
    folders = _Folders()
    try:
        yield folders
    except BaseException:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        raise


def named_patient(name: str) -> Patient:
    patient = find_patient(name)
    if patient is None:
        raise InputError(f"There is no patient called “{name}”. Import the folder with import_patient first.")
    return patient


def numbered_run(number: int) -> Run:
    run = Run.objects.filter(pk=number).first()
    if run is None:
        raise InputError(f"There is no run {number}. The scores command lists them.")
    return run


def find_patient(name: str) -> Patient | None:
    return find_named(Patient.objects.all(), clean_name(name, "a patient"))


def _patient_to_write(user: User, name: str, simulated: bool = False) -> Patient:
    """The patient of that name, who is made for this user if there is none."""
    known = find_patient(name)
    return known or Patient.objects.create(name=clean_name(name, "a patient"), simulated=simulated, owner_id=user.pk)


def already_imported(user: User, name: str, source: Source, replace: bool) -> Dataset | None:
    """The patient's data, if it is the same as `source`. Raises if `source` may not take its place."""
    patient = find_patient(name)
    if patient and not may_manage(user, patient):
        raise InputError(f"The name “{name}” is taken, and only its owner can replace that patient. Choose another.")
    current = patient.dataset if patient else None
    if patient and patient.simulated != source.origin.simulated:
        raise InputError(f"Patient {patient} exists, and simulated and real data do not mix. Give another --name.")
    if current and current.checksum != source.checksum and not replace:
        raise InputError(
            f"Patient {patient} exists with other data or settings. Give another --name, or --replace to use "
            "this data from now on; earlier runs then leave the cohort."
        )
    return current if current and current.checksum == source.checksum else None


def import_patient(
    user: User, name: str, source: Source, *, replace: bool = False, progress: Progress = silent
) -> Dataset:
    """Store a patient. Importing the same data again only notes where its files are now."""
    if existing := already_imported(user, name, source, replace):
        existing.open(sealed_too=True).relink(source)
        return existing
    patient = find_patient(name)
    earlier = patient.dataset if patient else None
    dataset = Dataset(checksum=source.checksum, warnings=source.warnings)
    with storing() as folder_for:
        source.store(folder_for(dataset), progress, like=earlier.open(sealed_too=True) if earlier else None)
        with transaction.atomic():
            already_imported(user, name, source, replace)  # Another import may have taken the name meanwhile.
            dataset.patient = _patient_to_write(user, name, source.origin.simulated)
            with change_to(user, dataset.patient, DataChange.Action.REPLACE if earlier else DataChange.Action.IMPORT):
                dataset.save()
    return dataset


def import_outputs(user: User, results: Mapping[str, pipeline.run.Run], model: str) -> list[Run]:
    """Store one run for each patient: all of them, or none."""
    model = clean_name(model, "a model")
    with storing() as folder_for, transaction.atomic():
        runs = []
        for name, result in results.items():
            run = Run(patient=_patient_to_write(user, name), model=model)
            run.fingerprint = checksum(result.data_checksum, asdict(result.settings))
            if known := repeated(run):
                runs.append(known)
                continue
            with change_to(user, run.subject, DataChange.Action.IMPORT):
                runs.append(_save(run, result, folder_for(run)))
        return runs


def add_retrain(parent: Run, label: str, model: str, result: pipeline.run.Run) -> Run:
    run = Run(patient=parent.patient, dataset=parent.dataset, model=model, parent=parent, variant=label[:120])
    run.fingerprint = checksum(parent.fingerprint, label, result.versions)
    with storing() as folder_for:
        return repeated(run) or _save(run, result, folder_for(run))


def repeated(run: Run) -> Run | None:
    """The latest run of its kind, if `run` would only repeat it. The latest is what the cohort shows."""
    alike = run.subject.runs.filter(model=run.model, parent=run.parent, variant=run.variant).order_by("pk").last()
    return alike if alike and alike.fingerprint == run.fingerprint else None


def record(run: Run, result: pipeline.run.Run) -> Run:
    """Add the row for a result that is in the run's folder."""
    run.whole_score = score_run(result).to_json()
    run.save()
    return run


def _save(run: Run, result: pipeline.run.Run, folder: Path) -> Run:
    result.save(folder)
    return record(run, result)
