"""A restore loses no write and leaves no row without its files, and a killed backup leaves no draft."""

import json
import shutil
import subprocess
import zipfile

import pytest

from studyapp.core import locks
from tests.builders import command_line, ictalens
from tests.operations.conftest import done, inside, shell
from tests.serving import until

BACK_UP_DATABASE = "from studyapp.core.backups.saving import automatic; print(automatic('migration', files=False))"


def start(home, *arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(**command_line(home, *arguments), **pipes)


def as_version_0_2(backup, target):
    """Copy a backup without the mark of its data folder."""
    with zipfile.ZipFile(backup) as new, zipfile.ZipFile(target, "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name == "ictalens-backup.json":
                content = json.dumps({k: v for k, v in json.loads(content).items() if k != "installation"})
            old.writestr(name, content)
    return target


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("filled") / "home"
    inside(home, "fill")
    return home


@pytest.fixture
def home(tmp_path):
    """A data folder with one account, whose backup lies beside it."""
    shell(tmp_path / "home", "User.objects.create_user('first')")
    done(tmp_path / "home", "backup", tmp_path / "backup.zip")
    return tmp_path / "home"


def test_a_restore_is_refused_while_a_command_runs(home, tmp_path):
    with start(home, "shell", "-v", 0, "-c", "print('begun', flush=True); input()") as command:
        assert command.stdout.readline() == "begun\n"
        refusal = ictalens(home, "restore", tmp_path / "backup.zip", "--replace")
        command.kill()
    assert "Another Ictalens command is using" in refusal.stderr
    assert list(home.glob("backups/*")) == []
    assert done(home, "restore", tmp_path / "backup.zip", "--replace")["replaced"]


def test_a_write_during_a_restore_waits_and_is_kept(home, tmp_path):
    paused = (
        "import os, sys, django; os.environ['DJANGO_SETTINGS_MODULE'] = 'studyapp.settings'; django.setup(); "
        "from pathlib import Path; from studyapp.core.backups.restoring import restore; "
        "restore(Path(sys.argv[1]), True, lambda share: share == 0 and input('begun\\n'))"
    )
    line = command_line(home)
    line["args"][1:] = ["-c", paused, str(tmp_path / "backup.zip")]
    with subprocess.Popen(**line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as restore:
        assert restore.stdout.readline() == "begun\n"
        writer = start(home, "shell", "-c", "User.objects.create_user('second')")
        notice = writer.stderr.readline()
        restore.communicate("\n")
    writer.communicate()
    assert "Waiting for a restore" in notice
    assert restore.returncode == 0
    assert writer.returncode == 0
    assert shell(home, "print(*User.objects.order_by('pk'))") == "first second"


def test_commands_do_not_wait_for_each_other(home):
    with locks.running_command(home):
        assert ictalens(home, "scores").stderr == ""


def test_another_folders_database_is_refused(filled, home, tmp_path):
    with_runs = shell(filled, BACK_UP_DATABASE)
    before = inside(home, "everything")
    for backup in (with_runs, as_version_0_2(with_runs, tmp_path / "old.zip")):
        assert "folder that it came from" in ictalens(home, "restore", backup, "--replace").stderr
    assert inside(home, "everything") == before
    assert list(home.glob("backups/*")) == []
    without_runs = shell(home, BACK_UP_DATABASE)
    assert "folder that it came from" in ictalens(filled, "restore", without_runs, "--replace").stderr


def test_a_folders_own_database_is_restored_while_its_runs_are_there(filled, tmp_path):
    backup = shell(filled, BACK_UP_DATABASE)
    assert done(filled, "restore", as_version_0_2(backup, tmp_path / "old.zip"), "--replace")["replaced"]
    run = next(filled.glob("runs/*"))
    shutil.move(run, tmp_path / "run")
    refusal = ictalens(filled, "restore", backup, "--replace")
    shutil.move(tmp_path / "run", run)
    assert f"have been removed since, such as {run}" in refusal.stderr
    assert done(filled, "restore", backup, "--replace")["replaced"]


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_stopped_backup_leaves_no_draft(home, tmp_path, stop):
    (home / "audio").mkdir()
    with (home / "audio" / "long").open("wb") as file:
        file.truncate(2**31)
    place = tmp_path / "elsewhere"
    with start(home, "backup", place / "backup.zip") as backup:
        until(lambda: any(draft.stat().st_size for draft in place.glob(".*.partial")))
        getattr(backup, stop)()
    if stop == "kill":  # Such a process cannot clear up, so the next command does.
        done(home, "scores")
    assert list(place.iterdir()) == []
