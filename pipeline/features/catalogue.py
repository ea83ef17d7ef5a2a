"""Every feature: its column name, and what to call it in front of a clinician."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from pipeline.errors import InputError

SEPARATOR = "__"
MAX_WAVELET_LEVELS = 8
BANDS = {
    "delta": (0.5, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma1": (30.0, 47.0),
    "gamma2": (53.0, 75.0),
    "gamma3": (75.0, 97.0),
    "gamma4": (103.0, 128.0),
}


GROUPS = dict.fromkeys(("amplitude", "moments", "hjorth", "correlation"), "time") | dict.fromkeys(
    ("power", "relative", "ratio", "spectrum"), "frequency"
)
"""The wider group of a family. Any other family is its own group."""


@dataclass(frozen=True)
class Feature:
    name: str
    label: str
    unit: str
    family: str
    meaning: str
    bands: tuple[str, ...] = ()

    @property
    def group(self) -> str:
        return GROUPS.get(self.family, self.family)

    def available_at(self, rate: float) -> bool:
        return all(BANDS[band][1] <= rate / 2 for band in self.bands)


def _spoken(band: str) -> str:
    return "gamma ({:g}–{:g} Hz)".format(*BANDS[band]) if band.startswith("gamma") else band


def _band_features() -> list[Feature]:
    features = []
    for family, label, unit, meaning in (
        ("power", "{} power", "µV²", "How strong the activity between {:g} and {:g} Hz is."),
        ("relative", "relative {} power", "share", "The share of all power between {:g} and {:g} Hz."),
    ):
        features += [
            Feature(f"{family}_{band}", label.format(_spoken(band)), unit, family, meaning.format(*hz), (band,))
            for band, hz in BANDS.items()
        ]
    features.append(Feature("total_power", "total power", "µV²", "power", "The power at all frequencies."))
    ratios: list[tuple[str, ...]] = list(combinations(list(BANDS)[:-1], 2))
    for top, *under in [*ratios, ("beta", "alpha", "theta"), ("theta", "alpha", "beta")]:
        below = " + ".join(map(_spoken, under))
        meaning = f"Rises when {_spoken(top)} activity gains on {below} activity."
        label = f"ratio of {_spoken(top)} to {below}"
        features.append(Feature(f"ratio_{top}_{''.join(under)}", label, "ratio", "ratio", meaning, (top, *under)))
    return features


# fmt: off
_OTHERS = (
    Feature("alpha_peak_frequency", "alpha peak frequency", "Hz", "spectrum",
            "The strongest frequency between 8 and 13 Hz.", ("alpha",)),
    Feature("mean_frequency", "mean frequency", "Hz", "spectrum",
            "The centre of the spectrum; it falls when the EEG slows."),
    Feature("edge_frequency", "spectral edge frequency", "Hz", "spectrum",
            "Half of the power under 40 Hz lies below this frequency."),
    Feature("edge_power", "spectral edge power", "µV²", "spectrum",
            "The power up to the spectral edge frequency."),
    Feature("mean_amplitude", "mean amplitude", "µV", "amplitude",
            "How far the trace is from zero on average."),
    Feature("amplitude_std", "amplitude variation", "µV", "amplitude",
            "How much the size of the deflections varies."),
    Feature("normalised_amplitude", "normalised amplitude", "ratio", "amplitude",
            "The mean deflection over the largest; low when one spike stands out."),
    Feature("skewness", "skewness", "no unit", "moments",
            "Whether large deflections go mostly one way."),
    Feature("kurtosis", "kurtosis", "no unit", "moments",
            "How spiky the trace is; 3 for ordinary noise."),
    Feature("activity", "variance", "µV²", "hjorth",
            "The spread of the trace around its mean (Hjorth activity)."),
    Feature("mobility", "Hjorth mobility", "per sample", "hjorth",
            "How fast the trace changes for its size; higher for faster activity."),
    Feature("complexity", "Hjorth complexity", "ratio", "hjorth",
            "How unlike a single rhythm the trace is; 1 for a pure sine."),
    Feature("decorrelation_time", "decorrelation time", "s", "correlation",
            "How long the trace keeps resembling itself; longer for slow activity."),
)
FOR_SEGMENTS = (
    Feature("mean", "mean voltage", "µV", "amplitude", "The offset of the trace from zero."),
    Feature("rms", "root mean square", "µV", "amplitude", "The typical size of the trace."),
    Feature("peak_to_peak", "peak-to-peak amplitude", "µV", "amplitude", "From the lowest sample to the highest."),
    Feature("interquartile_range", "interquartile range", "µV", "amplitude",
            "The span of the middle half of the samples."),
    Feature("line_length", "line length", "µV", "amplitude", "The mean step from one sample to the next."),
    Feature("zero_crossing_rate", "zero-crossing rate", "Hz", "amplitude", "How often the trace crosses its mean."),
    Feature("spike_rate", "spike rate", "Hz", "amplitude", "How often the trace goes beyond 3 standard deviations."),
    Feature("autocorrelation", "autocorrelation", "no unit", "correlation", "How like the next sample each one is."),
    Feature("synchrony", "correlation with other channels", "no unit", "correlation",
            "The mean size of the channel's correlation with the others."),
    Feature("peak_frequency", "peak frequency", "Hz", "spectrum", "The strongest frequency."),
    Feature("low_high_ratio", "ratio of slow to fast power", "ratio", "ratio", "The power under 8 Hz over the rest.",
            ("delta", "theta", "alpha", "beta")),
    Feature("spectral_entropy", "spectral entropy", "0 to 1", "entropy",
            "How evenly the power is spread over frequencies."),
    Feature("wavelet_entropy", "wavelet entropy", "bits", "wavelet", "How evenly the energy is spread over octaves."),
    Feature("shannon_entropy", "Shannon entropy", "bits", "entropy", "How evenly the samples fill 16 levels."),
    Feature("permutation_entropy", "permutation entropy", "0 to 1", "entropy",
            "How varied the ups and downs of three samples in a row are."),
    Feature("sample_entropy", "sample entropy", "no unit", "entropy", "How seldom like stretches go on alike."),
    Feature("approximate_entropy", "approximate entropy", "no unit", "entropy",
            "Like sample entropy, but each stretch also matches itself."),
    Feature("lempel_ziv", "Lempel–Ziv complexity", "no unit", "entropy", "How little the trace repeats itself."),
    Feature("lyapunov", "Lyapunov exponent", "per s", "fractal", "How fast like stretches drift apart."),
    Feature("higuchi", "Higuchi fractal dimension", "no unit", "fractal",
            "How rough the trace is: 1 is smooth, 2 is noise."),
    Feature("katz", "Katz fractal dimension", "no unit", "fractal", "How winding the trace is for its extent."),
    Feature("hurst", "Hurst exponent", "no unit", "fractal", "How long trends persist, by the rescaled range."),
    Feature("dfa", "detrended fluctuation exponent", "no unit", "fractal",
            "How fluctuations grow with time: 0.5 for noise."),
)
"""Computed for labelled segments only, since the time that some take grows with the square of a window's length."""

