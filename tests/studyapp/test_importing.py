import shutil

import edfio
import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.urls import reverse

from studyapp.runs.models import Patient
from tests.builders import at, noise, write_edf, write_seizures


def folder_with_eeg(folder):
    who = edfio.Patient(code="HOSP-7731", name="Surname_Given")
    write_edf(write_seizures(folder, [at(0.005)]) / "a.edf", {"C3": noise(30)}, patient=who)
    return folder


def upload(client, folder, **values):
    files = [path.open("rb") for path in folder.iterdir()]
    response = client.post(reverse("imports"), {"upload": files, "name": "P1"} | values, follow=True)
    for file in files:
        file.close()
    return response.text


def test_a_corpus_is_checked_whole_and_then_imported_with_its_facts(command, tmp_path, admin_client):
    for name in ("a", "b"):
        folder_with_eeg(tmp_path / "corpus" / name)
    (tmp_path / "corpus" / "patients.csv").write_text("patient,focus,name\nb,left temporal,Surname\n")
    write_seizures(tmp_path / "corpus" / "b", ["soon"])
    with pytest.raises(CommandError, match=r"b.seizures\.csv, row 2"):
        command("import_patient", tmp_path / "corpus")
    assert not Patient.objects.exists()
    write_seizures(tmp_path / "corpus" / "b", [])
    imported = command("import_patient", tmp_path / "corpus")["patients"]
    assert [(each["patient"], len(each["seizures"])) for each in imported] == [("a", 1), ("b", 0)]
    page = admin_client.get(Patient.objects.get(name="b").get_absolute_url()).text
    assert ("left temporal" in page, "Surname" in page) == (True, False)


def test_importing_moved_files_relinks_them(command, tmp_path):
    command("import_patient", folder_with_eeg(tmp_path / "old" / "p"))
    shutil.move(tmp_path / "old", tmp_path / "new")
    command("import_patient", tmp_path / "new" / "p")
    (link,) = Patient.objects.get().datasets.get().open().origin.files
    assert link.path == str((tmp_path / "new" / "p" / "a.edf").resolve())


def test_an_upload_is_imported_in_the_background_and_kept_without_identity(admin_client, tmp_path, home, work):
    assert "Importing P1: waiting" in upload(admin_client, folder_with_eeg(tmp_path / "p"))
    assert not any(b"Surname" in path.read_bytes() for path in home.rglob("*.edf"))
    work()
    assert Patient.objects.get().get_absolute_url() in admin_client.get(reverse("imports")).text
    assert [path.name for path in home.glob("uploads/*/*")] == ["a.edf"]


def test_a_bad_upload_is_explained_and_not_kept(admin_client, tmp_path, home, work):
    upload(admin_client, write_seizures(folder_with_eeg(tmp_path / "p"), ["soon"]))
    work()
    assert "failed. seizures.csv, row 2" in admin_client.get(reverse("imports")).text
    (tmp_path / "p" / "a.edf").write_text("Surname")
    assert ">a.edf is not an EDF" in upload(admin_client, tmp_path / "p")
    assert not list(home.glob("uploads/*"))


def test_only_staff_import_from_the_servers_folders(client, tmp_path, work):
    folder = folder_with_eeg(tmp_path / "p")
    for staff in (False, True):
        client.force_login(User.objects.create_user(f"staff {staff}", is_staff=staff))
        client.post(reverse("imports"), {"folder": str(folder)})
        work()
        assert Patient.objects.exists() == staff
    assert (folder / "seizures.csv").exists()


def test_inspect_says_nothing_of_who_was_recorded(command, tmp_path):
    found = command("inspect", folder_with_eeg(tmp_path / "p") / "a.edf")
    assert (found["start"], found["recorded_seconds"], found["gaps"]) == ("2020-03-28T20:00:00", 30, [])
    assert (found["channels"][0]["name"], found["annotations"]) == ("C3", [])
    assert "Surname" not in str(found)
