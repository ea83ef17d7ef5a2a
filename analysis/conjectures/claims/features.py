"""Retraining with only, or without, some families, bands or features."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import WORSE_OR_AS_GOOD, with_a_part
from pipeline.features.catalogue import columns_named

RULE = f"""Given an original above chance: “only” is supported if the retrain is as good and refuted if it is clearly
worse, and “without” the other way round. {WORSE_OR_AS_GOOD}"""


def test(material: Material, plan: Plan) -> Finding:
    return with_a_part(material, plan, columns_named(material.patient.columns, plan.only, plan.without))
