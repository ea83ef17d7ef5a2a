"""Setting up a benchmark's database. `tools.set_up` runs these functions in a command's process, where Django is."""

from django.contrib.auth.models import User
from django.db import transaction

from benchmarks.people import CODER_PASSWORD, name_of
from studyapp.coding.models import Coder, Finished
from studyapp.core.accounts import first_account
from studyapp.core.actions import set_role
from studyapp.core.models import Study
from studyapp.interviews import actions, drafting, guides
from studyapp.interviews.models import Identity, Interview
from studyapp.privacy.models import Approval
from studyapp.runs.models import Patient, Run
from studyapp.runs.sharing import share

_LINK_HOURS = 8


@transaction.atomic
def prepare_study():
    """Make the imported large study one whose coding is over, and of which eight interviews in ten may be exported.

    An import approves every interview and gives it every consent. Here, one participant in ten does not consent, and
    another's interview is not approved. Every participant gets the name that their interview mentions.
    """
    study = Study.objects.get(name="Large")
    study.blind = False
    study.save()
    interviews = Interview.objects.of(study).select_related("participant").order_by("pk")
    for coder in Coder.objects.of(study):
        Finished.objects.of(study).bulk_create(
            Finished(study=study, interview=interview, coder=coder) for interview in interviews
        )
    for number, interview in enumerate(interviews):
        participant = interview.participant
        Identity.objects.of(study).create(study=study, participant=participant, name=name_of(number))
        if number % 10 == 4:
            participant.may_quote = False
            participant.may_share = False
            participant.save()
        elif number % 10 == 9:
            Approval.objects.of(study).filter(interview=interview).delete()


def add_crowd(coders, live_interviews):
    """Give the only study its coders' accounts, every patient, and some interviews that have a participant's link."""
    owner = first_account()
    study = Study.objects.get()
    for number in range(coders):
        account = User.objects.create_user(f"coder{number}", password=CODER_PASSWORD)
        set_role(owner, study, account.username, "coder")
    share(owner, study, Patient.objects.all())  # A coder sees only the patients that their study has.
    guide = guides.create_guide(owner, study, "Guide", drafting.draft_steps(list(Run.objects.all())))
    for number in range(live_interviews):
        interview = actions.start_interview(owner, guide, f"Live {number}")
        actions.issue_link(owner, interview, _LINK_HOURS)
