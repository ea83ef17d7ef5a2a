"""Feature tables on disk. They are written a piece at a time, so memory does not grow with length."""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Times
from pipeline.progress import Progress
from pipeline.storage import atomic

PART_VALUES = 2**22
"""About how many values make one part, which is also the most work that an interruption loses."""
_CHECKPOINT = "checkpoint.json"


@dataclass(frozen=True)
class Checkpoint:
    """How far an extraction has come, with each channel's filter state, so that it can resume."""

    windows: int = 0
    filters: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive windows, one in each column."""

    values: NDArray[np.float32]
    """One row a feature."""
    flags: NDArray[np.uint8]
    """One row a channel; none for an imported table."""
    reached: Checkpoint


def _grouped(pieces: Iterable[Piece], values: int) -> Iterator[Piece]:
    waiting: list[Piece] = []

    def joined() -> Piece:
        if len(waiting) == 1:
            return waiting[0]
        values, flags = (np.concatenate([getattr(p, name) for p in waiting], axis=1) for name in ("values", "flags"))
        return Piece(values, flags, waiting[-1].reached)

    for piece in pieces:
        waiting.append(piece)
        if sum(each.values.size for each in waiting) >= values:
            yield joined()
            waiting = []
    if waiting:
        yield joined()


def reporting(pieces: Iterable[Piece], windows: int, progress: Progress) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        progress(piece.reached.windows / windows)


def checkpoint_of(folder: Path) -> Checkpoint:
    path = folder / _CHECKPOINT
    return Checkpoint(**json.loads(path.read_text(encoding="ascii"))) if path.exists() else Checkpoint()


def write_parts(folder: Path, pieces: Iterable[Piece]) -> None:
    """Add NumPy files, named for their first window. One counts once the checkpoint has passed it."""
    for part in _grouped(pieces, PART_VALUES):
        first = part.reached.windows - part.values.shape[1]
        np.save(folder / f"features-{first:010}.npy", part.values)
        np.save(folder / f"flags-{first:010}.npy", part.flags)
        with atomic(folder / _CHECKPOINT) as draft:
            draft.write_text(json.dumps(asdict(part.reached)), encoding="ascii")


def share_parts(complete: Path, folder: Path) -> None:
    """Give `folder` the same parts, as hard links where the file system has them."""
    shutil.rmtree(folder)
    folder.mkdir()
    for path in [*complete.glob("f*-*.npy"), complete / _CHECKPOINT]:
        try:
            (folder / path.name).hardlink_to(path)
        except OSError:
            shutil.copyfile(path, folder / path.name)


def read_parts(folder: Path, kind: str, rows: Sequence[int], windows: range, dtype: type) -> np.ndarray:
    """Some `rows` of the `features` or `flags`, as columns that are each contiguous."""
    table: np.ndarray = np.empty((len(rows), len(windows)), dtype=dtype)
    for path in sorted(folder.glob(f"{kind}-*.npy")):
        first = int(path.stem.rpartition("-")[2])
        if first < windows.stop and len(rows):
            part = np.load(path, mmap_mode="r")
            start, stop = max(first, windows.start), min(first + part.shape[1], windows.stop)
            if start < stop:
                table[:, start - windows.start : stop - windows.start] = part[list(rows), start - first : stop - first]
    return table.T


def write_parquet(path: Path, times: Times, columns: Sequence[str], pieces: Iterable[Piece]) -> None:
    """One file with `time`, then one float32 column a feature."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([("time", pa.timestamp("us")), *((name, pa.float32()) for name in columns)])
    # Measurements neither repeat nor compress, so looking for that would only cost time.
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False, write_statistics=False) as file:
        for group in _grouped(pieces, 4 * PART_VALUES):
            rows = slice(group.reached.windows - group.values.shape[1], group.reached.windows)
            file.write_table(pa.Table.from_arrays([times[rows], *group.values], schema=schema))
