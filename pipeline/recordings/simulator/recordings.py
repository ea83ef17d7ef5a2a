"""The recordings of a simulated patient, whose samples are generated from the recipe when they are read."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.clock import Time, seconds, to_time
from pipeline.recordings.recording import Block, sample_at
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.schedule import make_schedule
from pipeline.recordings.simulator.signals import Artefacts, Channel


@dataclass(frozen=True)
class SimulatedRecording:
    channels: Mapping[str, Channel]
    rate: int
    start: Time
    offset: int
    """Seconds from the start of the simulation."""
    seconds: int
    name: str = "the simulation"

    @property
    def rates(self) -> Mapping[str, float]:
        return dict.fromkeys(self.channels, self.rate)

    def read(self, start: float, stop: float) -> Block:
        first, last = (sample_at(self.offset + second, self.rate) for second in (start, stop))
        return lambda channel: self.channels[channel].samples(first, last)


def simulate_recordings(recipe: Recipe) -> list[SimulatedRecording]:
    """Return one recording for each stretch of time between the recipe's gaps."""
    schedule = make_schedule(recipe)
    artefacts = Artefacts(recipe, schedule)
    channels = {name: Channel(name, recipe, schedule, artefacts) for name in recipe.channels}
    first = to_time(recipe.start)
    return [
        SimulatedRecording(channels, recipe.rate, first + seconds(start), start, end - start)
        for start, end in schedule.recorded
    ]
