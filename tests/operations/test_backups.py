import json
import shutil
import threading
import zipfile
from pathlib import Path

import pytest

from tests.builders import ictalens, noise, write_edf
from tests.operations.conftest import done, inside
from tests.serving import Server, Visitor

FORMAT_1 = Path(__file__).with_name("format-1")
IN_FORMAT_1 = {
    "runs": {
        "planted logistic": 2,
        "planted svm": 2,
        "planted xgboost": 2,
        "simulated cnn": 1,
        "other imported": 1,
        "segments knn": 0.967,
    },
    "quotations": ["That looks like muscle"],
    "verdicts": ["Not tested", "Inconclusive (exploratory)"],
    "audio": [104],
    "report": 200,
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A data folder with uploaded and linked EEG, a backup made while memos poured in, and one made at rest."""
    folder = tmp_path_factory.mktemp("saved")
    home, edf = folder / "home", write_edf(folder / "linked" / "a.edf", {"C3": noise(30)})
    (folder / "linked" / "seizures.csv").write_text("onset\n")
    inside(home, "fill")
    server, acknowledged, stop = Server(home).start(), [], threading.Event()
    try:
        user = Visitor(server)
        user.post(
            "import/",
            {"name": "uploaded"},
            [("upload", ("a.edf", edf.read_bytes())), ("upload", ("seizures.csv", b"onset\n"))],
        )
        user.post("import/", {"folder": edf.parent})
        user.wait_for("import/", ">linked</a>")

        def write():
            while not stop.is_set():
                acknowledged.append(
                    user.post("studies/1/memos/new/", {"text": f"Memo {len(acknowledged)}"}).status_code
                )

        writer = threading.Thread(target=write)
        writer.start()
        document = done(home, "backup", folder / "busy.zip")
        stop.set()
        writer.join()
        assert "already serving" in ictalens(home, "restore", folder / "busy.zip", "--replace").stderr
    finally:
        stop.set()
        server.kill()
    assert document["left_out"] == [str(edf)]
    assert set(acknowledged) == {200}
    done(home, "backup", folder / "rest.zip")
    return folder


def test_a_backup_under_load_is_of_one_instant(saved, tmp_path):
    done(tmp_path, "restore", saved / "busy.zip")
    found = inside(tmp_path, "everything")
    logged = [row for row in found["core.Change"] if "add_memo" in row]
    assert 5 < len(found["coding.Memo"]) == len(logged) < len(inside(saved / "home", "everything")["coding.Memo"])


def test_restore_brings_everything_back_and_work_goes_on(saved, tmp_path):
    home, before = tmp_path / "home", inside(saved / "home", "everything")
    done(home, "restore", saved / "rest.zip")
    assert inside(home, "everything") == before
    links = [
        link["path"]
        for path in home.glob("patients/*/patient.json")
        for link in json.loads(path.read_text())["origin"]["files"]
    ]
    assert sum(Path(link).is_relative_to(home / "uploads") and Path(link).exists() for link in links) == 1
    assert inside(home, "carry_on") == ["artefact", "later", "smile"]
    later = inside(home, "everything")
    assert "give --replace" in ictalens(home, "restore", saved / "rest.zip").stderr
    replaced = done(home, "restore", saved / "rest.zip", "--replace")["replaced"]
    assert inside(home, "everything") == before
    done(home, "restore", replaced, "--replace")
    assert inside(home, "everything") == later


def test_a_damaged_or_foreign_backup_changes_nothing(saved, tmp_path):
    content, before = (saved / "rest.zip").read_bytes(), inside(saved / "home", "everything")
    middle = content.index(b"windows.npz") + 100
    (tmp_path / "flipped.zip").write_bytes(content[:middle] + b"x" + content[middle + 1 :])
    (tmp_path / "short.zip").write_bytes(content[:middle])
    with zipfile.ZipFile(shutil.copy(saved / "rest.zip", tmp_path / "escaping.zip"), "a") as archive:
        archive.writestr("files/runs/../../../outside", "")
    for name in ("flipped", "short", "escaping"):
        assert "is damaged" in ictalens(saved / "home", "restore", tmp_path / f"{name}.zip", "--replace").stderr
    assert "is no backup" in ictalens(saved / "home", "backup", tmp_path / "short.zip").stderr
    assert inside(saved / "home", "everything") == before


def test_a_migration_backs_up_first_and_only_erasing_its_words_removes_that(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    shutil.unpack_archive(FORMAT_1 / "home.tar.xz", tmp_path, filter="data")
    before = inside(tmp_path, "everything")
    (backup,) = tmp_path.glob("backups/before-migration-*.zip")
    assert "database/interviews_mark.jsonl" not in zipfile.ZipFile(backup).namelist()
    done(tmp_path, "restore", backup, "--replace")
    assert inside(tmp_path, "everything")["coding.Quotation"] == before["coding.Quotation"]
    backups = sorted(path.name for path in tmp_path.glob("backups/*"))
    assert inside(tmp_path, "approve_with_nothing_ticked") == []
    assert sorted(path.name for path in tmp_path.glob("backups/*")) == backups
    assert inside(tmp_path, "withdraw_the_participant") == backups
    assert list(tmp_path.glob("backups/*")) == []


def test_newer_data_is_refused(tmp_path):
    done(tmp_path, "scores")
    assert json.loads((tmp_path / "format.json").read_text()) == {"format": 1}
    newer = "from django.db.migrations.recorder import MigrationRecorder as R; "
    newer += "R.Migration.objects.create(app='core', name='9999')"
    ictalens(tmp_path, "shell", "-c", newer)
    assert "newer Ictalens" in ictalens(tmp_path, "scores").stderr
    (tmp_path / "format.json").write_text('{"format": 2}')
    assert "format.json was written by a newer" in ictalens(tmp_path, "scores").stderr


def test_the_first_formats_data_folder_opens(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    shutil.unpack_archive(FORMAT_1 / "home.tar.xz", tmp_path, filter="data")
    assert inside(tmp_path, "opened") == IN_FORMAT_1


def test_the_first_formats_backup_opens(tmp_path):
    done(tmp_path, "restore", FORMAT_1 / "backup.zip")
    assert inside(tmp_path, "opened") == IN_FORMAT_1


def test_a_withdrawal_keeps_the_only_copy_of_another_data_folder(tmp_path):
    for name, own_words in (("theirs", "Zorbs"), ("ours", "Quokkas")):
        (tmp_path / "t.txt").write_text(f"Guest: {own_words}? I do not know, I think it depends on the patient.")
        done(tmp_path / name, "import_transcript", tmp_path / "t.txt", "--study", "S")
    done(tmp_path / "ours", "backup", tmp_path / "ours.zip")
    replaced = done(tmp_path / "theirs", "restore", tmp_path / "ours.zip", "--replace")["replaced"]
    assert inside(tmp_path / "theirs", "withdraw_the_participant") == []
    assert Path(replaced).exists()
