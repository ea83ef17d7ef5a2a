"""Reading and checking one patient's folder, before anything is computed or stored."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipeline.clock import Time, iso, plain, seconds
from pipeline.errors import InputError
from pipeline.features.store import Checkpoint, Piece
from pipeline.origin import Origin, OriginKind
from pipeline.patient import Source
from pipeline.recordings import corpus, history, layouts, unrecorded
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.eeg import open_eeg
from pipeline.recordings.layouts.placement import given_starts, header_start, place_files, place_seizures
from pipeline.recordings.window_tables import read_feature_table
from pipeline.settings import FeatureSettings, Settings
from pipeline.tables import DateOrder, find_table
from pipeline.timeline import Seizure, Span, Timeline


@dataclass(frozen=True)
class Hints:
    """What the files do not say."""

    channels: Collection[str] = ()
    """Use only these."""
    unit: str = ""
    """Of channels whose header has no unit of voltage."""
    date_order: DateOrder | None = None
    keep_unrecorded: bool = False
    """Accept seizures outside every recording, rather than take them for a slip."""
    seizures: Path | None = None
    recordings: Path | None = None
    """These two tables may lie elsewhere, for a folder that cannot be written to."""


def read_patient(path: Path, settings: FeatureSettings | None = None, hints: Hints | None = None) -> Source:
    """Read a folder of EDF or BDF files in any known layout, one such file, or a `features` table."""
    hints = hints or Hints()
    if path.is_file() and corpus.is_eeg_file(path):
        folder, eeg_paths, features = path.parent, [path], None
        others = sorted(other for other in folder.iterdir() if other.is_file())
    else:
        folder, others = path, corpus.files_under(corpus.existing_folder(path))
        eeg_paths, features = list(filter(corpus.is_eeg_file, others)), find_table(folder, "features")
    if eeg_paths and features:
        raise InputError(f"{folder} has both EEG files and {features.name}. Keep one or the other.")
    if not eeg_paths and not features:
        hint = "Use import_output for a model's output." if find_table(folder, "output") else "Add one or the other."
        raise InputError(f"{folder} has no EDF or BDF file and no features table. {hint}")

    listed_in = hints.seizures or find_table(folder, "seizures")
    seizures = history.read_seizures(listed_in, hints.date_order) if listed_in else None
    if features:
        source = _table_source(features, seizures, hints)
        outside = unrecorded.far_from_windows(source.timeline, Settings())
    else:
        files = [EdfFile(each) for each in eeg_paths]
        source, outside = _eeg_source(folder, files, others, seizures, settings or FeatureSettings(), hints)
    if not hints.keep_unrecorded:
        unrecorded.refuse_unrecorded(listed_in or folder, outside, source.timeline)
    source.warnings.extend(f"The seizure at {plain(s.onset)} is outside every recording." for s in outside)
    return source


def _table_source(path: Path, seizures: tuple[Seizure, ...] | None, hints: Hints) -> Source:
    if seizures is None:
        raise history.missing_seizures(path.parent)
    known = history.read_history(path.parent, seizures, hints.date_order)
    table = read_feature_table(path, hints.date_order)

    def pieces(done: Checkpoint) -> Iterator[Piece]:
        if not done.windows:
            yield Piece(table.values, np.empty((0, len(table.times)), np.uint8), Checkpoint(len(table.times)))

    origin = Origin(OriginKind.TABLE)
    return Source(
        Timeline(table.times, table.window_seconds, known), table.columns, pieces, origin, [path], table.warnings
    )


def _eeg_source(
    folder: Path,
    files: list[EdfFile],
    others: list[Path],
    seizures: tuple[Seizure, ...] | None,
    settings: FeatureSettings,
    hints: Hints,
) -> tuple[Source, list[Seizure]]:
    signals = [file for file in files if file.signals] or files
    listing = layouts.recognise(files, others, seizures_known=seizures is not None)
    given = given_starts(hints.recordings or find_table(folder, "recordings"), files, hints.date_order)
    starts, warnings = place_files(signals, listing, given)
    eeg = open_eeg(starts, settings, hints.channels, hints.unit)
    starts |= {file: given.get(file) or header_start(file) for file in files if file not in starts}
    if seizures is None:
        if listing.seizures is None:
            raise history.missing_seizures(folder)
        seizures, notes = place_seizures(listing, starts)
        warnings += notes

    known = history.read_history(folder, seizures, hints.date_order)
    known = known if known.vigilance else replace(known, vigilance=_annotated_sleep(starts))
    signals = sorted(signals, key=starts.__getitem__)
    origin = Origin(
        OriginKind.EEG,
        eeg.simulated,
        settings=settings,
        unit=hints.unit,
        channels=tuple(sorted(hints.channels)),
        starts=tuple(iso(starts[file]) for file in signals),
    )
    paths = [file.path for file in signals]
    source = Source.of_eeg(
        eeg.extraction, known, origin, files=paths, warnings=listing.warnings + warnings + eeg.warnings
    )
    return replace(source, layout=listing.layout), unrecorded.outside(seizures, eeg.extraction.recordings)


def _annotated_sleep(starts: Mapping[EdfFile, Time]) -> tuple[Span, ...]:
    """The hypnogram in EDF+ annotations. A stage without a duration lasts until the next."""
    spans = []
    for file, start in starts.items():
        stages = [a for a in file.annotations if "stage" in a.text.lower() or history.sleep_state(a.text)]
        stages = stages if any("stage" in a.text.lower() or a.duration for a in stages) else []
        for stage, following in zip(stages, [*stages[1:], None], strict=False):
            length = stage.duration or (following.onset - stage.onset if following else 30)
            if state := history.sleep_state(stage.text):
                spans.append(Span(start + seconds(stage.onset), start + seconds(stage.onset + length), state))
    return history.merged(spans)
