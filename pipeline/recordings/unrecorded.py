"""This module finds seizures that lie outside every recording, which usually means a slip in a date."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.clock import between, minutes, plain, seconds
from pipeline.errors import InputError
from pipeline.recordings.recording import Recording, end_of
from pipeline.settings import Settings
from pipeline.timeline import Seizure, Timeline


def outside_recordings(seizures: Sequence[Seizure], recordings: Sequence[Recording]) -> list[Seizure]:
    """Return the seizures of which no moment was recorded."""
    return [seizure for seizure in seizures if not any(_overlaps(seizure, recording) for recording in recordings)]


def _overlaps(seizure: Seizure, recording: Recording) -> bool:
    return bool(recording.start <= seizure.last_moment and seizure.onset <= end_of(recording))


def far_from_windows(timeline: Timeline, settings: Settings) -> list[Seizure]:
    """Return the seizures that have no window during them, nor in the longest preictal period before them.

    Tables of windows often stop at the prediction horizon before a seizure, which is fine.
    """
    look_back = minutes(settings.sph_minutes + max(settings.sop_grid))
    one_window = seconds(timeline.window_seconds)
    far = []
    for seizure in timeline.history.seizures:
        nearby = between(timeline.times, seizure.onset - look_back, seizure.last_moment + one_window)
        if not timeline.times[nearby].size:
            far.append(seizure)
    return far


def refuse_unrecorded(listed_in: Path | str, seizures: Sequence[Seizure], timeline: Timeline) -> None:
    """Raise an `InputError` about the first of the unrecorded `seizures`, if there is one.

    Args:
        listed_in: Where the user gave the seizures, for the message.
        seizures: Those that lie outside every recording.
        timeline: The patient's windows, whose start and end the message gives.
    """
    if seizures:
        raise InputError(
            f"{listed_in}: the seizure at {plain(seizures[0].onset)} is outside every recording (they run from "
            f"{plain(timeline.start)} to {plain(timeline.end)}, gaps aside). Correct its time, or give "
            "--keep-unrecorded-seizures if it is right."
        )
