"""Retraining with only, or without, some electrodes, a side, a lobe or the focus region."""

from analysis.conjectures import Plan
from analysis.conjectures.claims import features
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import with_a_part
from explanations.features.head_map import focus_electrodes, position
from pipeline.errors import InputError
from pipeline.features.catalogue import Column, names_in
from pipeline.recordings.channels import channel_name

RULE = features.RULE
_SIDES = {"left": -1, "right": 1}


def test(material: Material, plan: Plan) -> Finding:
    patient = material.patient
    parts = {channel: channel.split("-") for channel in patient.channels}
    electrodes, named = {electrode for own in parts.values() for electrode in own}, set[str]()
    for word in names_in(plan.only or plan.without):
        if side := _SIDES.get(word.lower()):
            own = {electrode for electrode in electrodes if side * (position(electrode) or (0, 0))[0] > 0.01}
        elif word.lower() == "focus":
            own = set(focus_electrodes(patient.timeline.history.facts.focus_with_side))
        else:
            exact = {name for name in (*parts, *electrodes) if name.casefold() == channel_name(word).casefold()}
            own = exact or set(focus_electrodes(word))
        if not own & {*parts, *electrodes}:
            raise InputError(
                f"“{word}” names none of this patient's channels. Give left, right, a lobe, focus (if the patient has "
                f"one) or any of: {', '.join(parts)}."
            )
        named |= own
    # A bipolar channel is kept only if both of its electrodes are, and dropped if either is.
    among = all if plan.only else any
    channels = {channel for channel, own in parts.items() if channel in named or among(e in named for e in own)}
    if not channels:
        raise InputError(f"No channel has both of its electrodes in “{plan.only}”. Name more, or name the pairs.")
    return with_a_part(
        material,
        plan,
        {name for name in patient.columns if (Column.parse(name).channel in channels) == bool(plan.only)},
    )
