"""The segments that a run has explained, in the same figures as a predictor's windows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from explanations import palette
from explanations.attribution import Deletion
from explanations.figures import new_figure
from explanations.lime import Lime, Surrogate
from explanations.segments.listing import NOT_EXPLAINED, case_at, in_words
from explanations.shap import Shap
from explanations.waterfall import Waterfall
from pipeline.clock import TIME_DTYPE
from pipeline.errors import InputError
from pipeline.segments.data import Values
from pipeline.segments.run import SegmentRun


def _towards(run: SegmentRun, target: int) -> str:
    return f"← against “{run.classes[target][:40]}”      towards it →"


def _attribution(run: SegmentRun, cases: list[dict[str, Any]], target: int) -> dict[str, Any]:
    values, base, score = (
        np.array([case[name] for case in cases])[..., target] for name in ("values", "base", "score")
    )
    order, checks = np.argsort(-np.abs(values).mean(axis=0), kind="stable"), [case["deletion"] for case in cases]
    top, random = (float(np.mean([check[name] for check in checks])) for name in ("top", "random"))
    return {
        "columns": [cases[0]["columns"][position] for position in order],
        "times": np.empty(0, TIME_DTYPE),
        "values": values[:, order],
        "feature_values": np.array([case["sizes"] for case in cases])[:, order],
        "base_value": float(base[0]),
        "unit": cases[0]["unit"],
        "additivity_error": float(np.abs(values.sum(axis=1) + base - score).max()),
        "deletion": Deletion(checks[0]["count"], top, random, "probability"),
        "towards": _towards(run, target),
        "method": cases[0]["method"],
    }


def shap(run: SegmentRun, at: str = "") -> Shap:
    """For the class that the segment `at` was called, or else for a seizure."""
    if not (cases := [case for case in run.explained if case["sampled"]]):
        raise InputError(NOT_EXPLAINED)
    seizure = 1 if run.settings.task == "binary" else next(iter(run.segments.seizure), len(run.classes) - 1)
    return Shap(**_attribution(run, cases, case_at(run, at)["called"] if at else seizure))


def waterfall(run: SegmentRun, at: str = "") -> Waterfall:
    case = case_at(run, at)
    return Waterfall(**_attribution(run, [case], case["called"]), title=in_words(run, case))


def lime(run: SegmentRun, at: str = "") -> Lime:
    case = case_at(run, at)
    found = case["lime"]
    deletion = Deletion(**found["deletion"] | {"of": "probability"})
    surrogate = Surrogate(**found | {"weights": np.array(found["weights"]), "deletion": deletion})
    columns, sizes, towards = tuple(case["columns"]), np.array(case["sizes"]), _towards(run, case["called"])
    return Lime(None, columns, sizes, surrogate, "probability", towards, in_words(run, case))


@dataclass(frozen=True, eq=False)
class Trace:
    title: str
    channels: list[str]
    rate: float
    signals: Values

    def draw(self) -> Figure:
        count, samples = self.signals.shape
        figure = new_figure(10, min(3 + 0.22 * count, 9))
        axes = figure.subplots()
        apart = float(f"{2 * np.quantile(np.abs(self.signals), 0.99) or 1:.1g}") * (count > 1)
        axes.plot(np.arange(samples) / self.rate, self.signals.T + apart * np.arange(count), color=palette.INK, lw=0.8)
        if count > 1:
            axes.set_yticks(apart * np.arange(count), self.channels)
        axes.invert_yaxis()
        axes.set(xlabel="Time (s)", ylabel=f"{apart:g} µV between channels" if apart else "µV", xmargin=0)
        axes.set_title(self.title, loc="left", fontsize=11)
        return figure


def trace(run: SegmentRun, at: str = "") -> Trace:
    segments, case = run.segments, case_at(run, at)
    assert segments.signals is not None
    return Trace(in_words(run, case), segments.channels, segments.rate, np.array(segments.signals[case["row"]]))
