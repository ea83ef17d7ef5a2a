"""The feature engine beside mne-features, on 19 channels at 256 Hz."""

import shutil
import tempfile
import uuid
from pathlib import Path

import mne
import numpy as np
from mne_features.feature_extraction import extract_features

from benchmarks.tools import fresh_seed, measured, report, simulated_hours, timed, write_hours
from pipeline.features.catalogue import BANDS
from pipeline.features.extraction import features_of_windows
from pipeline.recordings.folders import read_patient

FUNCTIONS = [
    *("pow_freq_bands", "spect_edge_freq", "mean", "std", "variance", "skewness", "kurtosis"),
    *("hjorth_mobility", "hjorth_complexity", "decorr_time", "wavelet_coef_energy"),
]
PARAMETERS = {
    "pow_freq_bands__freq_bands": np.array(list(BANDS.values())),
    "pow_freq_bands__ratios": "all",
    "pow_freq_bands__ratios_triu": True,
    "pow_freq_bands__psd_method": "fft",
    "spect_edge_freq__psd_method": "fft",
}


def theirs(windows):
    return extract_features(windows, 256, FUNCTIONS, PARAMETERS, n_jobs=2)


def theirs_from_disk(folder):
    for path in sorted(folder.glob("*.edf")):
        raw = mne.io.read_raw_edf(path, preload=True)
        raw.filter(0.5, None, method="iir", phase="forward")
        raw.notch_filter(50, method="iir", phase="forward")
        windows = raw.get_data(units="uV").reshape(19, -1, 1280).swapaxes(0, 1)
        np.save(folder.parent / "theirs.npy", theirs(windows))


def ours_from_disk(folder):
    read_patient(folder).store(folder.parent / uuid.uuid4().hex)


def main(scratch):
    mne.set_log_level("error")
    seed = fresh_seed()
    for hours in (4, 1):
        signals = simulated_hours(seed + hours, hours)
        windows = np.stack([x.reshape(-1, 1280) for x in signals.values()], axis=1)
        features_of_windows(windows[:9], 256), theirs(windows[:9])  # Compile, and start the workers.
        (ours, a), (peer, b) = timed(features_of_windows, windows, 256, repeats=9), timed(theirs, windows, repeats=3)
        report(f"{hours} h of windows, {a[0].size} features", ours, peer, f"mne-features ({b.shape[1]} features)")
    for hours in (1, 10):
        folder = write_hours(scratch / f"disk{hours}", signals, hours, one_file=False)
        (ours, _), (peer, _) = timed(ours_from_disk, folder, repeats=3), timed(theirs_from_disk, folder)
        report(f"{hours} h from EDF to stored features", ours, peer, "MNE and mne-features")
    for hours in (10, 100):
        for one_file in (True, False):
            folder = write_hours(scratch / "patient", signals, hours, one_file)
            seconds, megabytes = measured(scratch / "home", "import_patient", folder)
            print(f"import_patient, {hours} h in {1 if one_file else hours} files: {seconds:.1f} s, {megabytes:.0f} MB")
            shutil.rmtree(folder), shutil.rmtree(scratch / "home")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
