from playwright.sync_api import expect

from tests.browser.conftest import click, start_interview


def test_typing_survives_an_immediate_reload(page):
    start_interview(page, "Reload")
    page.get_by_label("What is your experience").fill("Typed a moment ago")
    page.reload()
    expect(page.get_by_label("What is your experience")).to_have_value("Typed a moment ago")
    expect(page.locator(".asked [role=status]")).to_have_text("Saved")
    assert "Typed" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_typing_survives_the_server_being_killed(page, server):
    start_interview(page, "Restart")
    server.kill()
    try:
        page.get_by_label("What is your experience").fill("Said while it was down")
        expect(page.locator(".asked [role=status]")).to_contain_text("Not saved")
        click(page, "Next")
    finally:
        server.start()
    expect(page.locator(".asked [role=status]")).to_have_text("Saved", timeout=20_000)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label("What is your experience")).to_have_value("Said while it was down")


def test_two_tabs_lose_neither_text(page):
    start_interview(page, "Two tabs")
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("What is your experience").wait_for()
    page.get_by_label("What is your experience").fill("One")
    expect(page.locator(".asked [role=status]")).to_have_text("Saved")
    other.get_by_label("What is your experience").fill("Two")
    click(other, "Keep both")
    expect(other.locator(".asked [role=status]")).to_have_text("Saved")
    page.reload()
    expect(page.get_by_label("What is your experience")).to_have_value("One\n\nTwo")


def test_an_open_console_closes_when_its_participant_withdraws(page):
    start_interview(page, "Withdrawal")
    page.get_by_label("What is your experience").fill("Take this back")
    expect(page.locator(".asked [role=status]")).to_have_text("Saved")
    other = page.context.new_page()
    other.goto(page.url.partition("interviews/")[0])
    for name in ("Participants", "P1", "Prepare the withdrawal"):
        click(other, name)
    other.get_by_label("to confirm").fill("P1")
    click(other, "Withdraw")
    expect(page.get_by_role("heading", name="P1 has withdrawn")).to_be_visible()
    assert "Take this back" not in page.content()


def test_a_double_click_starts_one_interview(page):
    start_interview(page, "Double click")
    page.goto(page.url.partition("interviews/")[0])
    page.get_by_label("Pseudonym").fill("P2")
    # Two posts at once, which a browser's own handling of a double click does not always make.
    page.locator("form", has_text="New interview").evaluate(
        "form => Promise.all([1, 2].map(() => fetch(form.action, {method: 'POST', body: new FormData(form)})))"
    )
    page.reload()
    expect(page.get_by_role("link", name="P2")).to_have_count(1)
