"""An interview's approval, which is of the exact texts and speakers that were reviewed."""

import hashlib
from collections import defaultdict
from collections.abc import Collection

from django.utils import timezone

from studyapp.core.models import Study
from studyapp.interviews.models import Source
from studyapp.privacy.models import Approval
from studyapp.transcripts.models import Turn


def checksums_of(study: Study, interview_ids: Collection[int]) -> dict[int, str]:
    """For each interview, a checksum of everything in it that a reviewer reads."""
    turns = defaultdict(list)
    rows = Turn.objects.of(study).filter(source__interview__in=interview_ids).order_by("source", "start")
    for source_id, start, speaker in rows.values_list("source", "start", "speaker"):
        turns[source_id].append((start, speaker))
    digests = {pk: hashlib.sha256() for pk in interview_ids}
    sources = Source.objects.of(study).filter(interview__in=interview_ids).exclude(text="").order_by("pk")
    for pk, interview_id, title, text in sources.values_list("pk", "interview", "title", "text"):
        digests[interview_id].update(ascii((pk, title, turns[pk], len(text))).encode())
        digests[interview_id].update(text.encode())
    return {pk: digest.hexdigest() for pk, digest in digests.items()}


def standing_approvals(study: Study, interview_ids: Collection[int] | None = None) -> dict[int, Approval]:
    """The approvals of the interviews that have not changed since, by the interviews' IDs."""
    approvals = Approval.objects.of(study)
    if interview_ids is not None:
        approvals = approvals.filter(interview__in=interview_ids)
    now = checksums_of(study, [approval.interview_id for approval in approvals])
    return {each.interview_id: each for each in approvals if each.checksum == now[each.interview_id]}


def record_approvals(study: Study, interview_ids: Collection[int]) -> None:
    """Inside a change: approve these interviews as they are now."""
    for interview_id, checksum in checksums_of(study, interview_ids).items():
        Approval.objects.of(study).update_or_create(
            study=study,
            interview_id=interview_id,
            defaults={"checksum": checksum, "time": timezone.now()},
        )
