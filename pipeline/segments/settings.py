"""The classifiers on offer, and the choices that make one run of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Any, Self

from pipeline.errors import InputError
from pipeline.registry import Entry, Registry
from pipeline.settings import check_range

_CLASSICAL = "pipeline.segments.classical"
_NETWORKS = "pipeline.segments.networks"


@dataclass(frozen=True, kw_only=True)
class Classifier(Entry):
    """A classifier of segments on offer. Its module has a function `fit(lesson)` that returns an `Estimator`."""

    scaling: str = "robust"
    selection: str = "forest"
    """The scaling and the selection of features that it gets unless the user chooses others."""
    reads_signals: bool = False
    """Whether it reads the segments' signals where they have them, rather than their features."""
    describes_signals: bool = False
    """Whether it gets descriptors of those signals, rather than their samples."""
    most_rows: int = 2_000_000
    quick: bool = True
    """Whether it can predict the 50,000 rows that the paper's KernelSHAP takes for one segment."""
    trees: bool = False
    """Whether TreeSHAP can explain it."""
    margin_options: tuple[tuple[str, Any], ...] = ()
    """For boosted trees, the arguments that make `predict` return log-odds."""
    dense: bool = False
    """For a network, whether all of its layers are dense, so that NumPy can run it."""
    batch_size: int = 128


def _network(key: str, title: str, dense: bool = False) -> Classifier:
    """Return the entry of a network that reads standardised signals."""
    return Classifier(
        key,
        title,
        _NETWORKS,
        scaling="standard",
        selection="none",
        reads_signals=True,
        most_rows=100_000,
        quick=False,
        dense=dense,
    )


_DEEP_COMPARISON = (
    _network("dnn", "DNN", dense=True),
    _network("dnn-dropout", "DNN with extra dropout", dense=True),
    _network("cnn", "CNN"),
    _network("cnn-dropout", "CNN with extra dropout"),
    _network("conv1d-lstm", "Conv1D+LSTM"),
    _network("conv1d-lstm-dropout", "Conv1D+LSTM with extra dropout"),
    _network("lstm", "LSTM"),
    _network("bilstm", "BiLSTM"),
    _network("gru", "GRU"),
)
CLASSIFIERS = Registry(
    "model",
    Classifier(
        "best",
        "Best blend",
        "pipeline.segments.best",
        scaling="none",
        selection="none",
        reads_signals=True,
        describes_signals=True,
        quick=False,
    ),
    Classifier("epilepsynet", "EpilepsyNet-XAI", _NETWORKS, selection="none", dense=True, batch_size=64),
    Classifier("rf", "Random forest", _CLASSICAL, trees=True),
    Classifier("svc", "Support vector classifier", _CLASSICAL, most_rows=50_000, quick=False),
    Classifier("knn", "Nearest neighbours", _CLASSICAL, most_rows=300_000, quick=False),
    Classifier("lightgbm", "LightGBM", _CLASSICAL, trees=True, margin_options=(("raw_score", True),)),
    Classifier("xgboost", "XGBoost", _CLASSICAL, trees=True, margin_options=(("output_margin", True),)),
    Classifier("catboost", "CatBoost", _CLASSICAL, trees=True, margin_options=(("prediction_type", "RawFormulaVal"),)),
    Classifier(
        "stacking",
        "Stacking ensemble",
        _CLASSICAL,
        scaling="standard",
        selection="umap-fft",
        most_rows=50_000,
        quick=False,
    ),
    _network("eegnet", "EEGNet"),
    *_DEEP_COMPARISON,
)
CHOICES = {
    "model": tuple(CLASSIFIERS),
    "task": ("all", "binary"),
    "split": ("grouped", "shuffled"),
    "scaling": ("none", "robust", "standard", "minmax"),
    "selection": ("none", "forest", "pca", "chi2", "umap-fft"),
    "sampling": ("none", "under", "over", "smote"),
}
PAPER_GRID: dict[str, Sequence[Any]] = {
    "model": tuple(network.key for network in _DEEP_COMPARISON),
    "scaling": ("standard", "minmax"),
    "selection": ("none", "pca", "chi2"),
    "keep": (90, 80, 70, 60, 50, 28),
}
MOST_RUNS = 1000
MOST_NAMED_ROWS = 50


