"""Each corpus layout is read from its real lists where we have them, with EDF files made to match."""

import re
import shutil

import edfio
import pandas as pd
import pytest

from pipeline.clock import seconds, seconds_between, to_time
from pipeline.errors import InputError
from pipeline.recordings.corpus import find_patients
from pipeline.recordings.folders import Hints, read_patient
from tests.builders import START, at, blank_edf, onsets_of, patch, write_seizures

CENTURY = to_time("2081-01-01") - to_time("1981-01-01")


def copied(source, folder):
    folder.mkdir(exist_ok=True)
    shutil.copyfile(source, folder / source.name)
    return source.read_text(encoding="utf-8-sig")


def clock(text):
    hour, minute, second = map(int, re.split("[:.]", text))
    return hour * 3600 + minute * 60 + second


def summary_files(text):
    """Yield each file's name, time of day and length. Without clock times, the last two are None and an hour."""
    for name, rest in re.findall(r"(?s)File Name: (\S+)(.*?)(?=File Name|$)", text):
        times = [clock(time) for time in re.findall(r"File (?:Start|End) Time: (\S+)", rest)]
        if times:
            yield name, times[0] % 86400, (times[1] - times[0]) % 86400
        else:
            yield name, None, 3600


def bids_truth(folder):
    """Return the start of each run and the sorted onsets, read without the code under test."""
    scans = pd.read_csv(next(folder.glob("*_scans.tsv")), sep="\t", encoding="utf-8-sig")
    starts = {name: to_time(time.rstrip("Z")) for name, time in zip(scans["filename"], scans["acq_time"], strict=True)}
    onsets = []
    for path in folder.glob("eeg/*_events.tsv"):
        start = starts[f"eeg/{path.name}".replace("events.tsv", "eeg.edf")]
        events = pd.read_csv(path, sep="\t", encoding="utf-8-sig")
        onsets += [start + seconds(onset) for onset in events["onset"]]
    return starts, sorted(onsets)


@pytest.mark.parametrize(
    ("case", "count"), [("01", 7), ("02", 3), ("04", 4), ("09", 4), ("10", 7), ("12", 40), ("15", 20), ("24", 16)]
)
def test_chb_mit_summaries_give_their_seizure_counts(real_data, tmp_path, case, count):
    text = copied(real_data / "chbmit" / f"chb{case}-summary.txt", tmp_path)
    for number, (name, start, length) in enumerate(summary_files(text)):
        # All on one date, as if an anonymiser had been at work.
        blank_edf(tmp_path / name, length, to_time("2000-01-01") + seconds(number * 4000 if start is None else start))
    source = read_patient(tmp_path)
    assert source.layout == "CHB-MIT"
    assert len(onsets_of(source)) == count


@pytest.mark.parametrize(("case", "shift"), [("chb01", seconds(0)), ("chb10", CENTURY)])
def test_chb_mit_and_bids_onsets_agree_also_when_files_are_days_apart(real_data, tmp_path, case, shift):
    starts, onsets = bids_truth(real_data / "bids" / f"sub-{case}")
    text = copied(real_data / "chbmit" / f"{case}-summary.txt", tmp_path / "chb")
    shutil.copytree(real_data / "bids" / f"sub-{case}", tmp_path / "bids", copy_function=shutil.copyfile)
    for folder in (tmp_path / "bids", tmp_path / "bids" / "eeg"):
        folder.chmod(0o700)
    for name, _, length in summary_files(text):
        run = f"eeg/sub-{case}_task-rest_run-{int(name[6:-4])}_eeg.edf"
        blank_edf(tmp_path / "chb" / name, length, starts[run] + shift)  # EDF has no year before 1985.
        blank_edf(tmp_path / "bids" / run, length, to_time("1985-01-01"))
    assert len(onsets) == 7
    assert onsets_of(read_patient(tmp_path / "chb")) == [onset + shift for onset in onsets]
    assert onsets_of(read_patient(tmp_path / "bids")) == onsets


def test_a_siena_list_with_a_seizure_that_outlasts_its_file(real_data, tmp_path):
    text = copied(real_data / "siena" / "Seizures-list-PN00.txt", tmp_path)
    for name, start, end in re.findall(r"File name: (\S+)\s+Reg.*?: +(\S+)\s+Reg.*?: +(\S+)", text):
        blank_edf(tmp_path / name, clock(end) - clock(start), to_time("2016-01-01") + seconds(clock(start)))
    source = read_patient(tmp_path)
    assert [str(onset)[8:19] for onset in onsets_of(source)] == [
        *("01T19:58:36", "02T02:38:37", "02T18:28:29", "02T21:08:29", "02T22:37:08")
    ]
    assert any("ends 1936 s after PN00-3.edf" in warning for warning in source.warnings)
    assert any("Whole days may be missing" in warning for warning in source.warnings)


