"""Seizures outside every recording, which are usually a slip in a date."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.clock import between, minutes, plain, seconds
from pipeline.errors import InputError
from pipeline.recordings.recording import Recording, end_of
from pipeline.settings import Settings
from pipeline.timeline import Seizure, Timeline


def outside(seizures: Sequence[Seizure], recordings: Sequence[Recording]) -> list[Seizure]:
    return [s for s in seizures if not any(r.start <= s.last_moment and s.onset <= end_of(r) for r in recordings)]


def far_from_windows(timeline: Timeline, settings: Settings) -> list[Seizure]:
    """Seizures with no window in or before them. Tables often stop at the horizon, which is fine."""
    reach, slack = minutes(settings.sph_minutes + max(settings.sop_grid)), seconds(timeline.window_seconds)
    return [
        seizure
        for seizure in timeline.history.seizures
        if not timeline.times[between(timeline.times, seizure.onset - reach, seizure.last_moment + slack)].size
    ]


def refuse_unrecorded(listed_in: Path | str, seizures: Sequence[Seizure], timeline: Timeline) -> None:
    if seizures:
        raise InputError(
            f"{listed_in}: the seizure at {plain(seizures[0].onset)} is outside every recording (they run from "
            f"{plain(timeline.start)} to {plain(timeline.end)}, gaps aside). Correct its time, or give "
            "--keep-unrecorded-seizures if it is right."
        )
