"""Where in a run an explanation looks: a moment of a patient's timeline, or a segment."""

from studyapp.runs.models import Run


def offered(run: Run) -> dict[str, str]:
    """Each place's key and label."""
    if run.segments_id:
        from explanations.methods import segment_cases

        result = run.classified()
        return {
            key: f"{case['label']}: {segment_cases.in_words(result, case)}"
            for key, case in segment_cases.cases(result).items()
        }
    from explanations.methods import moments

    marked = {f"{m.start}/{m.end}": f"{m.label}, {m.when}" for m in run.visible_moments()}
    return marked | {moment.key: f"{moment.label}, {moment.when}" for moment in moments.propose(run.open())}


def checked(run: Run, text: str) -> str:
    """The key of the place in `text`, or of the first proposed one if that is empty."""
    if run.segments_id:
        from explanations.methods.segment_cases import case_at

        return str(case_at(run.classified(), text)["row"] + 1)
    from explanations.methods import moments

    return (moments.parse(run.open(), text) if text else moments.propose(run.open())[0]).key
