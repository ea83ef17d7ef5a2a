"""This is the `features` test for a classifier of segments. Retrains keep their parent's folds."""

from dataclasses import replace

from analysis.classification import score_segments
from analysis.conjectures import Plan, check_for_segments
from analysis.conjectures.finding import Finding
from analysis.conjectures.paired import NO_SKILL, difference, subset_finding
from analysis.inference import significant
from pipeline.progress import Progress, silent, within
from pipeline.segments.fitting import chosen_columns, reads_signals
from pipeline.segments.run import SegmentRun, cross_validate

RULE = """The original must be above chance, in folds that do not leak. “Only” is then supported if the retrain is as
good, and refuted if it is clearly worse. For “without” it is the other way round. A retrain is clearly worse if a
corrected t-test over the folds puts its loss of balanced accuracy above {margin:g}. It is as good if the test puts the
loss below {margin:g} and the retrain is above chance."""
STAND_IN = "xgboost"
"""A model that reads signals cannot leave features out, so this one is tested in its place."""


def test(run: SegmentRun, plan: Plan, progress: Progress = silent) -> tuple[Finding, list[SegmentRun]]:
    """Classify again with only, or without, the plan's features, and judge what is lost.

    Returns:
        The finding, and the retrains that it rests on.
    """
    check_for_segments(plan, run.settings)
    all_features = replace(run.settings, explain=False, rows=(), snr=())
    needs_stand_in = reads_signals(run.segments, all_features)
    if needs_stand_in:
        all_features = replace(all_features, model=STAND_IN, scaling="", selection="", epochs=100)
    subset = replace(all_features, only=plan.only, without=plan.without)
    chosen_columns(run.segments, subset)  # An unknown name is refused before any work.

    if not needs_stand_in:
        retrain = cross_validate(run.segments, subset, progress)
        return _compare(run, retrain, plan), [retrain]

    stand_in = cross_validate(run.segments, all_features, within(progress, 0, 2))
    retrain = cross_validate(run.segments, subset, within(progress, 1, 2))
    note = "This model reads signals, so XGBoost on all of their features stands in for it."
    return replace(_compare(stand_in, retrain, plan), details=[note]), [stand_in, retrain]


def _compare(original: SegmentRun, retrain: SegmentRun, plan: Plan) -> Finding:
    """Compare two runs fold by fold, with each other and with guessing."""
    before = _accuracy_by_fold(original)
    after = _accuracy_by_fold(retrain)
    guessing = dict.fromkeys(before, 1 / len(original.classes))
    # Folds share most of their training rows, which Nadeau and Bengio's (2003) variance allows for.
    overlap = 1 / max(len(before) - 1, 1)
    loss = difference(before, after, plan.margin, overlap=overlap)
    p_original = difference(before, guessing, 0, overlap=overlap).p_above
    p_retrain = difference(after, guessing, 0, overlap=overlap).p_above

    if original.leaks or loss.interval is None:
        p_original = None
        needs = "A verdict needs three or more folds that do not leak. Classify with the grouped split."
    elif not significant(p_original):
        needs = NO_SKILL
    else:
        needs = "The folds differ too much to tell. More segments, or another margin, would settle it."
    measure = "The retrain's loss of balanced accuracy"
    return subset_finding(plan, measure=measure, loss=loss, p_original=p_original, p_retrain=p_retrain, needs=needs)


def _accuracy_by_fold(run: SegmentRun) -> dict[int, float]:
    return {number: fold.balanced_accuracy for number, fold in enumerate(score_segments(run).folds)}
