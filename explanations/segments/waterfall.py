"""The SHAP values of one segment, from the average score to its own."""

from explanations.methods.segment_cases import attribution_of, case_at, in_words
from explanations.moments.waterfall import Waterfall
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun, at: str = "") -> Waterfall:
    """Return the SHAP values of the segment whose number is `at`, for the class that it was called."""
    case = case_at(run, at)
    attribution = attribution_of(run, [case], case["called"], title=in_words(run, case))
    return Waterfall(**vars(attribution))
