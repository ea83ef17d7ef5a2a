"""Twenty people on a study of 200 interviews while a cohort trains. `DATABASE_URL` chooses PostgreSQL."""

import random
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.large_study import INTERVIEWS, import_study
from benchmarks.tools import fresh_seed, measured
from tests.builders import feature_frame, table_patient
from tests.serving import Server, Visitor

CODERS, PAIRS, PATIENTS, SECONDS = 16, 2, 8, 90
"""A pair is an interviewer and a participant, whose screens poll as the real ones do."""
PAUSE = 1, 3
PASSWORD = "only for this benchmark"
SET_UP = f"""
from studyapp.core.actions import set_role
from studyapp.interviews import actions, drafting, guides
owner, study = User.objects.get(), Study.objects.get()
for number in range({CODERS}):
    set_role(owner, study, User.objects.create_user(f"coder{{number}}", password="{PASSWORD}").username, "coder")
guide = guides.create_guide(owner, study, "Guide", drafting.draft_steps(list(Run.objects.all())))
for number in range({PAIRS}):
    actions.issue_link(owner, actions.start_interview(owner, guide, f"Live {{number}}"), 8)
"""
STUDY, JSON = "studies/1/", {"headers": {"Accept": "application/json"}}
PAGES = {
    "interviews": (2, lambda n: STUDY),
    "codebook": (2, lambda n: f"{STUDY}codes/"),
    "a code": (3, lambda n: f"{STUDY}codes/{n}/"),
    "search": (2, lambda n: f"{STUDY}search/?q={'bdfgk'[n % 5]}a{'lmnpr'[n // 5 % 5]}o"),
    "search by code": (1, lambda n: f"{STUDY}search/?any={n}&none=30&scope=passage"),
    "passages like this": (1, lambda n: f"{STUDY}codes/{n}/similar/"),
    "codes by group": (1, lambda n: f"{STUDY}analysis/?by=group"),
    "agreement": (1, lambda n: f"{STUDY}agreement/"),
    "history": (1, lambda n: f"{STUDY}history/"),
    "cohort": (1, lambda n: ""),
    "a run": (1, lambda n: "runs/1/"),
}
"""Each with how often it is chosen. Half of a coder's requests are these, and the other half code."""


class Crowd:
    def __init__(self):
        self.times, self.errors, self.end = defaultdict(list), [], 0

    def ask(self, name, method, *arguments, **options):
        start = time.perf_counter()
        answer = method(*arguments, **options)
        self.times[name].append(time.perf_counter() - start)
        self.errors += [(name, answer.status_code)] * (answer.status_code >= 400)
        return answer

    def coder(self, user, rng):
        source = None
        while time.sleep(rng.uniform(*PAUSE)) or time.monotonic() < self.end:
            if rng.random() < 0.5:
                (name,) = rng.choices(list(PAGES), [weight for weight, _ in PAGES.values()])
                self.ask(name, user.get, PAGES[name][1](rng.randrange(21, 500)))
            elif source is None or rng.random() < 0.15:
                url = f"{STUDY}interviews/{rng.randint(1, INTERVIEWS)}/coding/"
                self.ask("coding page", user.get, url)
                source = self.ask("its text", user.get, url, **JSON).json()["sources"][0]
            else:
                start = rng.randrange(len(source["text"]) - 50)
                words = {"start": start, "end": start + 40, "words": source["text"][start : start + 40]}
                self.ask(
                    "apply a code",
                    user.post,
                    f"{STUDY}sources/{source['id']}/codings/",
                    words | {"code": rng.randrange(21, 500)},
                )

    def screen(self, user, base, pause, leads):
        version, last, count = "", 0, 0
        while time.sleep(pause) or time.monotonic() < self.end:
            answer = self.ask("polls", user.get, f"{base}state?version={version}")
            version = answer.json()["version"] if answer.status_code == 200 else version
            if leads and time.monotonic() - last > 2:
                last, count = time.monotonic(), count + 1
                text = {"text": "Some more words. " * count, "base": 0, "revision": count, "editor": "benchmark"}
                self.ask("save an answer", user.post, f"{base}answers/1", text)
                if count % 5 == 0:
                    self.ask("turn a step", user.post, f"{base}event", {"kind": "step", "value": count // 5 % 4})


def main(scratch, seed):
    home = scratch / "home"
    import_study(home, np.random.default_rng(seed))
    for number in range(PATIENTS):
        table_patient(scratch / "cohort" / f"P{number}", feature_frame(seed + number, window=5))
    measured(home, "import_patient", scratch / "cohort")
    measured(home, "train", "P0")
    measured(home, "shell", "-c", SET_UP)
    server, crowd = Server(home).start(), Crowd()
    try:
        owner = Visitor(server)
        work = [
            (crowd.coder, Visitor(server, username=f"coder{n}", password=PASSWORD), random.Random(seed + n))
            for n in range(CODERS)
        ]
        for interview in range(INTERVIEWS + 1, INTERVIEWS + 1 + PAIRS):
            page = f"{STUDY}interviews/{interview}/"
            link = "screen/" + owner.get(page).text.partition("/screen/")[2].partition('"')[0]
            work += [
                (crowd.screen, Visitor(server), f"{page}console/", 0.2, True),
                (crowd.screen, Visitor(server), link, 0.08, False),
            ]
        for _, page in PAGES.values():  # The server has been up for a while.
            owner.get(page(21))
        owner.post("train/", {"model": "svm", "patients": range(1, PATIENTS + 1)})
        crowd.end = time.monotonic() + SECONDS
        with ThreadPoolExecutor(len(work)) as pool:
            for done in [pool.submit(*each) for each in work]:
                done.result()
        training = owner.get("trainings/1/").text.partition('role="status">')[2].partition("<")[0]
    finally:
        server.kill()
    crowd.times["all but polls"] = [t for name, own in crowd.times.items() if name != "polls" for t in own]
    for name, own in crowd.times.items():
        print(f"{name:<20}{len(own):>5} requests; median {np.median(own):.3f} s, 95% {np.quantile(own, 0.95):.3f} s")
    print(f"Errors: {crowd.errors or 'none'}. Training: {training}")
    sys.exit(bool(crowd.errors))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), fresh_seed())
