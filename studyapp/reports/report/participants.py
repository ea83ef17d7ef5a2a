"""This part of the report counts who took part. It names nobody, and only counts those who may not be quoted."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from analysis.documents import Block, Heading, Table
from studyapp.core.models import Study
from studyapp.interviews.models import NO_GROUP, Guide, Interview, Participant, Source
from studyapp.privacy.gate import Gate
from studyapp.transcripts.models import Recording


def participants_part(gate: Gate, answers: dict[str, str]) -> Iterator[Block]:
    """Yield the sizes of the groups, and add the sample and its interviews to the checklist's `answers`."""
    not_withdrawn = Interview.objects.of(gate.study).filter(participant__withdrawn=None)
    interviews = list(not_withdrawn.select_related("participant"))
    answers.update(_answers_on_sample(gate.study, interviews))
    answers.update(_answers_on_data_collection(gate, interviews))

    yield Heading("Participants")
    yield answers["size"]
    if any(interview.invented for interview in interviews):
        yield "Interviews marked as invented were written as examples by a language model, and are model-labelled."
    quotable = _group_sizes(gate.interviews.values())
    rows = [(group, size, quotable[group]) for group, size in _group_sizes(interviews).items()]
    yield Table([("Group", "Participants", "Who may be quoted"), *rows])
    for omission in gate.permission.omissions:
        yield f"Participants whose words are left out, {omission.reason}: {len(omission.pseudonyms)}."


def _group_sizes(interviews: Iterable[Interview]) -> Counter[str]:
    """Count the different participants of these interviews in each group."""
    participants = dict.fromkeys(interview.participant for interview in interviews)
    return Counter(participant.group or NO_GROUP for participant in participants)


def _answers_on_sample(study: Study, interviews: list[Interview]) -> dict[str, str]:
    interview_counts = Counter(interview.participant for interview in interviews)
    interviewed_again = sum(count > 1 for count in interview_counts.values())
    interviewers = {interview.interviewer_id for interview in interviews}
    withdrawn = Participant.objects.of(study).exclude(withdrawn=None).count()
    return {
        "size": f"Participants: {len(interview_counts)}. Interviews: {len(interviews)}.",
        "sample": "; ".join(f"{group}: {size}" for group, size in _group_sizes(interviews).items()),
        "interviewers": f"Interviewers: {len(interviewers)}.",
        "refusals": f"Withdrew: {withdrawn}. Those who declined are not recorded.",
        "repeats": f"Interviewed more than once: {interviewed_again}.",
    }


def _answers_on_data_collection(gate: Gate, interviews: list[Interview]) -> dict[str, str]:
    study = gate.study
    guides = [f"{guide} ({guide.steps.count()} steps)" for guide in Guide.objects.of(study) if guide.in_use]
    notes = Source.objects.of(study).filter(kind=Source.Kind.NOTES).exclude(text="")
    answers = {
        "guide": gate.clean("; ".join(guides)),
        "recording": f"Interviews with audio: {_count_interviews(Recording.objects.of(study))}.",
        "notes": f"Interviews with notes: {_count_interviews(notes)}.",
    }
    minutes = [interview.elapsed / 60 for interview in interviews if interview.finished and not interview.invented]
    if minutes:
        median = statistics.median(minutes)
        answers["duration"] = f"Median {median:.0f} min ({min(minutes):.0f} to {max(minutes):.0f})."
    return answers


def _count_interviews(rows: QuerySet) -> int:
    """Count the different interviews that these rows belong to."""
    return rows.order_by().values("interview").distinct().count()
