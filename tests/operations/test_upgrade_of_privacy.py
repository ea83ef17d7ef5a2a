"""What version 0.2.0 stored of people's words, once it is upgraded. That version itself wrote the backup.

Its words are invented. "Kept" consents, and was approved. "Edited" consents, and was corrected after the approval.
"Silent" gave no consent, and "Gone" withdrew. Each word of theirs begins with their pseudonym, apart from the name of
Silent's deleted in-vivo code, "Deletedword".
"""

import json
import re

from django.contrib.auth.models import User
from django.test import Client

from studyapp.coding.models import Code
from studyapp.core.actions import undo
from studyapp.core.models import Study
from studyapp.interviews.models import Participant
from studyapp.runs.access import patients_of
from tests.builders import ROOT, ictalens
from tests.operations.conftest import done
from tests.studyapp.privacy import steps


def _owners_client():
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username="own"))
    return client


def print_what_shows():
    files = " ".join(steps.files_of(_owners_client(), Study.objects.get()).values())
    seen = {user.username: patients_of(user).count() for user in User.objects.filter(is_superuser=False)}
    print(json.dumps([sorted(set(re.findall(r"(?:Kept|Edited|Silent|Gone|Deleted)[a-z]+", files))), seen]))


def print_codes_after_three_undos():
    for _ in range(3):
        undo(User.objects.get(username="own"), Study.objects.get())
    print(json.dumps(dict(Code.unscoped.values_list("name", "description"))))


def print_history_after_a_withdrawal():
    client = _owners_client()
    steps.withdraw(client, Participant.unscoped.get(pseudonym="Silent"))
    print(json.dumps(client.get(f"{Study.objects.get().get_absolute_url()}history/").text))


def upgraded(home, function):
    done(home, "restore", ROOT / "tests/operations/format-1/privacy-backup.zip")
    result = ictalens(home, "shell", "--no-imports", "-c", f"from {__name__} import *; {function.__name__}()")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_only_what_was_allowed_goes_out_and_a_study_keeps_its_patients(tmp_path):
    words, patients_seen = upgraded(tmp_path, print_what_shows)
    assert words == ["Keptclaim", "Keptword"]
    assert patients_seen == {"own": 1, "loner": 0}


def test_the_undo_history_still_works(tmp_path):
    codes = upgraded(tmp_path, print_codes_after_three_undos)
    assert codes["Silentword frightens"] == ""
    assert "Deletedword" in codes


def test_a_withdrawal_reaches_the_name_of_a_code_that_was_deleted_before(tmp_path):
    history = upgraded(tmp_path, print_history_after_a_withdrawal)
    assert "Delete code" in history
    assert "Deletedword" not in history
