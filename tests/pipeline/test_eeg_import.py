"""Importing recordings gives the right stored features, quality flags and sleep."""

from datetime import UTC, datetime

import edfio
import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from pipeline import sleep
from pipeline.errors import InputError
from pipeline.features.flags import Flag
from pipeline.recordings.folders import read_patient
from pipeline.recordings.mne_raw import read_raw
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.settings import FeatureSettings
from tests.builders import START, at, blank_edf, noise, onsets_of, write_edf, write_seizures
from tests.reference.sleep_scores import scored_epochs


def stored(folder, **options):
    return read_patient(write_seizures(folder / "in", []), **options).store(folder / "stored")


def test_each_planted_fault_gets_its_own_flag_on_its_own_channel(tmp_path):
    windows = noise(30).reshape(6, -1)
    times = np.arange(1280) / 256
    windows[1] = 12
    windows[2] = (windows[2] + 200 * np.sin(2 * np.pi * 6 * times)).clip(-150, 150)
    windows[3] += np.random.default_rng(0).normal(0, 25, 1280)
    windows[5] += 700 * np.sin(2 * np.pi * 0.8 * times)
    write_edf(tmp_path / "in" / "a.edf", {"C3": windows.ravel(), "C4": noise(30, 1)})
    assert stored(tmp_path).flags().T.tolist() == [
        [0, Flag.FLAT, Flag.CLIPPED, Flag.MUSCLE, 0, Flag.MOVEMENT],
        [0] * 6,
    ]


def test_a_referential_file_joins_the_others_bipolar_montage(tmp_path):
    f7 = noise(20)
    t7 = noise(20, 1)
    for hour in (0, 1):
        write_edf(tmp_path / "in" / f"{hour}.edf", {"F7-T3": f7 - t7, "F7-T7": t7, "-": f7, ".": f7}, at(hour))
    write_edf(tmp_path / "in" / "2.edf", {"EEG F7-CS2": f7, "EEG T7-CS2": t7}, at(2))
    patient = stored(tmp_path)
    power = patient.features(["F7-T7__total_power"]).ravel()
    assert patient.channels == ["F7-T7"]
    assert power[8:] == pytest.approx(power[:4], rel=1e-3)


def test_a_channel_that_comes_and_goes_is_missing_meanwhile(tmp_path):
    write_edf(tmp_path / "in" / "a.edf", {"C3": noise(10), "C4": noise(10)})
    write_edf(tmp_path / "in" / "b.edf", {"C4": noise(10), "Cz": noise(10)}, at(10 / 3600))
    missing = np.isnan(stored(tmp_path).features(["C3__activity", "C4__activity", "Cz__activity"]))
    assert missing.T.tolist() == [[0, 0, 1, 1], [0, 0, 0, 0], [1, 1, 0, 0]]


def test_an_interrupted_import_resumes_with_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.features.store.PART_VALUES", 1)
    monkeypatch.setattr("pipeline.features.extraction.BLOCK_SAMPLES", 50_000)
    for hour in (0, 1):
        write_edf(write_seizures(tmp_path / "in", []) / f"{hour}.edf", {"C3": noise(100, hour)}, at(hour))
    expected = read_patient(tmp_path / "in").store(tmp_path / "whole")
    shares = []

    def interrupt(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_patient(tmp_path / "in").store(tmp_path / "first", interrupt)
    assert not (tmp_path / "first").exists()
    resumed = read_patient(tmp_path / "in").store(tmp_path / "second", shares.append)
    assert shares[0] > 0.6
    np.testing.assert_array_equal(resumed.features(), expected.features())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "second", "whole"]


def test_a_corrected_seizure_list_computes_nothing_again(tmp_path):
    write_edf(tmp_path / "in" / "a.edf", {"C3": noise(30)})
    first = stored(tmp_path)
    shares = []
    source = read_patient(write_seizures(tmp_path / "in", [at(0.005)]))
    second = source.store(tmp_path / "second", shares.append, like=first)
    assert shares == []
    assert onsets_of(second) == [at(0.005)]
    np.testing.assert_array_equal(second.features(), first.features())


