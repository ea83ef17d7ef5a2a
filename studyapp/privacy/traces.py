"""What would remain of a participant in the rest of the study, once their interviews are deleted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property

from analysis.qualitative.privacy.contacts import other_parts_of_contact, parts_of_contact
from analysis.qualitative.privacy.names import forms_of_person, inflections_in
from analysis.qualitative.privacy.phrases import PhraseFinder
from analysis.qualitative.privacy.shared_runs import Run, runs_among, runs_of, spans_of, words_of
from studyapp.coding.models import Code, Memo, memos_on
from studyapp.interviews.models import Identity, Mark, Participant, Source, Step
from studyapp.privacy.people import key_of_participant, known_people, names_among
from studyapp.privacy.review import Occurrence, Review, Section
from studyapp.privacy.speech import SURELY_QUOTED, Speech, interviewers_among
from studyapp.privacy.texts import SpeakerLabel, SpokenText, Text, texts_of
from studyapp.transcripts.models import SEPARATOR, Turn

WITHDRAWN = "[withdrawn]"


class Traces:
    """Finds a participant's name, contact details and words. `more` are other phrases to find, such as a nickname."""

    def __init__(self, participant: Participant, more: Sequence[str] = ()) -> None:
        self.participant = participant
        self.study = participant.study
        self.more = more
        self.interview_ids = set(participant.interviews.values_list("pk", flat=True))
        self.sources = list(Source.objects.of(self.study).filter(interview__in=self.interview_ids))
        self.speech = Speech(self.study, self.sources)
        self.identity = Identity.objects.of(self.study).filter(participant=participant).first() or Identity()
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
        phrases = [*self.more, *forms_of_person(self.identity.name), *parts_of_contact(self.identity.contact)]
        labels = [text for text in self._texts if isinstance(text, SpeakerLabel)]
        not_theirs = {label.value for label in labels if not label.part_of & self.interview_ids}
        not_theirs.update(self._others_names)
        for name in names_among(self.study, [label.value for label in labels if label.value not in not_theirs]):
            phrases += forms_of_person(name)
        return phrases

    @cached_property
    def _others_names(self) -> list[str]:
        own = key_of_participant(self.participant.pk)
        return [forms[0] for key, forms in known_people(self.study).items() if key != own]

    def review(self) -> Review:
        sections = [
            Section(
                "Their name and contact details",
                _ticked_first(self._identifying()),
                "What may be an ordinary word, another form of a word, or someone else's name is not ticked.",
            ),
            Section(
                "Claims, memos, codes and reasons that were made from their words",
                list(self._made_from_their_words()),
                "One that you keep stays in the study, and is withheld from every export and report.",
            ),
            Section(
                "Their words in other texts",
                _ticked_first(self._repeated()),
                "Words that another participant said, or that may be there by chance, are not ticked.",
            ),
        ]
        return Review([section for section in sections if section.occurrences])

    def _identifying(self) -> Iterator[Occurrence]:
        everything = "\n".join(text.value for text in self.remaining)
        possible = [*inflections_in(everything, self.identifiers), *other_parts_of_contact(self.identity.contact)]
        certain = PhraseFinder(self.identifiers)
        finder = PhraseFinder([*self.identifiers, *(phrase for phrase in possible if not certain.find(phrase))])
        namesakes = PhraseFinder(name for name in self._others_names if " " in name)
        for text in self.remaining:
            matches = finder.find(text.value)
            others = namesakes.find(text.value) if matches else []
            for match in matches:
                is_anothers = any(other.start <= match.start and match.end <= other.end for other in others)
                is_theirs = match.phrase in self.identifiers and not match.is_doubtful and not is_anothers
                yield Occurrence(text, match.start, match.end, WITHDRAWN, is_theirs)

    def _made_from_their_words(self) -> Iterator[Occurrence]:
        of_removed_texts = Mark.objects.of(self.study).filter(participant=self.participant)
        theirs = set(of_removed_texts.values_list("subject", "subject_id", "field"))
        for memo in memos_on(self.participant):
            theirs.update((Memo._meta.label_lower, memo.pk, name) for name in Memo.WORDS)
        for text in self.remaining:
            if text.made_from & self.interview_ids or text.key[:3] in theirs:
                is_code_name = (text.model, text.field) == (Code, "name")
                replacement = f"Withdrawn in-vivo code {text.pk}" if is_code_name else WITHDRAWN
                # A follow-up step starts as the wording of a test, which others may have been asked about.
                yield Occurrence(text, 0, len(text.value), replacement, text.model is not Step)

    def _repeated(self) -> Iterator[Occurrence]:
        theirs = self.speech.runs()
        shared = {text: runs_among(theirs, [text.value]) for text in self.remaining}
        said_elsewhere = Counter(run for text, runs in shared.items() if _is_speech(text) for run in runs)
        brief = PhraseFinder(self.speech.short_quotations)
        for text, runs in shared.items():
            for start, end in _spans_within_paragraphs(runs, text):
                yield Occurrence(text, start, end, WITHDRAWN, self._is_quoted(text, start, end, said_elsewhere))
            if not _is_speech(text):
                for match in brief.find(text.value):
                    yield Occurrence(text, match.start, match.end, WITHDRAWN, not text.is_of_a_guide)

    def _is_quoted(self, text: Text, start: int, end: int, said_elsewhere: Counter[Run]) -> bool:
        """Whether a repeated passage can only be a quotation, given how many other interviews have each run."""
        words = text.value[start:end]
        elsewhere = [said_elsewhere[run] for run in runs_of(words)]
        is_long = len(words_of(words)) >= SURELY_QUOTED
        if min(elsewhere) > 1:
            return False  # It is a question that the interviewer asks everybody.
        if _is_speech(text):
            # What another participant says is theirs, however like it is. An interviewer may have quoted this one.
            turn = Turn.objects.of(self.study).filter(source=text.pk, start__lte=start).last()
            return is_long and turn is not None and bool(interviewers_among(self.study, [turn.speaker]))
        if isinstance(text, SpokenText) or text.is_of_a_guide:
            return is_long
        return is_long or min(elsewhere) == 0


def _ticked_first(occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return sorted(occurrences, key=lambda occurrence: not occurrence.is_proposed)


def _is_speech(text: Text) -> bool:
    """Whether it is what was said in another interview."""
    return isinstance(text, SpokenText) and text.kind != Source.Kind.NOTES


def _spans_within_paragraphs(runs: Set[Run], text: Text) -> Iterator[tuple[int, int]]:
    """Where the text has these runs. In a transcript, no span goes on into the next speaker's turn."""
    paragraphs = text.value.split(SEPARATOR) if _is_speech(text) else [text.value]
    offset = 0
    for paragraph in paragraphs:
        for start, end in spans_of(runs, paragraph):
            yield offset + start, offset + end
        offset += len(paragraph) + len(SEPARATOR)
