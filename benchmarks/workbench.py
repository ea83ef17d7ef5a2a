"""Coding a large study, and following an interview, in the browser."""

import itertools
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.large_study import LONGEST, import_study
from benchmarks.tools import browser_page, fresh_seed, measured, report, timed
from tests.browser.conftest import click, start_interview
from tests.builders import table_patient
from tests.serving import Server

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


def coding(page, study):
    def open_longest():
        page.goto(f"{study}interviews/1/coding/", wait_until="commit")
        page.wait_for_function("document.querySelector('#sources[data-ready]')", polling=10)

    def apply(passage):
        """From the key press to the frame that has the code, by the page's own clock."""
        words = page.locator(".words").nth(passage)
        words.evaluate("words => getSelection().setBaseAndExtent(words.firstChild, 0, words.firstChild, 20)")
        page.keyboard.press("Shift")
        page.keyboard.type("timed")
        words.evaluate(
            """words => { window.took = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
                const shown = () => requestAnimationFrame(() => done(performance.now() - timeStamp));
                new MutationObserver(shown).observe(words.parentElement.lastChild, { childList: true });
            }, { capture: true, once: true })); }"""
        )
        page.keyboard.press("Enter")
        return page.evaluate("took") / 1000

    report(f"Opening a transcript of {LONGEST:,} characters", timed(open_longest, repeats=5)[0])
    report("Applying a code", float(np.median([apply(n) for n in range(9)])))
    for number, (name, address) in enumerate(PAGES.items()):
        open_longest()
        apply(20 + number)  # So that nothing is answered from before the last change.
        first, response = timed(page.request.get, study + address)
        assert response.ok, address
        report(f"{name}: {first:.3g} s after a change; again", timed(page.request.get, study + address, repeats=5)[0])


def following(page, server):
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
    for pause in range(300, 500, 10):
        page.wait_for_timeout(pause)
        times.append(timed(turn)[0])
    report(f"The participant's screen follows: at worst {max(times):.3g} s; median", float(np.median(times)))


def main(scratch):
    home = scratch / "home"
    report("import_qdpx", import_study(home, np.random.default_rng(fresh_seed()))[0])
    measured(home, "import_patient", table_patient(scratch / "planted"))
    measured(home, "train", "planted")
    server = Server(home).start()
    try:
        with browser_page(server) as page:
            coding(page, f"{server.address}studies/1/")
            following(page, server)
    finally:
        server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
