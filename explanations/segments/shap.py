"""The SHAP values of a sample of held-out segments, as a beeswarm."""

from explanations.features.shap import Shap
from explanations.methods.segment_cases import NOT_EXPLAINED, attribution_of, case_at, sampled_cases
from pipeline.errors import InputError
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun, at: str = "") -> Shap:
    """Return the SHAP values for the class that the segment numbered `at` was called, or else for a seizure.

    Raises:
        InputError: The run did not explain its segments, or not that one.
    """
    cases = sampled_cases(run)
    if not cases:
        raise InputError(NOT_EXPLAINED)
    target = case_at(run, at)["called"] if at else _seizure_class(run)
    return Shap(**vars(attribution_of(run, cases, target)))


def _seizure_class(run: SegmentRun) -> int:
    """Return the first class that is a seizure or, if none is known to be, the last class."""
    if run.settings.task == "binary":
        return 1
    if run.segments.seizure:
        return run.segments.seizure[0]
    return len(run.classes) - 1
