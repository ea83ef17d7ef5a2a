"""The real server and its workers are killed in the middle of work, and cut off from the disk."""

import re
import socket
import sys
import threading
import uuid
from contextlib import suppress

import psutil
import pytest
import requests

from tests.builders import noise, write_edf, write_seizures
from tests.conftest import unavailable
from tests.operations.conftest import done, inside
from tests.serving import Server, Visitor, until

STOPPED = "The worker stopped before this job was finished"
SOUND = b"RIFF" + bytes(range(256)) * 4000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    inside(home := tmp_path_factory.mktemp("crashes") / "home", "fill")
    running = Server(home).start()
    yield running
    running.kill()


@pytest.fixture
def user(server):
    return Visitor(server)


def crash(server, what):
    if what == "server":
        server.kill()
        server.start()
    else:
        for worker in server.workers():
            worker.kill()


@pytest.mark.parametrize("what", ["worker", "server"])
def test_an_import_fails_clearly_and_then_resumes(server, user, tmp_path, what):
    folder = write_seizures(tmp_path / f"long-{what}", [])
    signal = noise(12 * 3600, len(what) + ord(what[0]), rate=128)
    write_edf(folder / "a.edf", {f"C{n}": signal for n in range(12)}, rate=128)
    user.post("import/", {"folder": folder})
    until(lambda: list(server.home.glob("patients/.*.partial/checkpoint.json")))
    crash(server, what)
    user.wait_for("import/", f"Importing {folder.name} failed. {STOPPED}")
    assert folder.name not in user.get("").text
    user.post("import/", {"folder": folder})
    user.wait_for("import/", f">{folder.name}</a>")
    assert done(server.home, "import_patient", folder)["hours"] == 12
    assert list(server.home.glob("patients/.*.partial")) == []


@pytest.mark.parametrize("what", ["worker", "server"])
def test_training_leaves_no_half_run(server, user, what):
    before = done(server.home, "scores")["runs"]
    user.post("patients/1/", {"model": "svm"})
    user.wait_for("patients/1/", "planted: running")
    crash(server, what)
    user.wait_for("patients/1/", STOPPED)
    assert done(server.home, "scores")["runs"] == before


def test_acknowledged_codings_and_audio_survive(server, user):
    key, codes, pieces = uuid.uuid4(), [], []

    def work():
        with suppress(requests.RequestException):
            while True:
                coding = {"start": 2, "end": 6, "words": "That", "name": f"code {len(codes)}"}
                codes.append(user.post("studies/1/sources/1/codings/", coding).json()["coding"]["id"])
                piece = {"key": key, "number": len(pieces), "age": 0}
                pieces.append(
                    user.post("studies/1/interviews/1/audio/piece", piece, {"file": SOUND[:5000]}).status_code
                )

    worker = threading.Thread(target=work)
    worker.start()
    until(lambda: len(pieces) > 15)
    server.kill()
    worker.join()
    server.start()
    found = user.get("studies/1/interviews/1/coding/", headers={"Accept": "application/json"}).json()
    stored = {coding["id"] for coding in found["codings"]}
    assert set(codes) <= stored
    assert set(pieces) == {204}
    assert {code["id"] for code in found["codes"] if code["name"].startswith("code ")} <= {
        c["code"] for c in found["codings"]
    }
    heard = max((user.get(each["url"][1:]).content for each in found["recordings"]), key=len)
    assert heard.startswith(SOUND[:5000] * len(pieces))


def test_half_an_upload_of_audio_shows_nowhere(server, user):
    before, url = set(server.home.glob("audio/*")), f"{server.address}studies/1/interviews/1/audio/"
    headers = {"X-CSRFToken": user.session.cookies["ictalens_csrf"]}
    request = user.session.prepare_request(requests.Request("POST", url, headers, {"file": ("a.wav", SOUND * 8)}))
    head = f"POST {request.path_url} HTTP/1.1\r\nHost: localhost\r\n"
    head += "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", int(server.port))) as link:
        link.sendall(f"{head}\r\n".encode() + request.body[:-1000])
        (server.home / "audio" / ".as-if-it-was-being-copied.partial").write_bytes(SOUND)
        crash(server, "server")
    assert set(server.home.glob("audio/*")) == before
    assert list(server.home.glob("tmp/*.upload*")) == []
    assert user.session.send(request, allow_redirects=False).status_code == 302
    assert [path.read_bytes() for path in set(server.home.glob("audio/*")) - before] == [SOUND * 8]


@pytest.mark.parametrize("what", ["worker", "server"])
def test_an_upload_whose_import_is_killed_leaves_no_files(server, user, tmp_path, what):
    signal = noise(6 * 3600, 99 + len(what) + ord(what[0]), rate=128)
    edf = write_edf(tmp_path / "a.edf", {f"C{n}": signal for n in range(12)}, rate=128)
    files = [("upload", ("a.edf", edf.read_bytes())), ("upload", ("seizures.csv", b"onset\n"))]
    before = set(server.home.glob("patients/.*.partial"))
    user.post("import/", {"name": f"sent-{what}"}, files)
    until(lambda: set(server.home.glob("patients/.*.partial")) - before)
    assert list(server.home.glob("uploads/*/a.edf"))
    crash(server, what)
    user.wait_for("import/", f"Importing sent-{what} failed. {STOPPED}")
    until(lambda: not list(server.home.glob("uploads/*")), "the upload to be deleted", seconds=10)


def test_an_upload_that_was_killed_before_it_had_a_row_is_deleted(server):
    folder = server.home / "uploads" / uuid.uuid4().hex
    write_edf(folder / "a.edf", {"C3": noise(30)})
    crash(server, "server")
    assert not folder.exists()


def test_a_full_disk_loses_nothing_and_says_so(server, user, tmp_path):
    """A limit on the size of files makes writes fail as a full disk does, and needs no root."""
    if sys.platform != "linux":
        unavailable("limiting another process needs Linux")

    def leave_room(size):
        for process in (psutil.Process(server.process.pid), *server.workers()):
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    def memo(text):
        return user.post("studies/1/memos/new/", {"text": text})

    folder = write_seizures(tmp_path / "too-large", [])
    write_edf(folder / "a.edf", dict.fromkeys((f"C{n}" for n in range(12)), noise(12 * 3600, rate=128)), rate=128)
    until(lambda: len(server.workers()) == 2)
    audio, answers = set(server.home.glob("audio/*")), {"before": memo("Memo before")}
    leave_room(8 * 2**20)
    user.post("import/", {"folder": folder})
    page = user.wait_for("import/", "Importing too-large failed")
    assert re.search("too-large failed.*disk", page)
    assert "too-large" not in user.get("").text
    leave_room(0)
    answers["during"] = memo("Memo during")
    refusal = user.post("studies/1/interviews/1/audio/", files={"file": ("a.wav", SOUND[:9000])})
    assert refusal.status_code == 503
    assert "disk may be full" in refusal.text
    leave_room(psutil.RLIM_INFINITY)
    answers["after"] = memo("Memo after")
    crash(server, "server")
    kept = user.get("studies/1/memos/").text
    assert all(
        (f"Memo {when}" in kept) == answer.ok for when, answer in answers.items()
    )  # PostgreSQL has its own room.
    assert answers["after"].ok
    assert set(server.home.glob("audio/*")) == audio
    user.post("import/", {"folder": folder})
    user.wait_for("import/", ">too-large</a>")
