"""An EDF or BDF file, read a few data records at a time.

edfio decodes headers and samples. It would map a whole EDF, load a whole BDF, and accept a
truncated file with a warning, so this module finds the records itself and hands over only those
that are wanted. Nothing here exposes the header's patient or recording identification.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path

import edfio

from pipeline.clock import Time, seconds, to_time
from pipeline.errors import InputError

Signal = edfio.EdfSignal | edfio.BdfSignal

_RECORD_COUNT = slice(236, 244)
_TIMEKEEPING = re.compile(rb"([+-]\d+(?:\.\d*)?)\x14\x14")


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

    @cached_property
    def header_start(self) -> Time:
        """The start that the header gives, to the second. Record onsets count from here."""
        day, month, year = self._header_numbers(slice(168, 176), "date")
        try:
            date = self.decode(0, 1).recording.startdate
            day, month, year = date.day, date.month, date.year
        except ValueError:  # No EDF+ date, so the two-digit year holds. Its first is 1985.
            year += 1900 if year >= 85 else 2000
        hour, minute, second = self._header_numbers(slice(176, 184), "time")
        try:
            return to_time(datetime(year, month, day, hour, minute, second))
        except ValueError:
            raise self._no_start("date or time") from None

    def _header_numbers(self, field: slice, what: str) -> list[int]:
        numbers = re.findall(rb"\d+", self._header[field])
        if len(numbers) != 3:
            raise self._no_start(what)
        return [int(number) for number in numbers]

    def _no_start(self, what: str) -> InputError:
        return InputError(f"{self.path} has no valid start {what} in its header. Export it again with one.")

    def continuous_parts(self) -> list[tuple[Time, range]]:
        """The start and the data records of each part without a gap. Only EDF+D has several."""
        if not self._annotation_bytes:
            return [(self.header_start, range(self.records))]
        discontinuous = self._header[192:197] in (b"EDF+D", b"BDF+D")
        onsets = self._record_onsets(self.records if discontinuous else 1)
        firsts = [0]
        for record, onset in enumerate(onsets):
            late = onset - onsets[firsts[-1]] - (record - firsts[-1]) * self.record_seconds
            if late < -1e-3:
                raise InputError(f"{self.path}: data record {record + 1} goes back in time. Export it again.")
            if late > 1e-3:
                firsts.append(record)
        return [
            (self.header_start + seconds(onsets[first]), range(first, stop))
            for first, stop in zip(firsts, [*firsts[1:], self.records], strict=True)
        ]

    def _record_onsets(self, count: int) -> list[float]:
        field, onsets = self._annotation_bytes[0], []
        with self.path.open("rb", buffering=0) as file:
            for record in range(count):
                file.seek(len(self._header) + record * self._record_bytes + field.start)
                stamp = _TIMEKEEPING.match(file.read(min(field.stop - field.start, 64)))
                if not stamp or abs(float(stamp[1])) > 1e9:
                    raise InputError(f"{self.path}: data record {record + 1} has no time stamp. Export it again.")
                onsets.append(float(stamp[1]))
        return onsets
