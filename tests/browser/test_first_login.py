from playwright.sync_api import expect

from tests.browser.conftest import click
from tests.serving import OWN_PASSWORD, Server


def choose_password(page, button):
    page.get_by_label("New password", exact=True).fill(OWN_PASSWORD)
    page.get_by_label("New password confirmation").fill(OWN_PASSWORD)
    click(page, button)


def test_the_first_login_sets_a_password_and_invites_someone(chromium, tmp_path):
    server = Server(tmp_path / "home").start()
    try:
        page = chromium.new_page()
        page.goto(server.address)
        page.get_by_label("Username").fill(server.info["username"])
        page.get_by_label("Password").fill(server.info["password"])
        click(page, "Log in")
        click(page, "Studies")
        expect(page.get_by_role("heading", name="Choose your own password")).to_be_visible()
        page.get_by_label("Old password").fill(server.info["password"])
        choose_password(page, "Change password")
        click(page, "Studies")
        page.get_by_label("Name of a new study").fill("Ours")
        page.get_by_label("Name of a new study").press("Enter")
        click(page, "Members")
        page.get_by_label("Username").fill("second")
        click(page, "Invite as new")
        invitee = chromium.new_page()
        invitee.goto(page.get_by_label("The link with which second").input_value())
        choose_password(invitee, "Set password")
        expect(invitee.get_by_role("link", name="Ours")).to_be_visible()
    finally:
        server.kill()
