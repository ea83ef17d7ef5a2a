import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from studyapp.core.actions import create_study, set_role
from studyapp.core.models import LoginAttempt, Membership

PASSWORD = "a long enough phrase"


@pytest.fixture
def members(client):
    owner = User.objects.create_user("owner")
    client.force_login(owner)
    return f"{create_study(owner, 'Ours').get_absolute_url()}members/"


def link_in(response):
    return re.search(r'id="link" readonly value="http://testserver(.*?)"', response.text)[1]


def set_password(link, password=PASSWORD):
    """Whether the link worked."""
    visitor = Client()
    page = visitor.get(link, follow=True)
    if "has lapsed" in page.text:
        return False
    return (
        "Ours"
        in visitor.post(
            page.redirect_chain[0][0], dict.fromkeys(("new_password1", "new_password2"), password), follow=True
        ).text
    )


def test_an_owner_invites_and_resets_without_e_mail(client, members, mailoutbox):
    link = link_in(client.post(members, {"username": "second", "role": "coder", "invite": ""}))
    assert (set_password(link), set_password(link)) == (True, False)
    member, elsewhere = Membership.objects.get(user__username="second"), Client()
    assert elsewhere.login(username="second", password=PASSWORD)
    assert elsewhere.post(members, {"username": "third", "role": "owner", "invite": ""}).status_code == 403
    assert set_password(link_in(client.post(members, {"reset": member.user_id})), "another long phrase")
    assert (member.role, elsewhere.get(members).status_code, mailoutbox) == ("coder", 302, [])
    for name, problem in (("SECOND", "already"), ("<b>", "valid username")):
        assert problem in client.post(members, {"username": name, "role": "coder", "invite": ""}).text


def test_a_reset_is_no_way_into_someone_elses_account(client, members):
    stranger = User.objects.create_user("stranger")
    client.post(members, {"username": "stranger", "role": "viewer"})
    assert client.post(members, {"reset": stranger.pk}).status_code == 400
    link = link_in(client.post(members, {"username": "second", "role": "coder", "invite": ""}))
    set_role(stranger, create_study(stranger, "Theirs"), "second", "coder")
    assert not set_password(link)
    assert client.post(members, {"reset": User.objects.get(username="second").pk}).status_code == 400


@pytest.mark.parametrize("url", ["/login/", "/admin/login/"])
def test_guessing_is_limited(url):
    User.objects.create_user("someone", password=PASSWORD)

    def attempt(password, address="10.0.0.1"):
        return Client().post(url, {"username": "someone", "password": password}, REMOTE_ADDR=address).status_code

    assert [attempt("guess") for _ in range(11)] == [200] * 10 + [429]
    assert (attempt(PASSWORD), attempt(PASSWORD, "10.0.0.2")) == (429, 302)
    assert "someone" not in str(list(LoginAttempt.objects.values()))
    LoginAttempt.objects.update(time=F("time") - timedelta(minutes=16))
    assert attempt(PASSWORD) == 302


def test_the_policy_names_no_other_host(client):
    sources = {
        word for rule in client.get("/login/")["Content-Security-Policy"].split(";") for word in rule.split()[1:]
    }
    assert sources == {"'self'", "'none'", "'unsafe-inline'", "data:", "blob:"}
