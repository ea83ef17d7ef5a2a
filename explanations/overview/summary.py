"""A run in a few sentences: the patient's seizures, and what became of the alarms."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations.drawing.figures import Section, text_figure
from pipeline.clock import plain
from pipeline.outcomes import AlarmKind
from pipeline.run import Run

SEIZURES_LISTED = 12
_TO_THE_MINUTE = len("2024-01-31 14:05")


@dataclass(frozen=True)
class Summary:
    """Short lists about the patient, their seizures and the model, which are drawn as text."""

    sections: list[Section]

    def draw(self) -> Figure:
        return text_figure(self.sections)


def explain(run: Run) -> Summary:
    """Summarise a run. A section with nothing to say is left out."""
    facts = [f"{fact}: {value}" for fact, value in run.timeline.history.facts.labelled().items()]
    sections = [("The patient", facts), ("Seizures", _seizure_lines(run)), ("The model", _score_lines(run))]
    return Summary([(heading, lines) for heading, lines in sections if lines])


def _seizure_lines(run: Run) -> list[str]:
    """Return a line for each seizure that trained or tested the model, with what became of it."""
    history = run.timeline.history
    fates = dict.fromkeys(run.training_onsets, "used for training")
    for seizure, predicted in zip(run.periods.targets, run.outcomes.predicted, strict=True):
        fates[seizure.onset] = "predicted" if predicted else "missed"

    lines = []
    for seizure in history.seizures:
        if seizure.onset not in fates:
            continue
        details = [plain(seizure.onset)[:_TO_THE_MINUTE], seizure.type, history.vigilance_at(seizure)]
        description = ", ".join(detail for detail in details if detail)
        lines.append(f"{description}: {fates[seizure.onset]}")
    if len(lines) > SEIZURES_LISTED:
        return [*lines[:SEIZURES_LISTED], f"and {len(lines) - SEIZURES_LISTED} more"]
    return lines


def _score_lines(run: Run) -> list[str]:
    predicted = run.outcomes.predicted
    shortest_warning = run.settings.sph_minutes
    longest_warning = shortest_warning + run.sop_minutes
    false_alarms = len(run.outcomes.of_kind(AlarmKind.FALSE))
    alarm_noun = "alarm" if false_alarms == 1 else "alarms"
    return [
        f"It predicted {sum(predicted)} of {len(predicted)} test seizures. A seizure counts as predicted if an alarm "
        f"came {shortest_warning:g} to {longest_warning:g} min before its onset.",
        f"It raised {false_alarms} false {alarm_noun} in {run.timeline.hours:.0f} h of recording.",
        f"It kept the patient under warning for {run.forecast.time_in_warning:.0%} of the time.",
    ]
