import re
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from django.urls import reverse

from studyapp.core import accounts
from studyapp.core.actions import create_study, remove_member, set_role
from studyapp.core.models import Change, GeneratedPassword, Inviter, LoginAttempt, Membership, PasswordLink, Study

PASSWORD = "a long enough phrase"
INVITATION = {"username": "second", "role": "coder", "invite": ""}


@pytest.fixture
def owner(client):
    owner = User.objects.create_user("owner")
    Inviter.objects.create(user=owner)
    client.force_login(owner)
    return owner


@pytest.fixture
def members(owner):
    return members_of(create_study(owner, "Ours"))


@pytest.fixture
def link(client, members):
    """The link of `second`, who has just been invited."""
    return link_in(client.post(members, INVITATION))


@pytest.fixture
def stranger():
    return User.objects.create_user("stranger")


@pytest.fixture
def theirs(stranger, link):
    """The stranger's study, which adds `second` before the link is used."""
    study = create_study(stranger, "Theirs")
    set_role(stranger, study, "second", "interviewer")
    return study


def members_of(study):
    return reverse("members", args=[study.pk])


def second():
    return User.objects.get(username="second")


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def link_in(response):
    return re.search(r'id="link" readonly value="http://testserver(.*?)"', response.text)[1]


def twice(password):
    return {"new_password1": password, "new_password2": password}


def set_password(link, password=PASSWORD):
    """Whether the link worked."""
    visitor = Client()
    page = visitor.get(link, follow=True)
    if "has lapsed" in page.text:
        return False
    assert "Ours" in visitor.post(page.redirect_chain[0][0], twice(password), follow=True).text
    return True


def test_an_owner_invites_and_resets_without_e_mail(client, members, link, mailoutbox):
    assert set_password(link)
    assert not set_password(link)
    assert Membership.objects.get(user=second()).role == "coder"
    elsewhere = Client()
    assert elsewhere.login(username="second", password=PASSWORD)
    Inviter.objects.create(user=second())
    assert elsewhere.post(members, {"username": "third", "role": "owner", "invite": ""}).status_code == 403
    assert set_password(link_in(client.post(members, {"reset": second().pk})), "another long phrase")
    assert elsewhere.get(members).status_code == 302
    assert mailoutbox == []
    for name, problem in (("SECOND", "already"), ("<b>", "valid username")):
        assert problem in client.post(members, INVITATION | {"username": name}).text


def test_an_owner_without_the_right_adds_only_existing_accounts(owner, stranger):
    client = client_of(stranger)
    members = members_of(create_study(stranger, "Theirs"))
    assert "Invite as new" not in client.get(members).text
    assert client.post(members, INVITATION).status_code == 403
    assert not User.objects.filter(username="second").exists()
    assert client.post(members, {"username": "owner", "role": "viewer"}).status_code == 302
    assert owner.studies.get().name == "Theirs"


def test_an_administrator_invites_and_allows_others_to(admin_client, stranger):
    members = members_of(create_study(stranger, "Ours"))
    assert set_password(link_in(admin_client.post(members, INVITATION)))
    page = reverse("admin:auth_user_change", args=[stranger.pk])
    values = {"username": "stranger", "is_active": "on", "date_joined_0": "2024-01-01", "date_joined_1": "12:00"}
    assert "May bring in new people" in admin_client.get(page).text
    admin_client.post(page, values | {"may_invite": "on"})
    assert admin_client.get(page).context["adminform"].form["may_invite"].value()
    assert "Invite as new" in client_of(stranger).get(members).text
    admin_client.post(page, values)
    assert "Invite as new" not in client_of(stranger).get(members).text


def test_a_reset_is_no_way_into_someone_elses_account(client, members, stranger, theirs):
    client.post(members, {"username": "stranger", "role": "viewer"})
    assert client.post(members, {"reset": stranger.pk}).status_code == 400
    assert client.post(members, {"reset": second().pk}).status_code == 400


def test_a_link_outlives_joining_another_study_of_its_maker(owner, link):
    set_role(owner, create_study(owner, "Also ours"), "second", "viewer")
    assert set_password(link)
    assert second().studies.count() == 2


def test_a_link_opens_someone_elses_study_only_once_its_owner_confirms(client, members, link, stranger, theirs):
    assert "Another study has added you" in Client().get(link, follow=True).text
    assert set_password(link)
    invitee = client_of(second())
    assert invitee.get(theirs.get_absolute_url()).status_code == 404
    assert "Theirs" not in invitee.get("/studies/").text
    assert invitee.post(members_of(theirs), {"username": "second", "role": "owner"}).status_code == 404
    assert client.post(members, {"reset": second().pk}).status_code == 400
    assert Change.objects.of(theirs).filter(action="hold_membership").count() == 1
    their_client = client_of(stranger)
    assert 'name="role" value="interviewer"' in their_client.get(members_of(theirs)).text
    their_client.post(members_of(theirs), {"username": "second", "role": "interviewer"})
    assert invitee.get(theirs.get_absolute_url()).status_code == 200
    assert "Waiting for you" not in their_client.get(members_of(theirs)).text


