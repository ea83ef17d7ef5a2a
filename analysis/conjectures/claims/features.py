"""This test retrains with only, or without, some families, bands or features."""

from analysis.conjectures import Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.conjectures.paired import WORSE_OR_AS_GOOD, compare_with_subset
from pipeline.features.catalogue import columns_named

RULE = f"""The original must be above chance. “Only” is then supported if the retrain is as good, and refuted if it is
clearly worse. For “without” it is the other way round. {WORSE_OR_AS_GOOD}"""


def test(material: Material, plan: Plan) -> Finding:
    """Judge whether the plan's features are enough ("only") or needed ("without")."""
    kept = columns_named(material.patient.columns, plan.only, plan.without)
    return compare_with_subset(material, plan, kept)
