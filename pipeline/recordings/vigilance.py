"""This module reads when a patient was awake and asleep, from a table or from EDF+ annotations."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from pipeline.clock import Time, minutes, seconds
from pipeline.errors import InputError
from pipeline.recordings.edf_file import Annotation, EdfFile
from pipeline.recordings.timed_rows import read_spans
from pipeline.tables import DateOrder, Table, read_table
from pipeline.tables.table import column_key
from pipeline.timeline import ASLEEP, AWAKE, Span

_STATE_COLUMNS = ("state", "stage", "sleep_stage")
_USUAL_EPOCH_SECONDS = 30
_LONGEST_EPOCH_MINUTES = 5
_LEAST_SHARE_OF_REGULAR_EPOCHS = 0.9


def _states_by_label() -> dict[str, str | None]:
    """Return the state that each known label means, spelt as `column_key` spells it. Unscored time is None."""
    stages: dict[str, str | None] = {
        **dict.fromkeys(("n1", "n2", "n3", "n4", "s1", "s2", "s3", "s4", "nrem", "rem", "r"), ASLEEP),
        **dict.fromkeys(("awake", "wake", "w"), AWAKE),
        **dict.fromkeys(("?", "unscored", "movement_time"), None),
    }
    states = stages | dict.fromkeys(("asleep", "sleep", "sleeping"), ASLEEP)
    for prefix in ("stage_", "sleep_stage_"):
        states |= {prefix + stage: state for stage, state in stages.items()}
        # A number counts only after a prefix, and 0 never: it is wake to some scorers and unscored to others.
        states |= {prefix + number: ASLEEP for number in "1234"}
    return states


_STATES = _states_by_label()


def read_vigilance_table(path: Path, date_order: DateOrder | None) -> tuple[Span, ...]:
    """Read a table of states or sleep stages, and return spans labelled awake or asleep, in time order.

    The table has an `end` column, or else its rows are epochs of one length.
    """
    table = read_table(path, ["start"], date_order=date_order, text=True)
    column = next((key for key in _STATE_COLUMNS if key in table), None)
    if column is None:
        raise InputError(f"{path} has no “state” or “stage” column. Add one.")
    states = table.keywords(column, _STATES, "a known state. Write awake, asleep, or a stage such as W, N2 or REM")
    ends = table.times("end") if "end" in table else table.times("start") + _epoch_length(table)
    return _merge_touching(read_spans(table, ends, states))


def _epoch_length(table: Table) -> np.timedelta64:
    """Return the shortest step between a table's starts, and refuse the table unless nearly all are that long."""
    steps = np.diff(np.sort(table.times("start")))
    if len(steps):
        epoch = steps.min()
        regular = np.mean(steps == epoch) >= _LEAST_SHARE_OF_REGULAR_EPOCHS
        if regular and 0 < epoch / minutes(1) <= _LONGEST_EPOCH_MINUTES:
            return epoch
    raise InputError(f"{table.path} has no “end” column, and its rows are not epochs of one length. Add the ends.")


def annotated_vigilance(starts: Mapping[EdfFile, Time]) -> tuple[Span, ...]:
    """Return the hypnogram in the annotations of files that begin at `starts`, as spans labelled awake or asleep."""
    spans = []
    for file, start in starts.items():
        stages = _stage_annotations(file)
        for position, stage in enumerate(stages):
            state = _sleep_state(stage.text)
            if state:
                end = stage.onset + _stage_seconds(stages, position)
                spans.append(Span(start + seconds(stage.onset), start + seconds(end), state))
    return _merge_touching(spans)


def _stage_annotations(file: EdfFile) -> list[Annotation]:
    """Return the annotations that score sleep, unscored stages included.

    A note such as “awake” is no hypnogram by itself: at least one must say “stage” or have a duration.
    """
    stages = [note for note in file.annotations if _says_stage(note) or _sleep_state(note.text)]
    if any(_says_stage(note) or note.duration for note in stages):
        return stages
    return []


def _says_stage(annotation: Annotation) -> bool:
    return "stage" in annotation.text.lower()


def _stage_seconds(stages: Sequence[Annotation], position: int) -> float:
    """Return how long a stage lasts: for its duration, or else until the next stage, or else for one epoch."""
    stage = stages[position]
    if stage.duration:
        return stage.duration
    if position + 1 < len(stages):
        return stages[position + 1].onset - stage.onset
    return _USUAL_EPOCH_SECONDS


def _sleep_state(label: str) -> str | None:
    """Return asleep or awake for a label such as `Sleep stage 2` or `N3`, and None for any other."""
    return _STATES.get(column_key(label))


def _merge_touching(spans: Sequence[Span]) -> tuple[Span, ...]:
    """Return spans in time order, with those of one label that touch or overlap joined into one."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and merged[-1].label == span.label and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end), span.label)
        else:
            merged.append(span)
    return tuple(merged)
