"""A study that random researchers work on, beside a plain record of what may be shown. It runs in a real data folder.

Each participant has a marked word, such as "zorb3a", in all that they say, and a name that occurs nowhere else.
"""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from analysis.conjectures import Plan
from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.coding.models import Code, Memo
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import create_study
from studyapp.core.backups import saving
from studyapp.interviews import actions as interviews
from studyapp.interviews import conducting, guides
from studyapp.interviews.models import Source
from studyapp.privacy.people import save_identity
from studyapp.transcripts import actions as transcripts
from studyapp.transcripts.models import spans
from tests.pages import crawl, form_with, press, text_of_file
from tests.studyapp.privacy.steps import address_of, anonymise, coded, files_of, withdraw
from tests.world import planted_run

BYSTANDER = "A great idea, and Keppra will help."
"""Everybody says these seven words, and they must survive in the texts of all who stay."""
WHOLE_TEXTS = ("qdpx", "nvivo")


@dataclass
class Person:
    marker: str
    name: tuple[str, str]
    interview: object
    consents: dict = field(default_factory=dict)
    is_approved: bool = False
    is_withdrawn: bool = False
    bystanders: int = 0

    @property
    def identifiers(self):
        return [*self.name, f"{self.marker[::-1]}@ward.example"]

    def may_be_in(self, file_format):
        use = "may_share" if file_format in WHOLE_TEXTS else "may_quote"
        return self.is_approved and self.consents.get(use) and not self.is_withdrawn


