"""Coding a large study, and following an interview, in the browser."""

import itertools

import numpy as np

from benchmarks.large_study import INTERVIEWS, LONGEST, import_study
from benchmarks.tools import browser_page, fresh_seed, measured, report, scratch_folder, seconds_of, serving, timed
from tests.browser.conftest import click, start_interview
from tests.builders import table_patient

PAGES = {
    "Search for words": "search/?q=ba",
    "Search for codes": "search/?any=1&none=30&scope=passage",
    "Passages like a code": "codes/30/similar/",
    "Codebook": "codes/",
    "A theme's quotations": "codes/1/",
    "Codes by group": "analysis/?by=group",
    "Saturation": "saturation/",
    "Agreement": "agreement/",
    "Disagreements": "disagreements/",
    "Interviews": "",
}
"""The address of each page that is timed, within the study."""

_START_STOPWATCH = """words => {
    window.took = new Promise((done) => {
        const onKey = ({ timeStamp }) => {
            const shown = () => requestAnimationFrame(() => done(performance.now() - timeStamp));
            new MutationObserver(shown).observe(words.parentElement.lastChild, { childList: true });
        };
        addEventListener("keydown", onKey, { capture: true, once: true });
    });
}"""
"""A script after which `took` gives the milliseconds from the next key press to the frame that shows a new code."""


def open_longest(page, study):
    page.goto(f"{study}interviews/1/coding/", wait_until="commit")
    page.wait_for_function("document.querySelector('#sources[data-ready]')", polling=10)


def apply_code(page, passage):
    """Code the start of a passage, and return the seconds until that shows, by the page's own clock."""
    words = page.locator(".words").nth(passage)
    words.evaluate("words => getSelection().setBaseAndExtent(words.firstChild, 0, words.firstChild, 20)")
    page.keyboard.press("Shift")
    page.keyboard.type("timed")
    words.evaluate(_START_STOPWATCH)
    page.keyboard.press("Enter")
    return page.evaluate("took") / 1000


def coding(page, study):
    """Time opening and coding the longest interview, and each of `PAGES` both just after a change and again."""
    report(f"Opening a transcript of {LONGEST:,} characters", seconds_of(open_longest, page, study, repeats=5))
    times = [apply_code(page, passage) for passage in range(9)]
    report("Applying a code", float(np.median(times)))
    for passage, (name, address) in enumerate(PAGES.items(), start=20):
        open_longest(page, study)
        apply_code(page, passage)  # After this change, nothing can be answered from a cache.
        after_change, response = timed(page.request.get, study + address)
        assert response.ok, address
        again = seconds_of(page.request.get, study + address, repeats=5)
        report(f"{name}: {after_change:.3g} s after a change; again", again)


def following(page, server):
    """Time how long the participant's screen takes to follow when the interviewer turns to another step."""
    page.goto(server.address)
    screen = page.context.browser.new_page(bypass_csp=True)
    screen.goto(start_interview(page, "Following"))
    click(page, "Start the clock")
    screen.get_by_role("heading", name="Before we start").wait_for()
    turns = itertools.cycle((("PageDown", "The method"), ("PageUp", "Before we start")))

    def turn():
        key, title = next(turns)
        page.keyboard.press(key)
        screen.wait_for_function(
            "title => document.querySelector('h1:not([hidden])').innerText.trim() === title", arg=title, polling=5
        )

    times = []
    for milliseconds in range(300, 500, 10):  # The pauses differ, so that turns fall anywhere between two polls.
        page.wait_for_timeout(milliseconds)
        times.append(seconds_of(turn))
    report(f"The participant's screen follows: at worst {max(times):.3g} s; median", float(np.median(times)))


def main(scratch):
    home = scratch / "home"
    rng = np.random.default_rng(fresh_seed())
    report("import_qdpx", import_study(home, rng, INTERVIEWS).seconds)
    measured(home, "import_patient", table_patient(scratch / "planted"))
    measured(home, "train", "planted")
    with serving(home) as server, browser_page(server) as page:
        coding(page, f"{server.address}studies/1/")
        following(page, server)


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
