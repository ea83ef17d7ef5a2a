import edfio
import numpy as np
import pytest

from explanations.moments import eeg
from pipeline.clock import seconds
from pipeline.recordings.export import excerpt_as_edf
from pipeline.recordings.folders import read_patient
from tests.builders import START, noise, write_edf, write_seizures
from tests.reference.features import filtered

SIGNALS = {name: noise(60, seed) + 100 for seed, name in enumerate(("Fp1", "F7", "T7"))}


@pytest.fixture(scope="module")
def patient(tmp_path_factory):
    """A minute, a gap of ten seconds, and the same minute again."""
    folder, who = tmp_path_factory.mktemp("eeg"), edfio.Patient(name="Surname_Given")
    for start in (0, 70):
        write_edf(
            write_seizures(folder / "in", [START + seconds(43)]) / f"{start}.edf",
            SIGNALS,
            START + seconds(start),
            patient=who,
        )
    return read_patient(folder / "in").store(folder / "stored")


def test_each_montage_equals_the_filtered_samples(patient):
    fp1, f7, t7 = (filtered(x, 256)[40 * 256 : 50 * 256] for x in SIGNALS.values())
    for montage, name, expected in (
        ("recorded", "F7", f7),
        ("bipolar", "F7-T7", f7 - t7),
        ("average", "F7-avg", f7 - (fp1 + f7 + t7) / 3),
    ):
        page = eeg.page(patient, START + seconds(40), 10, montage)
        assert (page.traces[1].name, page.marks) == (name, [(3, "Seizure onset")])
        assert page.traces[1].values == pytest.approx(expected, abs=0.1)


def test_gaps_and_time_that_is_cut_off_are_blank_and_a_long_page_keeps_its_peaks(patient):
    values = eeg.page(patient.until(START + seconds(72)), START + seconds(58), 15).traces[0].values
    assert np.flatnonzero(~np.isnan(values[::256])).tolist() == [0, 1]
    long = eeg.page(patient, START, 60).traces[0].values
    assert (len(long) <= 4000, long.max()) == (True, pytest.approx(filtered(SIGNALS["Fp1"], 256).max(), abs=0.1))


def test_a_saved_excerpt_has_the_samples_but_neither_name_nor_date(patient):
    content = excerpt_as_edf(patient, START + seconds(40), START + seconds(80))
    edf = edfio.read_edf(content)
    assert (b"Surname" in content, b"2020" in content[:256], content[168:184]) == (False, False, b"01.01.8520.00.40")
    assert [tuple(note) for note in edf.annotations] == [(3, None, "Seizure onset"), (20, 10, "Not recorded")]
    x = SIGNALS["T7"]
    assert edf.get_signal("T7").data == pytest.approx(np.r_[x[40 * 256 :], np.zeros(2560), x[:2560]], abs=0.05)
