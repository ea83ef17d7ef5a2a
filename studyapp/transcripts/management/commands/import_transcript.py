"""This command imports a transcript's file into a study."""

from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction

from analysis.qualitative.transcripts import MAX_BYTES, read_transcript
from pipeline.settings import check_range
from studyapp.core import command
from studyapp.core.accounts import first_account
from studyapp.core.actions import study_named
from studyapp.interviews.people import participant_named
from studyapp.transcripts.importing import import_transcript

_MAX_OFFSET_SECONDS = 1e7


class Command(command.Command):
    help = "Import a transcript: TXT, DOCX, PDF, SRT, VTT, Otter text or Whisper JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--study", required=True)
        parser.add_argument("--participant", default="", help="a pseudonym; it joins their interview if that has none")
        parser.add_argument(
            "--consent", action="append", default=[], choices=["record", "quote", "share"], help="may be repeated"
        )
        parser.add_argument("--offset", type=float, default=0, metavar="S", help="its 0:00 on the interview's clock")

    def handle(self, file: Path, participant: str, consent: list[str], offset: float, **options: Any) -> None:
        check_range("The offset in seconds", offset, -_MAX_OFFSET_SECONDS, _MAX_OFFSET_SECONDS)
        with file.open("rb") as opened:
            transcript = read_transcript(str(file), opened.read(MAX_BYTES + 1))

        with transaction.atomic():
            user = first_account()
            study = study_named(user, options["study"])
            source, _ = import_transcript(user, study, transcript.turns, participant, file.name, offset)
            pseudonym = source.interview.participant.pseudonym
            consents = {f"may_{use}": True for use in consent}
            participant_named(user, study, pseudonym, group="", **consents)

        speakers = dict.fromkeys(turn.speaker or "unnamed" for turn in transcript.turns)
        self.report(
            asdict(transcript) | {"study": study.name, "participant": pseudonym, "interview": source.interview_id},
            f"{study} has {len(transcript.turns)} turns for {pseudonym}. Speakers: {', '.join(speakers)}.",
        )
