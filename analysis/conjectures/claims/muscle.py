"""This test asks whether alarms come from muscle, by retraining on one family of features at a time.

The retrains are those of Pinto et al. 2023. Muscle shows in the fast bands and hardly touches the slow ones.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding, bonferroni, p_of_all, p_of_any
from analysis.conjectures.material import Material
from analysis.conjectures.paired import (
    WORSE_OR_AS_GOOD,
    Difference,
    chance_p_value,
    difference,
    separation,
    why_inconclusive,
)
from analysis.inference import significant
from pipeline.errors import InputError
from pipeline.features.catalogue import Column

RULE = f"""The original must be above chance. The claim is then refuted if a retrain on absolute delta and theta power
alone is above chance too. It is supported if a retrain on beta or gamma power is above chance, and the one on the slow
bands is clearly worse than that. {WORSE_OR_AS_GOOD}"""
BANDS = ("delta", "theta", "alpha", "beta", "gamma")
SLOW_BANDS = ("delta", "theta")
FAST_BANDS = ("beta", "gamma")
_MEASURE = "The lead of fast activity over slow waves in separating preictal from interictal EEG"


@dataclass(frozen=True)
class Family:
    """The columns that hold one kind of feature, on all channels."""

    key: str
    """A band's name, "total" or "variance"."""
    label: str
    columns: tuple[str, ...]
    relative: bool = False
    """Whether the columns hold a band's relative power."""


def families(columns: Sequence[str]) -> list[Family]:
    """Return those of the seven families that `columns` has: five bands, the total power and the variance.

    A band is its absolute power, because muscle noise moves every relative power. Only a table
    without it gets the relative power, under that name.

    Raises:
        InputError: If the columns hold none of the families.
    """
    features = {name: Column.parse(name).feature for name in columns}
    catalogued = {name: feature.name for name, feature in features.items() if feature.family != "own"}

    def starting_with(prefix: str) -> tuple[str, ...]:
        return tuple(column for column, feature in catalogued.items() if feature.startswith(prefix))

    candidates = []
    for band in BANDS:
        if absolute := starting_with(f"power_{band}"):
            candidates.append(Family(band, f"{band} power", absolute))
        else:
            candidates.append(Family(band, f"relative {band} power", starting_with(f"relative_{band}"), relative=True))
    candidates.append(Family("total", "total power", starting_with("total_power")))
    candidates.append(Family("variance", "variance", starting_with("activity")))

    present = [family for family in candidates if family.columns]
    if not present:
        raise InputError(
            "This patient has no band power, total power or variance to retrain on. Import the EEG, or name "
            "the table's columns like T7__power_theta."
        )
    return present


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether only the fast bands, and not the slow ones, can do what the model did."""
    present = families(material.patient.columns)
    retrains = {family.key: material.retrain(f"{family.label} only", family.columns) for family in present}
    p_alone = {key: chance_p_value(run) for key, run in retrains.items()}
    slow_columns = _absolute_slow_power(present)
    slow = material.retrain("slow bands only", slow_columns) if slow_columns else None
    details = [*_describe_families(present, p_alone), _retrain_without_flagged_windows(material)]
    if slow is None:
        needs = "Muscle moves every relative power, so this test needs absolute delta or theta power. Import the EEG."
        return Finding(_MEASURE, needs=needs, details=details)

    p_original = chance_p_value(material.run)
    p_slow = chance_p_value(slow)
    fast_bands = [band for band in FAST_BANDS if band in retrains]
    leads = []
    p_by_band = []
    for band in fast_bands:
        lead = difference(separation(retrains[band]), separation(slow), plan.margin)
        p_lead = bonferroni(lead.p_above, len(fast_bands))  # Either band will do, so each is one more try.
        leads.append(lead)
        p_by_band.append(p_of_all(p_original, p_alone[band], p_lead))
    largest_lead = max(leads, key=lambda lead: lead.mean or 0, default=Difference())
    return Finding(
        _MEASURE,
        largest_lead.mean,
        largest_lead.interval,
        p_for=None if significant(p_slow) else p_of_any(*p_by_band),
        p_against=p_of_all(p_original, p_slow),
        if_supported="Only fast activity, where muscle shows, predicts these seizures. Slow waves do clearly worse.",
        if_refuted="Slow waves alone, which muscle hardly touches, predict these seizures too.",
        needs=why_inconclusive(material.run, p_original),
        details=details,
    )


def _absolute_slow_power(present: Sequence[Family]) -> list[str]:
    columns: list[str] = []
    for family in present:
        if family.key in SLOW_BANDS and not family.relative:
            columns += family.columns
    return columns


def _describe_families(present: Sequence[Family], p_alone: Mapping[str, float | None]) -> list[str]:
    """Say which families are above chance by themselves, and which are not."""
    above = [family.label for family in present if significant(p_alone[family.key])]
    others = [family.label for family in present if family.label not in above]
    if not above:
        return [f"The model is not above chance with only {_one_of(others)}."]
    sentences = [f"The model is above chance with only {_one_of(above)}."]
    if others:
        sentences.append(f"It is not above chance with only {_one_of(others)}.")
    return sentences


def _one_of(labels: Sequence[str]) -> str:
    *leading, last = labels
    return f"{', '.join(leading)} or {last}" if leading else last


def _retrain_without_flagged_windows(material: Material) -> str:
    """Retrain without the windows that have artefact on a channel that the model reads, and say how that went."""
    patient = material.patient
    model = material.whole.model
    flags = patient.flags()
    if flags is None or model is None:
        return "A feature table has no artefact flags, so there is no retrain without flagged windows."
    channels_read = {Column.parse(name).channel for name in model.features or patient.columns}
    is_read = [channel in channels_read for channel in patient.channels]
    flagged = np.asarray(flags[:, is_read].any(axis=1))
    try:
        retrain = material.retrain("without flagged windows", patient.columns, skipped=flagged)
    except InputError:
        return "Too little EEG is left to train on once the windows with artefact are left out."
    if significant(chance_p_value(retrain)):
        return "The model is above chance when the windows with artefact are left out."
    return "The model is not above chance when the windows with artefact are left out."
