import zipfile

import numpy as np
import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.features.segments import segment_features
from pipeline.segments.data import Segments
from pipeline.segments.folds import leakage
from pipeline.segments.phases import cut_phases, phases_of
from pipeline.segments.reading import read_segments
from tests.builders import at, noise, segment_table, timeline


def features_of(*signals, rate=256):
    columns, values = segment_features(np.array(signals, dtype=np.float32)[:, None], [""], rate)
    return dict(zip(columns, values.T.astype(float), strict=True))


def test_entropies_and_dimensions_match_antropy():
    import antropy

    signals = [noise(2, seed).astype(np.float32).astype(float) for seed in range(3)]
    ours = features_of(*signals)
    for name, theirs in {
        "sample_entropy": antropy.sample_entropy,
        "approximate_entropy": antropy.app_entropy,
        "permutation_entropy": lambda x: antropy.perm_entropy(x, normalize=True),
        "lempel_ziv": lambda x: antropy.lziv_complexity((x > np.median(x)).astype(int), normalize=True),
        "higuchi": antropy.higuchi_fd,
        "katz": antropy.katz_fd,
        "zero_crossing_rate": lambda x: antropy.num_zerocross(x - x.mean()) / 2,
    }.items():
        np.testing.assert_allclose(ours[name], list(map(theirs, signals)), rtol=1e-3, err_msg=name)


def test_signals_with_known_exponents():
    white = np.random.default_rng(0).normal(size=2048)
    chaos = [0.3]
    for _ in range(2047):
        chaos.append(4 * chaos[-1] * (1 - chaos[-1]))
    found = features_of(white, white.cumsum(), chaos, np.sin(np.arange(2048) * np.pi / 8), np.ones(2048))
    assert found["dfa"][:2] == pytest.approx([0.5, 1.5], abs=0.1)
    assert found["hurst"][:2] == pytest.approx([0.55, 1], abs=0.1)
    assert found["lyapunov"][2] / 256 == pytest.approx(np.log(2), abs=0.05)  # The logistic map's.
    assert found["peak_frequency"][3] == pytest.approx(16)
    assert found["rms"][3] == pytest.approx(0.5**0.5)
    assert found["spectral_entropy"][0] > 0.9 > 0.2 > found["spectral_entropy"][3]
    assert all(np.isnan(values[4]) for values in found.values())


