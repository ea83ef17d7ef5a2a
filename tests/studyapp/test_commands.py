import json
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from studyapp.runs.models import Patient, Run
from tests.builders import feature_frame, noise, output_patient, table_patient, write_edf, write_seizures

SCORE_KEYS = {
    *("run", "patient", "model", "sop_minutes", "features", "test_seizures", "predicted", "sensitivity"),
    *("false_alarms", "fpr_per_hour", "time_in_warning", "p_value", "above_chance"),
}


def stored_files(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_import_train_and_score(command, table_folder):
    imported = command("import_patient", table_folder, "--name", "P 1")
    assert (imported["patient"], imported["hours"], imported["channels"]) == ("P 1", 27.5, ["T7", "O1"])
    assert (imported["seizures"][0], imported["warnings"]) == ("2020-03-29T01:00:00", [])
    (score,) = command("train", "p 1", "--model", "logistic")["runs"]
    assert set(score) >= SCORE_KEYS
    assert (score["predicted"], score["false_alarms"], score["features"][0]) == (2, 1, "T7__power_gamma1")
    scores = command("scores")
    assert scores["runs"] == [score | {"p_value_holm": score["p_value"]}]
    assert scores["cohort"]["predicted"] == 2


def test_repeating_a_command_repeats_no_work_and_the_cohort_counts_a_patient_once(command, table_folder, home):
    for _ in range(2):
        command("import_patient", table_folder)
        first = command("train", "planted", "--k", 3)
    assert (Run.objects.count(), len(list((home / "patients").iterdir()))) == (1, 1)
    (other,) = command("train", "planted", "--k", 3, "--sop", 20, "--threshold", 0.5)["runs"]
    assert (other["sop_minutes"], other["run"] != first["runs"][0]["run"]) == (20, True)
    assert [run["run"] for run in command("scores")["runs"]] == [other["run"]]


def test_other_data_under_a_known_name_needs_replace_and_old_runs_keep_theirs(command, table_folder, tmp_path):
    command("import_patient", table_folder)
    command("train", "planted", "--k", 3)
    other = table_patient(tmp_path / "planted", feature_frame(seed=1))
    with pytest.raises(CommandError, match="--replace"):
        command("import_patient", other)
    command("import_patient", other, "--replace")
    run = Run.objects.get()
    assert run.dataset != run.patient.dataset
    assert run.dataset.open().checksum == run.open().data_checksum


def test_too_few_seizures_import_and_show_but_do_not_train(command, tmp_path, client, admin_user, table_folder):
    write_edf(write_seizures(tmp_path / "short", ["2020-03-28 20:00:20"]) / "a.edf", {"C3": noise(30)})
    assert "needs 4 lead seizures" in command("import_patient", tmp_path / "short")["warnings"][0]
    client.force_login(admin_user)
    url = Patient.objects.get().get_absolute_url()
    assert url in client.get("/").text
    assert "needs 4 lead seizures" in client.get(url).text
    assert client.get(f"{url}timeline.json").json()["marks"]
    command("import_patient", table_folder)
    with pytest.raises(CommandError, match="Patient short: Training needs 4"):
        command("train", "short", "planted")
    assert Run.objects.get().patient.name == "planted"


def test_one_bad_patient_stores_nothing_of_a_cohort(command, tmp_path, home):
    output_patient(tmp_path / "cohort" / "a")
    (output_patient(tmp_path / "cohort" / "b") / "seizures.csv").write_text("onset\nyesterday\n")
    with pytest.raises(CommandError, match=r"b.seizures\.csv, row 2"):
        command("import_output", tmp_path / "cohort", "--sop", 30)
    assert (Patient.objects.count(), stored_files(home)) == (0, [])


def test_a_failure_while_storing_leaves_nothing(command, tmp_path, home):
    output_patient(tmp_path / "cohort" / "a")
    output_patient(tmp_path / "cohort" / ("b" * 130))
    with pytest.raises(CommandError, match="name of a patient"):
        command("import_output", tmp_path / "cohort", "--sop", 30)
    assert (Patient.objects.count(), stored_files(home)) == (0, [])


def test_features_writes_time_and_59_columns_a_channel(command, tmp_path):
    path = write_edf(tmp_path / "a.edf", {"EEG C3-REF": noise(21) + 300, "C4": noise(21)})
    command("features", path, "--out", tmp_path / "f.parquet", "--no-filter")
    frame = pd.read_parquet(tmp_path / "f.parquet")
    assert (frame.shape, str(frame["time"][0])) == ((4, 119), "2020-03-28 20:00:05")
    assert frame["C3__mean_amplitude"].min() > 280


def test_a_simulated_patient_is_labelled_and_never_pooled_with_real_ones(command, tmp_path, table_folder):
    options = "--channels", "T7", "--planted", "T7", "--seizures", 4, "--hours-apart", 5, "--rate", 64
    written = command("simulate", tmp_path / "sim", *options)
    imported = command("import_patient", tmp_path / "sim")
    assert (imported["simulated"], imported["seizures"]) == (True, written["seizures"])
    command("import_patient", table_folder)
    command("train", "sim", "planted", "--k", 3)
    assert [(c["simulated"], c["patients"]) for c in command("scores")["cohorts"]] == [(False, 1), (True, 1)]


def test_53402_imports_trains_and_is_explained(real_data, command, tmp_path):
    imported = command("import_patient", real_data / "features_53402")
    assert (round(imported["hours"]), len(imported["seizures"])) == (62, 5)
    (score,) = command("train", "features_53402")["runs"]
    assert score["test_seizures"] == 2
    files = {Path(name).name: Path(name) for name in command("explain", score["run"], "--out", tmp_path)["files"]}
    assert len(files) == 2 * 16  # All but the two that need EEG.
    assert set(json.loads(files["shap.json"].read_text())["columns"]) == set(score["features"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("import_patient", "nowhere"), "nowhere does not exist"),
        (("train", "nobody"), "no patient called “nobody”"),
        (("train", "nobody", "--sop", "nan"), "must be between"),
        (("explain", 9, "--out", "x"), "no run 9"),
        (("features", "a.edf", "--out", "a.edf"), "ends in .parquet"),
        (("features", "a\x1b[2J.edf", "--out", "f.parquet"), r"a\\x1b\[2J.edf cannot be read"),
    ],
)
def test_bad_arguments_get_a_message(command, arguments, message):
    with pytest.raises(CommandError, match=message):
        command(*arguments)


def test_the_migrations_match_the_models_and_djangos_checks_pass(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    call_command("check", "--fail-level", "WARNING")
    assert "No changes detected" in capsys.readouterr().out
