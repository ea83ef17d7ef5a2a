"""Whether alarms follow logged activities or changes of medication."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.shifts import dependence, inside, remembered
from pipeline.clock import minutes
from pipeline.timeline import Span

RULE = """Supported if interictal Firing Power is {margin:g} or more higher during the events and the hour after them,
and more so than under 95% of circular shifts. Refuted if a jackknife over blocks puts that below {margin:g}."""


def test(material: Material, plan: Plan) -> Finding:
    run, measure = material.run, "Rise of Firing Power in and after the events"
    events = [event for event in run.timeline.history.events if plan.event.casefold() in event.label.casefold()]
    marked = inside(run, [Span(event.start, event.end + minutes(60)) for event in events])
    found = dependence(run, remembered(run, marked), plan.margin)
    if found is None:
        return Finding(measure, needs="No such event was logged in the interictal test time. Import an events table.")
    return found.as_finding(
        measure,
        "Firing Power rises with these events, whether or not a seizure follows.",
        "Firing Power hardly changes with these events.",
        "There are too few of these events to tell. Log twice as many, on several days.",
    )
