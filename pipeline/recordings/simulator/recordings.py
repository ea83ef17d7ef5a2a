"""A simulated patient's recordings generate their samples from the recipe at the moment they are read."""

from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.clock import Time, seconds, to_time
from pipeline.recordings.recording import Block, sample_at
from pipeline.recordings.simulator.artefacts import Artefacts
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.schedule import make_schedule
from pipeline.recordings.simulator.signals import Channel


@dataclass(frozen=True)
class SimulatedRecording:
    """One stretch of a simulation without a gap, as a `Recording`."""

    channels: Mapping[str, Channel]
    rate: int
    start: Time
    offset: int
    """Seconds from the start of the simulation to the start of this recording."""
    seconds: int
    name: str = "the simulation"

    @property
    def rates(self) -> Mapping[str, float]:
        return dict.fromkeys(self.channels, self.rate)

    def read(self, start: float, stop: float) -> Block:
        """Return the samples in [start, stop) seconds. Each channel is generated when it is asked for."""
        first_sample = sample_at(self.offset + start, self.rate)
        stop_sample = sample_at(self.offset + stop, self.rate)
        return lambda channel: self.channels[channel].samples(first_sample, stop_sample)


def simulate_recordings(recipe: Recipe) -> list[SimulatedRecording]:
    """Return one recording for each stretch of time between the recipe's gaps."""
    schedule = make_schedule(recipe)
    artefacts = Artefacts(recipe, schedule)
    channels = {name: Channel(name, recipe, schedule, artefacts) for name in recipe.channels}
    simulation_start = to_time(recipe.start)
    return [
        SimulatedRecording(channels, recipe.rate, simulation_start + seconds(start), offset=start, seconds=end - start)
        for start, end in schedule.recorded
    ]
