"""This test retrains with another SOP, threshold or model."""

from typing import Any

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, p_of_all
from analysis.conjectures.material import Material
from analysis.conjectures.paired import chance_p_value, difference, skill, too_few_seizures

RULE = """Skill is measured for each test seizure: 1 for a hit and 0 for a miss, minus the chance of a hit. The claim is
supported if the retrain is above chance, and both a paired t-test and a sign test put its gain in skill above
{margin:g}. It is refuted if both put the gain below {margin:g}."""


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether the plan's settings predict more seizures beyond chance than the run's own."""
    changes: dict[str, Any] = {}
    descriptions = []
    if plan.model:
        descriptions.append(plan.model)
    if plan.sop is not None:
        changes["sop_grid"] = (plan.sop,)
        descriptions.append(f"SOP {plan.sop:g} min")
    if plan.threshold is not None:
        changes["threshold"] = plan.threshold
        descriptions.append(f"threshold {plan.threshold:g}")
    label = ", ".join(descriptions)

    run = material.run
    retrain = material.retrain(label, predictor=plan.model, **changes)
    gain = difference(skill(retrain, retrain.alarm), skill(run, run.alarm), plan.margin, by_sign=True)
    return Finding(
        "The gain in the share of seizures predicted beyond chance",
        gain.mean,
        gain.interval,
        p_for=p_of_all(chance_p_value(retrain), gain.p_above),
        p_against=gain.p_below,
        if_supported=f"Clearly more seizures are predicted beyond chance with {label}.",
        if_refuted=f"Little or nothing is gained with {label}.",
        needs=too_few_seizures(run),
    )
