"""Retraining with another SOP, threshold or model."""

from typing import Any

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, largest
from analysis.conjectures.material import Material
from analysis.conjectures.paired import chance_p, difference, more_seizures, skill

RULE = """Skill is, for each test seizure, 1 for a hit and 0 for a miss, less the chance of a hit. Supported if the
retrain is above chance and both a paired t-test and a sign test put its gain above {margin:g}; refuted if both put it
below."""


def test(material: Material, plan: Plan) -> Finding:
    changes: dict[str, Any] = {} if plan.threshold is None else {"threshold": plan.threshold}
    changes |= {} if plan.sop is None else {"sop_grid": (plan.sop,)}
    given = (plan.model, "{}"), (plan.sop, "SOP {:g} min"), (plan.threshold, "threshold {:g}")
    words = ", ".join(form.format(value) for value, form in given if value not in (None, ""))
    run, other = material.run, material.retrain(words, predictor=plan.model, **changes)
    gain = difference(skill(other, other.alarm), skill(run, run.alarm), plan.margin, by_sign=True)
    return Finding(
        "Gain in seizures predicted beyond chance, as a share",
        gain.mean,
        gain.interval,
        p_for=largest(chance_p(other), gain.p_above),
        p_against=gain.p_below,
        if_supported=f"With {words}, clearly more seizures are predicted beyond chance.",
        if_refuted=f"With {words}, little or nothing is gained.",
        needs=more_seizures(run),
    )
