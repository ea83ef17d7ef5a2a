"""The catalogue gives every feature its column name, and the words to use for it in front of a clinician."""

from collections.abc import Iterable, Sequence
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
"""Each band has its lowest and its highest frequency in Hz. The gamma bands leave out the 50 Hz mains and 100 Hz."""

GROUPS = {
    "amplitude": "time",
    "moments": "time",
    "hjorth": "time",
    "correlation": "time",
    "power": "frequency",
    "relative": "frequency",
    "ratio": "frequency",
    "spectrum": "frequency",
}
"""These families belong to a wider group. Any other family is its own group."""


@dataclass(frozen=True)
class Feature:
    """A feature is one number that is computed from a window of one channel.

    Attributes:
        name: The name in columns and stored data, such as `power_theta`.
        label: The words for it in a sentence, such as “theta power”.
        unit: The unit of its values.
        family: The kind of measure that it is, such as `power` or `hjorth`.
        meaning: A sentence that tells a clinician what it measures.
        bands: The keys of `BANDS` that it is computed from.
    """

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
        """Return whether a signal sampled at `rate` Hz holds all of the feature's bands."""
        return all(BANDS[band][1] <= rate / 2 for band in self.bands)


def _rhythm(band: str) -> str:
    """Return a band's name without its number, so `gamma` for `gamma2`."""
    return band.rstrip("1234")


def _band_label(band: str) -> str:
    """Return the words for a band. A gamma band is told from the others by its frequencies."""
    if _rhythm(band) != "gamma":
        return band
    low, high = BANDS[band]
    return f"gamma ({low:g}–{high:g} Hz)"


def _band_features() -> list[Feature]:
    """Return the power in each band, each band's share, the total power, and the ratios between bands."""
    powers = []
    shares = []
    for band, (low, high) in BANDS.items():
        label = f"{_band_label(band)} power"
        span = f"between {low:g} and {high:g} Hz"
        powers.append(Feature(f"power_{band}", label, "µV²", "power", f"How strong the activity {span} is.", (band,)))
        meaning = f"The share of all power {span}."
        shares.append(Feature(f"relative_{band}", f"relative {label}", "share", "relative", meaning, (band,)))
    total = Feature("total_power", "total power", "µV²", "power", "The power at all frequencies.")
    ratios = [_ratio(slower, faster) for slower, faster in combinations(list(BANDS)[:-1], 2)]
    return [*powers, *shares, total, *ratios, _ratio("beta", "alpha", "theta"), _ratio("theta", "alpha", "beta")]


def _ratio(numerator: str, *denominators: str) -> Feature:
    """Return the feature that divides one band's power by the sum of some others'."""
    above = _band_label(numerator)
    below = " + ".join(map(_band_label, denominators))
    return Feature(
        name=f"ratio_{numerator}_{''.join(denominators)}",
        label=f"ratio of {above} to {below}",
        unit="ratio",
        family="ratio",
        meaning=f"Rises when {above} activity gains on {below} activity.",
        bands=(numerator, *denominators),
    )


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
    Feature("peak_to_peak", "peak-to-peak amplitude", "µV", "amplitude",
            "The distance from the lowest sample to the highest."),
    Feature("interquartile_range", "interquartile range", "µV", "amplitude",
            "The span of the middle half of the samples."),
    Feature("line_length", "line length", "µV", "amplitude", "The mean step from one sample to the next."),
    Feature("zero_crossing_rate", "zero-crossing rate", "Hz", "amplitude", "How often the trace crosses its mean."),
    Feature("spike_rate", "spike rate", "Hz", "amplitude", "How often the trace goes beyond 3 standard deviations."),
    Feature("autocorrelation", "autocorrelation", "no unit", "correlation",
            "How closely each sample resembles the next; higher for slow activity."),
    Feature("synchrony", "correlation with other channels", "no unit", "correlation",
            "The mean size of the channel's correlation with the others."),
    Feature("peak_frequency", "peak frequency", "Hz", "spectrum", "The strongest frequency."),
    Feature("low_high_ratio", "ratio of slow to fast power", "ratio", "ratio", "The power under 8 Hz over the rest.",
            ("delta", "theta", "alpha", "beta")),
    Feature("spectral_entropy", "spectral entropy", "0 to 1", "entropy",
            "How evenly the power is spread over frequencies."),
    Feature("wavelet_entropy", "wavelet entropy", "bits", "wavelet", "How evenly the energy is spread over octaves."),
    Feature("shannon_entropy", "Shannon entropy", "bits", "entropy", "How evenly the signal uses its voltage range."),
    Feature("permutation_entropy", "permutation entropy", "0 to 1", "entropy",
            "How unpredictable the order of the signal's rises and falls is."),
    Feature("sample_entropy", "sample entropy", "no unit", "entropy",
            "How irregular the signal is. Higher values mean less repetition."),
    Feature("approximate_entropy", "approximate entropy", "no unit", "entropy",
            "How irregular the signal is, by an older method than sample entropy."),
    Feature("lempel_ziv", "Lempel–Ziv complexity", "no unit", "entropy", "How little the trace repeats itself."),
    Feature("lyapunov", "Lyapunov exponent", "per s", "fractal",
            "How chaotic the signal is: how fast two similar stretches grow apart."),
    Feature("higuchi", "Higuchi fractal dimension", "no unit", "fractal",
            "How rough the trace is: 1 is smooth, 2 is noise."),
    Feature("katz", "Katz fractal dimension", "no unit", "fractal", "How winding the trace is for its extent."),
    Feature("hurst", "Hurst exponent", "no unit", "fractal", "How long trends persist, by the rescaled range."),
    Feature("dfa", "detrended fluctuation exponent", "no unit", "fractal",
            "How fluctuations grow with time: 0.5 for noise."),
)
"""Only labelled segments get these features, since some take a time that grows with the square of the length."""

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


