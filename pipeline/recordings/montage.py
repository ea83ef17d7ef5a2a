"""Making a patient's recordings agree on their channels."""

from collections.abc import Mapping, Sequence

from pipeline.recordings.recording import Block, Recording


class Rereferenced:
    """A recording with bipolar channels computed from its referential ones."""

    def __init__(self, recording: Recording, pairs: Mapping[str, tuple[str, str]], usual: set[str]) -> None:
        self._recording, self._pairs = recording, pairs
        self.name, self.start, self.seconds = recording.name, recording.start, recording.seconds
        self.rates = {name: rate for name, rate in recording.rates.items() if name in usual}
        self.rates |= {name: recording.rates[first] for name, (first, _) in pairs.items()}

    def read(self, start: float, stop: float) -> Block:
        block, pairs = self._recording.read(start, stop), self._pairs
        return lambda name: block(pairs[name][0]) - block(pairs[name][1]) if name in pairs else block(name)


def harmonise(recordings: Sequence[Recording]) -> tuple[list[Recording], list[str]]:
    """Where most of the time is in a bipolar montage, give the referential rest that montage too.

    Also returns warnings about channels that still differ between recordings.
    """
    total, time = sum(r.seconds for r in recordings), _seconds_by_channel(recordings)
    usual = {name for name, seconds in time.items() if seconds >= total / 2}
    result: list[Recording] = []
    for recording in recordings:
        rates, pairs = recording.rates, {}
        for name in time:
            first, _, second = name.partition("-")
            if name in usual and name not in rates and first in rates and rates[first] == rates.get(second):
                pairs[name] = first, second
        result.append(Rereferenced(recording, pairs, usual) if pairs else recording)

    warnings = []
    if changed := sum(isinstance(recording, Rereferenced) for recording in result):
        warnings.append(
            f"{changed} of the recordings are referential, and were turned into the others' bipolar montage."
        )
    if partial := [name for name, seconds in _seconds_by_channel(result).items() if seconds < total - 1e-3]:
        warnings.append(f"Not every file has {', '.join(partial)}. Their features are missing there.")
    if uneven := [name for name in time if len({r.rates[name] for r in result if name in r.rates}) > 1]:
        warnings.append(f"The sampling rate of {', '.join(uneven)} changes, and with it some of their features.")
    return result, warnings


def _seconds_by_channel(recordings: Sequence[Recording]) -> dict[str, float]:
    time: dict[str, float] = {}
    for recording in recordings:
        for name in recording.rates:
            time[name] = time.get(name, 0) + recording.seconds
    return time