_PUBLISHED_FAMILIES = {
    "time": """mean_eeg_amplitude eeg_std_dev eeg_skewness eeg_kurtosis zero_crossing_rate root_mean_square
        peak_to_peak_amplitude signal_energy variance_of_eeg_signals interquartile_range auto_correlation_of_eeg_signals
        cross_correlation_between_channels hjorth_mobility hjorth_complexity line_length_feature""",
    "frequency": """delta_band_power theta_band_power alpha_band_power beta_band_power gamma_band_power
        low_to_high_frequency_power_ratio power_spectral_density spectral_edge_frequency fourier_transform_features""",
    "wavelet": """wavelet_entropy wavelet_energy discrete_wavelet_transform continuous_wavelet_transform
        wavelet_based_shannon_entropy""",
    "entropy": """spectral_entropy sample_entropy approximate_entropy shannon_entropy permutation_entropy
        lempel_ziv_complexity""",
    "fractal": """lyapunov_exponent hurst_exponent detrended_fluctuation_analysis higuchi_fractal_dimension
        katz_fractal_dimension""",
    "events": """seizure_duration pre_seizure_pattern post_seizure_recovery seizure_frequency_per_hour
        interictal_spike_rate seizure_intensity_index""",
    "metadata": "age gender medication_status seizure_history",
}
# fmt: on
PUBLISHED = {
    name: Feature(
        name,
        name.replace("_", " ").replace("eeg", "EEG"),
        "as imported",
        family,
        "A column of EpilepsyNet-XAI's table.",
        tuple(band for band in BANDS if name == f"{band.rstrip('1234')}_band_power"),
    )
    for family, names in _PUBLISHED_FAMILIES.items()
    for name in names.split()
}


