"""This test retrains with only, or without, some electrodes, a side, a lobe or the focus region."""

from analysis.conjectures import Plan
from analysis.conjectures.claims import features
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import compare_with_subset
from explanations.features.head_map import focus_electrodes, position
from pipeline.errors import InputError
from pipeline.features.catalogue import Column, names_in
from pipeline.patient import Patient
from pipeline.recordings.channels import channel_name

RULE = features.RULE
_MIDLINE_WIDTH = 0.01
"""An electrode this close to the midline of the head map is on neither side."""


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether the plan's channels are enough ("only") or needed ("without")."""
    patient = material.patient
    named: set[str] = set()
    for word in names_in(plan.only or plan.without):
        named |= _names_meant_by(word, patient)

    # A bipolar channel is kept only if both of its electrodes are, and dropped if either is.
    if plan.only:
        kept = {channel for channel in patient.channels if channel in named or _electrodes(channel) <= named}
        if not kept:
            raise InputError(f"No channel has both of its electrodes in “{plan.only}”. Name more, or name the pairs.")
        columns = {name for name in patient.columns if Column.parse(name).channel in kept}
    else:
        dropped = {channel for channel in patient.channels if channel in named or _electrodes(channel) & named}
        columns = {name for name in patient.columns if Column.parse(name).channel not in dropped}
    return compare_with_subset(material, plan, columns)


def _electrodes(channel: str) -> set[str]:
    return set(channel.split("-"))


def _names_meant_by(word: str, patient: Patient) -> set[str]:
    """Return the channels and electrodes that a word stands for, or raise an `InputError` if the patient has none."""
    electrodes = {electrode for channel in patient.channels for electrode in _electrodes(channel)}
    recorded = electrodes | set(patient.channels)
    if word.lower() in ("left", "right"):
        meant = {electrode for electrode in electrodes if _side(electrode) == word.lower()}
    elif word.lower() == "focus":
        meant = set(focus_electrodes(patient.timeline.history.facts.focus_with_side))
    else:
        same_name = {name for name in recorded if name.casefold() == channel_name(word).casefold()}
        meant = same_name or set(focus_electrodes(word))
    if not meant & recorded:
        raise InputError(
            f"“{word}” names none of this patient's channels. Give left, right, a lobe, focus (if the patient has "
            f"one) or any of: {', '.join(patient.channels)}."
        )
    return meant


def _side(electrode: str) -> str | None:
    """Return "left" or "right", or None for an electrode that is on the midline or not on the head map."""
    place = position(electrode)
    if place is None or abs(place[0]) <= _MIDLINE_WIDTH:
        return None
    return "right" if place[0] > 0 else "left"
