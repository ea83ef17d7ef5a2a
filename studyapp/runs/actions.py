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


class NewFolders:
    """The folders that were handed out for rows which are not safely stored yet."""

    def __init__(self) -> None:
        self._unfinished: set[Path] = set()

    def assign(self, row: Stored) -> Path:
        """Give the row a new key, and return the path of its folder, which the caller writes."""
        row.key = uuid.uuid4()
        row.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._unfinished.add(row.folder)
        return row.folder

    def keep(self, row: Stored) -> None:
        """Keep this row's folder even if something fails later."""
        self._unfinished.remove(row.folder)

    def remove_unfinished(self) -> None:
        for folder in self._unfinished:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def storing() -> Iterator[NewFolders]:
    """Hand out new folders for rows. If anything fails, those that were not kept are removed."""
    folders = NewFolders()
    try:
        yield folders
    except BaseException:
        folders.remove_unfinished()
        raise


def named_patient(name: str) -> Patient:
    """Return the patient whom a command names, or raise an `InputError`. No owner is checked."""
    patient = find_patient(name)
    if patient is None:
        raise InputError(f"There is no patient called “{name}”. Import the folder with import_patient first.")
    return patient


def numbered_run(number: int) -> Run:
    """Return the run that a command names, or raise an `InputError`. No owner is checked."""
    run = Run.objects.filter(pk=number).first()
    if run is None:
        raise InputError(f"There is no run {number}. The scores command lists them.")
    return run


def find_patient(name: str) -> Patient | None:
    return find_named(Patient.objects.all(), clean_name(name, "a patient"))


def _patient_to_write(user: User, name: str, simulated: bool = False) -> Patient:
    """Return the patient of that name. If there is none, make one that this user owns."""
    patient = find_patient(name)
    if patient:
        return patient
    return Patient.objects.create(name=clean_name(name, "a patient"), simulated=simulated, owner_id=user.pk)


def already_imported(user: User, name: str, source: Source, replace: bool) -> Dataset | None:
    """Return the named patient's current data if it is the same as `source`, and else None.

    Raises:
        InputError: If `source` may not be stored under this name, because the patient is someone else's, because
            only one of the two is simulated, or because the patient has other data and `replace` is false.
    """
    patient = find_patient(name)
    if patient is None:
        return None
    if not may_manage(user, patient):
        raise InputError(f"The name “{name}” is taken, and only its owner can replace that patient. Choose another.")
    if patient.simulated != source.origin.simulated:
        raise InputError(f"Patient {patient} exists, and simulated and real data do not mix. Give another --name.")
    current = patient.dataset
    if current is None:
        return None
    if current.checksum == source.checksum:
        return current
    if not replace:
        raise InputError(
            f"Patient {patient} exists with other data or settings. Give another --name, or --replace to use "
            "this data from now on; earlier runs then leave the cohort."
        )
    return None


def import_patient(
    user: User, name: str, source: Source, *, replace: bool = False, progress: Progress = silent
) -> Dataset:
    """Store a patient's features and history. Importing the same data again only notes where its files now are.

    Args:
        user: Who imports. They own the patient, if the patient is new.
        name: The patient's name.
        source: The data, as read from the patient's folder.
        replace: Whether this data may take the place of other data under the same name.
        progress: Receives the finished share of the work.
    """
    existing = already_imported(user, name, source, replace)
    if existing:
        existing.open(sealed_too=True).relink(source)
        return existing

    patient = find_patient(name)
    earlier = patient.dataset if patient else None
    earlier_data = earlier.open(sealed_too=True) if earlier else None
    action = DataChange.Action.REPLACE if earlier else DataChange.Action.IMPORT
    dataset = Dataset(checksum=source.checksum, warnings=source.warnings)
    with storing() as folders:
        source.store(folders.assign(dataset), progress, like=earlier_data)
        with transaction.atomic():
            already_imported(user, name, source, replace)  # Another import may have taken the name meanwhile.
            dataset.patient = _patient_to_write(user, name, source.origin.simulated)
            with change_to(user, dataset.patient, action):
                dataset.save()
    return dataset


def import_outputs(user: User, results: Mapping[str, pipeline.run.Run], model: str) -> list[Run]:
    """Store another model's output, keyed by patient's name, as one run each. Either all are stored, or none."""
    model = clean_name(model, "a model")
    runs = []
    with storing() as folders, transaction.atomic():
        for name, result in results.items():
            run = Run(patient=_patient_to_write(user, name), model=model)
            run.fingerprint = checksum(result.data_checksum, asdict(result.settings))
            earlier = repeated(run)
            if earlier:
                runs.append(earlier)
                continue
            with change_to(user, run.subject, DataChange.Action.IMPORT):
                result.save(folders.assign(run))
                runs.append(record(run, result))
    return runs


def add_retrain(parent: Run, label: str, model: str, result: pipeline.run.Run) -> Run:
    """Store a retrain of `parent`, whose `label` says what was changed. One that exists is not stored again."""
    run = Run(
        patient=parent.patient,
        dataset=parent.dataset,
        model=model,
        parent=parent,
        variant=label[: Run.MAX_VARIANT_LENGTH],
        fingerprint=checksum(parent.fingerprint, label, result.versions),
    )
    earlier = repeated(run)
    if earlier:
        return earlier
    with storing() as folders:
        result.save(folders.assign(run))
        return record(run, result)


def repeated(run: Run) -> Run | None:
    """Return the stored run that an unsaved one would only repeat, if there is one.

    Only the latest run of the same model and variant counts, because that is the one that the cohort shows.
    """
    alike = run.subject.runs.filter(model=run.model, parent=run.parent, variant=run.variant)
    latest = alike.order_by("pk").last()
    if latest and latest.fingerprint == run.fingerprint:
        return latest
    return None


def record(run: Run, result: pipeline.run.Run) -> Run:
    """Score a result that is already in the run's folder, and save the run's row."""
    run.whole_score = score_run(result).to_json()
    run.save()
    return run
