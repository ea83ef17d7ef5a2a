"""The feature engine beside mne-features, on 19 channels at 256 Hz."""

import shutil
import uuid

import mne
import numpy as np
from mne_features.feature_extraction import extract_features

from benchmarks.tools import (
    RATE,
    fresh_seed,
    measured,
    report,
    scratch_folder,
    seconds_of,
    simulated_hours,
    timed,
    write_hours,
)
from pipeline.features.catalogue import BANDS
from pipeline.features.extraction import features_of_windows
from pipeline.recordings.folders import read_patient

WINDOW_SAMPLES = 5 * RATE
FUNCTIONS = [
    *("pow_freq_bands", "spect_edge_freq", "mean", "std", "variance", "skewness", "kurtosis"),
    *("hjorth_mobility", "hjorth_complexity", "decorr_time", "wavelet_coef_energy"),
]
"""The functions of mne-features that are nearest to our features."""
PARAMETERS = {
    "pow_freq_bands__freq_bands": np.array(list(BANDS.values())),
    "pow_freq_bands__ratios": "all",
    "pow_freq_bands__ratios_triu": True,
    "pow_freq_bands__psd_method": "fft",
    "spect_edge_freq__psd_method": "fft",
}


def theirs(windows):
    return extract_features(windows, RATE, FUNCTIONS, PARAMETERS, n_jobs=2)


def theirs_from_disk(folder):
    """Read, filter and describe each EDF file of a folder with MNE and mne-features, and store the features."""
    for path in sorted(folder.glob("*.edf")):
        raw = mne.io.read_raw_edf(path, preload=True)
        raw.filter(0.5, None, method="iir", phase="forward")
        raw.notch_filter(50, method="iir", phase="forward")
        windows = raw.get_data(units="uV").reshape(len(raw.ch_names), -1, WINDOW_SAMPLES).swapaxes(0, 1)
        np.save(folder.parent / "theirs.npy", theirs(windows))


def ours_from_disk(folder):
    read_patient(folder).store(folder.parent / uuid.uuid4().hex)


def in_memory(signals, hours):
    """Time the features of windows that are already in memory."""
    windows = np.stack([samples.reshape(-1, WINDOW_SAMPLES) for samples in signals.values()], axis=1)
    # A few windows first, so that both have compiled and started their workers.
    features_of_windows(windows[:9], RATE)
    theirs(windows[:9])
    our_seconds, our_features = timed(features_of_windows, windows, RATE, repeats=9)
    their_seconds, their_features = timed(theirs, windows, repeats=3)
    peer = f"mne-features ({their_features.shape[1]} features)"
    report(f"{hours} h of windows, {our_features[0].size} features", our_seconds, their_seconds, peer)


def from_disk(scratch, one_hour):
    """Time the whole way from EDF files to stored features."""
    for hours in (1, 10):
        folder = write_hours(scratch / f"disk{hours}", one_hour, hours, one_file=False)
        our_seconds = seconds_of(ours_from_disk, folder, repeats=3)
        their_seconds = seconds_of(theirs_from_disk, folder)
        report(f"{hours} h from EDF to stored features", our_seconds, their_seconds, "MNE and mne-features")


def by_command(scratch, one_hour):
    """Measure the time and the memory of importing long recordings, in one file and in many."""
    for hours in (10, 100):
        for files in (1, hours):
            folder = write_hours(scratch / "patient", one_hour, hours, one_file=files == 1)
            cost = measured(scratch / "home", "import_patient", folder)
            print(f"import_patient, {hours} h in {files} files: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
            shutil.rmtree(folder)
            shutil.rmtree(scratch / "home")


def main(scratch):
    mne.set_log_level("error")
    seed = fresh_seed()
    in_memory(simulated_hours(seed + 4, 4), hours=4)
    one_hour = simulated_hours(seed + 1, 1)
    in_memory(one_hour, hours=1)
    from_disk(scratch, one_hour)
    by_command(scratch, one_hour)


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
