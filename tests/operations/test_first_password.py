"""The first password stays the same until it is replaced, and no backup gives it."""

import zipfile

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.utils.crypto import salted_hmac

from tests.builders import ictalens
from tests.operations.conftest import done, shell
from tests.serving import OWN_PASSWORD, Server, Visitor


def derived_password(key):
    """The first password that version 0.2.0 gave an installation with this key."""
    return salted_hmac("ictalens first password", "admin", key, algorithm="sha256").hexdigest()[:20]


def logs_in(server, password):
    try:
        Visitor(server, username="admin", password=password)
    except AssertionError:
        return False
    return True


@pytest.fixture
def serve():
    """Start a server on a data folder, after stopping the one before."""
    running = []

    def start(home):
        if running:
            running.pop().kill()
        running.append(Server(home).start())
        return running[0]

    yield start
    for server in running:
        server.kill()


def test_the_first_password_lasts_until_it_is_replaced_and_is_in_no_backup(serve, tmp_path):
    home = tmp_path / "home"
    password = serve(home).info["password"]
    done(home, "backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert not any(password.encode() in archive.read(name) for name in archive.namelist())
        assert derived_password(archive.read("files/secret_key")) != password
    assert "`ictalens serve` prints one" in ictalens(tmp_path / "copy", "restore", tmp_path / "backup.zip").stdout
    copy = serve(tmp_path / "copy")
    assert copy.info["password"] != password
    assert Visitor(copy).get("studies/", allow_redirects=False).status_code == 200
    server = serve(home)
    assert server.info["password"] == password
    assert server.credentials()["password"] == OWN_PASSWORD
    assert serve(home).info["password"] is None


def as_version_0_2(home, password):
    """Write an administrator into a database from before generated passwords were recorded, and back that up."""
    hashed = PBKDF2PasswordHasher().encode(password, "a salt that is long enough", iterations=1)
    code = (
        "from django.core.management import call_command; from pathlib import Path; "
        "from studyapp.core.backups.saving import back_up; "
        f"User.objects.create(username='admin', is_superuser=True, is_staff=True, password={hashed!r}); "
        f"call_command('migrate', 'core', '0002'); back_up(Path({str(home.parent / 'old.zip')!r}))"
    )
    shell(home, code)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "secret_key").write_text("a key of version 0.2.0")
    return tmp_path / "home"


def test_a_derived_password_ends_with_an_upgrade_or_a_restore(serve, home, tmp_path):
    derived = derived_password((home / "secret_key").read_text())
    as_version_0_2(home, derived)
    other = tmp_path / "other"
    done(other, "backup", tmp_path / "own.zip")  # This folder now has a key of its own.
    done(other, "restore", tmp_path / "old.zip")
    for folder in (home, other):
        server = serve(folder)
        assert not logs_in(server, derived)
        assert logs_in(server, server.info["password"])


def test_an_upgrade_leaves_a_chosen_password_alone(serve, home):
    as_version_0_2(home, OWN_PASSWORD)
    server = serve(home)
    assert server.info["password"] is None
    assert Visitor(server).get("studies/", allow_redirects=False).status_code == 200
