"""Downloading, from a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.management import CommandError

from pipeline.recordings.download import _files_of
from tests.builders import noise, write_edf

LISTS = {
    "chbmit": (
        "chb01/chb01-summary.txt",
        "File Name: a.edf\nFile Start Time: 20:00:00\nNumber of Seizures in File: 1\n"
        "Seizure Start Time: 12 seconds\nSeizure End Time: 20 seconds\n",
    ),
    "siena": (
        "PN00/Seizures-list-PN00.txt",
        "Seizure n 1\nFile name: a.edf\nRegistration start time: 20.00.00\n"
        "Seizure start time: 20.00.12\nSeizure end time: 20.00.20\n",
    ),
}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server, first = self.server, int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.asked.append((self.path[1:], first))
        content = server.files[self.path[1:]][first:]
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(server.spoil(content) if self.path.endswith(".edf") else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    edf = write_edf(tmp_path / "a.edf", {"C3": noise(30)}).read_bytes()
    files = {name: text.encode() for name, text in LISTS.values()} | {"chb01/a.edf": edf, "PN00/a.edf": edf}
    sums = "".join(f"{hashlib.sha256(content).hexdigest()} {name}\n" for name, content in files.items())
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = files | {"SHA256SUMS.txt": f"{sums}{'0' * 64} chb01/../../escape.txt\n".encode()}
        server.asked, server.spoil, server.address = [], bytes, f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("corpus", "case"), [("chbmit", "chb01"), ("siena", "PN00")])
def test_a_case_is_fetched_once_and_imported(command, mirror, corpus, case):
    for _ in range(2):
        imported = command("download", corpus, case.lower(), "--mirror", mirror.address)
    assert (imported["patient"], imported["seizures"]) == (case, ["2020-03-28T20:00:12"])
    assert [name for name, _ in mirror.asked].count(f"{case}/a.edf") == 1


def test_a_broken_download_resumes(command, mirror):
    mirror.spoil = lambda content: content[:4000]
    with pytest.raises(CommandError, match="same command to resume"):
        command("download", "chbmit", "chb01", "--mirror", mirror.address)
    mirror.spoil = bytes
    assert command("download", "chbmit", "chb01", "--mirror", mirror.address)["seizures"]
    assert ("chb01/a.edf", 4000) in mirror.asked


def test_a_wrong_checksum_or_case_is_refused(command, mirror, home):
    mirror.spoil = lambda content: content[::-1]
    with pytest.raises(CommandError, match="does not match its published checksum"):
        command("download", "chbmit", "chb01", "--mirror", mirror.address)
    assert not list(home.rglob("*a.edf*"))
    with pytest.raises(CommandError, match=r"no case “chb99”\. It has: PN00, chb01"):
        command("download", "chbmit", "chb99", "--mirror", mirror.address)


def test_the_real_checksum_list_is_understood(real_data, mirror):
    mirror.files["SHA256SUMS.txt"] = (real_data / "chbmit" / "SHA256SUMS.txt").read_bytes()
    assert len(_files_of(mirror.address, "chb01")[1]) == 42 + 1
    assert "chb02_16+.edf" in _files_of(mirror.address, "chb02")[1]
