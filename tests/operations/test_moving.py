"""EEG inside the data folder goes wherever the folder does."""

import json
import shutil

import pytest

from tests.builders import noise, write_edf, write_seizures
from tests.operations.conftest import done, shell
from tests.serving import Server, Visitor

UPLOAD = """
from pathlib import Path
from django.core.files.uploadedfile import SimpleUploadedFile
from studyapp.runs import uploads
files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in Path({folder!r}).iterdir()]
print(uploads.receive(files))
"""
OPEN_EEG = "print(len([dataset.open().eeg(verify=True) for dataset in Dataset.objects.all()]))"


def patient_folder(path, seed):
    write_edf(write_seizures(path, []) / "a.edf", {"C3": noise(30, seed)})
    return path


def linked_paths(home):
    records = [json.loads(path.read_text()) for path in home.glob("patients/*/patient.json")]
    return {link["path"] for record in records for link in record["origin"]["files"]}


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A data folder with an uploaded patient, a downloaded one, and one linked from a folder of a similar name."""
    monkeypatch.delenv("DATABASE_URL", raising=False)  # The database has to move with the folder.
    home = tmp_path / "home"
    uploaded = shell(home, UPLOAD.format(folder=str(patient_folder(tmp_path / "sent", 1))))
    done(home, "import_patient", uploaded, "--name", "uploaded")
    done(home, "import_patient", patient_folder(home / "downloads" / "corpus" / "case", 2))
    done(home, "import_patient", patient_folder(tmp_path / "downloads" / "corpus" / "case", 3), "--name", "linked")
    return home


def test_a_folder_of_version_0_2_is_moved(home, tmp_path):
    (home / "location.json").unlink(missing_ok=True)
    moved = shutil.move(home, tmp_path / "moved")
    Server(moved).start().kill()  # The server deletes the uploads that it takes for unused.
    assert shell(moved, OPEN_EEG) == "3"


def test_a_copy_uses_its_own_files_and_leaves_linked_ones(home, tmp_path):
    expected = {path.replace(str(home), str(tmp_path / "copy")) for path in linked_paths(home)}
    copy = shutil.copytree(home, tmp_path / "copy", copy_function=shutil.copy)  # This changes the files' times.
    assert shell(copy, OPEN_EEG) == "3"
    assert linked_paths(copy) == expected


def test_an_upload_that_was_waiting_is_imported_after_a_move(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    sent = patient_folder(tmp_path / "sent", 1)
    server = Server(tmp_path / "home").start()
    try:
        user = Visitor(server)
        for worker in server.workers():
            worker.suspend()
        user.post("import/", {"name": "waited"}, [("upload", (p.name, p.read_bytes())) for p in sent.iterdir()])
    finally:
        workers = server.workers()
        server.process.kill()
        for worker in workers:
            worker.kill()
        server.kill()
    server = Server(shutil.move(tmp_path / "home", tmp_path / "moved")).start()
    try:
        page = Visitor(server).wait_for("import/", ">waited</a>", "failed")
    finally:
        server.kill()
    assert ">waited</a>" in page
