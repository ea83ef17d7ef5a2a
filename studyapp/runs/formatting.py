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
_RISING_ANYWAY = "no, alarms rise anyway"
_WINNER_IN_WORDS = {"model": "The model", "circadian": "The circadian forecaster", "neither": "Neither"}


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
        return _RISING_ANYWAY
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
        f"The models predicted {cohort.predicted} of {cohort.test_seizures} seizures, where chance alone gives "
        f"{cohort.expected_by_chance:.1f}. The p-value is {p_value(cohort.p_value)}. {_pooled_verdict(cohort)}",
        f"The sensitivity is {spread(cohort, 'sensitivity')} and the FPR/h is {spread(cohort, 'fpr_per_hour')} "
        f"(mean ± SD). The false alarms number {cohort.false_alarms} in all.",
        f"The result is above chance for {cohort.patients_above_chance} of {_patients(cohort.patients)}, and for "
        f"{cohort.patients_above_chance_holm} after Holm's adjustment. "
        f"The probability of so many by luck is {p_value(cohort.p_value_of_count)}.",
        f"As forecasts, the models have a mean sensitivity of {number(cohort.forecast_sensitivity_mean)}, "
        f"and warn for {percent(cohort.time_in_warning_mean)} of the time.",
        _circadian_sentences(cohort.circadian),
        "For comparison with the literature only, the analytic random predictor passes "
        f"{_patients(cohort.patients_passing_random_predictor)}, "
        f"and the surrogate t-test passes {cohort.patients_passing_t_test}.",
    ]
    return "\n".join(lines)


def _pooled_verdict(cohort: "Cohort") -> str:
    if cohort.above_chance:
        return "That is above chance."
    if verdict(cohort) == _RISING_ANYWAY:
        return "That is not above chance, since alarms grow more frequent between seizures anyway."
    return "That is not above chance."


def _circadian_sentences(comparison: "CircadianComparison | None") -> str:
    if comparison is None:
        return "The circadian forecaster is undefined, since no training onsets are known."
    return (
        f"Training onsets are known for {_patients(comparison.patients)}. "
        f"For them, the model {_forecaster_in_words(comparison.model)}. "
        f"The circadian forecaster {_forecaster_in_words(comparison.circadian)}. "
        f"{_WINNER_IN_WORDS[comparison.winner]} is better on both means."
    )


def _forecaster_in_words(summary: "ForecasterSummary") -> str:
    return (
        f"has a sensitivity of {number(summary.sensitivity)}, warns for {percent(summary.time_in_warning)} "
        f"of the time, and is the better of the two for {_patients(summary.wins)}"
    )


def _patients(count: int) -> str:
    return "1 patient" if count == 1 else f"{count} patients"
