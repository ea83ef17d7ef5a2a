"""Feature tables as Parquet files: `time`, then one float32 column a feature."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline.clock import TIME_DTYPE, Times

GROUP_VALUES = 2**24
"""About how many values make a row group, which is the most that is held in memory while writing."""
_COLUMNS_AT_ONCE = 128


def write_features(path: Path, times: Times, columns: Sequence[str], blocks: Iterable[NDArray[np.float32]]) -> None:
    """Write consecutive `blocks`, each with one row for each of `columns`."""
    schema = pa.schema([("time", pa.timestamp("us")), *((name, pa.float32()) for name in columns)])
    written = 0
    # Measurements neither repeat nor compress, so looking for that would only cost time.
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False, write_statistics=False) as file:
        for group in _grouped(blocks):
            rows = slice(written, written + group.shape[1])
            file.write_table(pa.Table.from_arrays([times[rows], *group], schema=schema))
            written = rows.stop


def _grouped(blocks: Iterable[NDArray[np.float32]]) -> Iterator[NDArray[np.float32]]:
    waiting: list[NDArray[np.float32]] = []
    for block in blocks:
        waiting.append(block)
        if sum(piece.size for piece in waiting) >= GROUP_VALUES:
            yield np.concatenate(waiting, axis=1)
            waiting = []
    if waiting:
        yield np.concatenate(waiting, axis=1)


def read_times(path: Path) -> Times:
    with pq.ParquetFile(path) as file:
        return np.asarray(file.read(["time"])[0].to_numpy(), dtype=TIME_DTYPE)


def read_features(path: Path, columns: Sequence[str], rows: slice = slice(None)) -> NDArray[np.float32]:
    """One row a window and one column a feature, with each column contiguous."""
    with pq.ParquetFile(path) as file:
        count = len(range(file.metadata.num_rows)[rows])
        values = np.empty((count, len(columns)), dtype=np.float32, order="F")
        for first in range(0, len(columns), _COLUMNS_AT_ONCE):
            names = list(columns[first : first + _COLUMNS_AT_ONCE])
            table = file.read(names)
            for position, name in enumerate(names, first):
                values[:, position] = table[name].to_numpy()[rows]
    return values
