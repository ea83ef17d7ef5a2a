"""Retraining with only, or without, some families, bands or features."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import WORSE_OR_AS_GOOD, names_in, with_a_part
from pipeline.errors import InputError
from pipeline.features.catalogue import Column

CLAIM = "These features are enough (only), or needed (without)."
RULE = f"""Given an original above chance: “only” is supported if the retrain is as good and refuted if it is clearly
worse, and “without” the other way round. {WORSE_OR_AS_GOOD}"""
TAKES: tuple[str, ...] = ("only", "without")
RETRAINS = True


def test(material: Material, plan: Plan) -> Finding:
    features, named = {name: Column.parse(name).feature for name in material.patient.columns}, []
    for word in names_in(plan):
        own = []
        for name, feature in features.items():
            # To keep a band is to keep what has no other; to drop it is to drop all that it is part of.
            bands = {band.rstrip("1234") for band in feature.bands}
            bands = set() if plan.only and len(bands) > 1 else bands
            if word.casefold() in map(str.casefold, {feature.family, feature.name, feature.label, *bands}):
                own.append(name)
        if not own:
            known = ", ".join(dict.fromkeys(feature.family for feature in features.values()))
            raise InputError(f"No feature goes by “{word}”. Name a feature, a band such as theta, or one of: {known}.")
        named += own
    return with_a_part(material, plan, named)
