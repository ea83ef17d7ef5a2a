"""The SHAP values of one segment, from the average score to its own."""

from explanations.methods.segment_cases import attribution_fields, case_at, in_words
from explanations.moments.waterfall import Waterfall
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun, at: str = "") -> Waterfall:
    case = case_at(run, at)
    return Waterfall(**attribution_fields(run, [case], case["called"]), title=in_words(run, case))
