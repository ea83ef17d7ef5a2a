"""Input past a stated limit is refused by the real command, quickly and in little memory."""

import gzip
import io
import os
import subprocess
import zipfile

import docx
import pyarrow as pa
import pytest
import requests
import xlsxwriter
from pyarrow import parquet

from tests.builders import command_line
from tests.conftest import unavailable
from tests.serving import Server

MOST_CPU_SECONDS, MOST_BYTES = 20, 2**30
MEGABYTE = 2**20


def zipped(path, name, start, piece, times, base=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for other in base.namelist() if base else ():
            if other != name:
                archive.writestr(other, base.read(other))
        with archive.open(name, "w") as file:
            for part in (start, *[piece] * times):
                file.write(part)


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "y"])
        sheet.write("XFD1048576", 1)


def word(path):
    docx.Document().save(file := io.BytesIO())
    zipped(path, "word/document.xml", b"<a>", b"<p/>" * MEGABYTE, 10, zipfile.ZipFile(file))


def sparse(path):
    with path.open("wb") as file:
        file.truncate(5 * 2**30)


def gzipped(piece, times):
    return lambda path: path.write_bytes(gzip.compress(b"a,y\n") + gzip.compress(piece * MEGABYTE) * times)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
TRANSCRIPT = ("import_transcript", "--study", "S")
CASES = {
    "rows.csv.gz": (("classify",), gzipped(b"1,0\n", 900), "20,000,000 rows"),
    "line.csv.gz": (("classify",), gzipped(b"1111", 900), "a row of more than 8 MB"),
    "large.csv": (("classify",), sparse, "more than 4 GB"),
    "wide.csv": (("classify",), lambda path: path.write_text("y" + ",a" * 1_000_000 + "\n"), "50,000 columns"),
    "rows.parquet": (
        ("classify",),
        lambda path: parquet.write_table(pa.table({"y": pa.nulls(30_000_000)}), path),
        "rows",
    ),
    "far.xlsx": (("classify",), far_cell, "stray cells"),
    "bomb.xlsx": (("classify",), lambda path: zipped(path, "a.xml", b"", bytes(MEGABYTE), 1030), "more than 1 GB"),
    "bonn.zip": (("classify",), lambda path: zipped(path, "Z001.txt", b"", b"1\n" * MEGABYTE, 50), "over 200 kB"),
    "bomb.qdpx": (("import_qdpx",), lambda path: zipped(path, "p.qde", b"", bytes(MEGABYTE), 510), "500 MB"),
    "tags.qdpx": (
        ("import_qdpx",),
        lambda path: zipped(path, "p.qde", b"<Project>", b"<a/>" * MEGABYTE, 30),
        "XML tags",
    ),
    "entities.qdc": (
        ("import_qdpx",),
        lambda path: path.write_text(f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><CodeBook>&e9;</CodeBook>'),
        "EntitiesForbidden",
    ),
    "deep.qdc": (
        ("import_qdpx",),
        lambda path: path.write_text(f"<CodeBook><Codes>{'<Code>' * 100_000}{'</Code>' * 100_000}</Codes></CodeBook>"),
        "50 levels",
    ),
    "tags.docx": (TRANSCRIPT, word, "XML tags"),
    "large.txt": (TRANSCRIPT, sparse, "larger than 50 MB"),
    "turns.txt": (TRANSCRIPT, lambda path: path.write_text("A: b\n\n" * 120_000), "100,000 turns"),
    "deep.json": (TRANSCRIPT, lambda path: path.write_text("[" * 1_000_000), "not Whisper's JSON"),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.mark.parametrize("name", CASES)
def test_refusal(name, home, tmp_path):
    if os.name != "posix":
        unavailable("capping a process needs POSIX")
    arguments, write, message = CASES[name]
    write(tmp_path / name)
    line = command_line(home, *arguments, tmp_path / name)
    line["env"]["OPENBLAS_NUM_THREADS"] = "1"  # Or each core reserves memory of its own.
    line["args"] = [
        "sh",
        "-c",
        f'ulimit -t {MOST_CPU_SECONDS}; ulimit -d {MOST_BYTES // 1024}; "$@"',
        "sh",
        *line["args"],
    ]
    result = subprocess.run(**line, capture_output=True)
    assert (result.returncode, message in result.stderr, name in result.stderr) == (1, True, True), result.stderr
    (tmp_path / name).unlink()


def test_an_upload_is_refused_by_its_stated_size(home):
    server, session = Server(home).start(), requests.Session()
    try:
        request = requests.Request("POST", f"{server.address}import/").prepare()
        request.headers["Content-Length"] = str(21 * 2**30)
        assert session.send(request, timeout=20, proxies={}).status_code == 413
    finally:
        server.kill()
