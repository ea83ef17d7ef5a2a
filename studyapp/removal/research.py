"""Renaming and removing a study, and the guides, interviews, transcripts, recordings and conjectures in it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone

from pipeline.errors import InputError
from studyapp.coding.models import Code, Coding, Memo, Quotation
from studyapp.conjectures.actions import delete_conjectures
from studyapp.conjectures.models import Conjecture
from studyapp.core.access import Right, change, locked_for, rights_of
from studyapp.core.backups import automatic
from studyapp.core.models import Action, Job, Study
from studyapp.core.names import find_named
from studyapp.interviews.marks import mark_as_from_deleted_words
from studyapp.interviews.models import Guide, Identity, Interview, Participant, Picture, Source, Step
from studyapp.privacy import erasing
from studyapp.privacy.speech import Speech
from studyapp.privacy.withdrawal import withhold_what_remains
from studyapp.removal.things import Consequences, StudyThing, Thing, counted
from studyapp.runs.models import DataChange, Seal
from studyapp.transcripts import audio
from studyapp.transcripts.models import Recording


def _describe_texts(interview: Interview, sources: QuerySet[Source], consequences: Consequences) -> None:
    study = interview.study
    consequences.count("quotation", Quotation.objects.of(study).filter(source__in=sources).count())
    consequences.count("coding", Coding.objects.of(study).filter(quotation__source__in=sources).count())
    if made := interview.marks.values("subject", "subject_id").distinct().count():
        consequences.changed.append(
            f"Exports withhold the {counted(made, 'text')} that researchers made from this interview, such as memos "
            "and claims, until an owner releases them."
        )
    consequences.changed.append("The study's undo history is emptied.")


def _delete_texts(interview: Interview, sources: QuerySet[Source]) -> None:
    """Whatever may have been made from these words is withheld from then on, since no review covers them."""
    speech = Speech(interview.study, list(sources))
    sources.delete()
    for marked in interview.marks.values_list("subject", "subject_id", "field"):
        mark_as_from_deleted_words(interview.participant, *marked)
    withhold_what_remains(interview.participant, speech)


class InterviewThing(StudyThing[Interview]):
    noun = "interview"
    name_field = "title"
    may_be_unnamed = True

    @property
    def title(self) -> str:
        return f"the interview with {self.row.name}"

    def consequences(self) -> Consequences:
        interview = self.row
        sources = interview.sources.all()
        consequences = Consequences(backups=erasing.backups_holding(self.study, sources, interview.recordings.all()))
        consequences.count("transcript", sources.filter(kind=Source.Kind.TRANSCRIPT).count())
        consequences.count("typed answer| or note", sources.exclude(kind=Source.Kind.TRANSCRIPT).count())
        consequences.count("rating| or choice", interview.responses.count())
        consequences.count("recording", interview.recordings.filter(deleted=None).count())
        _describe_texts(interview, sources, consequences)
        consequences.changed.append(f"{interview.participant} stays a participant. Withdrawal also forgets their name.")
        return consequences

    def _delete(self, consequences: Consequences) -> None:
        audio.discard(self.row.recordings.all())
        _delete_texts(self.row, self.row.sources.all())
        self.row.delete()
        erasing.leave_no_trace(self.study, consequences.backups)


class TranscriptThing(StudyThing[Source]):
    noun = "transcript"
    name_field = "title"

    @property
    def title(self) -> str:
        return f"“{self.row.title}” of {self.row.interview.name}"

    @property
    def page(self) -> str:
        return reverse("transcript", args=[self.study.pk, self.row.pk])

    @property
    def page_afterwards(self) -> str:
        return self.row.interview.get_absolute_url()

    @property
    def _sources(self) -> QuerySet[Source]:
        return Source.objects.of(self.study).filter(pk=self.row.pk)

    def consequences(self) -> Consequences:
        backups = erasing.backups_holding(self.study, self._sources)
        consequences = Consequences([f"Its text, of {counted(len(self.row.text.split()), 'word')}"], backups=backups)
        _describe_texts(self.row.interview, self._sources, consequences)
        consequences.changed.append("Any approval of the interview ends.")
        return consequences

    def _set_name(self, name: str) -> None:
        """The title goes out with the text, so it counts as a change of what was reviewed."""
        self._sources.update(title=name, revision=F("revision") + 1)

    def _delete(self, consequences: Consequences) -> None:
        _delete_texts(self.row.interview, self._sources)
        erasing.leave_no_trace(self.study, consequences.backups)


class RecordingThing(StudyThing[Recording]):
    noun = "recording"
    name_field = "title"
    may_be_unnamed = True

    @property
    def title(self) -> str:
        return f"a recording of {self.row.interview.name}"

    @property
    def page(self) -> str:
        return self.row.interview.get_absolute_url()

    @property
    def page_afterwards(self) -> str:
        return self.page

    def consequences(self) -> Consequences:
        backups = erasing.backups_holding(self.study, recordings=[self.row])
        consequences = Consequences([] if self.row.deleted else ["Its audio"], backups=backups)
        if self.row.transcript_id:
            consequences.changed.append("The transcript that was made of it stays.")
        return consequences

    def _delete(self, consequences: Consequences) -> None:
        audio.discard([self.row])
        transaction.on_commit(lambda: automatic.forget(consequences.backups))


class GuideThing(StudyThing[Guide]):
    noun = "guide"
    name_field = "title"

    def consequences(self) -> Consequences:
        consequences = Consequences()
        step_ids = set(self.row.steps.values_list("pk", flat=True))
        consequences.count("step| with their questions", len(step_ids))
        for interview in Interview.objects.of(self.study).select_related("participant"):
            if interview.guide_id == self.row.pk or step_ids.intersection(interview.order):
                consequences.obstacles.append(f"The interview with {interview.name} uses it. Remove that first.")
        return consequences

    def _set_name(self, name: str) -> None:
        """Versions of one guide are known by their title, so all of them get the new one."""
        guides = Guide.objects.of(self.study)
        if name != self.row.title and guides.filter(title=name).exists():
            raise InputError("Another guide has that title. Choose a different one.")
        guides.filter(title=self.row.title).update(title=name)

    def _delete(self, consequences: Consequences) -> None:
        Conjecture.objects.of(self.study).filter(step__guide=self.row).update(step=None)
        pictures = list(self.row.steps.exclude(picture=None).values_list("picture", flat=True))
        self.row.delete()
        still_shown = Step.objects.of(self.study).exclude(picture=None).values("picture")
        Picture.objects.of(self.study).filter(pk__in=pictures).exclude(pk__in=still_shown).delete()


class ConjectureThing(StudyThing[Conjecture]):
    noun = "conjecture"
    name_field = "claim"
    name_length = 5000
    needs = Right.CODE

    @property
    def page_afterwards(self) -> str:
        return reverse("conjectures", args=[self.study.pk])

    def consequences(self) -> Consequences:
        attempts = self.row.attempts.all()
        consequences = Consequences(["Its claim"])
        consequences.count("attempt| with their results", attempts.count())
        if attempts.exclude(fingerprint="").exists():
            consequences.changed.append("Its attempts still count when the p-values of other attempts are adjusted.")
        if attempts.filter(job__state__in=Job.ACTIVE).exists():
            consequences.obstacles.append("A test of it is under way. Wait for it, or cancel it.")
        return consequences

    def check_right(self) -> None:
        """A conjecture is changed only by whoever raised it, or by an owner of the study."""
        if self.row.raised_by != self.user and Right.MANAGE not in rights_of(self.user, self.study):
            raise PermissionDenied

    def _set_name(self, name: str) -> None:
        if self.row.registered and name != self.row.claim:
            self.row.reworded = timezone.now()
        self.row.claim = name
        self.row.save(update_fields=["claim", "reworded"])

    def _delete(self, consequences: Consequences) -> None:
        delete_conjectures(Conjecture.objects.of(self.study).filter(pk=self.row.pk))


class WholeStudy(Thing[Study]):
    noun = "study"
    must_type_name = True

    @property
    def page_afterwards(self) -> str:
        return reverse("studies")

    def consequences(self) -> Consequences:
        study = self.row
        names = Identity.objects.of(study).values_list("name", flat=True)
        backups = erasing.backups_holding(study, Source.objects.of(study), Recording.objects.of(study), names)
        consequences = Consequences(backups=backups)
        for model in (Participant, Interview, Recording, Guide, Code, Quotation, Memo, Conjecture):
            consequences.count(str(model._meta.verbose_name), model.objects.of(study).count())
        consequences.deleted.append("Its history")
        consequences.changed.append(
            "Its patients and their runs stay with their owners, and its members' accounts stay."
        )
        if seals := Seal.objects.of(study).filter(opened=None).count():
            consequences.changed.append(f"Held-back data can be seen again, under {counted(seals, 'seal')}.")
        if Job.objects.filter(study=study, state__in=Job.ACTIVE).exists():
            consequences.obstacles.append("A test or a transcription is under way. Wait for it, or cancel it.")
        return consequences

    @contextmanager
    def _changing(self, is_removal: bool) -> Iterator[object]:
        if is_removal:  # The study's own history goes with it.
            with locked_for(self.user, self.row, Right.MANAGE):
                DataChange.of(self.user, DataChange.Action.REMOVE, self.row).save()
                yield None
        else:
            with change(self.user, self.row, Action.RENAME_STUDY, Right.MANAGE) as entry:
                yield entry.about(self.row)

    def _set_name(self, name: str) -> None:
        if find_named(Study.objects.exclude(pk=self.row.pk), name):
            raise InputError("A study of that name exists already. Choose another name.")
        super()._set_name(name)

    def _delete(self, consequences: Consequences) -> None:
        study = self.row
        audio.discard(Recording.objects.of(study))
        for model in (Conjecture, Interview, Memo, Guide):  # These protect other rows, so they go first.
            model.objects.of(study).delete()
        study.delete()
        erasing.purge_after_commit(consequences.backups)
