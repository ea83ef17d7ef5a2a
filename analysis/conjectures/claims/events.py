"""This test asks whether alarms follow logged activities or changes of medication."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.shifts import dependence, recent_share, windows_in
from pipeline.clock import minutes
from pipeline.timeline import Span

RULE = """The claim is supported if interictal Firing Power is higher by {margin:g} or more during the events and the
hour after them, and by more than it is in 95% of circular shifts. It is refuted if a jackknife over blocks of time puts
the rise below {margin:g}."""
_MEASURE = "The rise of Firing Power during and after the events"
_AFTER_EFFECT = minutes(60)


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether interictal Firing Power is higher during the plan's events and the hour after them."""
    run = material.run
    events = [event for event in run.timeline.history.events if plan.event.casefold() in event.label.casefold()]
    exposed = windows_in(run, [Span(event.start, event.end + _AFTER_EFFECT) for event in events])
    rise = dependence(run, recent_share(run, exposed), plan.margin)
    if rise is None:
        return Finding(_MEASURE, needs="No such event was logged in the interictal test time. Import an events table.")
    return rise.as_finding(
        _MEASURE,
        if_supported=f"Firing Power is {rise.effect:.2f} higher with these events, whether or not a seizure follows.",
        if_refuted="Firing Power rises little or not at all with these events.",
        needs="There are too few of these events to tell. Log twice as many, on several days.",
    )
