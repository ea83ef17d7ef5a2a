"""The LIME weights of one segment, which were fitted while its fold's model existed."""

import numpy as np

from explanations.methods.segment_cases import case_at, in_words, mean_deletion, towards_label
from explanations.methods.surrogates import Surrogate
from explanations.moments.lime import Lime
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun, at: str = "") -> Lime:
    """Return the stored LIME of the segment whose number is `at`, or of the first one that the run explained."""
    case = case_at(run, at)
    stored = case["lime"]
    assert stored is not None, "Every segment that can be chosen has LIME."
    surrogate = Surrogate(
        weights=np.array(stored["weights"]),
        fit=stored["fit"],
        stability=stored["stability"],
        deletion=mean_deletion([stored["deletion"]]),
    )
    return Lime(
        time=None,
        columns=tuple(case["columns"]),
        feature_values=np.array(case["sizes"]),
        surrogate=surrogate,
        unit="probability",
        towards=towards_label(run, case["called"]),
        title=in_words(run, case),
    )
