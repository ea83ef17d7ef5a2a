"""Which automatic backups an erasure takes with it."""

import uuid

import pytest
from django.contrib.auth.models import User

from studyapp.core.actions import create_study
from studyapp.core.backups import automatic, drafts, saving
from studyapp.core.models import Change

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(settings, tmp_path):
    settings.HOME = tmp_path
    return create_study(User.objects.create_user("owner"), "Ours")


def names_ada(text):
    return "Adélaïde" in text


@pytest.mark.parametrize("words", [{"reason": "Adélaïde asked"}, {"details": {"rows": [{"text": "Dr Adélaïde"}]}}])
def test_only_backups_with_the_words_in_that_study_are_found(study, words):
    other = create_study(User.objects.get(), "Theirs")
    Change.objects.of(other).update(**words)
    saving.automatic("migration", files=False)
    Change.objects.of(study).update(**words)
    later = saving.automatic("migration", files=False)
    assert automatic.holding(study.pk, names_ada) == [later]


def test_a_backup_with_the_audio_is_found(study, tmp_path):
    key = uuid.uuid4().hex
    (tmp_path / "audio").mkdir()
    (tmp_path / "audio" / key).write_bytes(b"RIFF")
    saving.automatic("migration", files=False)
    whole = saving.automatic("restore", files=True)
    assert automatic.holding(study.pk, names_ada, [key]) == [whole]
    assert automatic.holding(study.pk, names_ada, [uuid.uuid4().hex]) == []


def test_an_unreadable_backup_is_found(study):
    backup = saving.automatic("migration", files=False)
    backup.write_bytes(backup.read_bytes()[:-100])
    assert automatic.holding(study.pk, names_ada) == [backup]


def test_forgetting_takes_the_named_backups_and_abandoned_drafts(study, tmp_path):
    doomed = saving.automatic("migration", files=False)
    kept = saving.automatic("restore", files=True)
    (tmp_path / "backups" / ".killed.partial").write_text("Adélaïde")
    automatic.forget([doomed])
    assert list((tmp_path / "backups").iterdir()) == [kept]


def test_forgetting_spares_a_backup_that_is_being_written(study, tmp_path):
    with drafts.draft_of(tmp_path / "backups" / "mine.zip") as draft:
        automatic.forget([])
        assert draft.exists()
