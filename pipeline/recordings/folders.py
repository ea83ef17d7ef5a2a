"""Reading and checking a patient folder, before anything is computed or stored."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pipeline.clock import between, minutes, plain
from pipeline.errors import InputError
from pipeline.features.extraction import Extraction
from pipeline.patient import Source
from pipeline.recordings import edf
from pipeline.recordings.channels import channel_name
from pipeline.recordings.history import read_history, seizures_file
from pipeline.recordings.recording import arrange, end_of
from pipeline.recordings.window_tables import read_feature_table
from pipeline.settings import FeatureSettings, Settings
from pipeline.storage import file_checksum
from pipeline.tables import DateOrder, find_table
from pipeline.timeline import History, Seizure, Timeline


def existing_folder(path: Path) -> Path:
    if not path.is_dir():
        problem = "is a file. Give the folder that holds it" if path.exists() else "does not exist. Check the path"
        raise InputError(f"{path} {problem}.")
    return path


@dataclass(frozen=True)
class EegFiles:
    extraction: Extraction
    simulated: bool
    warnings: list[str]


def open_eeg(paths: Sequence[Path], settings: FeatureSettings, channels: Collection[str] = ()) -> EegFiles:
    """Check EDF or BDF files and put them in order, ready for their features to be computed."""
    recordings: list[edf.EdfRecording] = []
    warnings = []
    for path in paths:
        parts, notes = edf.read_edf(path, channels)
        recordings += parts
        warnings += notes
    found = {name.lower() for recording in recordings for name in recording.rates}
    if absent := [name for name in channels if channel_name(name).lower() not in found]:
        raise InputError(f"{paths[0]} has no channel called {', '.join(absent)}. Correct --channels.")
    joined, notes = arrange(recordings)
    extraction = Extraction(joined, settings)
    if not len(extraction.times):
        raise InputError(
            f"{paths[0]} has no {settings.window_seconds:g} s of EEG without a gap, so not one window. "
            "Use a longer recording."
        )
    simulated = any(recording.simulated for recording in recordings)
    return EegFiles(extraction, simulated, list(dict.fromkeys(warnings + notes)))


def read_patient(
    folder: Path,
    settings: FeatureSettings | None = None,
    *,
    channels: Collection[str] = (),
    date_order: DateOrder | None = None,
    keep_unrecorded: bool = False,
) -> Source:
    """Read a folder of EDF or BDF files, or of one `features` table, with its seizures.

    A seizure outside every recording is refused as a likely slip, unless `keep_unrecorded`.
    """
    files = sorted(
        path
        for path in existing_folder(folder).iterdir()
        if path.suffix.lower() in edf.SUFFIXES and not path.name.startswith(".")
    )
    table_file = find_table(folder, "features")
    if files and table_file:
        raise InputError(f"{folder} has both EEG files and {table_file.name}. Keep one or the other.")
    if not files and not table_file:
        hint = "Use import_output for a model's output." if find_table(folder, "output") else "Add one or the other."
        raise InputError(f"{folder} has no EDF or BDF file and no features table. {hint}")
    history = read_history(folder, date_order)

    if table_file:
        table = read_feature_table(table_file, date_order)
        timeline = Timeline(table.times, table.window_seconds, history)
        unrecorded = far_from_windows(timeline, Settings())
        origin = {"kind": "table", "simulated": False, "files": [_link(table_file)]}
        source = Source(timeline, table.columns, lambda progress: [table.values], origin, table.warnings)
    else:
        source, unrecorded = _eeg_source(files, history, settings or FeatureSettings(), channels)
    if not keep_unrecorded:
        refuse_unrecorded(folder, unrecorded, source.timeline)
    source.warnings.extend(f"The seizure at {plain(s.onset)} is outside every recording." for s in unrecorded)
    return source


def _eeg_source(
    files: Sequence[Path], history: History, settings: FeatureSettings, channels: Collection[str]
) -> tuple[Source, list[Seizure]]:
    eeg = open_eeg(files, settings, channels)
    unrecorded = [
        seizure
        for seizure in history.seizures
        if not any(r.start <= seizure.last_moment and seizure.onset <= end_of(r) for r in eeg.extraction.recordings)
    ]
    links = [_link(path) for path in files]
    origin = {"kind": "eeg", "simulated": eeg.simulated, "files": links, "settings": asdict(settings)}
    return Source.of_eeg(eeg.extraction, history, origin, eeg.warnings), unrecorded


def _link(path: Path) -> dict[str, str]:
    return {"path": str(path.resolve()), "sha256": file_checksum(path)}


def far_from_windows(timeline: Timeline, settings: Settings) -> list[Seizure]:
    """Seizures with no window in or before them. Tables often stop at the horizon, which is fine."""
    reach = minutes(settings.sph_minutes + max(settings.sop_grid))
    slack = minutes(timeline.window_seconds / 60)
    return [
        seizure
        for seizure in timeline.history.seizures
        if not timeline.times[between(timeline.times, seizure.onset - reach, seizure.last_moment + slack)].size
    ]


def refuse_unrecorded(folder: Path, seizures: Sequence[Seizure], timeline: Timeline) -> None:
    if seizures:
        raise InputError(
            f"{seizures_file(folder)}: the seizure at {plain(seizures[0].onset)} is outside every recording "
            f"(they run from {plain(timeline.start)} to {plain(timeline.end)}, gaps aside). Correct its time, "
            "or give --keep-unrecorded-seizures if it is right."
        )
