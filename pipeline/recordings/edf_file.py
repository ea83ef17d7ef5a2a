"""An EDF or BDF file, read a few data records at a time.

edfio decodes headers and samples. It would map a whole EDF, load a whole BDF, and accept a
truncated file with a warning, so this module finds the records itself and hands over only those
that are wanted. Nothing here exposes the header's patient or recording identification.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import edfio

from pipeline.clock import Time, seconds, to_time
from pipeline.errors import InputError

Signal = edfio.EdfSignal | edfio.BdfSignal

_RECORD_COUNT = slice(236, 244)
_ANNOTATIONS = re.compile(rb"(?:^|(?<=\0))([+-]\d+(?:\.\d*)?)(?:\x15(\d+(?:\.\d*)?))?\x14([^\0]*)")
_CLINICAL = re.compile(r"(?i)^(seizure|onset|start|end|sleep|stage|wake|awake|rem)$")
LONGEST_SECONDS = 1e9
SUFFIXES = (".edf", ".bdf")


class Annotation(NamedTuple):
    onset: float
    """Seconds after the first sample."""
    duration: float | None
    text: str


class EdfFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._read_header()
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from None
        except InputError:
            raise
        except (ValueError, ArithmeticError, UnboundLocalError):
            raise InputError(f"{path} is not an EDF or BDF file, or its header is damaged. Export it again.") from None

    def _read_header(self) -> None:
        with self.path.open("rb") as file:
            fixed = file.read(256)
            if fixed[:8].strip() not in (b"0", b"\xffBIOSEMI") or int(fixed[252:256]) < 1:
                raise ValueError
            count = int(fixed[252:256])
            self._header = fixed + file.read(256 * count)
        if len(self._header) < 256 * (count + 1):
            raise InputError(f"{self.path} is truncated inside its header. Copy or export it again.")
        self._is_bdf = fixed[0] == 0xFF
        self.record_seconds = float(fixed[244:252])
        labels = [self._header[256 + 16 * i :][:16].strip() for i in range(count)]
        sizes = [int(self._header[256 + 216 * count + 8 * i :][:8]) * (2 + self._is_bdf) for i in range(count)]
        if min(sizes) <= 0 or int(fixed[184:192]) != len(self._header) or not 0 <= self.record_seconds < 1e6:
            raise ValueError
        self._record_bytes = sum(sizes)
        self._annotation_bytes = [
            slice(sum(sizes[:i]), sum(sizes[: i + 1]))
            for i, label in enumerate(labels)
            if label in (b"EDF Annotations", b"BDF Annotations")
        ]

        present = (self.path.stat().st_size - len(self._header)) // self._record_bytes
        promised = int(fixed[_RECORD_COUNT])
        self.records = present if promised == -1 else promised  # −1: the recorder never wrote the count.
        if present < self.records or self.records < 1:
            raise InputError(
                f"{self.path} is truncated: its header promises {promised} data records, and it holds "
                f"{present}. Copy or export it again."
            )
        self.signals: Sequence[Signal] = self.decode(0, 1).signals

    def decode(self, first: int, stop: int) -> edfio.Edf | edfio.Bdf:
        """The data records from `first` up to `stop`, as a file of their own."""
        header = bytearray(self._header)
        header[_RECORD_COUNT] = str(stop - first).ljust(8).encode()
        with self.path.open("rb") as file:
            file.seek(len(header) + first * self._record_bytes)
            records = file.read((stop - first) * self._record_bytes)
        if len(records) < (stop - first) * self._record_bytes:
            raise InputError(f"{self.path} became shorter while it was being read. Try again.")
        read = edfio.read_bdf if self._is_bdf else edfio.read_edf
        return read(bytes(header) + records, header_encoding="latin-1")

    @property
    def seconds(self) -> float:
        """From the first sample to the end of the last, gaps included."""
        offset, records = self.parts[-1]
        return offset + len(records) * self.record_seconds

    @cached_property
    def start(self) -> Time | None:
        """The time of the first sample, or None if the header has no valid date and time."""
        try:
            day, month, year = map(int, re.findall(rb"\d+", self._header[168:176]))
            year += 1900 if year >= 85 else 2000  # The format's two-digit years begin with 1985.
        except ValueError:
            day = month = year = 0
        with suppress(ValueError, IndexError):  # EDF+ also gives the date in full, unless it was removed.
            date = self.decode(0, 1).recording.startdate
            day, month, year = date.day, date.month, date.year
        fraction = seconds(self._first_onset)
        try:
            hour, minute, second = map(int, re.findall(rb"\d+", self._header[176:184]))
            return to_time(datetime(year, month, day, hour, minute, second)) + fraction
        except ValueError:
            return None

    @property
    def date_is_known(self) -> bool:
        """False also for 1 January 1985, which the format uses for a date that was removed."""
        return self.start is not None and not str(self.start).startswith("1985-01-01")

    @cached_property
    def parts(self) -> list[tuple[float, range]]:
        """Each part without a gap: its seconds after the first sample, and its data records."""
        if not self._annotation_bytes or self._header[192:197] not in (b"EDF+D", b"BDF+D"):
            return [(0.0, range(self.records))]
        onsets = [onset - self._first_onset for onset in self._record_onsets(self.records)]
        firsts = [0]
        for record, onset in enumerate(onsets):
            late = onset - onsets[firsts[-1]] - (record - firsts[-1]) * self.record_seconds
            if late < -1e-3:
                raise InputError(f"{self.path}: data record {record + 1} goes back in time. Export it again.")
            if late > 1e-3:
                firsts.append(record)
        return [(onsets[first], range(first, stop)) for first, stop in pairwise([*firsts, self.records])]

    @cached_property
    def annotations(self) -> list[Annotation]:
        """In time order, with whatever the header says about the patient's identity blanked."""
        found = []
        for field in self._annotation_bytes:
            for content in self._read_field(field, self.records):
                for onset, duration, texts in _ANNOTATIONS.findall(content):
                    for text in filter(None, texts.decode(errors="replace").split("\x14")):
                        when = round(float(onset) - self._first_onset, 7)
                        found.append(Annotation(when, float(duration) if duration else None, self._blank(text)))
        if any(abs(each.onset) + (each.duration or 0) > LONGEST_SECONDS for each in found):
            raise InputError(f"{self.path} has an annotation that lies years from its start. Export it again.")
        return sorted(found, key=lambda annotation: annotation.onset)

    def _blank(self, text: str) -> str:
        """Put x for the header's identifying words, with as many bytes, so that it fits in the file."""
        field = self._header[8:88]
        for word in re.split(r"[\s_,^]+", f"{field.decode('latin-1')} {field.decode(errors='ignore')}"):
            if len(word) > 2 and not _CLINICAL.search(word):
                pattern = rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])"
                text = re.sub(pattern, lambda found: "x" * len(found[0].encode()), text)
        return text

    def remove_identity(self) -> None:
        """Overwrite who was recorded, in the header and in annotations. The start date stays."""

        def blank(found: re.Match[bytes]) -> bytes:
            if not found[3].strip(b"\x14"):
                return found[0]
            texts = self._blank(found[3].decode(errors="surrogateescape")).encode(errors="surrogateescape")
            return found[0].removesuffix(found[3]) + texts

        date = re.match(rb"Startdate \d\d-[A-Za-z]{3}-\d{4}", self._header[88:168])
        with self.path.open("r+b") as file:
            for field in self._annotation_bytes:
                for record, content in enumerate(self._read_field(field, self.records)):
                    if (blanked := _ANNOTATIONS.sub(blank, content)) != content:
                        file.seek(len(self._header) + record * self._record_bytes + field.start)
                        file.write(blanked)
            file.seek(8)
            file.write(b"X X X X".ljust(80) + ((date[0] if date else b"Startdate X") + b" X X X").ljust(80))

    @cached_property
    def _first_onset(self) -> float:
        """The fraction of a second that the header's start time cannot hold."""
        return self._record_onsets(1)[0] if self._annotation_bytes else 0.0

    def _record_onsets(self, count: int) -> list[float]:
        onsets = []
        for record, content in enumerate(self._read_field(self._annotation_bytes[0], count), 1):
            stamp = _ANNOTATIONS.match(content)
            if not stamp or abs(float(stamp[1])) > LONGEST_SECONDS:
                raise InputError(f"{self.path}: data record {record} has no time stamp. Export it again.")
            onsets.append(float(stamp[1]))
        return onsets

    def _read_field(self, field: slice, count: int) -> Iterator[bytes]:
        with self.path.open("rb", buffering=0) as file:
            for record in range(count):
                file.seek(len(self._header) + record * self._record_bytes + field.start)
                yield file.read(field.stop - field.start)