def test_a_table_as_people_save_it(tmp_path):
    clean = read_segments(segment_table(tmp_path / "a.csv"))
    assert clean.columns[-1] == "signature"
    assert clean.classes == ["normal", "seizure"]
    assert clean.seizure == [1]
    assert clean.unit == "patient"
    frame = pd.read_csv(tmp_path / "a.csv").rename(
        columns={"label": " Label ", "patient": "Patient ID", "power_delta": "Power Delta"}
    )
    frame.loc[::2, " Label "] = frame[" Label "].str.upper() + "."
    (tmp_path / "b.csv").write_text("Ward 3\n\n" + frame.to_csv(sep=";", decimal=",") + "\n\n", "utf-8-sig")
    frame.to_excel(tmp_path / "c.xlsx")
    assert {read_segments(tmp_path / name).checksum for name in ("b.csv", "c.xlsx")} == {clean.checksum}
    clean.save(tmp_path / "stored")
    assert Segments.open(tmp_path / "stored").checksum == clean.checksum


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "has no “multi_class_label” or “y”"),
        ("a,y,class\n1,0,0\n2,1,1\n", "both “y” and “class”"),
        ("a,y\n1,0\n2,\n3,1\n", "row 3, column “y”"),
        ("a,y\n1,0\n2o,1\n3,1\n", "row 3, column “a”"),
        ("a,y\n1,0\n2,0\n", "have 1"),
        ("a,y\n" + "".join(f"1,{n}\n" for n in range(30)), "over 20 labels"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_segments(tmp_path / "t.csv")


def test_epilepsynets_columns_are_matched_by_name_and_its_second_label_is_no_feature(real_data, tmp_path):
    names = (real_data / "segments" / "epilepsynet_columns.csv").read_text().strip().split(",")
    frame = pd.DataFrame(np.random.default_rng(0).random((8, 52)), columns=names).assign(
        Multi_Class_Label=[0, 1, 2, 3] * 2
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame[names[::-1]].rename(columns=str.upper).to_csv(tmp_path / "b.csv", index=False)
    first, second = read_segments(tmp_path / "a.csv"), read_segments(tmp_path / "b.csv")
    assert first.checksum == second.checksum
    assert len(first.columns) == 50
    assert first.classes[first.seizure[0]] == "seizure"
    groups = {Column.parse(name).feature.group for name in first.columns}
    assert groups == {"time", "frequency", "wavelet", "entropy", "fractal", "events", "metadata"}
    assert leakage(first, "grouped")[0] is None


def test_bonn_as_zip_folder_and_shuffled_table(real_data, tmp_path):
    whole = read_segments(real_data / "segments" / "bonn_eeg_dataset.zip")
    assert whole.signals.shape == (11500, 1, 178)
    assert np.bincount(whole.labels).tolist() == [2300] * 5
    with zipfile.ZipFile(real_data / "segments" / "bonn_eeg_dataset.zip") as archive:
        archive.extractall(tmp_path / "bonn", [name for name in archive.namelist() if name[-7:-4] in ("001", "002")])
        assert whole.signals[-23:].ravel().tolist() == list(map(float, archive.read("E_S/S100.txt").split()))[:4094]
    few = read_segments(tmp_path / "bonn")
    np.testing.assert_array_equal(few.features, whole.features[whole.groups % 100 < 2])
    frame = pd.DataFrame(few.signals[:, 0], columns=[f"X{n + 1}" for n in range(178)]).assign(y=5 - few.labels)
    frame.index = [f"X{n % 23 + 1}.V1.{group}" for n, group in enumerate(few.groups)]
    order = np.random.default_rng(0).permutation(len(frame))
    frame.iloc[order].to_csv(tmp_path / "table.csv")
    table = read_segments(tmp_path / "table.csv")
    np.testing.assert_array_equal(table.groups, few.groups[order])
    assert [table.classes[n] for n in table.labels] == [few.classes[n] for n in few.labels[order]]
    assert table.classes[table.seizure[0]] == "seizure"
    assert leakage(table, "shuffled")[0] is True
    (tmp_path / "bonn" / "E_S" / "S001.txt").write_text("1\n2\n")
    with pytest.raises(InputError, match=r"S001\.txt has 2 values"):
        read_segments(tmp_path / "bonn")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["1"] * 4000, "has 4,000 values, but a Bonn recording has 4,097"),
        (["1"] * 4096 + ["nan"], "has the value nan, which cannot be EEG"),
        (["1"] * 4096 + ["-2e9"], r"has the value -2e\+09, which cannot be EEG"),
    ],
)
def test_a_damaged_bonn_recording_is_refused_with_the_true_reason(tmp_path, lines, message):
    (tmp_path / "Z001.txt").write_text("\n".join(lines))
    with pytest.raises(InputError, match=message):
        read_segments(tmp_path)


def test_beeds_rows_are_consecutive_samples(real_data):
    beed = read_segments(real_data / "segments" / "BEED_Data.csv")
    assert beed.layout == "BEED table"
    assert leakage(beed, "shuffled")[0] is True
    assert leakage(beed, "grouped")[0] is False


def test_phases_lie_where_they_should():
    line = timeline(12, [(4, 4.025), (4.5, 4.525), 10])
    rows, phases, _ = phases_of(line)
    hours = (line.times[rows] - at(0)) / np.timedelta64(1, "h")
    spans = {0: [(0, 2), (6.525, 8)], 1: [(3.5, 4), (9.5, 10)], 2: [(4, 4.025), (4.5, 4.525), (10, 10.009)]}
    spans[3] = [(4.525, 5.025), (10.008, 10.509)]  # Between the first two, it is both before and after one.
    assert all(any(a < hour <= b for a, b in spans[phase]) for hour, phase in zip(hours, phases, strict=True))
    assert np.bincount(phases)[2] == 18 + 18 + 6


def test_segments_of_a_patient_have_the_patients_own_features(simulated, table_patient):
    patient = simulated.patient
    cut, rows = cut_phases([patient]), phases_of(patient.timeline)[0]
    assert len(cut.classes) == 4
    assert cut.unit == "seizure"
    assert cut.simulated is True
    assert len(set(cut.groups)) == 5
    stored = patient.features(["T7__power_alpha"])[rows, 0]
    np.testing.assert_allclose(cut.features[:, cut.columns.index("T7__power_alpha")], stored, rtol=1e-3)
    both = cut_phases([table_patient, table_patient])
    assert both.unit == "patient"
    assert both.signals is None
    assert both.columns == list(table_patient.columns)
