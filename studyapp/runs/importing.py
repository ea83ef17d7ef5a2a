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
    """Import one patient, or every patient of a corpus. All of them are checked before the first is stored.

    Args:
        user: Who imports, and so owns the new patients.
        path: A patient's folder, a folder of those, or one EDF or BDF file.
        options: It may have `name`, `replace`, and the fields of `FeatureSettings` and `Hints`.
        progress: Receives the finished share of the work.
    """
    settings = chosen(FeatureSettings, options)
    hints = chosen(Hints, options)
    replace = bool(options.get("replace"))
    folders = find_patients(path)
    is_corpus = len(folders) > 1
    if is_corpus and (options.get("name") or hints.seizures or hints.recordings):
        raise InputError(f"{path} holds {len(folders)} patients, and --name, --seizures and --recordings are for one.")
    names = {folder: options.get("name") or patient_name(folder) for folder in folders}

    kept_sources: dict[Path, Source] = {}
    for folder, name in names.items():
        progress(0)
        source = read_patient(folder, settings, hints)
        actions.already_imported(user, name, source, replace)  # This raises if the name may not be used.
        # A corpus's feature tables would not fit in memory together, so they are read again below.
        if not (is_corpus and source.origin.kind is OriginKind.TABLE):
            kept_sources[folder] = source

    def store(number: int, folder: Path) -> Dataset:
        source = kept_sources.get(folder) or read_patient(folder, settings, hints)
        share_of_progress = within(progress, number, len(folders))
        return actions.import_patient(user, names[folder], source, replace=replace, progress=share_of_progress)

    return [store(number, folder) for number, folder in enumerate(folders)]


def summary(datasets: list[Dataset]) -> tuple[dict[str, Any], str]:
    """Describe what was imported, both as a command's JSON document and in words."""
    descriptions = [_describe(dataset) for dataset in datasets]
    lines = [
        _in_words(dataset.patient.title, description)
        for dataset, description in zip(datasets, descriptions, strict=True)
    ]
    text = "\n".join(lines)
    if len(descriptions) == 1:
        return descriptions[0] | {"patients": descriptions}, text
    warnings = []
    for description in descriptions:
        warnings += [f"{description['patient']}: {warning}" for warning in description["warnings"]]
    return {"patients": descriptions, "warnings": warnings}, text


def _in_words(title: str, description: dict[str, Any]) -> str:
    if description.get("sealed"):
        return f"Imported {title}, who is sealed."
    return (
        f"Imported {title} ({description['layout']}). Hours: {description['hours']:.1f}. "
        f"Channels: {len(description['channels'])}. Features: {description['features']}. "
        f"Seizures: {len(description['seizures'])}."
    )


def _describe(dataset: Dataset) -> dict[str, Any]:
    """Return one patient's part of the JSON document. Of a sealed patient it gives only the name."""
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
