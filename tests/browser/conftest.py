import shutil
from functools import partial

import pytest

from tests.builders import ictalens
from tests.conftest import unavailable
from tests.serving import Server

FLAGS = ["--disable-background-networking", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        unavailable("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def server(chromium, tmp_path_factory, table_folder):
    home = tmp_path_factory.mktemp("home")
    for arguments in (("import_patient", table_folder), ("train", "planted")):
        result = ictalens(home, *arguments)
        assert result.returncode == 0, result.stderr
    running = Server(home).start()
    yield running
    running.kill()


def logged_in(context, server):
    credentials = server.credentials()
    page = context.new_page()
    page.goto(server.address)
    page.get_by_label("Username").fill(credentials["username"])
    page.get_by_label("Password").fill(credentials["password"])
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(server.address)
    return page


@pytest.fixture
def log_in(chromium):
    """Opens a logged-in page. No page may raise an error or ask anything of another host."""
    context = chromium.new_context(viewport={"width": 1280, "height": 720}, timezone_id="Asia/Kolkata")
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    context.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))

    yield partial(logged_in, context)
    context.close()
    assert faults == []


@pytest.fixture
def page(server, log_in):
    return log_in(server)


def click(page, name):
    page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).first.click()


def start_interview(page, study):
    """From the cohort page to the console of an interview in a new study, in eight clicks. Returns its link."""
    click(page, "2 of 2")
    click(page, "Use in an interview")
    page.get_by_label("Study", exact=True).select_option(label="A new study")
    page.get_by_label("Name of the new study").fill(study)
    click(page, "Draft the guide")
    page.get_by_label("Pseudonym").fill("P1")
    page.get_by_label("being recorded").check()
    click(page, "Start interview")
    click(page, "Create a link")
    link = page.get_by_label("Its link").input_value()
    click(page, "Open the console")
    page.get_by_role("heading", name="Before we start").wait_for()
    return link


def go_to(page, title):
    options = page.get_by_label("Step", exact=True)
    options.select_option(
        label=next(label for label in options.locator("option").all_text_contents() if title in label)
    )
    page.get_by_role("heading", name=title).wait_for()


def drag_over(page, container, words):
    """Select words with the mouse."""
    container.scroll_into_view_if_needed()
    (x0, y0), (x1, y1) = container.evaluate(
        """(element, words) => {
            const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
            while (walker.nextNode() && !walker.currentNode.data.includes(words));
            const range = new Range(), start = walker.currentNode.data.indexOf(words);
            range.setStart(walker.currentNode, start);
            range.setEnd(walker.currentNode, start + words.length);
            const boxes = [...range.getClientRects()], first = boxes[0], last = boxes.at(-1);
            return [[first.left + 1, first.top + first.height / 2], [last.right - 1, last.top + last.height / 2]];
        }""",
        words,
    )
    page.mouse.move(x0, y0)
    page.mouse.down()
    page.mouse.move(x1, y1, steps=4)
    page.mouse.up()


def legend(page):
    page.locator(".chart").first.and_(page.locator("[data-ready]")).wait_for()
    return page.locator(".legendtext").all_text_contents()
