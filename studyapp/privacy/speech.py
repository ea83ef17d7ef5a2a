"""Which words are a participant's own: not the interviewer's, and not those of the guide that they were shown."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Set

from analysis.qualitative.privacy.shared_runs import RUN_LENGTH, Run, runs_among, runs_of, words_of
from studyapp.coding.models import Quotation
from studyapp.core.models import Study
from studyapp.interviews.models import Interview, Question, Source, Step
from studyapp.transcripts.models import Turn, turn_ends

SHORTEST_QUOTATION = 20
"""In characters. A coded passage of this length is looked for even if it has fewer than six words."""
SURELY_QUOTED = 10
"""In words. Two people may well say the same six words, but hardly this many."""

_INTERVIEWER = re.compile(r"(interviewer|researcher|moderator|entrevistadora?|int|i|q)( ?\d)?", re.IGNORECASE)


def interviewers_among(study: Study, speakers: Iterable[str]) -> set[str]:
    """Those labels of speakers that say "interviewer" or the like, or are a member's full name."""
    members = {member.get_full_name() for member in study.members.all()} - {""}
    return {speaker for speaker in set(speakers) if _INTERVIEWER.fullmatch(speaker) or speaker in members}


class Speech:
    """What the participants said in some texts, and what was noted of it. It is read at once, so it outlasts them."""

    def __init__(self, study: Study, sources: Collection[Source]) -> None:
        self.study = study
        self._passages: dict[int, list[str]] = defaultdict(list)
        turns = defaultdict(list)
        rows = Turn.objects.of(study).filter(source__in=sources).values_list("source", "start", "speaker")
        for source_id, start, speaker in rows:
            turns[source_id].append((start, speaker))
        interviewers = interviewers_among(study, (speaker for own in turns.values() for _, speaker in own))
        for source in sources:
            own = turns[source.pk] or [(0, "")]
            ends = turn_ends(source.text, [start for start, _ in own])
            for (start, speaker), end in zip(own, ends, strict=True):
                if speaker not in interviewers:
                    self._passages[source.interview_id].append(source.text[start:end])
        quotations = Quotation.objects.of(study).filter(source__in=sources)
        coded: set[str] = set()
        for interview_id, text, was in quotations.values_list("source__interview", "text", "was"):
            self._passages[interview_id].append(was)
            coded.update((text, was))
        self.short_quotations = [
            words for words in coded if len(words) >= SHORTEST_QUOTATION and len(words_of(words)) < RUN_LENGTH
        ]
        """The coded passages that are long enough to be someone's own, and too short to be found as a run of words."""

    def runs(self) -> set[Run]:
        """Every run of words that a participant said, other than by repeating their own guide."""
        return self.runs_among({run for own in self._passages.values() for text in own for run in runs_of(text)})

    def runs_among(self, wanted: Set[Run]) -> set[Run]:
        """Like `runs`, but only these, which is far quicker for many interviews."""
        said: set[Run] = set()
        for interview_id, passages in self._passages.items():
            if found := runs_among(wanted, passages) - said:
                said |= found - self._runs_of_guide(interview_id)
        return said

    def _runs_of_guide(self, interview_id: int) -> set[Run]:
        shown = Interview.objects.of(self.study).get(pk=interview_id).order
        texts = [*Step.objects.of(self.study).filter(pk__in=shown).values_list("text", flat=True)]
        texts += Question.objects.of(self.study).filter(step__in=shown).values_list("text", flat=True)
        return {run for text in texts for run in runs_of(text)}
