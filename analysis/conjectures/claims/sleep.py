"""Whether the model follows sleep and waking rather than seizures."""

import numpy as np

from analysis.chance.surrogates import seizure_chances, tail_probability
from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, largest
from analysis.conjectures.material import Material
from analysis.conjectures.paired import chance_p
from analysis.conjectures.shifts import dependence, inside, remembered
from pipeline.clock import minutes
from pipeline.run import Run
from pipeline.timeline import ASLEEP, AWAKE, Span

RULE = """Supported if interictal Firing Power differs by {margin:g} or more between sleep and waking, or is that much
higher within half an hour of changes between them, and more so than under circular shifts (allowing for the three
tries). Refuted if neither effect reaches {margin:g} and the run is above chance with surrogates matched on state."""
_MEASURE = "Firing Power asleep less awake"
_CHANGE = "A change between sleep and waking in a preictal period"


def test(material: Material, plan: Plan) -> Finding:
    run, margin = material.run, plan.margin
    spans = [span for span in run.timeline.history.vigilance if span.label in (ASLEEP, AWAKE)]
    asleep, known = inside(run, [span for span in spans if span.label == ASLEEP]), inside(run, spans)
    changes = [b.start for a, b in zip(spans, spans[1:], strict=False) if a.label != b.label]  # noqa: RUF007
    tallies = {_CHANGE: _changes_in_preictal_time(run, changes)} if spans and run.periods.targets else {}
    share = np.where(known, remembered(run, asleep), np.nan)
    level, steps = (dependence(run, share, margin, either_way=True, sharp=s, tries=3) for s in (False, True))
    if level is None or steps is None:
        needs = "This needs both sleep and waking in the interictal test time. Import a hypnogram, or record longer."
        return Finding(_MEASURE, needs=needs, tallies=tallies)
    near = inside(run, [Span(time - minutes(30), time + minutes(30)) for time in changes])
    around = dependence(run, np.where(known, remembered(run, near), np.nan), margin, tries=3)
    hits = sum(run.outcomes.predicted)
    matched = tail_probability(seizure_chances(run, np.where(known, asleep, 2)), hits) if run.periods.targets else None
    tried = [each for each in (level, steps, around) if each]
    passing = [each.p_value for each in tried if each.p_value is not None]
    how = "high during sleep" if level.effect > 0 else "high while awake"
    if around and around.p_value is not None and around.p_value == min(passing):
        how = "high around falling asleep and waking"
    details = [f"Around changes of state, Firing Power differs by {around.effect:+.2f}."] if around else []
    details += (
        [] if matched is None else [f"With surrogates matched on state, the chance test gives p = {matched:.2g}."]
    )
    details += ["Sleep was estimated from the same EEG, not scored."] * run.timeline.history.vigilance_estimated
    return Finding(
        _MEASURE,
        level.effect,
        level.interval,
        p_for=min(passing, default=None),
        p_against=None if passing else largest(chance_p(run), matched),
        if_supported=f"Firing Power is {how}, whether or not a seizure follows.",
        if_refuted="Firing Power hardly follows sleep, and the model predicts seizures beyond what the state gives.",
        needs="These nights and seizures are too few to tell. Twice as many may settle it.",
        details=details,
        tallies=tallies,
        chance=sum(each.chance for each in tried),
    )


def _changes_in_preictal_time(run: Run, changes: list[np.datetime64]) -> list[float]:
    """Whether any test seizure has one, and the chance of that if the seizures came at any time."""
    periods, marks = run.periods, np.array(changes, dtype=run.timeline.times.dtype)
    happened = any(((marks > p.start) & (marks <= p.end)).any() for p in map(periods.preictal, periods.targets))
    return [float(happened), tail_probability(seizure_chances(run, marks=marks), 1)]
