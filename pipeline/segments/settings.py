"""This module lists the classifiers on offer, and holds the choices that make one run of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import TYPE_CHECKING, Any, Self

from pipeline.errors import InputError
from pipeline.registry import Entry, Registry
from pipeline.settings import check_range

if TYPE_CHECKING:
    from pipeline.segments.protocol import Estimator, TrainingSet

_CLASSICAL = "pipeline.segments.classical"
_NETWORKS = "pipeline.segments.networks"


@dataclass(frozen=True, kw_only=True)
class Classifier(Entry):
    """This entry offers a classifier of segments. To add one, write its builder and list it in `CLASSIFIERS`."""

    builder: str
    """The name of the function or class in `module` that takes a `TrainingSet` and returns a fitted `Estimator`."""
    scaling: str = "robust"
    selection: str = "forest"
    """The scaling and the selection of features that it gets unless the user chooses others."""
    reads_signals: bool = False
    """Whether it reads the segments' signals where they have them, rather than their features."""
    describes_signals: bool = False
    """Whether it gets descriptors of those signals, rather than their samples."""
    most_rows: int = 2_000_000
    """The most segments that it can finish in a reasonable time."""
    quick: bool = True
    """Whether it can predict the 50,000 rows that the paper's KernelSHAP takes for one segment."""
    trees: bool = False
    """Whether TreeSHAP can explain it."""
    margin_options: tuple[tuple[str, Any], ...] = ()
    """For boosted trees, the arguments that make `predict` return log-odds."""

    @property
    def fit(self) -> Callable[["TrainingSet"], "Estimator"]:
        """The builder itself. Asking for it imports its module."""
        return getattr(self.load(), self.builder)


def _network(key: str, title: str, builder: str) -> Classifier:
    """Return the entry of a network that reads standardised signals."""
    return Classifier(
        key,
        title,
        _NETWORKS,
        builder=builder,
        scaling="standard",
        selection="none",
        reads_signals=True,
        most_rows=100_000,
        quick=False,
    )


def _boosted_trees(key: str, title: str, builder: str, **margin_options: Any) -> Classifier:
    """Return the entry of boosted trees, whose `predict` returns log-odds when it is given `margin_options`."""
    return Classifier(key, title, _CLASSICAL, builder=builder, trees=True, margin_options=tuple(margin_options.items()))


