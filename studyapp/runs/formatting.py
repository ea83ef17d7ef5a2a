"""Scores in words, the same on pages and in the terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from studyapp.core.command import as_table
from studyapp.runs.models import Run

if TYPE_CHECKING:
    from analysis.chance.cohort import CircadianComparison, Cohort, ForecasterSummary
    from analysis.score import Score

UNDEFINED = "undefined"
_SMALLEST_P_VALUE = 0.001


def number(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:.{digits}f}"


def p_value(value: float | None) -> str:
    if value is not None and value < _SMALLEST_P_VALUE:
        return f"< {_SMALLEST_P_VALUE}"
    return number(value)


def percent(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.1%}"


def verdict(score: "Score | Cohort") -> str:
    """Say whether a run is above chance, with the reason where its p-value alone would say that it is."""
    from analysis.chance.surrogates import is_above_chance  # It loads NumPy, which start-up must not.

    if score.above_chance:
        return "yes"
    if is_above_chance(score.p_value, score.p_value):
        return "no, alarms rise anyway"
    return "no"


def score_table(runs: Iterable[Run]) -> str:
    """Lay out the runs' scores in columns, for the terminal."""
    return as_table(score_rows(runs))


def score_rows(runs: Iterable[Run]) -> list[list[str]]:
    """Return the headings and one row a run. There must be a run, and all must be predictors or all classifiers."""
    kinds = [run.kind for run in runs]
    headings = list(kinds[0].score_headings)
    rows = [kind.score_row() for kind in kinds]
    return [headings, *(row for row in rows if row)]


def interval(ends: Sequence[float] | None) -> str:
    """Write a confidence interval in brackets, or nothing if it is undefined."""
    if not ends:
        return ""
    low, high = ends
    return f"({low:.2f}–{high:.2f})"


def spread(cohort: "Cohort", name: str) -> str:
    """Return the mean and the standard deviation of the figure `name` over the cohort's patients."""
    mean = getattr(cohort, f"{name}_mean")
    sd = getattr(cohort, f"{name}_sd")
    return UNDEFINED if mean is None else f"{mean:.3f} ± {sd:.3f}"


def cohort_sentences(cohort: "Cohort") -> str:
    """Describe a cohort's pooled score, with one finding on each line."""
    lines = [
        f"{cohort.predicted} of {cohort.test_seizures} seizures predicted, where chance alone gives "
        f"{cohort.expected_by_chance:.1f} (p: {p_value(cohort.p_value)}; above chance: {verdict(cohort)}). "
        f"False alarms: {cohort.false_alarms}.",
        f"Sensitivity {spread(cohort, 'sensitivity')} and FPR/h {spread(cohort, 'fpr_per_hour')} (mean ± SD).",
        f"Patients above chance: {cohort.patients_above_chance} of {cohort.patients} (p for so many: "
        f"{p_value(cohort.p_value_of_count)}), and {cohort.patients_above_chance_holm} after Holm's adjustment.",
        f"As a forecast: mean sensitivity {number(cohort.forecast_sensitivity_mean)}, in warning "
        f"{percent(cohort.time_in_warning_mean)} of the time.",
        _circadian_sentences(cohort.circadian),
        "For comparison with the literature only, patients who pass the analytic random predictor: "
        f"{cohort.patients_passing_random_predictor}; the surrogate t-test: {cohort.patients_passing_t_test}.",
    ]
    return "\n".join(lines)


def _circadian_sentences(comparison: "CircadianComparison | None") -> str:
    if comparison is None:
        return "The circadian forecaster is undefined, since no training onsets are known."
    return (
        f"Patients with known training onsets: {comparison.patients}. For them the model has "
        f"{_forecaster_in_words(comparison.model)}, and the circadian forecaster "
        f"{_forecaster_in_words(comparison.circadian)}. Better on both means: {comparison.winner}."
    )


def _forecaster_in_words(summary: "ForecasterSummary") -> str:
    return f"{number(summary.sensitivity)} at {percent(summary.time_in_warning)} (wins on both for {summary.wins})"