def _wavelet_features(levels: int) -> list[Feature]:
    detail = "The energy in octave {} counted down from the highest recorded frequency."
    features = [
        Feature(f"wavelet_d{level}", f"level {level} wavelet energy", "µV²", "wavelet", detail.format(level))
        for level in range(1, levels + 1)
    ]
    slow = f"The energy of the slow activity under the {levels} highest octaves."
    return [*features, Feature(f"wavelet_a{levels}", "slow wavelet energy", "µV²", "wavelet", slow)]


@cache
def catalogue(wavelet_levels: int = 5) -> tuple[Feature, ...]:
    """The features of one channel, in the order that the kernels write them."""
    return (*_band_features(), *_OTHERS, *_wavelet_features(wavelet_levels))


_PARTS = {
    name: Feature(name, name.replace("_", " "), "µV", "part", "A part of a signal, with its standard deviation.")
    for name in ("whole_signal", *(f"{band.rstrip('1234')}_activity" for band in BANDS))
}
OF_WINDOWS = {f.name: f for levels in range(1, MAX_WAVELET_LEVELS + 1) for f in catalogue(levels)}
FEATURES = PUBLISHED | _PARTS | {feature.name: feature for feature in FOR_SEGMENTS} | OF_WINDOWS


@dataclass(frozen=True)
class Column:
    """A feature at a channel. A user's own column may have no channel, and has no known unit."""

    channel: str
    feature: Feature

    @classmethod
    def parse(cls, name: str) -> "Column":
        channel, _, feature = name.rpartition(SEPARATOR)
        own = Feature(feature, feature.replace("_", " "), "as imported", "own", "A feature of your own table.")
        return cls(channel, FEATURES.get(feature, own))

    @property
    def name(self) -> str:
        return f"{self.channel}{SEPARATOR}{self.feature.name}" if self.channel else self.feature.name

    @property
    def label(self) -> str:
        """Such as “theta power at T7”."""
        return f"{self.feature.label} at {self.channel}" if self.channel else self.feature.label


def names_in(text: str) -> list[str]:
    return [name for word in text.replace(";", ",").split(",") if (name := word.strip())]


def columns_named(columns: Sequence[str], only: str = "", without: str = "") -> set[str]:
    """What is left of `columns` with `only` some features, families, groups or bands, or `without` them."""
    features, named = {name: Column.parse(name).feature for name in columns}, set[str]()
    for word in names_in(only or without):
        own = set()
        for name, feature in features.items():
            # To keep a band is to keep what has no other; to drop it is to drop all that it is part of.
            bands = {band.rstrip("1234") for band in feature.bands}
            bands = set() if only and len(bands) > 1 else bands
            if word.casefold() in map(
                str.casefold, {feature.family, feature.group, feature.name, feature.label, *bands}
            ):
                own.add(name)
        if not own:
            known = ", ".join(dict.fromkeys(name for f in features.values() for name in (f.group, f.family)))
            raise InputError(f"No feature goes by “{word}”. Name a feature, a band such as theta, or one of: {known}.")
        named |= own
    if not (left := named if only else set(columns) - named):
        raise InputError(f"Without {without}, no feature is left. Leave out less.")
    return left