def test_szcore_events_give_start_onsets_and_types(real_data, tmp_path):
    shutil.copyfile(real_data / "bids" / "szcore_events.tsv", tmp_path / "sub-01_run-00_events.tsv")
    blank_edf(tmp_path / "sub-01_run-00_eeg.edf", 48557)
    first, second = read_patient(tmp_path).timeline.history.seizures
    assert first.onset == to_time("2016-01-01T21:51:02")
    assert first.type == "sz_foc_ia"
    assert seconds_between(second.onset, second.end) == 74


def test_tuh_labels(tmp_path):
    top = "# version = csv_v1.0.0\n# duration = 60.00 secs\n#\nchannel,start_time,stop_time,label,confidence\n"
    for hour, rows in enumerate(("TERM,0.0000,60.0000,bckg,1.0\n", "TERM,0,9.5,bckg,1\nTERM,9.5,30.25,seiz,1\n")):
        path = blank_edf(tmp_path / "aaaaaaac" / f"s00{hour}_2002" / "02_tcp_le" / f"t{hour}.edf", 60, at(hour))
        path.with_suffix(".csv_bi").write_text(top + rows)
    (patient,) = find_patients(tmp_path)
    (seizure,) = read_patient(patient).timeline.history.seizures
    assert patient.name == "aaaaaaac"
    assert seizure.onset == at(1) + seconds(9.5)
    assert seizure.end == at(1) + seconds(30.25)
    path.with_suffix(".csv_bi").unlink()
    with pytest.raises(InputError, match="seizures are unknown"):
        read_patient(patient)


def annotated(folder, *notes):
    blank_edf(folder / "a.edf", 100, annotations=[edfio.EdfAnnotation(*note) for note in notes])
    seizures = read_patient(folder).timeline.history.seizures
    return [(seconds_between(START, s.onset), s.end and seconds_between(START, s.end)) for s in seizures]


def test_annotations_mark_seizures_among_other_things(tmp_path):
    others = (1, None, "Eyes closed"), (2, 5, "No seizure"), (90, 5, "postictal slowing")
    marks = (10, None, "Seizure onset"), (20, None, "SEIZURE END"), (40, 5, "ｓｚ (focal)"), (70, None, "Seizure #3")
    assert annotated(tmp_path, *others, *marks) == [(10, 20), (40, 45), (70, None)]
    with pytest.raises(InputError, match="nothing else there lists seizures"):
        annotated(tmp_path, *others)
    with pytest.raises(InputError, match=r"“seizure\?” at 5 s may or may not"):
        annotated(tmp_path, (5, None, "seizure?"))


def test_a_real_annotated_file_imports_alone(real_data):
    source = read_patient(real_data / "edf" / "temporal_lobe_seizure.edf")
    assert onsets_of(source) == [to_time("2000-01-10T12:05:50")]


def test_other_events_do_not_say_that_there_were_no_seizures(tmp_path):
    blank_edf(tmp_path / "x_eeg.edf", 60)
    (tmp_path / "x_events.tsv").write_text("onset\tduration\ttrial_type\n3\tn/a\teyes open\n")
    with pytest.raises(InputError, match="nothing else there lists seizures"):
        read_patient(tmp_path)
    (tmp_path / "x_events.tsv").write_text("onset\tduration\teventType\n0\t60\tbckg\n")
    assert onsets_of(read_patient(tmp_path)) == []


def test_a_start_is_never_guessed_but_can_be_given(tmp_path):
    folder = write_seizures(tmp_path / "p", [])
    blank_edf(folder / "a.edf", 10, to_time("2020-03-28T23:00:00"))
    patch(blank_edf(folder / "b.edf", 10), 176, b"        ")
    with pytest.raises(InputError, match=r"b\.edf has no valid start.*recordings table"):
        read_patient(folder)
    (tmp_path / "starts.csv").write_text("File;Start\nB.EDF;28.03.2020 21:00\n")
    timeline = read_patient(folder, hints=Hints(recordings=tmp_path / "starts.csv")).timeline
    assert timeline.start == at(1)
    assert timeline.end == at(3) + seconds(10)


def test_a_start_time_with_colons_is_not_midnight(tmp_path):
    patch(blank_edf(write_seizures(tmp_path, []) / "a.edf", 10), 176, b"23:00:00")
    assert read_patient(tmp_path).timeline.start == at(3)


def test_a_missing_file_with_a_seizure_is_not_taken_for_quiet_time(tmp_path):
    entry = "File Name: c_0{0}.edf\nFile Start Time: 2{0}:00:00\nNumber of Seizures in File: {1}\n"
    seizure = "Seizure Start Time: 3 seconds\nSeizure End Time: 9 seconds\n"
    (tmp_path / "c-summary.txt").write_text(entry.format(1, 0) + entry.format(2, 1) + seizure + entry.format(3, 0))
    for number in (1, 3):
        blank_edf(tmp_path / f"c_0{number}.edf", 10, at(number))
    with pytest.raises(InputError, match=r"c_02\.edf has a seizure but is not in the folder"):
        read_patient(tmp_path)
