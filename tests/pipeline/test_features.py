import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.features.catalogue import Column, catalogue
from pipeline.features.extraction import Extraction, features_of_windows
from pipeline.features.filters import CausalFilter
from pipeline.features.windows import window_features
from pipeline.settings import FeatureSettings
from tests.builders import START, at, eeg_of, noise, write_edf
from tests.reference import features as reference

RAW = FeatureSettings(filter=False)


def ours(windows, rate, levels=5):
    features = catalogue(levels)
    frame = pd.DataFrame(window_features(windows, rate, levels), columns=[f.name for f in features])
    return frame[[f.name for f in features if f.available_at(rate)]]


def table(paths, settings=RAW, **options):
    extraction = Extraction(eeg_of(paths, settings).extraction.recordings, settings, **options)
    return pd.DataFrame(
        np.hstack([piece.values for piece in extraction.pieces()]).T, extraction.times, extraction.columns
    )


def assert_close(actual, expected, tolerance=1e-4):
    assert list(actual) == list(expected)
    scale = expected.abs().clip(lower=expected.abs().median(), axis=1) + 1e-12
    error = (actual.to_numpy() - expected).abs() / scale
    assert not error.isna().any().any()
    assert error.max().max() < tolerance, error.max().nlargest(3)


def test_there_are_59_features_with_distinct_plain_names():
    assert len({f.name for f in catalogue()}) == len({f.label for f in catalogue()}) == 59
    assert Column.parse("T7__power_theta").label == "theta power at T7"
    assert not any("_" in f.label for f in catalogue())


@given(
    seed=st.integers(0, 1000),
    rate=st.sampled_from([40, 100, 173.61, 200, 250, 256, 512, 1024]),
    offset=st.sampled_from([0, -30, 250_000]),
    levels=st.integers(1, 8),
)
def test_features_equal_the_plain_scipy_version(seed, rate, offset, levels):
    length = int(5 * rate)
    windows = noise(26, seed, rate)[: 5 * length].reshape(5, length) + offset
    assert_close(ours(windows, rate, levels), pd.DataFrame([reference.features(w, rate, levels) for w in windows]))


def test_a_sine_has_its_textbook_values():
    row = ours(20 * np.sin(2 * np.pi * 10 * np.arange(1280) / 256)[None], 256).iloc[0]
    assert row[["power_alpha", "total_power", "activity"]].tolist() == pytest.approx([200] * 3, rel=1e-5)
    assert row[["alpha_peak_frequency", "mean_frequency", "edge_frequency"]].tolist() == pytest.approx([10] * 3)
    assert row[["kurtosis", "complexity", "relative_alpha"]].tolist() == pytest.approx([1.5, 1, 1], rel=1e-2)
    assert row["decorrelation_time"] == 7 / 256  # The first sample after a quarter period.


@pytest.mark.parametrize("offset", [0, 100_000])
@pytest.mark.parametrize("filtered", [True, False])
def test_real_eeg_matches_the_reference_on_samples_read_by_mne(real_data, tmp_path, offset, filtered):
    import mne

    real = mne.io.read_raw_edf(real_data / "edf" / "temporal_lobe_seizure.edf", verbose="error")
    labels = {"Fp1": "Fp1", "T3": "T7", "O2": "O2"}
    signals = {label: real.get_data([label], units="uV")[0] + offset for label in labels}
    path = write_edf(tmp_path / "a.bdf", signals, rate=100, limit=150_000)
    raw, actual = mne.io.read_raw_bdf(path, verbose="error"), table([path], FeatureSettings(filter=filtered))
    for label, name in labels.items():
        x = raw.get_data([label], units="uV")[0]
        windows = (reference.filtered(x, 100) if filtered else x).reshape(100, 500)
        expected = pd.DataFrame([reference.features(w, 100) for w in windows]).add_prefix(f"{name}__")
        assert_close(actual.filter(like=f"{name}__"), expected, 1e-3)


def test_the_default_filter_removes_an_offset_and_either_mains(tmp_path):
    clean, t = noise(60), np.arange(60 * 256) / 256
    hum = {f"C{n}": clean + 500 + 40 * np.sin(2 * np.pi * hz * t) for n, hz in enumerate((50, 60, 100, 120), 1)}
    features = table([write_edf(tmp_path / "a.edf", {"Cz": clean, **hum})], FeatureSettings())
    for channel in hum:
        assert features[f"{channel}__activity"][1:].tolist() == pytest.approx(features["Cz__activity"][1:], rel=1e-2)
        assert features[f"{channel}__mean_amplitude"].iloc[0] < 25


def test_a_flat_window_is_missing_and_costs_other_channels_nothing(tmp_path):
    dying = noise(30)
    dying[10 * 256 : 20 * 256] = 77
    features = table([write_edf(tmp_path / "a.edf", {"C3": dying, "C4": noise(30, 1)})], FeatureSettings())
    assert features.filter(like="C3").isna().mean(axis=1).tolist() == [0, 0, 1, 1, 0, 0]
    assert np.isfinite(features.filter(like="C4")).all().all()


@pytest.mark.parametrize("rate", [256, 100.5])
def test_results_do_not_depend_on_blocks_threads_or_how_files_are_cut(tmp_path, rate):
    x = {"C3": noise(122, 0, rate), "C4": noise(122, 1, rate)}
    whole, cut = write_edf(tmp_path / "whole.edf", x, rate=rate), round(38 * rate)
    pieces = [
        write_edf(tmp_path / "b.edf", {c: v[cut:] for c, v in x.items()}, at(38 / 3600), rate),
        write_edf(tmp_path / "a.edf", {c: v[:cut] for c, v in x.items()}, rate=rate),
    ]
    expected = table([whole], FeatureSettings())
    assert len(expected) == 24
    for paths, options in (([whole], {"block_samples": 1}), ([whole], {"threads": 1}), (pieces, {})):
        pd.testing.assert_frame_equal(table(paths, FeatureSettings(), **options), expected, check_exact=True)


def test_windows_are_stamped_with_their_end_and_never_span_a_gap(tmp_path):
    paths = [write_edf(tmp_path / f"{n}.edf", {"C3": noise(13)}, at(start / 3600)) for n, start in enumerate((0, 14))]
    assert ((table(paths).index - START).total_seconds()).tolist() == [5, 10, 19, 24]


@pytest.mark.parametrize("rate", [64, 173.61, 256, 2048])
def test_the_filter_equals_scipys(rate):
    x = noise(20, rate=rate) + 300
    assert CausalFilter(rate, FeatureSettings())(x) == pytest.approx(reference.filtered(x, rate), abs=1e-6)


def test_windows_in_memory_get_the_same_features():
    windows = noise(5 * 3 * 250).reshape(250, 3, 1280)
    np.testing.assert_array_equal(features_of_windows(windows, 256)[:, 1], window_features(windows[:, 1], 256))
