"""Coding a large study, and following an interview, in the browser."""

import itertools
import tempfile
import uuid
from pathlib import Path

import numpy as np

from analysis.qualitative.refi.project import Case, Code, Coding, Project, Selection, Source
from analysis.qualitative.refi.writing import write_project
from benchmarks.tools import browser_page, fresh_seed, measured, report, timed
from tests.browser.conftest import Server, click, start_interview
from tests.builders import table_patient

INTERVIEWS, CODES, CODINGS, CHARACTERS, LONGEST = 200, 500, 50_000, 40_000, 300_000
ALL_FINISHED = """
Study.objects.update(blind=False)
Finished.unscoped.bulk_create(
    Finished(study_id=1, interview=i, coder=c) for i in Interview.unscoped.all() for c in Coder.unscoped.all()
)
"""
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


def invented_project(rng):
    def guid():
        return str(uuid.UUID(bytes=rng.bytes(16)))

    syllables = [a + b for a in "bdfgklmnprst" for b in "aeiou"]
    words = np.array(["".join(rng.choice(syllables, rng.integers(1, 4))) for _ in range(8000)])
    project = Project("Large", users={guid(): "First coder", guid(): "Second coder"})
    for n in range(CODES):
        project.codes.append(Code(guid(), f"{words[n]} {n}", project.codes[n % 20].guid if n >= 20 else ""))
    sizes = np.array([LONGEST, *[CHARACTERS] * (INTERVIEWS - 1)])
    for n, (size, count) in enumerate(zip(sizes, rng.multinomial(CODINGS, sizes / sizes.sum()), strict=True)):
        lines = words[(rng.zipf(1.2, (size // 150, 60)) - 1) % len(words)]
        source = Source(guid(), f"Interview {n}", "\n".join(map(" ".join, lines))[:size])
        for start in rng.integers(0, size - 200, count).tolist():
            coding = Coding(guid(), project.codes[rng.integers(20, CODES)].guid, rng.choice(list(project.users)), None)
            source.selections.append(Selection(guid(), start, start + int(rng.integers(20, 200)), [coding]))
        project.sources.append(source)
        project.cases.append(Case(guid(), f"P{n}", {"Group": f"Group {n % 3}"}, [source.guid]))
    return project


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
    home, project = scratch / "home", scratch / "large.qdpx"
    project.write_bytes(write_project(invented_project(np.random.default_rng(fresh_seed()))))
    report("import_qdpx", measured(home, "import_qdpx", project)[0])
    measured(home, "shell", "-c", ALL_FINISHED)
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
