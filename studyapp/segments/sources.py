"""Finding the segments that the arguments of the `classify` command name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.segments.bonn import holds_bonn
from pipeline.segments.settings import SegmentSettings
from studyapp.core.accounts import importer
from studyapp.core.names import find_named
from studyapp.runs.actions import named_patient
from studyapp.runs.models import Patient, SegmentSet
from studyapp.segments import actions


def find_segments(
    sources: Sequence[str], options: dict[str, Any], wanted: Sequence[SegmentSettings], progress: Progress
) -> SegmentSet:
    """Return the stored segments that the sources name, after reading or cutting them if they are new.

    Args:
        sources: The names of several patients, or one of these, which are tried in this order: the path of a table
            or of the Bonn data, a patient's name or folder, and the name of stored segments.
        options: The command's `name`, `label`, `group` and `seizure`.
        wanted: The classifiers that are to follow.
        progress: Receives the finished share of the work.

    Raises:
        InputError: If the sources name nothing, or one of the classifiers is impossible. Nothing is stored then.
    """
    user = importer()
    name = options["name"]
    if len(sources) > 1:
        patients = [named_patient(source) for source in sources]
        return actions.cut_segments(user, patients, name, progress, wanted)

    (source,) = sources
    path = Path(source)
    if path.is_file() or (path.is_dir() and holds_bonn(path)):
        return actions.import_segments(user, path, name, options["label"], options["group"], options["seizure"], wanted)

    # Any other folder is taken for a patient's, which has the patient's name.
    patient_name = path.resolve().name if path.is_dir() else source
    patient = find_named(Patient.objects.all(), patient_name)
    if patient:
        return actions.cut_segments(user, [patient], name, progress, wanted)

    stored = find_named(SegmentSet.objects.all(), source)
    if stored:
        actions.check_possible(stored.open(), wanted)
        return stored
    raise InputError(
        f"{path} is no labelled table, Bonn folder or zip, nor the name of a patient or of stored segments. "
        "Check the path, or import the patient first."
    )
