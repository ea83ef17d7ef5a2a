"""EDF and BDF files are read in µV, refused by name when damaged, and never give away who was recorded."""

import re
from itertools import pairwise

import edfio
import mne
import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.recordings.channels import channel_name
from pipeline.recordings.edf_file import EdfFile
from pipeline.recordings.folders import Hints, read_patient
from pipeline.recordings.inspection import describe
from pipeline.settings import FeatureSettings
from tests.builders import START, at, eeg_of, noise, patch, write_edf, write_seizures

HYPNOGRAM = "SC4001EC-Hypnogram.edf"


def read_edf(path, **options):
    eeg = eeg_of([path], **options)
    return eeg.extraction.recordings, eeg.warnings


def samples(path, channel):
    (recording,), _ = read_edf(path)
    return recording.read(0, recording.seconds)(channel)


@pytest.mark.parametrize("suffix", [".edf", ".bdf"])
@pytest.mark.parametrize(("unit", "scale"), [("uV", 1), ("UV", 1), ("mV", 1e3), ("V", 1e6), ("nV", 1e-3)])
def test_samples_come_in_microvolts(tmp_path, suffix, unit, scale):
    microvolts = noise(10)
    path = write_edf(tmp_path / f"a{suffix}", {"C3": microvolts / scale}, unit=unit, limit=1000 / scale)
    assert samples(path, "C3") == pytest.approx(microvolts, abs=0.02)


@pytest.mark.parametrize("spelling", ["µV".encode("latin-1"), "µV".encode(), "μV".encode()])
def test_the_micro_sign_is_understood(tmp_path, spelling):
    path = patch(write_edf(tmp_path / "a.edf", {"C3": noise(10)}), 256 + 96, spelling)
    assert samples(path, "C3") == pytest.approx(noise(10), abs=0.02)


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("EEG Fp1-REF", "Fp1"),
        ("FP1", "Fp1"),
        ("T3", "T7"),
        ("01", "O1"),
        ("Cz..", "Cz"),
        ("FP1-F7", "Fp1-F7"),
        ("EEG T4-T6", "T8-P8"),
        ("EEG Fpz-Cz", "Fpz-Cz"),
        ("LH 3", "LH 3"),
    ],
)
def test_channel_names(label, name):
    assert channel_name(label) == name


def test_other_signals_are_left_out_with_a_warning(tmp_path):
    rates = {"C3": 256, "ECG": 512, "-": 256, "Position": 1}
    path = write_edf(tmp_path / "a.edf", {label: noise(10, rate=rate) for label, rate in rates.items()}, rate=rates)
    (recording,), warnings = read_edf(path)
    assert recording.rates == {"C3": 256}
    assert len(warnings) == 2


def test_a_discontinuous_file_is_split_at_its_gap(tmp_path):
    microvolts = noise(20)
    path = patch(write_edf(tmp_path / "a.edf", {"C3": microvolts}, annotations=[]), 192, b"EDF+D")
    content = path.read_bytes()
    for second in range(12, 20):
        content = content.replace(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 60))
    path.write_bytes(content)
    (first, second), _ = read_edf(path)
    assert first.start == START
    assert first.seconds == 12
    assert second.start == at(72 / 3600)
    assert second.seconds == 8
    assert second.read(1, 8)("C3") == pytest.approx(microvolts[13 * 256 :], abs=0.02)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda p: p.write_bytes(p.read_bytes()[:-100]), "truncated: its header promises 10 data records"),
        (lambda p: p.write_bytes(p.read_bytes()[:300]), "truncated inside its header"),
        (lambda p: p.write_bytes(b"time,value\n" * 100), "not an EDF or BDF file"),
        (lambda p: p.write_bytes(b""), "not an EDF or BDF file"),
        (lambda p: patch(p, 176, b"        "), "no valid start"),
        (lambda p: patch(p, 176, b"25.61.00"), "no valid start"),
        (lambda p: patch(p, 256 + 96, b"  "), "unit “”"),
        (lambda p: patch(p, 256 + 104, b"1000 "), "no valid physical and digital range"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, damage, message):
    path = write_edf(tmp_path / "a.edf", {"C3": noise(10)})
    damage(path)
    with pytest.raises(InputError, match=f"a.edf.*{message}"):
        read_edf(path)


def test_no_damage_to_a_header_ends_in_a_traceback(tmp_path):
    original = write_edf(tmp_path / "a.edf", {"C3": noise(10), "C4": noise(10)}, annotations=[]).read_bytes()
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(1500):
        (tmp_path / "a.edf").write_bytes(original)
        content = rng.choice([b"0", b"-1", b"9999", b"nan", b"\xff", b"    ", b"1e99", b"0       "])
        path = patch(tmp_path / "a.edf", int(rng.integers(0, 128)) * 8, bytes(content))
        try:
            for recording in read_edf(path)[0]:
                block = recording.read(0, recording.seconds)
                assert all(np.isfinite(block(name)).all() for name in recording.rates)
        except InputError:
            refused += 1
    assert 100 < refused < 1400


