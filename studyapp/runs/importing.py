"""Importing a patient or a corpus from a path, for the command line and for jobs alike."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from explanations.overview.patient_timeline import overview
from pipeline.clock import iso
from pipeline.errors import InputError
from pipeline.origin import OriginKind
from pipeline.patient import Source
from pipeline.progress import Progress, within
from pipeline.recordings.corpus import find_patients, patient_name
from pipeline.recordings.folders import Hints, read_patient
from pipeline.settings import FeatureSettings, Settings
from studyapp.runs import actions
from studyapp.runs.models import Dataset
from studyapp.runs.options import chosen


def import_path(user: User, path: Path, options: dict[str, Any], progress: Progress) -> list[Dataset]:
    """Every patient is checked before the first is stored.

    `options` may have `name`, `replace`, and the fields of `FeatureSettings` and `Hints`.
    """
    settings, hints, replace = chosen(FeatureSettings, options), chosen(Hints, options), bool(options.get("replace"))
    folders = find_patients(path)
    if len(folders) > 1 and (options.get("name") or hints.seizures or hints.recordings):
        raise InputError(f"{path} holds {len(folders)} patients, and --name, --seizures and --recordings are for one.")
    names = [options.get("name") or patient_name(folder) for folder in folders]
    sources: list[Source | None] = []
    for name, folder in zip(names, folders, strict=True):
        progress(0)
        source = read_patient(folder, settings, hints)
        actions.already_imported(user, name, source, replace)
        # A cohort's feature tables would not fit in memory together, so they are read again.
        sources.append(None if source.origin.kind is OriginKind.TABLE and len(folders) > 1 else source)
    return [
        actions.import_patient(
            user,
            name,
            kept or read_patient(folder, settings, hints),
            replace=replace,
            progress=within(progress, n, len(names)),
        )
        for n, (name, folder, kept) in enumerate(zip(names, folders, sources, strict=True))
    ]


def summary(datasets: list[Dataset]) -> tuple[dict[str, Any], str]:
    """What was imported, as a JSON document and in words."""
    patients = [_described(dataset) for dataset in datasets]
    text = "\n".join(
        f"Imported {dataset.patient.title}, who is sealed."
        if each.get("sealed")
        else f"Imported {dataset.patient.title} ({each['layout']}). Hours: {each['hours']:.1f}. "
        f"Channels: {len(each['channels'])}. Features: {each['features']}. Seizures: {len(each['seizures'])}."
        for dataset, each in zip(datasets, patients, strict=True)
    )
    if len(patients) == 1:
        return patients[0] | {"patients": patients}, text
    warnings = [f"{each['patient']}: {warning}" for each in patients for warning in each["warnings"]]
    return {"patients": patients, "warnings": warnings}, text


def _described(dataset: Dataset) -> dict[str, Any]:
    if dataset.patient.sealed_after:
        return {"patient": dataset.patient.name, "sealed": True, "warnings": []}
    data = dataset.open()
    obstacle = overview(data.timeline, Settings()).obstacle
    return {
        "patient": dataset.patient.name,
        "simulated": dataset.patient.simulated,
        "layout": data.origin.layout,
        "hours": data.timeline.hours,
        "channels": data.channels,
        "features": len(data.columns),
        "seizures": [iso(seizure.onset) for seizure in data.timeline.history.seizures],
        "trainable": not obstacle,
        "warnings": [*dataset.warnings, obstacle] if obstacle else dataset.warnings,
    }
