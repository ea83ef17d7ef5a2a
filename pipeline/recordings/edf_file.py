"""An EDF or BDF file is read here, a few data records at a time.

edfio decodes headers and samples. It would map a whole EDF, load a whole BDF, and accept a
truncated file with a warning, so this module finds the records itself and hands over only those
that are wanted. Nothing here exposes the header's patient or recording identification.

A file is a header followed by data records of one size. Each record holds the same few seconds of
every signal. In EDF+, one or more of the signals hold text instead: the record's time stamp, and
then any annotations.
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

SUFFIXES = (".edf", ".bdf")
LONGEST_SECONDS = 1e9
"""A time stamp further than this from the start (about 30 years) can only be damage."""

# The header has 256 bytes with these fields, and then 256 more for each signal.
_HEADER_BLOCK_BYTES = 256
_VERSION = slice(0, 8)
_PATIENT_ID = slice(8, 88)
_RECORDING_ID = slice(88, 168)
_START_DATE = slice(168, 176)
_START_TIME = slice(176, 184)
_HEADER_SIZE = slice(184, 192)
_CONTINUITY = slice(192, 197)
_RECORD_COUNT = slice(236, 244)
_RECORD_SECONDS = slice(244, 252)
_SIGNAL_COUNT = slice(252, 256)
_ID_FIELD_BYTES = 80

_EDF_VERSION = b"0"
_BDF_VERSION = b"\xffBIOSEMI"
_DISCONTINUOUS = (b"EDF+D", b"BDF+D")
_ANNOTATION_LABELS = (b"EDF Annotations", b"BDF Annotations")
_UNKNOWN_RECORD_COUNT = -1
_LONGEST_RECORD_SECONDS = 1e6
_TIME_STAMP_TOLERANCE_SECONDS = 1e-3

# The format calls this a time-stamped annotation list. Its texts are separated by the byte 0x14.
_ANNOTATION_LIST = re.compile(
    rb"(?:^|(?<=\0))(?P<onset>[+-]\d+(?:\.\d*)?)(?:\x15(?P<duration>\d+(?:\.\d*)?))?\x14(?P<texts>[^\0]*)"
)
# These words are never blanked, even if the patient's identification holds them.
_CLINICAL_WORD = re.compile(r"(?i)^(seizure|onset|start|end|sleep|stage|wake|awake|rem)$")


class Annotation(NamedTuple):
    """A note in an EDF+ file."""

    onset: float
    """Seconds after the first sample."""
    duration: float | None
    """Seconds, or None for a note about a moment."""
    text: str


class Part(NamedTuple):
    """A stretch of a file that has no gap in it."""

    offset: float
    """Seconds from the file's first sample to this part's."""
    records: range


class EdfFile:
    """An EDF or BDF file whose header has been read and checked. No file handle stays open.

    Attributes:
        path: Where the file is.
        records: The number of data records.
        record_seconds: The time that one data record covers.
        signals: The signals other than annotations, with the samples of the first record only.

    Raises:
        InputError: If the file is unreadable, truncated or of another format.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._header = self._read_header()
            self._is_bdf = self._header[_VERSION] == _BDF_VERSION
            self.record_seconds = self._read_record_seconds()
            self._record_bytes, self._annotation_fields = self._read_record_layout()
            self.records = self._count_records()
            self.signals: Sequence[Signal] = self.decode(0, 1).signals
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from None
        except InputError:
            raise
        except (ValueError, ArithmeticError, UnboundLocalError):  # edfio raises all three on damaged headers.
            raise InputError(f"{path} is not an EDF or BDF file, or its header is damaged. Export it again.") from None

    def _read_header(self) -> bytes:
        with self.path.open("rb") as file:
            first_block = file.read(_HEADER_BLOCK_BYTES)
            if first_block[_VERSION].strip() not in (_EDF_VERSION, _BDF_VERSION):
                raise ValueError("The version is neither EDF's nor BDF's.")
            signal_count = int(first_block[_SIGNAL_COUNT])
            if signal_count < 1:
                raise ValueError("There are no signals.")
            header = first_block + file.read(_HEADER_BLOCK_BYTES * signal_count)
        if len(header) < _HEADER_BLOCK_BYTES * (signal_count + 1):
            raise InputError(f"{self.path} is truncated inside its header. Copy or export it again.")
        if int(header[_HEADER_SIZE]) != len(header):
            raise ValueError("The header gives a wrong size for itself.")
        return header

    def _read_record_seconds(self) -> float:
        record_seconds = float(self._header[_RECORD_SECONDS])
        if not 0 <= record_seconds < _LONGEST_RECORD_SECONDS:  # It is 0 in a file of annotations alone.
            raise ValueError("The duration of a data record is impossible.")
        return record_seconds

    def _read_record_layout(self) -> tuple[int, list[slice]]:
        """Return the size of a data record in bytes, and where in a record each annotation signal lies."""
        labels = self._signal_field(offset=0, width=16)
        sample_counts = self._signal_field(offset=216, width=8)
        sample_bytes = 3 if self._is_bdf else 2
        record_bytes = 0
        annotation_fields = []
        for label, sample_count in zip(labels, sample_counts, strict=True):
            signal_bytes = int(sample_count) * sample_bytes
            if signal_bytes <= 0:
                raise ValueError("A signal has no samples.")
            if label.strip() in _ANNOTATION_LABELS:
                annotation_fields.append(slice(record_bytes, record_bytes + signal_bytes))
            record_bytes += signal_bytes
        return record_bytes, annotation_fields

    def _signal_field(self, offset: int, width: int) -> list[bytes]:
        """Return one header field of every signal.

        The header has all the signals' labels, then all their transducers, and so on. `offset` is the total width
        of one signal's earlier fields.
        """
        signal_count = int(self._header[_SIGNAL_COUNT])
        first = _HEADER_BLOCK_BYTES + offset * signal_count
        return [self._header[start : start + width] for start in range(first, first + width * signal_count, width)]

    def _count_records(self) -> int:
        """Return the number of data records, and refuse a file that holds fewer than its header promises."""
        present = (self.path.stat().st_size - len(self._header)) // self._record_bytes
        promised = int(self._header[_RECORD_COUNT])
        records = present if promised == _UNKNOWN_RECORD_COUNT else promised
        if not 1 <= records <= present:
            raise InputError(
                f"{self.path} is truncated: its header promises {promised} data records, and it holds "
                f"{present}. Copy or export it again."
            )
        return records

    def decode(self, first: int, stop: int) -> edfio.Edf | edfio.Bdf:
        """Return the data records from `first` up to `stop`, decoded by edfio as a file of their own."""
        header = bytearray(self._header)
        header[_RECORD_COUNT] = str(stop - first).ljust(8).encode()
        wanted_bytes = (stop - first) * self._record_bytes
        with self.path.open("rb") as file:
            file.seek(self._record_position(first))
            records = file.read(wanted_bytes)
        if len(records) < wanted_bytes:
            raise InputError(f"{self.path} became shorter while it was being read. Try again.")
        read = edfio.read_bdf if self._is_bdf else edfio.read_edf
        return read(bytes(header) + records, header_encoding="latin-1")

    @property
    def seconds(self) -> float:
        """The time from the first sample to the end of the last, gaps included."""
        last = self.parts[-1]
        return last.offset + len(last.records) * self.record_seconds

    @cached_property
    def start(self) -> Time | None:
        """The time of the first sample, or None if the header has no valid date and time."""
        date = self._start_date()
        fraction = seconds(self._first_time_stamp)
        if date is None:
            return None
        try:
            hour, minute, second = map(int, re.findall(rb"\d+", self._header[_START_TIME]))
            return to_time(datetime(*date, hour, minute, second)) + fraction
        except ValueError:
            return None

    def _start_date(self) -> tuple[int, int, int] | None:
        """Return the header's year, month and day, which may not be a real date, or None if it gives none."""
        with suppress(ValueError, IndexError):  # EDF+ gives the date in full, unless it was removed.
            date = self.decode(0, 1).recording.startdate
            return date.year, date.month, date.day
        try:
            day, month, short_year = map(int, re.findall(rb"\d+", self._header[_START_DATE]))
        except ValueError:
            return None
        century = 1900 if short_year >= 85 else 2000  # The format's two-digit years begin with 1985.
        return century + short_year, month, day

    @property
    def date_is_known(self) -> bool:
        """Whether the header has a start that is not on 1 January 1985, the format's mark for a removed date."""
        return self.start is not None and not str(self.start).startswith("1985-01-01")

    @cached_property
    def parts(self) -> list[Part]:
        """The stretches without a gap, in time order. Only a discontinuous EDF+ file can have more than one."""
        if not self._annotation_fields or self._header[_CONTINUITY] not in _DISCONTINUOUS:
            return [Part(0.0, range(self.records))]
        offsets = [stamp - self._first_time_stamp for stamp in self._time_stamps(self.records)]
        first_records = [0]
        for record, offset in enumerate(offsets):
            first = first_records[-1]
            gap_seconds = offset - offsets[first] - (record - first) * self.record_seconds
            if gap_seconds < -_TIME_STAMP_TOLERANCE_SECONDS:
                raise InputError(f"{self.path}: data record {record + 1} goes back in time. Export it again.")
            if gap_seconds > _TIME_STAMP_TOLERANCE_SECONDS:
                first_records.append(record)
        return [Part(offsets[first], range(first, stop)) for first, stop in pairwise([*first_records, self.records])]

    @cached_property
    def annotations(self) -> list[Annotation]:
        """The annotations in time order, with whatever the header says about the patient's identity blanked."""
        annotations: list[Annotation] = []
        for field in self._annotation_fields:
            for content in self._read_field(field, self.records):
                annotations += self._parse_annotations(content)
        if any(abs(note.onset) + (note.duration or 0) > LONGEST_SECONDS for note in annotations):
            raise InputError(f"{self.path} has an annotation that lies years from its start. Export it again.")
        return sorted(annotations, key=lambda annotation: annotation.onset)

    def _parse_annotations(self, content: bytes) -> list[Annotation]:
        """Return the annotations in one record's annotation signal. The record's time stamp has no text."""
        annotations = []
        for onset, duration, texts in _ANNOTATION_LIST.findall(content):
            for text in texts.decode(errors="replace").split("\x14"):
                if text:
                    offset = round(float(onset) - self._first_time_stamp, 7)
                    length = float(duration) if duration else None
                    annotations.append(Annotation(offset, length, self._blank_identity(text)))
        return annotations

    def remove_identity(self) -> None:
        """Overwrite who was recorded, in the file's header and annotations on disk. The start date stays."""
        date = re.match(rb"Startdate \d\d-[A-Za-z]{3}-\d{4}", self._header[_RECORDING_ID])
        # EDF+ writes X for each subfield that is not known.
        patient_id = b"X X X X"
        recording_id = (date[0] if date else b"Startdate X") + b" X X X"
        with self.path.open("r+b") as file:
            for field in self._annotation_fields:
                for record, content in enumerate(self._read_field(field, self.records)):
                    blanked = _ANNOTATION_LIST.sub(self._blank_annotation_list, content)
                    if blanked != content:
                        file.seek(self._record_position(record) + field.start)
                        file.write(blanked)
            file.seek(_PATIENT_ID.start)
            file.write(patient_id.ljust(_ID_FIELD_BYTES) + recording_id.ljust(_ID_FIELD_BYTES))

    def _blank_annotation_list(self, match: re.Match[bytes]) -> bytes:
        """Return a matched annotation list with the identity blanked in its texts, and every other byte as it was."""
        texts = match["texts"]
        if not texts.strip(b"\x14"):
            return match[0]
        blanked = self._blank_identity(texts.decode(errors="surrogateescape"))
        return match[0].removesuffix(texts) + blanked.encode(errors="surrogateescape")

    def _blank_identity(self, text: str) -> str:
        """Put x's for each word that identifies the patient, with as many bytes, so that the text fits in the file."""
        patient_id = self._header[_PATIENT_ID]
        latin_1_and_utf_8 = f"{patient_id.decode('latin-1')} {patient_id.decode(errors='ignore')}"
        for word in re.split(r"[\s_,^]+", latin_1_and_utf_8):
            if len(word) > 2 and not _CLINICAL_WORD.search(word):
                whole_word = rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])"
                text = re.sub(whole_word, lambda match: "x" * len(match[0].encode()), text)
        return text

    @cached_property
    def _first_time_stamp(self) -> float:
        """The first record's time stamp: the fraction of a second that the header's start time cannot hold."""
        return self._time_stamps(1)[0] if self._annotation_fields else 0.0

    def _time_stamps(self, count: int) -> list[float]:
        """Return when each of the first `count` data records begins, in seconds after the header's start time."""
        stamps = []
        for number, content in enumerate(self._read_field(self._annotation_fields[0], count), start=1):
            match = _ANNOTATION_LIST.match(content)
            if not match or abs(float(match["onset"])) > LONGEST_SECONDS:
                raise InputError(f"{self.path}: data record {number} has no time stamp. Export it again.")
            stamps.append(float(match["onset"]))
        return stamps

    def _read_field(self, field: slice, count: int) -> Iterator[bytes]:
        """Yield the bytes at `field` in each of the first `count` data records, and read nothing between them."""
        with self.path.open("rb", buffering=0) as file:
            for record in range(count):
                file.seek(self._record_position(record) + field.start)
                yield file.read(field.stop - field.start)

    def _record_position(self, record: int) -> int:
        return len(self._header) + record * self._record_bytes
