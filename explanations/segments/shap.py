"""The SHAP values of a sample of held-out segments, as a beeswarm."""

from explanations.features.shap import Shap
from explanations.methods.segment_cases import NOT_EXPLAINED, attribution_fields, case_at
from pipeline.errors import InputError
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun, at: str = "") -> Shap:
    """For the class that the segment `at` was called, or else for a seizure."""
    if not (cases := [case for case in run.explained if case["sampled"]]):
        raise InputError(NOT_EXPLAINED)
    seizure = 1 if run.settings.task == "binary" else next(iter(run.segments.seizure), len(run.classes) - 1)
    return Shap(**attribution_fields(run, cases, case_at(run, at)["called"] if at else seizure))
