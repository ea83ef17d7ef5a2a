import av
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.conftest import click, drag_over, go_to, legend, start_interview


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"][:200]) for v in found if v["impact"] in ("serious", "critical")] == [], (
        page.url
    )


def shown_range(page):
    return page.locator(".plot").evaluate("plot => plot.layout.xaxis.range.map(t => t.slice(0, 16).replace('T', ' '))")


def test_a_whole_interview_in_two_browsers_with_a_reload_and_a_restart(page, server, chromium):
    link = start_interview(page, "Two browsers")
    screen = chromium.new_context(viewport={"width": 1024, "height": 768}).new_page()
    screen.goto(link)
    expect(screen.get_by_text("will begin shortly")).to_be_visible()
    page.keyboard.press("Alt+a")
    expect(page.locator("#recording")).to_have_text("Audio saved")
    page.keyboard.press("Alt+q")
    page.keyboard.type("Ten years.")
    page.keyboard.press("Alt+n")
    page.keyboard.type("Seems tired")
    page.keyboard.press("PageDown")
    expect(screen.get_by_role("heading", name="The method")).to_be_visible()

    go_to(page, "Time plot")
    legend(page), legend(screen)
    whole, box = shown_range(page), screen.locator(".nsewdrag").first.bounding_box()
    screen.mouse.move(box["x"] + 200, box["y"] + 60)
    screen.mouse.down()
    screen.mouse.move(box["x"] + 500, box["y"] + 60, steps=5)
    with page.expect_response("**/chart?start=*"):
        screen.mouse.up()
    assert shown_range(page) == shown_range(screen) != whole
    page.locator(".nsewdrag").first.click(force=True)
    expect(screen.locator(".pointer")).to_be_visible()
    screen.get_by_label("5 Very much").check()
    expect(page.get_by_label("5 Very much")).to_be_checked()
    page.get_by_label("What do you notice").fill("A bump. It must be muscle.")
    for key, words, done in (("Alt+c", "artefact", "Coded as"), ("Alt+r", "It is muscle", "is raised")):
        page.keyboard.press(key)
        page.keyboard.type(f"{words}\n")
        expect(page.locator("#done")).to_contain_text(done)
    assert_accessible(page), assert_accessible(screen)
    page.get_by_label("Open a moment").select_option(index=1)
    expect(screen.get_by_alt_text("What drove this moment")).to_be_attached()

    page.reload()
    expect(page.get_by_label("What do you notice")).to_have_value("A bump. It must be muscle.")
    expect(page.locator("#recording")).to_have_text("Audio saved")
    server.kill()
    try:
        page.get_by_label("Your notes").fill("Typed in the dark")
        screen.get_by_label("1 Not at all").check()
        expect(page.locator("#recording")).to_contain_text("not sent yet")
        page.wait_for_timeout(3000)
    finally:
        server.start()
    expect(page.get_by_label("1 Not at all")).to_be_checked(timeout=20_000)
    expect(page.locator("#recording")).to_have_text("Audio saved", timeout=20_000)
    go_to(page, "Looking back")
    expect(screen.get_by_role("heading", name="Looking back")).to_be_visible()
    click(page, "Finish")
    expect(screen.get_by_text("Thank you")).to_be_visible()
    screen.context.close()

    page.get_by_text("What was on screen").click()
    expect(page.get_by_role("row", name="zoom Time plot: planted participant")).to_have_count(1)
    assert_accessible(page)
    before, after = sorted(server.home.glob("audio/*"), key=lambda path: path.stat().st_mtime)
    times = [frame.time for frame in av.open(str(after)).decode(audio=0)]
    assert before.stat().st_size > 0
    assert times[-1] > 4
    assert max(b - a for a, b in zip(times, times[1:], strict=False)) < 0.5  # noqa: RUF007
    click(page, "Code")
    expect(page.locator(".words")).to_have_text(
        ["Ten years.", "Seems tired", "A bump. It must be muscle.", "Typed in the dark"]
    )
    expect(page.locator(".chips a")).to_have_text("artefact")
    for tab in (
        "Participants",
        "Ratings",
        "Codebook",
        "Search",
        "Analysis",
        "Conjectures",
        "History",
        "Members",
        "Interviews",
    ):
        assert_accessible(page)
        click(page, tab)
        page.wait_for_load_state()


