"""Feature tables are written to disk a piece at a time, so that memory does not grow with their length."""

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
"""About this many values make one part, which is also the most work that an interruption loses."""
_CHECKPOINT = "checkpoint.json"


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint says how many windows an extraction has done, with each channel's filter state, to resume from."""

    windows: int = 0
    filters: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Piece:
    """A piece of a feature table is some consecutive windows, with one window in each column of its arrays."""

    values: NDArray[np.float32]
    """The features, of the shape (features, windows)."""
    flags: NDArray[np.uint8]
    """The flags, of the shape (channels, windows). An imported table has no channels here."""
    reached: Checkpoint
    """The checkpoint at the end of this piece."""


def _grouped(pieces: Iterable[Piece], least_values: int) -> Iterator[Piece]:
    """Join consecutive pieces until each has at least `least_values` values. The last may have fewer."""
    waiting: list[Piece] = []
    for piece in pieces:
        waiting.append(piece)
        if sum(part.values.size for part in waiting) >= least_values:
            yield _joined(waiting)
            waiting = []
    if waiting:
        yield _joined(waiting)


def _joined(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    values = np.concatenate([piece.values for piece in pieces], axis=1)
    flags = np.concatenate([piece.flags for piece in pieces], axis=1)
    return Piece(values, flags, pieces[-1].reached)


def reporting(pieces: Iterable[Piece], windows: int, progress: Progress) -> Iterator[Piece]:
    """Yield the same pieces, and report after each how many of all the `windows` are done."""
    for piece in pieces:
        yield piece
        progress(piece.reached.windows / windows)


def checkpoint_of(folder: Path) -> Checkpoint:
    """Return how far the table in `folder` has come. A folder without one is at the start."""
    path = folder / _CHECKPOINT
    return Checkpoint(**json.loads(path.read_text(encoding="ascii"))) if path.exists() else Checkpoint()


def write_parts(folder: Path, pieces: Iterable[Piece]) -> None:
    """Write the pieces as NumPy files named for their first window. One counts once the checkpoint is past it."""
    for part in _grouped(pieces, PART_VALUES):
        first = part.reached.windows - part.values.shape[1]
        np.save(folder / f"features-{first:010}.npy", part.values)
        np.save(folder / f"flags-{first:010}.npy", part.flags)
        with atomic(folder / _CHECKPOINT) as draft:
            draft.write_text(json.dumps(asdict(part.reached)), encoding="ascii")


def share_parts(complete: Path, folder: Path) -> None:
    """Replace the content of `folder` with a complete table's parts, as hard links where the file system has them."""
    shutil.rmtree(folder)
    folder.mkdir()
    for path in [*complete.glob("features-*.npy"), *complete.glob("flags-*.npy"), complete / _CHECKPOINT]:
        try:
            (folder / path.name).hardlink_to(path)
        except OSError:
            shutil.copyfile(path, folder / path.name)


def read_parts(folder: Path, kind: str, positions: Sequence[int], windows: range, dtype: type) -> np.ndarray:
    """Read some of a stored table.

    Args:
        folder: The folder that `write_parts` filled.
        kind: `features` or `flags`.
        positions: The positions of the wanted features or, for flags, channels.
        windows: The wanted windows, which are consecutive.
        dtype: The type of the result.

    Returns:
        An array of the shape (windows, positions), in which each column is contiguous.
    """
    table: np.ndarray = np.empty((len(positions), len(windows)), dtype=dtype)
    if not len(positions):
        return table.T
    for path in sorted(folder.glob(f"{kind}-*.npy")):
        part_start = int(path.stem.rpartition("-")[2])
        if part_start >= windows.stop:
            break
        part = np.load(path, mmap_mode="r")
        start = max(part_start, windows.start)
        stop = min(part_start + part.shape[1], windows.stop)
        if start < stop:
            in_part = slice(start - part_start, stop - part_start)
            in_table = slice(start - windows.start, stop - windows.start)
            table[:, in_table] = part[list(positions), in_part]
    return table.T


def write_parquet(path: Path, times: Times, columns: Sequence[str], pieces: Iterable[Piece]) -> None:
    """Write the pieces as one Parquet file, with `time` and then one float32 column for each feature."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([("time", pa.timestamp("us")), *((name, pa.float32()) for name in columns)])
    # Measurements neither repeat nor compress, so looking for that would only cost time.
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False, write_statistics=False) as file:
        for group in _grouped(pieces, 4 * PART_VALUES):
            rows = slice(group.reached.windows - group.values.shape[1], group.reached.windows)
            file.write_table(pa.Table.from_arrays([times[rows], *group.values], schema=schema))
