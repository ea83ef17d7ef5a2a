"""The `features` test for a classifier of segments. Retrains keep their parent's folds."""

from dataclasses import replace

from analysis.classification import score_segments
from analysis.conjectures import Plan, check_for_segments
from analysis.conjectures.finding import Finding, significant
from analysis.conjectures.paired import difference, part_finding
from pipeline.progress import Progress, silent, within
from pipeline.segments.fitting import chosen_columns, reads_signals
from pipeline.segments.run import SegmentRun, cross_validate

RULE = """Given an original above chance, in folds that do not leak: “only” is supported if the retrain is as
good and refuted if it is clearly worse, and “without” the other way round. A retrain is clearly worse if a corrected
t-test over the folds puts its loss of balanced accuracy above {margin:g}, and as good if it puts it below and the
retrain is above chance."""
STAND_IN = "xgboost"


def test(run: SegmentRun, plan: Plan, progress: Progress = silent) -> tuple[Finding, list[SegmentRun]]:
    """The finding, and the retrains that it rests on."""
    check_for_segments(plan, run.settings)
    plain, details = replace(run.settings, explain=False, rows=(), snr=()), []
    wanted = [replace(plain, only=plan.only, without=plan.without)]
    if reads_signals(run.segments, plain):
        plain = replace(plain, model=STAND_IN, scaling="", selection="", epochs=100)
        wanted = [plain, replace(plain, only=plan.only, without=plan.without)]
        details = ["This model reads signals, so XGBoost on all of their features stands in for it."]
    chosen_columns(run.segments, wanted[-1])  # An unknown name is refused before any work.
    retrains = [cross_validate(run.segments, each, within(progress, n, len(wanted))) for n, each in enumerate(wanted)]
    whole, part = (score_segments(each).folds for each in [run, *retrains][-2:])
    before, after = ({n: fold.balanced_accuracy for n, fold in enumerate(own)} for own in (whole, part))
    # Folds share most of their training rows, which Nadeau and Bengio's (2003) variance allows for.
    overlap, chance = 1 / max(len(before) - 1, 1), dict.fromkeys(before, 1 / len(run.classes))
    loss = difference(before, after, plan.margin, overlap=overlap)
    original, retrained = (difference(own, chance, 0, overlap=overlap).p_above for own in (before, after))
    needs = "The folds differ too much to tell. More segments, or another margin, would settle it."
    if run.leaks or loss.interval is None:
        original, needs = None, "A verdict needs three or more folds that do not leak. Classify with the grouped split."
    elif not significant(original):
        needs = "The original model is not above chance, so there is no skill to explain."
    return replace(
        part_finding(plan, "Loss of balanced accuracy", loss, original, retrained, needs), details=details
    ), retrains