def test_a_seizure_outside_every_recording_is_refused_unless_it_is_meant(tmp_path):
    write_edf(write_seizures(tmp_path, [at(0.5)]) / "a.edf", {"C3": noise(10)})
    write_edf(tmp_path / "b.edf", {"C3": noise(10)}, at(1))
    with pytest.raises(InputError, match=r"seizures\.csv: the seizure at 2020-03-28 20:30:00 is outside"):
        read_patient(tmp_path)
    assert len(read_patient(tmp_path, hints=Hints(keep_unrecorded=True)).timeline.history.seizures) == 1


def test_an_overlap_is_counted_once_and_a_copy_is_refused(tmp_path):
    write_edf(write_seizures(tmp_path, []) / "a.edf", {"C3": noise(30)})
    write_edf(tmp_path / "b.edf", {"C3": noise(30)}, at(25 / 3600))
    source = read_patient(tmp_path)
    assert len(source.timeline.times) == 11
    assert "first 5 s" in source.warnings[0]
    write_edf(tmp_path / "copy.edf", {"C3": noise(30)})
    with pytest.raises(InputError, match="mostly cover the same time"):
        read_patient(tmp_path)


def test_nothing_that_identifies_the_patient_is_stored(tmp_path):
    who = edfio.Patient(code="HOSP-7731", name="Surname_Given")
    write_edf(write_seizures(tmp_path / "p", []) / "a.edf", {"C3": noise(10)}, patient=who)
    stored = read_patient(tmp_path / "p").store(tmp_path / "stored")
    content = b"".join(path.read_bytes() for path in stored.folder.iterdir())
    assert b"C3__" in content
    assert b"Surname" not in content
    assert b"HOSP" not in content


def test_a_missing_unit_can_be_given(tmp_path):
    path = write_edf(tmp_path / "a.edf", {"C3": noise(10) / 1000}, unit="", limit=1)
    (recording,), _ = read_edf(path, unit="mV")
    assert recording.read(0, 10)("C3") == pytest.approx(noise(10), abs=0.02)


def test_a_name_is_neither_shown_from_annotations_nor_left_in_a_de_identified_file(tmp_path):
    notes = [edfio.EdfAnnotation(1, None, "SURNAME wakes"), edfio.EdfAnnotation(2, 3, "Seizure")]
    who = edfio.Patient(code="HOSP-7731", name="Surname_Given")
    path = write_edf(tmp_path / "a.edf", {"C3": noise(10)}, patient=who, annotations=notes)
    before = describe(path)
    assert [note["text"] for note in before["annotations"]] == ["xxxxxxx wakes", "Seizure"]
    EdfFile(path).remove_identity()
    assert not re.search(rb"(?i)surname|given|hosp", path.read_bytes())
    assert describe(path) == before
    assert samples(path, "C3") == pytest.approx(noise(10), abs=0.02)


def test_real_files_agree_with_mne(real_data):
    paths = [path for path in (real_data / "edf").iterdir() if path.name not in ("edfPlusD.edf", HYPNOGRAM)]
    assert len(paths) == 9
    for path in paths:
        ours = describe(path)
        raw = mne.io.read_raw(path, verbose="error")
        assert ours["start"][:19] == raw.info["meas_date"].isoformat()[:19], path
        assert ours["recorded_seconds"] == pytest.approx(raw.n_times / raw.info["sfreq"]), path
        assert len(ours["channels"]) == len(raw.ch_names), path
        assert ours["gaps"] == [], path
        assert [note["text"] for note in ours["annotations"]] == list(raw.annotations.description), path
        assert [note["onset"] for note in ours["annotations"]] == pytest.approx(raw.annotations.onset, abs=1e-5), path
        assert len(eeg_of([path], FeatureSettings(window_seconds=1)).extraction.times) == ours["recorded_seconds"]


def test_the_real_files_that_mne_misreads(real_data):
    assert describe(real_data / "edf" / "test_subsecond.edf")["start"] == "2020-01-24T04:05:56.394531"
    path = real_data / "edf" / "edfPlusD.edf"
    stamps = [float(stamp) for stamp in re.findall(rb"\+([\d.]+)\x14\x14", path.read_bytes())]
    gaps = [(earlier + 1, later - earlier - 1) for earlier, later in pairwise(stamps) if later - earlier > 1]
    assert gaps
    assert [(gap["offset"], gap["seconds"]) for gap in describe(path)["gaps"]] == gaps
    assert len(eeg_of([path]).extraction.recordings) == len(gaps) + 1
    assert len(describe(real_data / "edf" / HYPNOGRAM)["annotations"]) == 154
    with pytest.raises(InputError, match="only annotations"):
        eeg_of([real_data / "edf" / HYPNOGRAM])
