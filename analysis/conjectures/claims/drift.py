"""Whether Firing Power rises over days."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.shifts import dependence
from pipeline.clock import minutes

RULE = """Over at least two days, supported if a line through interictal Firing Power rises by {margin:g} or more, and
by more than under 97.5% of circular shifts. Refuted if a jackknife over blocks puts the rise below {margin:g}."""


def test(material: Material, plan: Plan) -> Finding:
    run, measure = material.run, "Rise of Firing Power over the test period"
    elapsed = run.timeline.times - run.timeline.start
    # Shifting joins the two ends, which flatters a line through slowly wandering values. So the level is halved.
    found = dependence(run, elapsed / elapsed[-1], plan.margin, tries=2) if elapsed[-1] >= minutes(48 * 60) else None
    if found is None:
        return Finding(measure, needs="In under two days, a drift cannot be told from a daily rhythm. Record longer.")
    return found.as_finding(
        measure,
        "Between seizures, Firing Power climbs as the days go by.",
        "Between seizures, Firing Power climbs little or not at all.",
        "Firing Power wanders too much to tell. Twice as many days may settle it.",
    )
