"""Files that were sent through the browser. EEG is kept without the patient's identity; the rest is not kept."""

import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from pipeline.errors import InputError
from pipeline.recordings.corpus import is_eeg_file
from pipeline.recordings.edf_file import EdfFile
from pipeline.storage import new_folder
from studyapp.runs.models import Import, SegmentImport


def receive(files: Sequence[UploadedFile]) -> Path:
    parent = settings.HOME / "uploads"
    parent.mkdir(mode=0o700, exist_ok=True)
    folder = parent / uuid.uuid4().hex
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
                    raise without_folder(error, draft) from None
    return folder


def without_folder(error: InputError, folder: Path) -> InputError:
    """The same message, in terms of the files that the user chose."""
    return InputError(str(error).replace(str(folder / "_")[:-1], "").replace(str(folder), "The upload"))


def keep_only_eeg(folder: Path) -> None:
    """Tables may have columns, such as names, that the import left out."""
    for path in list(folder.iterdir()):
        if not is_eeg_file(path):
            path.unlink()
    if not any(folder.iterdir()):
        folder.rmdir()


def tidy() -> None:
    """Finish with the uploads of jobs that a crash ended. EEG stays, since a patient may have come of it already."""
    for model in (Import, SegmentImport):
        for path in map(
            Path, model.objects.filter(uploaded=True).exclude(job__state="waiting").values_list("path", flat=True)
        ):
            folder = path if model is Import else path.parent
            if folder.parent == settings.HOME / "uploads" and folder.is_dir():
                keep_only_eeg(folder)
