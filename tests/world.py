"""A study with one of everything."""

import io
from types import SimpleNamespace

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from analysis.qualitative.transcripts import Turn
from pipeline.recordings.folders import read_patient
from pipeline.settings import Settings
from studyapp.coding import actions as coding
from studyapp.coding import codebook
from studyapp.conjectures import actions as conjectures
from studyapp.core import actions as core
from studyapp.interviews import actions as interviews
from studyapp.interviews import conducting, guides
from studyapp.interviews.pictures import add_picture
from studyapp.runs import actions as runs
from studyapp.runs import training
from studyapp.runs.sharing import share
from studyapp.segments import actions as segments
from studyapp.transcripts import actions as transcripts
from studyapp.transcripts import audio
from tests.builders import segment_table

ANSWER = "😀 That looks like muscle to me."


def planted_run(user, table_folder, name="planted"):
    dataset = runs.import_patient(user, name, read_patient(table_folder))
    return training.train(dataset.patient, "logistic", Settings(sop_grid=(40,), k_grid=(3,)))


def make_world(table_folder, name=lambda plain: plain):
    """`name` chooses each piece of text that a user would type."""
    w = SimpleNamespace()
    w.owner, w.teammate, w.outsider = (User.objects.create_user(n, is_staff=True) for n in ("own", "mate", "out"))
    w.run = planted_run(w.owner, table_folder, name("planted"))
    w.patient = w.run.patient
    w.segments = segments.import_segments(
        w.owner, segment_table(settings.HOME.parent / "segments.csv"), name("Segments")
    )
    w.study = core.create_study(w.owner, name("Study"))
    share(w.owner, w.study, [w.segments])
    core.set_role(w.owner, w.study, "mate", "interviewer")
    w.picture = add_picture(w.owner, w.study, picture())
    rating = guides.Item(name("Rating"), "rating", [name("Low"), name("High")], [name("Probe")])
    steps = [
        guides.StepContent(name("Opening"), [guides.Item(name("First"))], name("Text"), picture_id=w.picture.pk),
        guides.StepContent(name("Plot"), [guides.Item(name("Question")), rating], run=w.run, kind="time_plot"),
        guides.StepContent(
            name("Weights"), [guides.Item(name("Pick"), "choice", [name("A"), "B"])], run=w.run, kind="coefficients"
        ),
    ]
    w.guide = guides.create_guide(w.owner, w.study, name("Guide"), steps)
    consents = {"may_record": True, "may_quote": True, "may_share": True}
    w.interview = interviews.start_interview(w.owner, w.guide, name("P1"), name("Neurologist"), **consents)
    w.participant, w.step = w.interview.participant, w.guide.steps.get(kind="time_plot")
    w.question, w.rating = w.step.questions.all()
    w.interview = conducting.record_event(w.owner, w.interview, "step", 1)
    interviews.issue_link(w.owner, w.interview, 8)
    interviews.save_response(w.owner, w.interview, w.rating, [3])
    w.answer = interviews.save_text(w.owner, w.interview, w.question, name(ANSWER))
    w.source = transcripts.add_transcript(w.owner, w.interview, [Turn(name("Speaker"), 1, name("Words."))])
    w.recording = audio.upload(w.owner, w.interview, SimpleUploadedFile("a.wav", b"RIFF" + bytes(range(100))), 0)
    w.coding = coding.apply_code(w.owner, w.answer, 2, 24, name(ANSWER)[2:24], name("artefact"))
    w.quotation, w.code = w.coding.quotation, w.coding.code
    w.theme = codebook.create(w.owner, w.study, name("Doubt"), "theme", description=name("Description"))
    codebook.move(w.owner, w.study, [w.code], w.theme, name("Reason"))
    codebook.link(w.owner, w.code, name("causes"), w.theme)
    w.memo = coding.add_memo(w.owner, w.study, w.code, name("Memo"))
    w.conjecture = conjectures.raise_conjecture(
        w.owner, w.study, name("It is muscle."), w.run, quotation=w.quotation, step=w.step
    )
    return w


def picture():
    file, notes = io.BytesIO(), PngInfo()
    notes.add_text("Author", "Surname")
    Image.new("RGB", (40, 30), "teal").save(file, "PNG", pnginfo=notes)
    return io.BytesIO(file.getvalue())
