"""This test asks whether Firing Power rises over days."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.shifts import dependence
from pipeline.clock import minutes

RULE = """The test period must last at least two days. The claim is supported if a line through interictal Firing Power
rises by {margin:g} or more, and by more than it does in 97.5% of circular shifts. It is refuted if a jackknife over
blocks of time puts the rise below {margin:g}."""
_MEASURE = "The rise of Firing Power over the test period"
_SHORTEST_TEST_PERIOD = minutes(48 * 60)


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether interictal Firing Power goes with the time since the start of the test period."""
    run = material.run
    elapsed = run.timeline.times - run.timeline.start
    drift = None
    if elapsed[-1] >= _SHORTEST_TEST_PERIOD:
        # A shift joins the two ends, which flatters a line through slowly wandering values. So p is doubled.
        drift = dependence(run, elapsed / elapsed[-1], plan.margin, tries=2)
    if drift is None:
        needs = "In under two days, a drift cannot be told from a daily rhythm. Record for longer."
        return Finding(_MEASURE, needs=needs)
    return drift.as_finding(
        _MEASURE,
        if_supported=f"Between seizures, Firing Power climbs by {drift.effect:.2f} as the days go by.",
        if_refuted="Between seizures, Firing Power climbs little or not at all.",
        needs="Firing Power wanders too much to tell. Twice as many days may settle it.",
    )
