"""Twenty people on a study of 200 interviews while a cohort trains. `DATABASE_URL` chooses PostgreSQL."""

import random
import re
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus

import numpy as np

from benchmarks.large_study import CODES, INTERVIEWS, THEMES, import_study
from benchmarks.people import CODER_PASSWORD
from benchmarks.tools import fresh_seed, measured, scratch_folder, serving, set_up
from tests.builders import feature_frame, table_patient
from tests.serving import Visitor

CODERS = 16
LIVE_INTERVIEWS = 2
"""Each has an interviewer and a participant, whose screens poll as the real ones do."""
PATIENTS = 8
SECONDS = 90
CODER_PAUSE_SECONDS = (1, 3)
CONSOLE_POLL_SECONDS = 0.2
SCREEN_POLL_SECONDS = 0.08
TYPING_SECONDS = 2
"""The interviewer saves the answer this often."""
SAVES_PER_STEP = 5
SHARE_BROWSING = 0.5
"""This share of a coder's requests are for `PAGES`, and the rest are for coding."""
SHARE_OPENING = 0.15
"""This share of the requests for coding open another interview, and the rest apply a code."""
QUOTATION_LENGTH = 40

STUDY = "studies/1/"
PAGES = {
    "interviews": (2, STUDY),
    "codebook": (2, STUDY + "codes/"),
    "a code": (3, STUDY + "codes/{code}/"),
    "search": (2, STUDY + "search/?q={word}"),
    "search by code": (1, STUDY + "search/?any={code}&none=30&scope=passage"),
    "passages like this": (1, STUDY + "codes/{code}/similar/"),
    "codes by group": (1, STUDY + "analysis/?by=group"),
    "agreement": (1, STUDY + "agreement/"),
    "history": (1, STUDY + "history/"),
    "cohort": (1, ""),
    "a run": (1, "runs/1/"),
}
"""Each page's weight, which says how often it is chosen, and its address."""


def random_code(rng):
    """Return the ID of a code that is not a theme."""
    return rng.randrange(THEMES + 1, CODES)


def random_address(page, rng):
    """Return the address of one of `PAGES`, for a random code or word."""
    _, address = PAGES[page]
    word = f"{rng.choice('bdfgk')}a{rng.choice('lmnpr')}o"
    return address.format(code=random_code(rng), word=word)


