"""Which features and channels drove the windows that made up a moment's Firing Power."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from explanations.drawing.figures import new_figure, push_bars
from explanations.methods import circumstances, moments
from explanations.methods.attribution import attribute, channel_of
from explanations.methods.inputs import judged_rows, label_of, sample
from pipeline.patient import Patient
from pipeline.run import Run

ROWS_DRAWN = 8


@dataclass(frozen=True)
class Drivers:
    when: str
    features: dict[str, float]
    channels: dict[str, float]
    """Mean SHAP values, largest first whatever the sign."""
    unit: str
    circumstances: circumstances.Circumstances
    note: str

    def draw(self) -> Figure:
        features, channels = list(self.features.items())[:ROWS_DRAWN], list(self.channels.items())[:ROWS_DRAWN]
        figure = new_figure(10, 2.4 + 0.33 * len(features))
        left, right = figure.subplots(1, 2, width_ratios=[3, 2])
        push_bars(left, [label_of(c) for c, _ in features], [v for _, v in features], "By feature", 42)
        push_bars(right, [c for c, _ in channels], [v for _, v in channels], "By channel", 16)
        right.set_ylim(left.get_ylim())
        left.set_title(f"Mean SHAP value ({self.unit}); blue is towards preictal", loc="left", fontsize=11)
        return figure


def explain(run: Run, moment: moments.Moment | None = None, patient: Patient | None = None) -> Drivers:
    moment = moments.or_first(run, moment)
    found = attribute(run, sample(judged_rows(run, moment.making(run)), 1000))
    features, channels = (
        dict(sorted(((name, float(sums.mean())) for name, sums in totals.items()), key=lambda item: -abs(item[1])))
        for totals in (found.totals(lambda column: column.name), found.totals(channel_of))
    )
    around = circumstances.describe(run, moment, patient)
    note = " ".join([f"{around.windows} windows, {moment.when}.", *around.sentences, found.note])
    return Drivers(moment.when, features, channels, found.unit, around, note)
