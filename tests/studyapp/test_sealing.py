import json
import re

import pandas as pd
import pytest
from django.core.management import CommandError
from django.urls import reverse

from analysis.conjectures import Plan
from pipeline.errors import InputError
from pipeline.recordings.simulator.simulation import Simulation
from studyapp.conjectures import actions as conjectures
from studyapp.core.actions import create_study
from studyapp.runs.actions import import_patient
from studyapp.runs.models import DataChange, MarkedMoment, Run, Seal
from studyapp.runs.sealing import seal
from tests.builders import at
from tests.studyapp.test_access import read, urls

CUTOFF = "2020-03-29T17:30:00"


def test_a_sealed_seizure_is_in_no_page_plot_score_or_export(world, client, command, tmp_path, table_folder):
    conjectures.perform(world.owner, conjectures.new_attempt(world.owner, world.conjecture, Plan("muscle")))
    MarkedMoment.objects.create(run=world.run, start=str(at(23))[:19], end=str(at(24))[:19], label="Late")
    figure = reverse("figure", args=[world.run.pk, "folded", "json"])
    assert sum(client.get(figure).json()["false_alarms"]) == 1
    assert command("seal", "planted", "--study", "study", "--last", 1)["sealed"][0]["after"] == CUTOFF
    (score,) = command("scores", "--out", tmp_path / "t.csv")["runs"]
    assert (score["test_seizures"], score["false_alarms"], sum(client.get(figure).json()["false_alarms"])) == (1, 0, 0)
    assert pd.read_csv(tmp_path / "t.csv")["logistic: test seizures"].tolist() == [1]
    assert {run.score.test_seizures for run in Run.objects.all()} == {1}
    assert world.conjecture.status == "Sealed"
    texts = [read(client.get(url)) for url, *_ in urls(world, file_format="json")]
    texts += [json.dumps(command(*line)) for line in (("train", "planted", "--k", 5), ("import_patient", table_folder))]
    command("explain", world.run.pk, "--out", tmp_path / "x")
    texts += [path.read_text() for path in (tmp_path / "x").glob("*.json")]
    shown = {time.replace(" ", "T") for text in texts for time in re.findall(r"2020-03-\d\d[T ]\d\d:\d\d", text)}
    # Axes end a margin later, and nights are drawn whole.
    assert "2020-03-29T17:00" in shown
    assert {time for time in shown if time > "2020-03-29T17:50"} == {"2020-03-29T22:00", "2020-03-30T06:00"}
    assert client.get(reverse("moment", args=[world.run.pk]), {"at": str(at(24))}).status_code == 400


def test_a_sealed_patient_is_nowhere(world, client, command, tmp_path):
    client.get(reverse("figure", args=[world.run.pk, "shap", "json"]))
    client.post(reverse("seals", args=[world.study.pk]), {"patient": world.patient.pk})
    assert command("scores")["runs"] == []
    for url, *_ in urls(world, file_format="json", kind="shap"):
        assert not re.search(r"2020-03|2 of 2|gamma1\b.*T7|T7__", read(client.get(url))), url
    for line in (("train", "planted"), ("explain", world.run.pk, "--out", tmp_path)):
        with pytest.raises(CommandError, match="sealed"):
            command(*line)


def test_sealed_eeg_is_blank_in_the_viewer(world, client, simulated):
    patient = import_patient(world.owner, "sim", Simulation(simulated.recipe).source()).patient
    query = {"start": str(simulated.patient.timeline.history.seizures[-1].onset)}
    url = reverse("patient_eeg_page", args=[patient.pk])
    assert all(client.get(url, query).json()["traces"][0][key] for key in ("values", "name"))
    seal(world.owner, world.study, patient, 1)
    page = client.get(url, query).json()
    assert (set(page["traces"][0]["values"]), page["marks"]) == ({None}, [])


def test_only_a_registered_conjecture_of_the_same_study_opens_it(world, client):
    foreign = seal(world.owner, create_study(world.owner, "Other"), world.patient, 1)
    conjectures.register(world.owner, world.conjecture, Plan("sleep"))
    with pytest.raises(InputError, match="another study"):
        conjectures.open_seal(world.owner, world.conjecture, foreign)
    foreign.delete()
    own = seal(world.owner, world.study, world.patient, 1)
    unregistered = conjectures.raise_conjecture(world.owner, world.study, "Later.", world.run)
    for conjecture, status, seizures in ((unregistered, 400, 1), (world.conjecture, 302, 2)):
        assert client.post(reverse("open_seal", args=[world.study.pk, conjecture.pk, own.pk])).status_code == status
        assert Run.objects.get().score.test_seizures == seizures
    assert Seal.objects.of(world.study).get().seen
    logged = DataChange.objects.get(action=DataChange.Action.OPEN_SEAL)
    assert (logged.user, logged.subject_id, logged.study) == (world.owner, world.patient.pk, world.study)


def test_sealed_seizures_are_never_trained_on(command, table_folder):
    command("import_patient", table_folder)
    command("seal", "planted", "--study", "New", "--last", 3)
    with pytest.raises(CommandError, match=r"needs 4 lead seizures.*has 2"):
        command("train", "planted")