class Crowd:
    """The visitors' behaviour, and the times of the answers that they got."""

    def __init__(self):
        self.times = defaultdict(list)
        self.errors = []
        self.end = 0

    def ask(self, name, method, *arguments, **options):
        """Make one request, and note its time under `name`."""
        start = time.perf_counter()
        answer = method(*arguments, **options)
        self.times[name].append(time.perf_counter() - start)
        if not answer.ok:
            self.errors.append((name, answer.status_code))
        return answer

    def goes_on_after(self, pause):
        """Wait for `pause` seconds, and tell whether the benchmark is still running."""
        time.sleep(pause)
        return time.monotonic() < self.end

    def coder(self, visitor, rng):
        """Browse the study and code its interviews."""
        weights = [weight for weight, _ in PAGES.values()]
        source = None
        while self.goes_on_after(rng.uniform(*CODER_PAUSE_SECONDS)):
            if rng.random() < SHARE_BROWSING:
                (page,) = rng.choices(list(PAGES), weights)
                self.ask(page, visitor.get, random_address(page, rng))
            elif source is None or rng.random() < SHARE_OPENING:
                source = self._open_interview(visitor, rng)
            else:
                self._apply_code(visitor, source, rng)

    def _open_interview(self, visitor, rng):
        address = f"{STUDY}interviews/{rng.randint(1, INTERVIEWS)}/coding/"
        self.ask("coding page", visitor.get, address)
        answer = self.ask("its text", visitor.get, address, headers={"Accept": "application/json"})
        return answer.json()["sources"][0]

    def _apply_code(self, visitor, source, rng):
        start = rng.randrange(len(source["text"]) - QUOTATION_LENGTH)
        end = start + QUOTATION_LENGTH
        coding = {"start": start, "end": end, "words": source["text"][start:end], "code": random_code(rng)}
        self.ask("apply a code", visitor.post, f"{STUDY}sources/{source['id']}/codings/", coding)

    def participant(self, visitor, screen):
        """Follow an interview on the participant's screen."""
        version = ""
        while self.goes_on_after(SCREEN_POLL_SECONDS):
            version = self._poll(visitor, screen, version)

    def interviewer(self, visitor, console):
        """Lead an interview from the console: type an answer, and go round the first four steps."""
        version = ""
        last_save = 0
        saves = 0
        while self.goes_on_after(CONSOLE_POLL_SECONDS):
            version = self._poll(visitor, console, version)
            if time.monotonic() - last_save <= TYPING_SECONDS:
                continue
            last_save = time.monotonic()
            saves += 1
            answer = {"text": "Some more words. " * saves, "base": 0, "revision": saves, "editor": "benchmark"}
            self.ask("save an answer", visitor.post, f"{console}answers/1", answer)
            if saves % SAVES_PER_STEP == 0:
                step = saves // SAVES_PER_STEP % 4
                self.ask("turn a step", visitor.post, f"{console}event", {"kind": "step", "value": step})

    def _poll(self, visitor, stage, version):
        """Ask whether an interview has changed since `version`, and return its latest version."""
        answer = self.ask("polls", visitor.get, f"{stage}state?version={version}")
        return answer.json()["version"] if answer.status_code == HTTPStatus.OK else version

    def print_times(self):
        all_but_polls = []
        for name, times in self.times.items():
            if name != "polls":
                all_but_polls += times
        for name, times in (self.times | {"all but polls": all_but_polls}).items():
            median, slow = np.quantile(times, [0.5, 0.95])
            print(f"{name:<20}{len(times):>5} requests; median {median:.3f} s, 95% {slow:.3f} s")


def fill_data_folder(scratch, seed):
    """Return a data folder with the large study, a cohort of which one patient is trained, and the crowd's accounts."""
    home = scratch / "home"
    import_study(home, np.random.default_rng(seed), INTERVIEWS)
    for number in range(PATIENTS):
        table_patient(scratch / "cohort" / f"P{number}", feature_frame(seed + number, window=5))
    measured(home, "import_patient", scratch / "cohort")
    measured(home, "train", "P0")
    set_up(home, f"add_crowd({CODERS}, {LIVE_INTERVIEWS})")
    return home


def log_everyone_in(crowd, server, owner, seed):
    """Return one function for each person, which acts their part until the benchmark ends."""
    people = []
    for number in range(CODERS):
        visitor = Visitor(server, username=f"coder{number}", password=CODER_PASSWORD)
        people.append(partial(crowd.coder, visitor, random.Random(seed + number)))
    for number in range(LIVE_INTERVIEWS):
        interview = f"{STUDY}interviews/{INTERVIEWS + 1 + number}/"
        screen = re.search(r"/(screen/[\w-]+/)", owner.get(interview).text)[1]
        people.append(partial(crowd.interviewer, Visitor(server), f"{interview}console/"))
        people.append(partial(crowd.participant, Visitor(server), screen))
    return people


def main(scratch, seed):
    crowd = Crowd()
    with serving(fill_data_folder(scratch, seed)) as server:
        owner = Visitor(server)
        people = log_everyone_in(crowd, server, owner, seed)
        for page in PAGES:  # A real server has been up for a while, so each page has been seen before.
            owner.get(random_address(page, random.Random(seed))).raise_for_status()
        owner.post("train/", {"model": "svm", "patients": range(1, PATIENTS + 1)})
        crowd.end = time.monotonic() + SECONDS
        with ThreadPoolExecutor(len(people)) as pool:
            futures = [pool.submit(person) for person in people]
            for future in futures:
                future.result()
        training = re.search(r'role="status"[^>]*>([^<]*)', owner.get("trainings/1/").text)[1]
    crowd.print_times()
    print(f"Errors: {crowd.errors or 'none'}. Training: {' '.join(training.split())}")
    sys.exit(bool(crowd.errors))


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder, fresh_seed())
