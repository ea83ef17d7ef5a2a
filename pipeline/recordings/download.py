"""This module fetches one case of a public corpus from PhysioNet."""

import http.client
import re
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from pipeline.errors import InputError
from pipeline.progress import Progress, silent, within
from pipeline.storage import file_checksum

TIMEOUT_SECONDS = 60
MAX_LIST_BYTES = 2**22
MAX_FILE_BYTES = 16 * 2**30
_CHUNK_BYTES = 2**20
# The groups are a checksum, a case and a file name. Only plain names one folder deep match, so the list cannot
# point outside the download folder.
_CHECKSUM_LINE = re.compile(r"(?m)^([0-9a-f]{64}) +\*?(\w[\w-]*)/(\w[\w+.-]*\.(?:edf|txt))\s*$")


@dataclass(frozen=True)
class Corpus:
    """A public collection of EEG, with one folder for each case."""

    address: str
    mains_hz: float
    """The frequency of the mains supply where it was recorded."""
    credit: str
    """Its name, authors and licence."""


CORPORA = {
    "chbmit": Corpus(
        address="https://physionet.org/files/chbmit/1.0.0/",
        mains_hz=60,
        credit="CHB-MIT Scalp EEG Database (Shoeb 2009), ODC-By 1.0",
    ),
    "siena": Corpus(
        address="https://physionet.org/files/siena-scalp-eeg/1.0.0/",
        mains_hz=50,
        credit="Siena Scalp EEG Database (Detti 2020), CC BY 4.0",
    ),
}


def download(address: str, case: str, into: Path, progress: Progress = silent) -> Path:
    """Fetch a case's recordings and seizure list.

    Every file is checked against the corpus's SHA-256 list. Complete files are not fetched again,
    and a partial one resumes where it stopped.

    Args:
        address: The web address of the corpus, or of a mirror of it.
        case: The case's name in any letter case, such as `chb01`.
        into: The folder in which the case gets a folder of its own.
        progress: Is told the share that is done, from 0 to 1.

    Returns:
        The case's folder.

    Raises:
        InputError: If there is no such case, the connection fails or a file does not match its checksum.
    """
    if urllib.parse.urlsplit(address).scheme not in ("http", "https"):
        raise InputError(f"{address} is not a web address. It must begin with https:// or http://.")
    address = address.rstrip("/") + "/"
    try:
        case, checksums = _files_of(address, case)
        folder = into / case
        folder.mkdir(parents=True, exist_ok=True)
        for done, (name, checksum) in enumerate(checksums.items()):
            target = folder / name
            if target.exists() and file_checksum(target) == checksum:
                continue
            url = address + urllib.parse.quote(f"{case}/{name}")
            _fetch(url, target, checksum, within(progress, done, len(checksums)))
    except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as error:
        raise InputError(f"The download from {address} stopped ({error}). Run the same command to resume it.") from None
    return folder


def _open(url: str, first_byte: int = 0) -> http.client.HTTPResponse:
    headers = {"Range": f"bytes={first_byte}-"} if first_byte else {}
    return urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=TIMEOUT_SECONDS)


def _files_of(address: str, wanted: str) -> tuple[str, dict[str, str]]:
    """Return the `wanted` case's name as the corpus spells it, and the checksum of each of its files by name."""
    with _open(address + "SHA256SUMS.txt") as response:
        listing = response.read(MAX_LIST_BYTES).decode(errors="replace")
    rows = _CHECKSUM_LINE.findall(listing)
    cases = {folder.lower(): folder for _, folder, _ in rows}
    if wanted.lower() not in cases:
        raise InputError(f"{address} has no case “{wanted}”. It has: {', '.join(sorted(cases.values())) or 'none'}.")
    case = cases[wanted.lower()]
    files = [(name, checksum) for checksum, folder, name in rows if folder == case]
    return case, dict(sorted(files))


def _fetch(url: str, target: Path, checksum: str, progress: Progress) -> None:
    """Download a file under a hidden name, and rename it to `target` once it matches `checksum`."""
    partial = target.with_name(f".{target.name}.partial")
    _complete(url, partial, progress)
    if file_checksum(partial) != checksum:
        partial.unlink()
        raise InputError(f"{url} does not match its published checksum, and was discarded. Run the command again.")
    partial.replace(target)


def _complete(url: str, partial: Path, progress: Progress) -> None:
    """Download whatever the file `partial` still lacks. A server that cannot resume sends all of it again."""
    bytes_on_disk = partial.stat().st_size if partial.exists() else 0
    try:
        response = _open(url, first_byte=bytes_on_disk)
    except urllib.error.HTTPError as error:
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # Nothing is left to fetch.
            return
        raise
    mode = "ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb"
    with response, partial.open(mode) as file:
        expected_bytes = file.tell() + int(response.headers.get("Content-Length", 0))
        while chunk := response.read1(_CHUNK_BYTES):
            file.write(chunk)
            if file.tell() > MAX_FILE_BYTES:
                raise InputError(f"{url} is larger than 16 GB, which no file of this corpus is. Check --mirror.")
            progress(file.tell() / max(expected_bytes, file.tell()))
        if file.tell() < expected_bytes:
            raise ConnectionError("the connection closed early")
