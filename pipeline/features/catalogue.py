"""Every feature: its column name, and what to call it in front of a clinician."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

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


@dataclass(frozen=True)
class Feature:
    name: str
    label: str
    unit: str
    family: str
    meaning: str
    bands: tuple[str, ...] = ()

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
# fmt: on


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


FEATURES = {f.name: f for levels in range(1, MAX_WAVELET_LEVELS + 1) for f in catalogue(levels)}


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
