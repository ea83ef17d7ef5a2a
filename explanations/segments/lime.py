"""The LIME weights of one segment."""

import numpy as np

from explanations.methods.attribution import Deletion
from explanations.methods.segment_cases import case_at, in_words, towards_label
from explanations.methods.surrogates import Surrogate
from explanations.moments.lime import Lime
from pipeline.segments.run import SegmentRun


def explain(run: SegmentRun, at: str = "") -> Lime:
    case = case_at(run, at)
    found = case["lime"]
    deletion = Deletion(**found["deletion"] | {"of": "probability"})
    surrogate = Surrogate(**found | {"weights": np.array(found["weights"]), "deletion": deletion})
    columns, sizes, towards = tuple(case["columns"]), np.array(case["sizes"]), towards_label(run, case["called"])
    return Lime(None, columns, sizes, surrogate, "probability", towards, in_words(run, case))
