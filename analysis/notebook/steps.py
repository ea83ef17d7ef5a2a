"""The four steps after reading: train a model, score its run, explain it, and test a conjecture about it."""

from typing import Any, overload

import pipeline.training
from analysis.classification import classify
from analysis.conjectures import TESTS, Plan
from analysis.notebook.arguments import options_for
from analysis.notebook.cohort import Cohort
from analysis.notebook.data import Patient, Segments
from analysis.notebook.findings import Explanation, Verdict
from analysis.notebook.runs import ClassifierRun, Place, PredictorRun, Run
from analysis.notebook.scores import ClassifierScore, CohortScore, PredictorScore
from explanations.kinds import KINDS
from pipeline.errors import InputError
from pipeline.predictors.protocol import Predictor
from pipeline.progress import Progress, silent
from pipeline.segments.settings import SegmentSettings
from pipeline.settings import Settings, check_range

_A_RUN = "a run from train, read_output or open_run"
_MOST_ATTEMPTS = 1_000_000


@overload
def train(data: Patient, model: Any = None, *, progress: Progress = silent, **settings: Any) -> PredictorRun: ...
@overload
def train(
    data: Segments, model: str | None = None, *, progress: Progress = silent, **settings: Any
) -> ClassifierRun: ...
def train(
    data: Patient | Segments, model: Any = None, *, progress: Progress = silent, **settings: Any
) -> PredictorRun | ClassifierRun:
    """Train a predictor on a patient's first seizures and run it over the rest, or cross-validate a classifier.

    Args:
        data: A patient, or labelled segments.
        model: For a patient, a predictor's name ("logistic" by default) or any scikit-learn-style classifier. For
            segments, a classifier's name ("best" by default).
        progress: A function that receives the finished share of the work, from 0 to 1.
        **settings: For a patient, fields of `pipeline.settings.Settings`, such as `sop_grid=(30, 40)` in minutes or
            `threshold=0.6`. For segments, fields of `pipeline.segments.settings.SegmentSettings`, such as `folds=10`.

    Returns:
        The run, for `score`, `explain` and `test`.

    Raises:
        InputError: If a name is unknown, a setting is out of range, or the patient has too few seizures.
    """
    _require(data, (Patient, Segments), "train takes a patient or segments, from one of the read functions")
    if isinstance(data, Segments):
        if model is not None:
            settings["model"] = model
        (arguments,) = options_for(settings, SegmentSettings)
        return ClassifierRun(data.name, classify(data.data, SegmentSettings(**arguments), progress))
    (arguments,) = options_for(settings, Settings)
    run = pipeline.training.train(data.data, Settings(**arguments), predictor=_predictor(model), progress=progress)
    return PredictorRun(data.name, run, data)


def _predictor(model: Any) -> Predictor | str:
    """Return what the pipeline trains for a name, a scikit-learn-style classifier, or a function that fits a model."""
    if model is None:
        return "logistic"
    if isinstance(model, type):
        raise InputError(f"Give a classifier, not its class: {model.__name__}().")
    if hasattr(model, "fit"):
        from pipeline.predictors.estimator import from_estimator

        return from_estimator(model)
    return model if callable(model) else str(model)


@overload
def score(run: PredictorRun) -> PredictorScore: ...
@overload
def score(run: ClassifierRun) -> ClassifierScore: ...
@overload
def score(run: Cohort) -> CohortScore: ...
def score(run: PredictorRun | ClassifierRun | Cohort) -> PredictorScore | ClassifierScore | CohortScore:
    """Score a run or a cohort on data that its models were not trained on.

    Returns:
        Scores whose figures are attributes, such as `sensitivity`, `fpr_per_hour` and `above_chance` for a predictor,
        or `accuracy` and `macro_f1` for a classifier. A ratio with nothing under it is None.
    """
    _require(run, (Run, Cohort), f"score takes a cohort, or {_A_RUN}")
    return run._score()


def explain(run: PredictorRun | ClassifierRun, kind: str, at: Place | None = None) -> Explanation:
    """Explain a run, or one moment or segment of it.

    Args:
        run: The run to explain.
        kind: The kind of explanation, such as "shap". `run.explanations()` lists those that apply.
        at: For a predictor, a date and time, two with a slash between them, or a label such as "false alarm". For a
            classifier, a segment's number. `run.places()` proposes some. A kind that is about one place takes the
            first of those by default.

    Raises:
        InputError: If the kind is unknown or does not apply to this run, or if the run has no such place.
    """
    _require(run, (Run,), f"explain takes {_A_RUN}, or one patient's from a cohort")
    applicable = ", ".join(run.explanations().index)
    if kind not in KINDS:
        raise InputError(f"There is no explanation called “{kind}”. For this run, choose from: {applicable}.")
    entry = KINDS[kind]
    if obstacle := entry.why_not(run._traits()):
        raise InputError(f"{obstacle} For this run, choose from: {applicable}.")
    if at is not None and not entry.takes_place:
        raise InputError(f"The explanation “{kind}” is about the whole run, so it takes no `at`.")
    return run._explain(entry, at)


def test(run: PredictorRun | ClassifierRun | Cohort, conjecture: str, *, attempts: int = 1, **options: Any) -> Verdict:
    """Test a conjecture about a run, or about every patient of a cohort. Some tests retrain the model.

    Args:
        run: The run or cohort that the conjecture is about.
        conjecture: The name of the test, such as "muscle", "sleep" or "channels".
        attempts: How many variants of this test have been tried on these data, counting this one. The p-values are
            multiplied by it. A study in the web app counts attempts by itself, and a notebook does not.
        **options: Fields of `analysis.conjectures.Plan`, such as `only=["F7", "T7"]`, or the `margin`, which is the
            smallest effect that matters.

    Returns:
        The verdict, with its sentence, effect, interval and any retrains.

    Raises:
        InputError: If the test is unknown, does not take an option, or does not apply to this run.
    """
    _require(run, (Run, Cohort), f"test takes a cohort, or {_A_RUN}")
    check_range("The number of attempts", attempts, 1, _MOST_ATTEMPTS)
    taken = ("margin", *TESTS.named(conjecture).takes)
    for name in options:
        if name not in taken:
            raise InputError(f"The test “{conjecture}” has no option “{name}”. Choose from: {', '.join(taken)}.")
    (arguments,) = options_for(options, Plan)
    return run._test(Plan(conjecture, **arguments), attempts)


def _require(value: object, classes: tuple[type, ...], expectation: str) -> None:
    """Raise an `InputError` that states the expectation, unless the value is of one of the classes."""
    if not isinstance(value, classes):
        raise InputError(f"{expectation}, not a {type(value).__module__}.{type(value).__name__}.")
