"""A run in a few sentences: the patient's seizures, and what became of the alarms."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations.drawing.figures import Section, text_figure
from pipeline.clock import plain
from pipeline.outcomes import AlarmKind
from pipeline.run import Run

SEIZURES_LISTED = 12


@dataclass(frozen=True)
class Summary:
    sections: list[Section]

    def draw(self) -> Figure:
        return text_figure(self.sections)


def explain(run: Run) -> Summary:
    history, outcomes, hours = run.timeline.history, run.outcomes, run.timeline.hours
    fates = dict.fromkeys(run.training_onsets, "used for training")
    fates |= {
        s.onset: "predicted" if hit else "missed"
        for s, hit in zip(run.periods.targets, outcomes.predicted, strict=True)
    }
    seizures = [
        ", ".join(filter(None, (plain(s.onset)[:16], s.type, history.vigilance_at(s)))) + f": {fates[s.onset]}"
        for s in history.seizures
        if s.onset in fates
    ]
    if len(seizures) > SEIZURES_LISTED:
        seizures[SEIZURES_LISTED:] = [f"and {len(seizures) - SEIZURES_LISTED} more"]
    scores = [
        f"Seizures predicted: {sum(outcomes.predicted)} of {len(outcomes.predicted)}, by an alarm "
        f"{run.settings.sph_minutes:g} to {run.settings.sph_minutes + run.sop_minutes:g} min before the onset",
        f"False alarms: {len(outcomes.of_kind(AlarmKind.FALSE))} in {hours:.0f} h of recording",
        f"Time in warning: {run.forecast.time_in_warning:.0%}",
    ]
    facts = [f"{fact}: {value}" for fact, value in history.facts.labelled().items()]
    return Summary(
        [part for part in (("The patient", facts), ("Seizures", seizures), ("The model", scores)) if part[1]]
    )