def test_an_mne_raw_gives_what_its_file_gives(tmp_path):
    notes = [edfio.EdfAnnotation(12, 4, "seizure")]
    path = write_edf(tmp_path / "a.edf", {"EEG T3-REF": noise(30), "ECG": noise(30)}, annotations=notes)
    raw = mne.io.read_raw_edf(path, verbose="error")
    ours = read_patient(path).store(tmp_path / "a")
    theirs = read_raw(raw).store(tmp_path / "b")
    assert theirs.columns == ours.columns
    assert theirs.timeline.history == ours.timeline.history
    assert theirs.features() == pytest.approx(ours.features(), rel=1e-4)
    cropped = read_raw(raw.copy().crop(10))
    assert cropped.timeline.start == at(10 / 3600)
    assert onsets_of(cropped) == [at(12 / 3600)]
    with pytest.raises(InputError, match="no start time"):
        read_raw(raw.set_meas_date(None))
    assert read_raw(raw.set_meas_date(datetime(2020, 3, 28, 20, tzinfo=UTC)), []).timeline.start == START


def states(source):
    return [(span.start, span.end, span.label) for span in source.timeline.history.vigilance]


def test_a_hypnogram_as_a_table_of_epochs(tmp_path):
    blank_edf(write_seizures(tmp_path, []) / "a.edf", 150)
    rows = [f"{at(n / 120)},{stage}" for n, stage in enumerate(["W", "N1", "REM", "?", "Wake"])]
    (tmp_path / "hypnogram.csv").write_text("\n".join(["start,stage", *rows]))
    edges = [at(n / 120) for n in range(6)]
    assert states(read_patient(tmp_path)) == [
        (edges[0], edges[1], "awake"),
        (edges[1], edges[3], "asleep"),
        (edges[4], edges[5], "awake"),
    ]


def test_a_real_hypnogram_in_edf_plus(real_data, tmp_path):
    for name in ("short_psg.edf", "SC4001EC-Hypnogram.edf"):
        (write_seizures(tmp_path / "in", []) / name).write_bytes((real_data / "edf" / name).read_bytes())
    history = stored(tmp_path).timeline.history
    asleep = sum((s.end - s.start) / np.timedelta64(30, "s") for s in history.vigilance if s.label == "asleep")
    assert asleep == scored_epochs(real_data)[1].sum()
    assert not history.vigilance_estimated


def test_the_sleep_estimate_agrees_with_the_scorer_on_time_it_was_not_fitted_on(real_data):
    cues, asleep, fitted_on = scored_epochs(real_data)
    refit = LogisticRegression(class_weight="balanced").fit(cues.iloc[fitted_on, :3], asleep[fitted_on])
    assert [*refit.coef_[0], *refit.intercept_] == pytest.approx([*sleep.WEIGHTS, sleep.INTERCEPT], abs=0.02)
    assert cohen_kappa_score(sleep.is_asleep(cues)[~fitted_on], asleep[~fitted_on]) > 0.75


def test_sleep_is_estimated_and_labelled_so_when_none_is_given(tmp_path):
    simulation = Simulation(Recipe(seed=5, channels=("T7", "O1"), planted=("T7",), seizures=2, hours_apart=9, rate=64))
    simulation.write_edf(tmp_path / "in")
    (tmp_path / "in" / "vigilance.csv").unlink()
    timeline = read_patient(tmp_path / "in", FeatureSettings()).store(tmp_path / "stored").timeline

    def asleep(history):
        spans = pd.IntervalIndex.from_tuples([(s.start, s.end) for s in history.vigilance if s.label == "asleep"])
        return spans.get_indexer(timeline.times) >= 0

    assert timeline.history.vigilance_estimated
    assert cohen_kappa_score(asleep(timeline.history), asleep(simulation.history)) > 0.8
    assert timeline.history.vigilance_at(timeline.history.seizures[0]).endswith("(estimated)")
