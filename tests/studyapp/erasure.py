"""Putting one name everywhere that words can go, and erasing it. `main` does so in a real data folder."""

from django.conf import settings

from analysis.qualitative.transcripts import Turn
from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.core.accounts import first_account
from studyapp.core.actions import create_study
from studyapp.transcripts import actions, erasing

WORDS = "qorvath"
SAID = "I told Qorvath about these alarms"


def plant(user, interview):
    source = actions.add_transcript(
        user, interview, [Turn("Qorvath", 0, "An earlier QORVATH. " * 900), Turn("B", 9, SAID)]
    )
    quotation = coding.apply_code(user, source, source.text.index(SAID), len(source.text), SAID, None).quotation
    code = quotation.codings.get().code
    actions.correct(user, source, 0, source.text.index(SAID) - 2, 0, "Ask Qorvath.", "Qorvath")
    codebook.describe(user, code, "told Qorvath", "As Qorvath said", examples=SAID)
    coding.add_memo(user, interview.study, interview.study, f"They said: {SAID}")
    coding.add_memo(user, interview.study, quotation, "Who is Qorvath?")
    return quotation


def erase(user, interview, how):
    if how == "withdraw":
        erasing.withdraw(user, interview.participant)
    else:
        erasing.approve(
            user, interview, {s.words: s.replacement for s in erasing.suggestions(interview) if s.words == "Qorvath"}
        )


def main(how):
    def on_disk():
        return any(WORDS.encode() in path.read_bytes().lower() for path in settings.HOME.rglob("*") if path.is_file())

    user = first_account()
    interview = actions.interview_for(user, create_study(user, "S"), "P1")
    plant(user, interview)
    print(on_disk())
    erase(user, interview, how)
    print(on_disk())