def test_a_step_is_previewed_and_a_participant_goes_at_their_own_pace(page, chromium, tmp_path):
    link = start_interview(page, "Self-paced")
    page.locator("#leave").click()
    click(page, "Make it self-paced")
    screen = chromium.new_context().new_page()
    screen.goto(link)
    screen.get_by_label("What is your experience").fill("On my own")
    click(screen, "Next")
    click(screen, "Back")
    expect(screen.get_by_label("What is your experience")).to_have_value("On my own")
    screen.screenshot(path=tmp_path / "a.png")
    click(page, "Revoke it")
    expect(screen.get_by_role("heading", name="This link has ended")).to_be_visible()
    screen.context.close()

    click(page, "Interview guide, version 1")
    click(page, "Start the next version")
    assert_accessible(page)
    click(page, "Add a step")
    page.get_by_label("Title").fill("Mine")
    page.get_by_label("Or a picture").set_input_files(tmp_path / "a.png")
    click(page, "Add a question")
    page.keyboard.type("Second?")
    expect(page.locator("#preview")).to_contain_text("Second?")
    expect(page.get_by_alt_text("The picture")).to_be_visible()
    assert_accessible(page)
    click(page, "Save step")
    expect(page.get_by_role("link", name="a picture")).to_be_visible()


def test_importing_anonymising_and_coding_a_transcript(page, tmp_path):
    (tmp_path / "t.txt").write_text(
        "Interviewer: 😀 Why?\r\n\r\nGuest: 😀😀 Ask Qorvath about sleep.\r\n\r\nInterviewer: So, sleep.", "utf-8"
    )
    click(page, "Studies")
    page.get_by_label("Name of a new study").fill("Imported")
    click(page, "Create study")
    click(page, "Import a transcript")
    page.get_by_label("File").set_input_files(tmp_path / "t.txt")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("heading", name="Speakers").wait_for()
    assert_accessible(page)
    click(page, "Anonymise and approve")
    assert_accessible(page)
    drag_over(page, page.locator("#interview-text .words").nth(1), "Qorvath")
    click(page, "Add the selected words")
    page.locator("#terms [name=replacement]").nth(-2).fill("[Name 1]")
    click(page, "Show before and after")
    expect(page.locator("ins")).to_have_text("[Name 1]")
    assert_accessible(page)
    click(page, "Replace and approve")
    click(page, "Code")
    second, third = page.locator(".words").nth(1), page.locator(".words").nth(2)
    expect(second).to_have_text("😀😀 Ask [Name 1] about sleep.")
    drag_over(page, second, "about sleep")
    page.get_by_role("combobox").wait_for()
    page.keyboard.type("night\n")
    expect(page.locator(".chips a")).to_have_text("night")
    second.evaluate(
        "(a, b) => getSelection().setBaseAndExtent(a.firstChild, 24, b.firstChild, 2)", third.element_handle()
    )
    page.keyboard.press("Shift")
    page.keyboard.press("Enter")  # The last code again, across two turns.
    expect(page.locator(".stripes i")).to_have_count(3)
    drag_over(page, third, "sleep")
    page.get_by_role("combobox").wait_for()
    page.keyboard.press("Alt+v")
    expect(page.locator(".chips a")).to_have_text(["night", "night", "sleep"])
    page.keyboard.press("Control+z")
    expect(page.locator(".chips a")).to_have_count(2)

    other = page.context.new_page()
    other.goto(page.url)
    for tab, words in ((page, "Well. 😀😀 Ask [Name 1] about sleep."), (other, "Typed on a stale page")):
        tab.locator(".who").nth(1).click()
        click(tab, "Correct")
        tab.get_by_label("Words").fill(words)
        click(tab, "Save")
        expect(page.locator("dialog")).to_be_hidden()
    expect(other.get_by_text("yours was not saved")).to_be_visible()
    expect(other.get_by_label("Words")).to_have_value("Typed on a stale page")
    click(page, "Codebook")
    click(page, "night")
    expect(page.locator("blockquote")).to_have_text(["about sleep", "sleep.\n\nSo"])