@dataclass(frozen=True)
class SegmentSettings:
    model: str = "best"
    task: str = "all"
    """`binary` is seizure against the rest."""
    split: str = "grouped"
    folds: int = 5
    holdout: bool = False
    """Test on the first fold alone, as a paper with one test set does."""
    scaling: str = ""
    selection: str = ""
    """Either is the model's own if it is left empty."""
    keep: float = 50
    """The percentage of the columns that `pca` or `chi2` keeps."""
    sampling: str = "none"
    only: str = ""
    without: str = ""
    """Features, families, groups or bands, with commas between them."""
    snr: tuple[float, ...] = ()
    """The test segments are also scored under white noise at these ratios, in dB."""
    epochs: int = 100
    seed: int = 0
    explain: bool = True
    rows: tuple[int, ...] = ()
    """Segments to explain besides the proposed ones, counted from 1."""

    def __post_init__(self) -> None:
        for name, known in CHOICES.items():
            if name in ("scaling", "selection") and not getattr(self, name):
                object.__setattr__(self, name, getattr(self.classifier, name))
            if getattr(self, name) not in known:
                raise InputError(f"There is no {name} called “{getattr(self, name)}”. Choose from: {', '.join(known)}.")
        check_range("The number of folds", self.folds, 2, 20)
        check_range("The percentage to keep", self.keep, 1, 100)
        check_range("The number of epochs", self.epochs, 1, 10_000)
        check_range("The seed", self.seed, 0, 100_000_000)
        check_range("The number of noise levels", len(self.snr), 0, 20)
        check_range("The number of segments to explain", len(self.rows), 0, MOST_NAMED_ROWS)
        for snr in self.snr:
            check_range("The signal-to-noise ratio in dB", snr, -40, 100)
        if self.only and self.without:
            raise InputError("Give either the features to keep or those to leave out, not both.")
        if self.selection not in ("pca", "chi2"):
            object.__setattr__(self, "keep", 100)
        object.__setattr__(self, "keep", float(self.keep))

    @property
    def classifier(self) -> Classifier:
        return CLASSIFIERS[self.model]

    @property
    def variant(self) -> str:
        """What sets it apart from the model's plain run, in words."""
        plain = SegmentSettings(self.model)
        words = {
            "task": "seizure against the rest",
            "split": "shuffled",
            "folds": f"{self.folds} folds",
            "holdout": "one test fold",
            "scaling": f"{self.scaling} scaling".replace("none", "no"),
            "selection": f"{self.selection} selection".replace("none", "no")
            + f" of {self.keep:g}%" * (self.keep < 100),
            "sampling": f"{self.sampling} sampling",
            "only": f"{self.only} only",
            "without": f"without {self.without}",
            "epochs": f"{self.epochs} epochs",
            "seed": f"seed {self.seed}",
        }
        return ", ".join(text for name, text in words.items() if getattr(self, name) != getattr(plain, name))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Unknown keys and None are passed over."""
        given: dict[str, Any] = {f.name: data[f.name] for f in fields(cls) if data.get(f.name) is not None}
        given |= {name: tuple(given.get(name, ())) for name in ("snr", "rows")}
        return cls(**given)


def crossed(common: Mapping[str, Any], axes: Mapping[str, Sequence[Any]]) -> list[SegmentSettings]:
    """Every distinct combination of the axes' values. Where there are several, none is explained."""

    def each() -> Iterator[SegmentSettings]:
        given = {name: list(dict.fromkeys(values)) for name, values in axes.items() if values}
        for count, values in enumerate(product(*given.values())):
            check_range("The number of runs", count, 0, MOST_RUNS)
            yield SegmentSettings.from_json({**common, **dict(zip(given, values, strict=True))})

    found = list(dict.fromkeys(each()))
    return found if len(found) == 1 else [replace(settings, explain=False) for settings in found]
