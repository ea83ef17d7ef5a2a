"""Scores in words, the same on pages and in the terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from studyapp.core.command import as_table
from studyapp.runs.models import Run

if TYPE_CHECKING:
    from analysis.chance.cohort import Cohort
    from analysis.score import Score

UNDEFINED = "undefined"


def number(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:.{digits}f}"


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else number(value)


def percent(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.1%}"


def verdict(score: "Score | Cohort") -> str:
    """Whether a run is above chance, with the reason where its p-value alone would say that it is."""
    from analysis.chance.surrogates import is_above_chance

    if score.above_chance:
        return "yes"
    return "no, alarms rise anyway" if is_above_chance(score.p_value, score.p_value) else "no"


def score_table(runs: Iterable[Run]) -> str:
    return as_table(score_rows(runs))


def score_rows(runs: Iterable[Run]) -> list[list[str]]:
    """Return the headings and one row a run. There must be a run, and all must be predictors or all classifiers."""
    kinds = [run.kind for run in runs]
    rows = (kind.score_row() for kind in kinds)
    return [list(kinds[0].score_headings), *(row for row in rows if row)]


def interval(ends: Sequence[float] | None) -> str:
    return "({:.2f}–{:.2f})".format(*ends) if ends else ""


def spread(cohort: "Cohort", name: str) -> str:
    """Return the mean and the standard deviation of the figure `name` over the cohort's patients."""
    mean = getattr(cohort, f"{name}_mean")
    sd = getattr(cohort, f"{name}_sd")
    return UNDEFINED if mean is None else f"{mean:.3f} ± {sd:.3f}"


def cohort_sentences(cohort: "Cohort") -> str:
    lines = [
        f"{cohort.predicted} of {cohort.test_seizures} seizures predicted, where chance alone gives "
        f"{cohort.expected_by_chance:.1f} (p: {p_value(cohort.p_value)}; above chance: {verdict(cohort)}). "
        f"False alarms: {cohort.false_alarms}.",
        f"Sensitivity {spread(cohort, 'sensitivity')} and FPR/h {spread(cohort, 'fpr_per_hour')} (mean ± SD).",
        f"Patients above chance: {cohort.patients_above_chance} of {cohort.patients} (p for so many: "
        f"{p_value(cohort.p_value_of_count)}), and {cohort.patients_above_chance_holm} after Holm's adjustment.",
        f"As a forecast: mean sensitivity {number(cohort.forecast_sensitivity_mean)}, in warning "
        f"{percent(cohort.time_in_warning_mean)} of the time.",
    ]
    if both := cohort.circadian:
        ours, clock = (
            f"{number(side['sensitivity'])} at {percent(side['time_in_warning'])} (wins on both for {side['wins']})"
            for side in (both["model"], both["circadian"])
        )
        lines.append(
            f"Patients with known training onsets: {both['patients']}. For them the model has {ours}, and the "
            f"circadian forecaster {clock}. Better on both means: {both['winner']}."
        )
    else:
        lines.append("The circadian forecaster is undefined, since no training onsets are known.")
    lines.append(
        f"For comparison with the literature only, patients who pass the analytic random predictor: "
        f"{cohort.patients_passing_random_predictor}; the surrogate t-test: {cohort.patients_passing_t_test}."
    )
    return "\n".join(lines)
