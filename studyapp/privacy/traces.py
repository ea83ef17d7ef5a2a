"""What would remain of a participant in the rest of the study, once their interviews are deleted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from analysis.qualitative.privacy.contacts import parts_of_contact
from analysis.qualitative.privacy.names import forms_of_person
from analysis.qualitative.privacy.phrases import PhraseFinder
from analysis.qualitative.privacy.shared_runs import RUN_LENGTH, Run, runs_among, runs_of, spans_of, words_of
from studyapp.coding.models import Code, Memo, Quotation, memos_on
from studyapp.interviews.models import Guide, Identity, Participant, Question, Source, Step
from studyapp.privacy.people import key_of_participant, known_people, names_among
from studyapp.privacy.review import Occurrence, Review, Section
from studyapp.privacy.texts import SpeakerLabel, SpokenText, Text, texts_of
from studyapp.transcripts.models import Turn, spans

WITHDRAWN = "[withdrawn]"
SHORTEST_QUOTATION = 20
"""In characters. A coded passage of this length is looked for even if it has fewer than six words."""
SURELY_QUOTED = 10
"""In words. Two people may well say the same six words, but hardly this many."""

_INTERVIEWER = re.compile(r"(interviewer|researcher|moderator|entrevistadora?|int|i|q)( ?\d)?", re.IGNORECASE)


def short_quotations(passages: Sequence[str]) -> list[str]:
    """Those that are long enough to be someone's own, and too short to be found as a run of words."""
    return [each for each in passages if len(each) >= SHORTEST_QUOTATION and len(words_of(each)) < RUN_LENGTH]


class Traces:
    """Finds a participant's name, contact details and words. `more` are other phrases to find, such as a nickname."""

    def __init__(self, participant: Participant, more: Sequence[str] = ()) -> None:
        self.participant = participant
        self.study = participant.study
        self.more = more
        self.interview_ids = set(participant.interviews.values_list("pk", flat=True))
        self._texts = texts_of(self.study)

    @cached_property
    def remaining(self) -> list[Text]:
        """The texts that are not deleted with the participant's interviews."""
        others = Identity.objects.of(self.study).exclude(participant=self.participant)
        contacts = [Text(Identity, pk, "contact", contact) for pk, contact in others.values_list("pk", "contact")]
        return [text for text in self._texts if not text.part_of & self.interview_ids] + contacts

    @cached_property
    def identifiers(self) -> list[str]:
        """Each part of their name, their contact details, and a full name that only their transcripts' speaker has."""
        phrases = list(self.more)
        for identity in Identity.objects.of(self.study).filter(participant=self.participant):
            phrases += forms_of_person(identity.name) + parts_of_contact(identity.contact)
        labels = [text for text in self._texts if isinstance(text, SpeakerLabel)]
        not_theirs = {label.value for label in labels if not label.part_of & self.interview_ids}
        not_theirs.update(self._others_names)
        for name in names_among(self.study, [label.value for label in labels if label.value not in not_theirs]):
            phrases += forms_of_person(name)
        return phrases

    @cached_property
    def passages(self) -> list[str]:
        """What they said, and what was noted of it. The turns of a speaker who is called the interviewer are not."""
        passages = []
        for source in Source.objects.of(self.study).filter(interview__in=self.interview_ids):
            turns = spans(source)
            if not turns:
                passages.append(source.text)
            for turn, end in turns:
                if not self._is_interviewer(turn.speaker):
                    passages.append(source.text[turn.start : end])
        return passages + self._quoted

    @cached_property
    def _quoted(self) -> list[str]:
        quotations = Quotation.objects.of(self.study).filter(source__interview__in=self.interview_ids)
        return [words for pair in quotations.values_list("text", "was") for words in pair if words]

    @cached_property
    def _others_names(self) -> list[str]:
        own = key_of_participant(self.participant.pk)
        return [forms[0] for key, forms in known_people(self.study).items() if key != own]

    def _is_interviewer(self, speaker: str) -> bool:
        return bool(_INTERVIEWER.fullmatch(speaker)) or speaker in self._others_names

    def review(self) -> Review:
        sections = [
            Section("Their name and contact details", list(self._identifying())),
            Section(
                "Claims, memos, codes and reasons that were made from their words",
                list(self._made_from_their_words()),
                "One that you keep stays in the study, and is withheld from every export and report.",
            ),
            Section(
                "Their words in other texts",
                list(self._repeated()),
                "Words that another participant said, or that a guide asks, are not ticked.",
            ),
        ]
        return Review([section for section in sections if section.occurrences])

    def _identifying(self) -> Iterator[Occurrence]:
        finder = PhraseFinder(self.identifiers)
        namesakes = PhraseFinder(name for name in self._others_names if " " in name)
        for text in self.remaining:
            matches = finder.find(text.value)
            others = namesakes.find(text.value) if matches else []
            for match in matches:
                is_anothers = any(other.start <= match.start and match.end <= other.end for other in others)
                yield Occurrence(text, match.start, match.end, WITHDRAWN, not (match.is_doubtful or is_anothers))

    def _made_from_their_words(self) -> Iterator[Occurrence]:
        memos_on_them = {memo.pk for memo in memos_on(self.participant)}
        for text in self.remaining:
            if text.made_from & self.interview_ids or (text.model is Memo and text.pk in memos_on_them):
                is_code_name = (text.model, text.field) == (Code, "name")
                replacement = f"Withdrawn in-vivo code {text.pk}" if is_code_name else WITHDRAWN
                # A follow-up step starts as the wording of a test, which others may have been asked about.
                yield Occurrence(text, 0, len(text.value), replacement, text.model is not Step)

    def _repeated(self) -> Iterator[Occurrence]:
        theirs = {run for passage in self.passages for run in runs_of(passage)}
        shared = {text: runs_among(theirs, [text.value]) for text in self.remaining}
        said_by_others = Counter(run for text, runs in shared.items() if _is_speech(text) for run in runs)
        scripted = {run for text, runs in shared.items() if is_script(text) for run in runs}
        scripted.update(run for run, count in said_by_others.items() if count > 1)
        brief = PhraseFinder(short_quotations(self._quoted))
        for text, runs in shared.items():
            for start, end in spans_of(runs, text.value):
                is_proposed = self._is_surely_theirs(text, start, end, scripted, said_by_others.keys())
                yield Occurrence(text, start, end, WITHDRAWN, is_proposed)
            for match in [] if _is_speech(text) else brief.find(text.value):
                yield Occurrence(text, match.start, match.end, WITHDRAWN, not is_script(text))

    def _is_surely_theirs(self, text: Text, start: int, end: int, scripted: Set[Run], said: Set[Run]) -> bool:
        """Whether a repeated passage can only be a quotation. `said` are the runs that other interviews have too."""
        words = text.value[start:end]
        runs = set(runs_of(words))
        is_long = len(words_of(words)) >= SURELY_QUOTED
        if runs <= scripted:
            return False
        if not isinstance(text, SpokenText):
            return is_long or not runs <= said
        if text.kind == Source.Kind.NOTES:
            return is_long
        # What another participant says is theirs, however like it is. An interviewer may have quoted this one.
        turn = Turn.objects.of(self.study).filter(source=text.pk, start__lte=start).last()
        return is_long and turn is not None and self._is_interviewer(turn.speaker)


def _is_speech(text: Text) -> bool:
    """Whether it is what was said in another interview."""
    return isinstance(text, SpokenText) and text.kind != Source.Kind.NOTES


def is_script(text: Text) -> bool:
    """Whether it is a guide's own wording, which a participant or a transcript may repeat."""
    return text.model in (Guide, Step, Question) and not text.made_from
