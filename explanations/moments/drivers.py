"""Which features and channels drove the windows that made up a moment's Firing Power."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations.drawing.figures import new_figure, push_bars, set_title
from explanations.methods import moments
from explanations.methods.attribution import WINDOWS, attribute, channel_of
from explanations.methods.circumstances import Circumstances, describe
from explanations.methods.inputs import label_of, rows_with_features, sample
from pipeline.patient import Patient
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

ROWS_DRAWN = 8


@dataclass(frozen=True)
class Drivers:
    """The mean SHAP value of each feature and each channel in a moment. The largest is first, whatever its sign."""

    when: str
    features: dict[str, float]
    channels: dict[str, float]
    unit: str
    circumstances: Circumstances
    note: str

    def draw(self) -> Figure:
        columns = list(self.features)[:ROWS_DRAWN]
        channels = list(self.channels)[:ROWS_DRAWN]
        figure = new_figure(10, 2.4 + 0.33 * len(columns))
        left, right = figure.subplots(1, 2, width_ratios=[3, 2])
        labels = [label_of(column) for column in columns]
        push_bars(left, labels, [self.features[column] for column in columns], "By feature", wrap=42)
        push_bars(right, channels, [self.channels[channel] for channel in channels], "By channel", wrap=16)
        right.set_ylim(left.get_ylim())
        set_title(left, f"Mean SHAP value ({self.unit}); blue is towards preictal")
        return figure


def explain(run: Run, moment: moments.Moment | None = None, patient: Patient | None = None) -> Drivers:
    """Average the SHAP values behind the peak of `moment`, or of the first moment that is proposed.

    With the `patient`, the note also says which artefacts were flagged.
    """
    moment = moments.or_first(run, moment)
    rows = sample(rows_with_features(run, moment.rows_behind_peak(run)), WINDOWS)
    attribution = attribute(run, rows)
    circumstances = describe(run, moment, patient)
    opening = f"The Firing Power of this moment ({moment.when}) came from {circumstances.windows} windows."
    return Drivers(
        when=moment.when,
        features=_ranked_means(attribution.totals(lambda column: column.name)),
        channels=_ranked_means(attribution.totals(channel_of)),
        unit=attribution.unit,
        circumstances=circumstances,
        note=" ".join([opening, *circumstances.sentences, attribution.note]),
    )


def _ranked_means(sums_by_group: dict[str, Floats]) -> dict[str, float]:
    """Return each group's mean over the windows, from the largest in size to the smallest."""
    means = {group: float(sums.mean()) for group, sums in sums_by_group.items()}
    ranked = sorted(means, key=lambda group: -abs(means[group]))
    return {group: means[group] for group in ranked}