def _published_features() -> dict[str, Feature]:
    """Return the columns of EpilepsyNet-XAI's table by name. They are only imported, and never computed."""
    features = {}
    for family, names in _PUBLISHED_FAMILIES.items():
        for name in names.split():
            label = name.replace("_", " ").replace("eeg", "EEG")
            bands = tuple(band for band in BANDS if name == f"{_rhythm(band)}_band_power")
            features[name] = Feature(name, label, "as imported", family, "A column of EpilepsyNet-XAI's table.", bands)
    return features


def _wavelet_features(levels: int) -> list[Feature]:
    """Return the energy of each level's detail coefficients, and then that of the last approximation."""
    features = []
    for level in range(1, levels + 1):
        meaning = f"The energy in octave {level} counted down from the highest recorded frequency."
        features.append(Feature(f"wavelet_d{level}", f"level {level} wavelet energy", "µV²", "wavelet", meaning))
    meaning = f"The energy of the slow activity under the {levels} highest octaves."
    features.append(Feature(f"wavelet_a{levels}", "slow wavelet energy", "µV²", "wavelet", meaning))
    return features


@cache
def catalogue(wavelet_levels: int = 5) -> tuple[Feature, ...]:
    """Return the features of one channel's window, in the order in which the kernels write them."""
    return (*_band_features(), *_OTHERS, *_wavelet_features(wavelet_levels))


def _window_features() -> dict[str, Feature]:
    """Return every feature that a window can have, at any number of wavelet levels, by name."""
    features: dict[str, Feature] = {}
    for levels in range(1, MAX_WAVELET_LEVELS + 1):
        features |= {feature.name: feature for feature in catalogue(levels)}
    return features


def _signal_parts() -> dict[str, Feature]:
    """Return, by name, what stands in for features in the explanation of a model that reads the signal itself."""
    names = ["whole_signal", *(f"{_rhythm(band)}_activity" for band in BANDS)]
    meaning = "A part of a signal, with its standard deviation."
    return {name: Feature(name, name.replace("_", " "), "µV", "part", meaning) for name in names}


PUBLISHED = _published_features()
OF_WINDOWS = _window_features()
FEATURES = PUBLISHED | _signal_parts() | {feature.name: feature for feature in FOR_SEGMENTS} | OF_WINDOWS
"""Every known feature is here, by name."""


@dataclass(frozen=True)
class Column:
    """A column is a feature at a channel. A user's own column may have no channel, and has no known unit."""

    channel: str
    feature: Feature

    @classmethod
    def parse(cls, name: str) -> "Column":
        """Read a name such as `T7__power_theta`. A feature that the catalogue does not know is the user's own."""
        channel, _, feature_name = name.rpartition(SEPARATOR)
        if feature_name in FEATURES:
            return cls(channel, FEATURES[feature_name])
        label = feature_name.replace("_", " ")
        return cls(channel, Feature(feature_name, label, "as imported", "own", "A feature of your own table."))

    @property
    def name(self) -> str:
        return f"{self.channel}{SEPARATOR}{self.feature.name}" if self.channel else self.feature.name

    @property
    def label(self) -> str:
        """The label names the column in a sentence, such as “theta power at T7”."""
        return f"{self.feature.label} at {self.channel}" if self.channel else self.feature.label


def names_in(text: str) -> list[str]:
    """Return the names in a list that the user typed, with commas or semicolons between them."""
    names = (name.strip() for name in text.replace(";", ",").split(","))
    return [name for name in names if name]


def columns_named(columns: Sequence[str], only: str = "", without: str = "") -> set[str]:
    """Return the columns that are left by keeping `only` some features, or by doing `without` them.

    Args:
        columns: The names of the columns to choose from.
        only: The features, families, groups or bands to keep, with commas between them.
        without: Those to leave out, if `only` is empty.

    Raises:
        InputError: If a name fits no column, or no column is left.
    """
    features = {column: Column.parse(column).feature for column in columns}
    named: set[str] = set()
    for name in names_in(only or without):
        matching = {column for column, feature in features.items() if _goes_by(feature, name, keeping=bool(only))}
        if not matching:
            known = ", ".join(_groups_and_families(features.values()))
            raise InputError(f"No feature goes by “{name}”. Name a feature, a band such as theta, or one of: {known}.")
        named |= matching
    left = named if only else set(columns) - named
    if not left:
        raise InputError(f"Without {without}, no feature is left. Leave out less.")
    return left


def _goes_by(feature: Feature, name: str, keeping: bool) -> bool:
    """Return whether `name` is the feature's own name or label, or that of its family, its group or its band."""
    names = {feature.name, feature.label, feature.family, feature.group}
    # To keep a band is to keep what has no other band. To drop it is to drop all that it is part of.
    rhythms = set(map(_rhythm, feature.bands))
    if len(rhythms) == 1 or not keeping:
        names |= rhythms
    return name.casefold() in map(str.casefold, names)


def _groups_and_families(features: Iterable[Feature]) -> list[str]:
    names = []
    for feature in features:
        names += [feature.group, feature.family]
    return list(dict.fromkeys(names))
