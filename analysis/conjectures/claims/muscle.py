"""The retrains of Pinto et al. 2023: can one family of features alone do what the model did?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, largest, significant
from analysis.conjectures.material import Material
from analysis.conjectures.paired import WORSE_OR_AS_GOOD, chance_p, difference, more_seizures, separation
from pipeline.errors import InputError
from pipeline.features.catalogue import Column

RULE = f"""Given an original above chance: refuted if absolute delta and theta power alone are above chance too, and
supported if beta or gamma power is and those slow bands are clearly worse than it. {WORSE_OR_AS_GOOD}"""
BANDS = ("delta", "theta", "alpha", "beta", "gamma")
_MEASURE = "Gain in separation of the better fast band over the slow bands"


@dataclass(frozen=True)
class Family:
    key: str
    label: str
    columns: tuple[str, ...]


def families(columns: Sequence[str]) -> list[Family]:
    """Those of the seven families that `columns` has.

    A band is its absolute power, because muscle noise moves every relative power. Only a table
    without it gets the relative power, under that name.
    """
    choices = {b: [(f"{b} power", f"power_{b}"), (f"relative {b} power", f"relative_{b}")] for b in BANDS}
    choices |= {"total": [("total power", "total_power")], "variance": [("variance", "activity")]}
    features = {name: Column.parse(name).feature for name in columns}
    found = []
    for key, options in choices.items():
        for label, stem in options:
            members = tuple(n for n, f in features.items() if f.family != "own" and f.name.startswith(stem))
            if members:
                found.append(Family(key, label, members))
                break
    if not found:
        raise InputError(
            "This patient has no band power, total power or variance to retrain on. Import the EEG, or name "
            "the table's columns like T7__power_theta."
        )
    return found


def test(material: Material, plan: Plan) -> Finding:
    found = families(material.patient.columns)
    alone = {family.key: material.retrain(f"{family.label} only", family.columns) for family in found}
    p_alone = {key: chance_p(run) for key, run in alone.items()}
    details = [
        f"{heading}: {', '.join(f.label for f in found if significant(p_alone[f.key]) == above) or 'none'}."
        for heading, above in (("Above chance alone", True), ("Not above chance", False))
    ]
    columns = [name for f in found if f.key in ("delta", "theta") and "relative" not in f.label for name in f.columns]
    slow = material.retrain("slow bands only", columns) if columns else None
    details += _without_flagged(material)
    if slow is None:
        needs = "Muscle moves every relative power, so this needs absolute delta or theta power. Import the EEG."
        return Finding(_MEASURE, needs=needs, details=details)
    original, p_slow = chance_p(material.run), chance_p(slow)
    fast = [key for key in ("beta", "gamma") if key in alone]
    gains = {key: difference(separation(alone[key]), separation(slow), plan.margin) for key in fast}
    # Either band will do, so each comparison counts twice.
    options = [largest(original, p_alone[k], g.p_above and min(g.p_above * len(fast), 1)) for k, g in gains.items()]
    best = max(gains.values(), key=lambda gain: gain.mean or 0, default=difference({}, {}, 0))
    return Finding(
        _MEASURE,
        best.mean,
        best.interval,
        p_for=None if significant(p_slow) else min((p for p in options if p is not None), default=None),
        p_against=largest(original, p_slow),
        if_supported="Only fast activity, where muscle shows, predicts these seizures; slow waves do clearly worse.",
        if_refuted="Slow waves alone, which muscle hardly touches, predict these seizures too.",
        needs=more_seizures(material.run, original),
        details=details,
    )


def _without_flagged(material: Material) -> list[str]:
    patient, model = material.patient, material.whole.model
    flags = patient.flags()
    if flags is None or model is None:
        return ["A feature table has no artefact flags, so there is no retrain without flagged windows."]
    read = {Column.parse(name).channel for name in model.features or patient.columns}
    flagged = np.asarray(flags[:, [name in read for name in patient.channels]].any(axis=1))
    try:
        run = material.retrain("without flagged windows", patient.columns, skipped=flagged)
    except InputError:
        return ["Without flagged windows, too little is left to train on."]
    return [f"Without flagged windows, it is {'' if significant(chance_p(run)) else 'not '}above chance."]