_DEEP_COMPARISON = (
    _network("dnn", "DNN", "dnn"),
    _network("dnn-dropout", "DNN with extra dropout", "dnn_with_dropout"),
    _network("cnn", "CNN", "cnn"),
    _network("cnn-dropout", "CNN with extra dropout", "cnn_with_dropout"),
    _network("conv1d-lstm", "Conv1D+LSTM", "conv1d_lstm"),
    _network("conv1d-lstm-dropout", "Conv1D+LSTM with extra dropout", "conv1d_lstm_with_dropout"),
    _network("lstm", "LSTM", "lstm"),
    _network("bilstm", "BiLSTM", "bilstm"),
    _network("gru", "GRU", "gru"),
)
CLASSIFIERS = Registry(
    "model",
    Classifier(
        "best",
        "Best blend",
        "pipeline.segments.best",
        builder="Blend",
        scaling="none",
        selection="none",
        reads_signals=True,
        describes_signals=True,
        quick=False,
    ),
    Classifier("epilepsynet", "EpilepsyNet-XAI", _NETWORKS, builder="epilepsynet", selection="none"),
    Classifier("rf", "Random forest", _CLASSICAL, builder="random_forest", trees=True),
    Classifier(
        "svc", "Support vector classifier", _CLASSICAL, builder="support_vectors", most_rows=50_000, quick=False
    ),
    Classifier("knn", "Nearest neighbours", _CLASSICAL, builder="nearest_neighbours", most_rows=300_000, quick=False),
    _boosted_trees("lightgbm", "LightGBM", "lightgbm", raw_score=True),
    _boosted_trees("xgboost", "XGBoost", "xgboost", output_margin=True),
    _boosted_trees("catboost", "CatBoost", "catboost", prediction_type="RawFormulaVal"),
    Classifier(
        "stacking",
        "Stacking ensemble",
        _CLASSICAL,
        builder="Stack",
        scaling="standard",
        selection="umap-fft",
        most_rows=50_000,
        quick=False,
    ),
    _network("eegnet", "EEGNet", "eegnet"),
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
"""The deep comparison's paper tries every combination of these settings."""
MOST_RUNS = 1000
MOST_NAMED_ROWS = 50


@dataclass(frozen=True)
class SegmentSettings:
    """These settings decide one cross-validation of a classifier. `CHOICES` lists the words that they take.

    Attributes:
        model: The key of a classifier in `CLASSIFIERS`.
        task: `all` tells every class apart, and `binary` tells seizures from the rest.
        split: `grouped` keeps each patient or recording in one fold, and `shuffled` does not.
        folds: The number of folds.
        holdout: Whether to test on the first fold alone, as a paper with one test set does.
        scaling: How the columns are scaled. If it is left empty, it is the classifier's default.
        selection: How the columns are selected or mixed. If it is left empty, it is the classifier's default.
        keep: The percentage of the columns that `pca` or `chi2` keeps.
        sampling: How the training classes are made equal in size.
        only: The features, families, groups or bands to keep, with commas between them.
        without: Those to leave out, written in the same way.
        snr: The signal-to-noise ratios, in dB, at which the test segments are also scored under white noise.
        epochs: The number of passes that a network makes over its training rows.
        seed: The seed of every random choice.
        explain: Whether to explain some test segments while each fold's model is at hand.
        rows: The segments to explain besides the proposed ones, counted from 1.
    """

    model: str = "best"
    task: str = "all"
    split: str = "grouped"
    folds: int = 5
    holdout: bool = False
    scaling: str = ""
    selection: str = ""
    keep: float = 50
    sampling: str = "none"
    only: str = ""
    without: str = ""
    snr: tuple[float, ...] = ()
    epochs: int = 100
    seed: int = 0
    explain: bool = True
    rows: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        """Check the settings, and fill in defaults so that settings which mean the same are equal."""
        classifier = CLASSIFIERS.named(self.model)
        object.__setattr__(self, "scaling", self.scaling or classifier.scaling)
        object.__setattr__(self, "selection", self.selection or classifier.selection)
        self._check()
        keeps_a_share = self.selection in ("pca", "chi2")
        object.__setattr__(self, "keep", float(self.keep) if keeps_a_share else 100.0)

    def _check(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value not in choices:
                raise InputError(f"There is no {name} called “{value}”. Choose from: {', '.join(choices)}.")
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

    @property
    def classifier(self) -> Classifier:
        return CLASSIFIERS[self.model]

    @property
    def variant(self) -> str:
        """The variant says in words how these settings differ from the classifier's defaults."""
        defaults = SegmentSettings(self.model)
        selection = f"{self.selection} selection".replace("none", "no")
        if self.keep < 100:
            selection += f" of {self.keep:g}%"
        words = {
            "task": "seizure against the rest",
            "split": "shuffled",
            "folds": f"{self.folds} folds",
            "holdout": "one test fold",
            "scaling": f"{self.scaling} scaling".replace("none", "no"),
            "selection": selection,
            "sampling": f"{self.sampling} sampling",
            "only": f"{self.only} only",
            "without": f"without {self.without}",
            "epochs": f"{self.epochs} epochs",
            "seed": f"seed {self.seed}",
        }
        return ", ".join(text for name, text in words.items() if getattr(self, name) != getattr(defaults, name))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Make settings from stored or submitted values. An unknown key, or a value of None, is passed over."""
        given = {field.name: data[field.name] for field in fields(cls) if data.get(field.name) is not None}
        given["snr"] = tuple(given.get("snr", ()))
        given["rows"] = tuple(given.get("rows", ()))
        return cls(**given)


def crossed(common: Mapping[str, Any], axes: Mapping[str, Sequence[Any]]) -> list[SegmentSettings]:
    """Return the settings of every distinct combination of some choices. If there are several, none is explained.

    Args:
        common: The values that all the runs share, by the name of their setting.
        axes: The values to try for each other setting, such as `PAPER_GRID`. An empty list is passed over.
    """
    values_by_name = {name: list(dict.fromkeys(values)) for name, values in axes.items() if values}
    combinations: list[SegmentSettings] = []
    for values in product(*values_by_name.values()):
        check_range("The number of runs", len(combinations), 0, MOST_RUNS)
        chosen = dict(zip(values_by_name, values, strict=True))
        combinations.append(SegmentSettings.from_json({**common, **chosen}))
    distinct = list(dict.fromkeys(combinations))
    if len(distinct) == 1:
        return distinct
    return [replace(settings, explain=False) for settings in distinct]
