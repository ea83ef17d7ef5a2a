"""Fetching one case of a public corpus from PhysioNet."""

import http.client
import re
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.progress import Progress, silent, within
from pipeline.storage import file_checksum

TIMEOUT_SECONDS = 60
MAX_LIST_BYTES = 2**22
MAX_FILE_BYTES = 16 * 2**30


@dataclass(frozen=True)
class Corpus:
    address: str
    mains_hz: float
    credit: str


CORPORA = {
    "chbmit": Corpus(
        "https://physionet.org/files/chbmit/1.0.0/", 60, "CHB-MIT Scalp EEG Database (Shoeb 2009), ODC-By 1.0"
    ),
    "siena": Corpus(
        "https://physionet.org/files/siena-scalp-eeg/1.0.0/", 50, "Siena Scalp EEG Database (Detti 2020), CC BY 4.0"
    ),
}


def download(address: str, case: str, into: Path, progress: Progress = silent) -> Path:
    """Fetch a case's recordings and seizure list into `into / case`, and return that folder.

    Every file is checked against the corpus's SHA-256 list. Complete files are not fetched again,
    and a partial one resumes where it stopped.
    """
    if urllib.parse.urlsplit(address).scheme not in ("http", "https"):
        raise InputError(f"{address} is not a web address. It must begin with https:// or http://.")
    address = address.rstrip("/") + "/"
    try:
        case, checksums = _files_of(address, case)
        (into / case).mkdir(parents=True, exist_ok=True)
        for done, (name, expected) in enumerate(checksums.items()):
            target = into / case / name
            if not (target.exists() and file_checksum(target) == expected):
                url = address + urllib.parse.quote(f"{case}/{name}")
                _fetch(url, target, expected, within(progress, done, len(checksums)))
    except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
        raise InputError(f"The download from {address} stopped ({error}). Run the same command to resume it.") from None
    return into / case


def _open(url: str, **headers: str) -> Any:
    return urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=TIMEOUT_SECONDS)


def _files_of(address: str, wanted: str) -> tuple[str, dict[str, str]]:
    with _open(address + "SHA256SUMS.txt") as response:
        listing = response.read(MAX_LIST_BYTES).decode(errors="replace")
    # Only plain names one folder deep match, so the list cannot point outside the download folder.
    rows = re.findall(r"(?m)^([0-9a-f]{64}) +\*?(\w[\w-]*)/(\w[\w+.-]*\.(?:edf|txt))\s*$", listing)
    cases = {case.lower(): case for _, case, _ in rows}
    if wanted.lower() not in cases:
        raise InputError(f"{address} has no case “{wanted}”. It has: {', '.join(sorted(cases.values())) or 'none'}.")
    case = cases[wanted.lower()]
    return case, dict(sorted((name, checksum) for checksum, own, name in rows if own == case))


def _fetch(url: str, target: Path, expected: str, progress: Progress) -> None:
    partial = target.with_name(f".{target.name}.partial")
    have = partial.stat().st_size if partial.exists() else 0
    try:
        response = _open(url, Range=f"bytes={have}-") if have else _open(url)
    except urllib.error.HTTPError as error:
        if error.code != 416:  # 416: nothing is left to fetch.
            raise
    else:
        with response, partial.open("ab" if response.status == 206 else "wb") as file:
            size = file.tell() + int(response.headers.get("Content-Length", 0))
            while chunk := response.read1(2**20):
                file.write(chunk)
                if file.tell() > MAX_FILE_BYTES:
                    raise InputError(f"{url} is larger than 16 GB, which no file of this corpus is. Check --mirror.")
                progress(file.tell() / max(size, file.tell()))
            if file.tell() < size:
                raise ConnectionError("the connection closed early")
    if file_checksum(partial) != expected:
        partial.unlink()
        raise InputError(f"{url} does not match its published checksum, and was discarded. Run the command again.")
    partial.replace(target)