class RandomStudy:
    def __init__(self, seed, user, run):
        self.rng = random.Random(seed)
        self.user = user
        self.run = run
        self.client = Client(headers={"Host": "localhost"})
        self.client.force_login(user)
        self.study = create_study(user, f"Study {seed}")
        step = guides.StepContent("Plot", [guides.Item("What do you see?")], run=run, kind="summary")
        self.guide = guides.create_guide(user, self.study, "Guide", [step])
        self.memo = coding.add_memo(user, self.study, self.study, BYSTANDER)
        codebook.create(user, self.study, "Theme", "theme", description=BYSTANDER)
        self.people = [self.enrol(f"{'abcdefghij'[seed]}{letter}") for letter in "xyz"]

    def enrol(self, tag):
        interview = interviews.start_interview(self.user, self.guide, f"P{tag}")
        interview = conducting.record_event(self.user, interview, "step", 0)
        person = Person(f"zorb{tag}", (f"Ymre{tag}", f"Qorv{tag}"), interview)
        save_identity(self.user, interview.participant, " ".join(person.name), person.identifiers[-1])
        return person

    def saying(self, person):
        """Nine words that nobody else says, with the marked one in every run of six."""
        words = [f"{person.marker[-2:]}{self.rng.randrange(10**6)}" for _ in range(8)]
        return " ".join([*words[:4], person.marker, *words[4:]])

    def mention(self):
        return self.rng.choice(self.rng.choice(self.present).identifiers)

    @property
    def present(self):
        return [person for person in self.people if not person.is_withdrawn]

    # The ways in.

    def answer(self, person):
        step = self.guide.steps.get()
        place = self.rng.choice([step, step.questions.get()])
        known = person.interview.sources.filter(step=step, question=None if place is step else place).first()
        text = f"{known.text if known else ''} {person.marker[-2:]} {self.mention()} {self.saying(person)}. {BYSTANDER}"
        self.said(
            person, interviews.save_text(self.user, person.interview, place, text, base=getattr(known, "revision", 0))
        )

    def transcript(self, person):
        text = (
            f"Interviewer: Do you know {self.mention()}?\n\n{' '.join(person.name)}: {self.saying(person)}. {BYSTANDER}"
        )
        file = SimpleUploadedFile("t.txt", text.encode())
        press(self.client, address_of("add_own_transcript", person.interview), "Import", file=file)
        self.said(person, person.interview.sources.latest("pk"))

    def said(self, person, source):
        person.is_approved = False
        person.bystanders += 1
        coded(self.user, source, person.marker, "plain")

    def quotation(self, person):
        """A new in-vivo coding of the marked word and its neighbours."""
        if not person.interview.sources.exists():
            self.transcript(person)
        source = self.rng.choice(person.interview.sources.all())
        words = self.rng.choice(re.findall(rf"\w+ {person.marker}", source.text))
        return coded(self.user, source, words, None)

    def console_claim(self, person):
        self.client.post(address_of("quick_conjecture", person.interview), {"claim": f"It is {person.marker}"})

    def claim_and_follow_up(self, person):
        memo = coding.add_memo(self.user, self.study, self.quotation(person).quotation, f"So {person.marker}")
        claim = f"{person.marker}, says {self.mention()}"
        conjecture = conjectures.raise_conjecture(self.user, self.study, claim, self.run, memo=memo)
        attempt = conjectures.perform(self.user, conjectures.new_attempt(self.user, conjecture, Plan("drift")))
        conjectures.make_step(self.user, attempt, self.guide)

    def paste(self, person):
        source = self.quotation(person).quotation.source
        words = re.search(rf"(\w+ ){{4}}{person.marker}( \w+){{4}}", source.text)[0]
        coding.add_memo(self.user, self.study, self.study, f"{self.mention()} heard “{words}”.")
        codebook.create(self.user, self.study, f"Code {self.rng.random()}", description=words.upper())

    def rework_code(self, person):
        code = self.quotation(person).code
        theme = Code.objects.of(self.study).get(name="Theme")
        reason = f"They meant {person.marker}"
        self.rng.choice(
            [
                lambda: codebook.delete(self.user, code, reason),
                lambda: codebook.describe(
                    self.user, code, f"{code.name} {self.rng.random()}", reason, examples=person.marker
                ),
                lambda: codebook.merge(self.user, code, theme, reason),
            ]
        )()

    # Changes, consent, approval and withdrawal.

    def correct(self, person):
        if source := person.interview.sources.filter(kind="transcript").first():
            turn, end = spans(source)[0]
            words = f"{source.text[turn.start : end]} Or {self.mention()}?"
            transcripts.correct(self.user, source, turn.start, end, source.revision, words, turn.speaker)
            person.is_approved = False

    def change_consent(self, person):
        form = form_with(self.client.get(person.interview.participant.get_absolute_url()), "Save")
        person.consents = {use: "on" for use in ("may_quote", "may_share") if self.rng.random() < 0.75}
        form.values = {name: value for name, value in form.values.items() if not name.startswith("may_")}
        assert form.send(self.client, **person.consents).status_code == 302

    def approve(self, person):
        anonymise(self.client, person.interview)
        person.is_approved = True

    def withdraw(self, person):
        saving.automatic("migration", files=False)
        withdraw(self.client, person.interview.participant)
        person.is_withdrawn = True

    def work(self, steps):
        ways_in = [self.answer, self.transcript, self.console_claim, self.claim_and_follow_up, self.paste]
        operations = [*ways_in, self.rework_code, self.correct, *[self.change_consent, self.approve] * 3]
        for _ in range(steps):
            self.rng.choice(operations)(self.rng.choice(self.present))

    # What must hold. Each check returns how many times a marked word rightly went out.

    def check_files(self):
        shown = 0
        for file_format, text in files_of(self.client, self.study).items():
            for person in self.people:
                assert not [word for word in person.identifiers if word.lower() in text.lower()], (file_format, person)
                if not person.may_be_in(file_format):
                    assert person.marker not in text.lower(), (file_format, person)
                elif person.bystanders and "code" not in file_format and file_format != "qdc":
                    assert person.marker in text, (file_format, person)
                    shown += 1
        return shown

    def check_erased(self):
        pages = crawl(self.client, self.study.get_absolute_url(), within=self.study.get_absolute_url())
        places = {address: text_of_file(b"".join(page)) for address, page in pages.items()}
        for person in self.people:
            coding_page = reverse("coding", args=[self.study.pk, person.interview.pk])
            places[person.marker] = self.client.get(coding_page, headers={"Accept": "application/json"}).text
        files = [path for path in settings.HOME.rglob("*") if path.is_file() and path.suffix not in (".npy", ".npz")]
        places |= {path: text_of_file(path.read_bytes()) for path in files}
        for person in self.people:
            words = [word.lower() for word in (person.marker, *person.identifiers)]
            found = [place for place, text in places.items() if any(word in text.lower() for word in words)]
            assert not found if person.is_withdrawn else found, (person, found)

    def check_bystanders(self):
        assert Memo.unscoped.get(pk=self.memo.pk).text == BYSTANDER
        assert Code.objects.of(self.study).get(name="Theme").description == BYSTANDER
        for person in self.present:
            text = " ".join(Source.unscoped.filter(interview=person.interview).values_list("text", flat=True))
            assert text.count(BYSTANDER) == person.bystanders, person
            assert len(re.findall(rf"(\w+\d ){{4}}{person.marker}( \w+\d){{4}}", text)) == person.bystanders, person


def main(table_folder, seeds):
    user = User.objects.create_user("owner")
    run = planted_run(user, Path(table_folder))
    shown = 0
    for seed in seeds:
        study = RandomStudy(seed, user, run)
        for _ in range(2):
            study.work(25)
            shown += study.check_files()
            study.withdraw(study.rng.choice(study.present))
            shown += study.check_files()
            study.check_erased()
            study.check_bystanders()
    print(shown)