def test_a_held_membership_can_be_declined_by_an_owner_alone(owner, link, stranger, theirs):
    set_password(link)
    set_role(stranger, theirs, "owner", "viewer")
    remove = reverse("remove_member", args=[theirs.pk, second().pk])
    assert client_of(owner).post(remove).status_code == 403
    assert "second" not in client_of(stranger).post(remove, follow=True).text
    assert second().studies.get().name == "Ours"


def test_a_newer_link_ends_the_older_even_if_its_page_is_open(client, members, link):
    visitor = Client()
    open_page = visitor.get(link)["Location"]
    newer = link_in(client.post(members, {"reset": second().pk}))
    assert "has lapsed" in visitor.post(open_page, twice(PASSWORD)).text
    assert not set_password(link)
    assert set_password(newer)


def hand_over(study, owner):
    set_role(owner, study, "stranger", "owner")
    set_role(owner, study, "owner", "coder")


LAPSES = {
    "after three days": lambda study, owner: PasswordLink.unscoped.update(created=F("created") - timedelta(days=3)),
    "made staff": lambda study, owner: User.objects.filter(username="second").update(is_staff=True),
    "made administrator": lambda study, owner: User.objects.filter(username="second").update(is_superuser=True),
    "given the maker's right to invite": lambda study, owner: Inviter.objects.update(user=second()),
    "deactivated": lambda study, owner: User.objects.filter(username="second").update(is_active=False),
    "given a password": lambda study, owner: User.objects.filter(username="second").update(password=make_password("x")),
    "removed": lambda study, owner: remove_member(owner, study, second()),
    "only owner of another study": lambda study, owner: create_study(second(), "Their own"),
    "maker deactivated": lambda study, owner: User.objects.filter(username="owner").update(is_active=False),
    "maker no longer an owner": hand_over,
}


@pytest.mark.parametrize("reason", LAPSES)
def test_a_link_lapses(owner, stranger, link, reason):
    LAPSES[reason](Study.objects.get(), owner)
    assert not set_password(link)


def test_a_link_is_not_stored_and_does_not_open_another_account(link, owner):
    token = link.split("/")[-2]
    assert token not in str(list(PasswordLink.unscoped.values()))
    for account in ("MQ", "OTk5", "junk"):
        if account != link.split("/")[-3]:
            assert not set_password(reverse("welcome", args=[account, token]))


def test_a_generated_password_opens_only_the_page_that_replaces_it(client, home):
    administrator = accounts.first_account()
    generated = accounts.generated_password(administrator)
    client.post("/login/", {"username": "admin", "password": generated})
    for url in ("/", "/studies/", "/admin/", "/admin/password_change/"):
        assert client.get(url)["Location"] == "/password/"
    assert client.get("/studies/", headers={"Accept": "application/json"}).status_code == 403
    assert client.post("/studies/", {"name": "Mine"}, headers={"HX-Request": "true"}).status_code == 403
    assert not Study.objects.exists()
    assert "differs from the old" in client.post("/password/", {"old_password": generated} | twice(generated)).text
    assert accounts.generated_password(administrator) == generated
    client.post("/password/", {"old_password": generated} | twice(PASSWORD))
    assert client.get("/studies/").status_code == 200
    assert list(home.glob("first_password*")) == []
    assert accounts.generated_password(administrator) is None


def test_a_password_set_by_command_is_the_accounts_own(home):
    administrator = accounts.first_account()
    accounts.generated_password(administrator)
    administrator.set_password(PASSWORD)
    administrator.save()
    assert client_of(administrator).get("/studies/").status_code == 200
    assert accounts.generated_passwords() == {}
    assert not GeneratedPassword.objects.exists()
    assert list(home.glob("first_password*")) == []


def test_a_stronger_hash_does_not_pass_for_a_new_password(client, settings):
    generated = accounts.generated_password(accounts.first_account())
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.ScryptPasswordHasher", *settings.PASSWORD_HASHERS]
    assert accounts.generated_passwords() == {"admin": generated}
    assert client.login(username="admin", password=generated)
    assert client.get("/studies/")["Location"] == "/password/"


@pytest.mark.parametrize("url", ["/login/", "/admin/login/"])
def test_guessing_is_limited(url):
    User.objects.create_user("someone", password=PASSWORD)

    def attempt(password, address="10.0.0.1"):
        return Client().post(url, {"username": "someone", "password": password}, REMOTE_ADDR=address).status_code

    assert [attempt("guess") for _ in range(11)] == [200] * 10 + [429]
    assert attempt(PASSWORD) == 429
    assert attempt(PASSWORD, "10.0.0.2") == 302
    assert "someone" not in str(list(LoginAttempt.objects.values()))
    LoginAttempt.objects.update(time=F("time") - timedelta(minutes=16))
    assert attempt(PASSWORD) == 302


def test_the_policy_names_no_other_host(client):
    rules = client.get("/login/")["Content-Security-Policy"].split(";")
    sources = {word for rule in rules for word in rule.split()[1:]}
    assert sources == {"'self'", "'none'", "'unsafe-inline'", "data:", "blob:"}
