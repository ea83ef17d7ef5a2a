"""Files that were sent through the browser. EEG is kept without the patient's identity; the rest is not kept."""

import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from pipeline.errors import InputError
from pipeline.recordings.corpus import is_eeg_file
from pipeline.recordings.edf_file import EdfFile
from pipeline.storage import new_folder
from studyapp import home
from studyapp.core.models import Job
from studyapp.runs.models import Dataset, Import, SegmentImport

_FOLDER_NAME = re.compile("[0-9a-f]{32}")


def receive(files: Sequence[UploadedFile]) -> Path:
    """Store one upload's files in a new folder, with the identity taken out of EEG headers, and return the folder."""
    _uploads().mkdir(mode=0o700, exist_ok=True)
    folder = _uploads() / uuid.uuid4().hex
    with new_folder(folder) as draft:
        for file in files:
            path = draft / str(file.name)  # Django has reduced it to a bare name.
            if path.exists():
                raise InputError(f"Two files are called {path.name}. Upload one patient's files, each once.")
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy, 2**20)
            if is_eeg_file(path):
                try:
                    EdfFile(path).remove_identity()
                except InputError as error:
                    raise hide_folder_in_error(error, draft) from None
    return folder


def hide_folder_in_error(error: InputError, folder: Path) -> InputError:
    """Put an error's message in terms of the files that the user chose, without the folder that holds them here."""
    message = str(error).replace(f"{folder}{os.sep}", "")
    return InputError(message.replace(str(folder), "The upload"))


def keep_only_eeg(folder: Path) -> None:
    """Delete an upload's tables, which may have columns, such as names, that the import left out."""
    for path in list(folder.iterdir()):
        if not is_eeg_file(path):
            path.unlink()
    if not any(folder.iterdir()):
        folder.rmdir()


def tidy() -> None:
    """Clear up every upload that no job is waiting for. The server calls this before it takes any request."""
    waiting = set()
    for row in _uploaded_rows():
        _follow_data_folder(row)
        if row.job and row.job.state == Job.State.WAITING:
            waiting.add(_folder_of(row))
    clear_up(set(_uploads().glob("*")) - waiting)


def finish_ended(queue: str) -> None:
    """Clear up the uploads of a queue's ended jobs, which a worker that was killed has not done itself."""
    # A job that was cancelled before it started still passes through the worker, which deletes its upload then.
    ended = Job.objects.filter(queue=queue, started__isnull=False).exclude(state__in=Job.ACTIVE)
    clear_up({_folder_of(row) for row in _uploaded_rows(job__in=ended)})


def folders_named_by(datasets: Iterable[Dataset]) -> set[Path]:
    """Find the uploads that these imports of a patient read their EEG from."""
    records = b"".join(path.read_bytes() for dataset in datasets for path in dataset.folder.glob("patient.json"))
    return {folder for folder in _uploads().glob("*") if folder.name.encode() in records}


def clear_up(folders: set[Path]) -> None:
    """Keep the EEG that a patient has come of, and delete everything else in these folders."""
    folders = {folder for folder in folders if _FOLDER_NAME.fullmatch(folder.name) and folder.is_dir()}
    if not folders:
        return
    imported = {_folder_of(row) for row in Import.objects.filter(uploaded=True, patients__isnull=False)}
    # A patient is stored before the import's row names them. Their record has the folder's name, wherever it lay.
    records = b"".join(path.read_bytes() for path in home.patient_records(settings.HOME))
    for folder in folders:
        if folder in imported or folder.name.encode() in records:
            keep_only_eeg(folder)
        else:
            shutil.rmtree(folder)


def _follow_data_folder(row: Import | SegmentImport) -> None:
    """Correct the path in an upload's row, if the data folder has moved."""
    path = _folder_of(row)
    if isinstance(row, SegmentImport):
        path /= _stored_path(row).name
    if row.path != str(path):
        row.path = str(path)
        row.save(update_fields=["path"])


def _uploads() -> Path:
    return Path(settings.HOME, "uploads")


def _uploaded_rows(**conditions: object) -> Iterator[Import | SegmentImport]:
    yield from Import.objects.filter(uploaded=True, **conditions).select_related("job")
    yield from SegmentImport.objects.filter(uploaded=True, **conditions).select_related("job")


def _stored_path(row: Import | SegmentImport) -> PurePosixPath:
    """Parse a row's path, which another system may have written."""
    return PurePosixPath(row.path.replace("\\", "/"))


def _folder_of(row: Import | SegmentImport) -> Path:
    """Return where an upload lies now. An import's row names the folder, and a segment import's names its file."""
    path = _stored_path(row)
    return _uploads() / (path.parent.name if isinstance(row, SegmentImport) else path.name)
