from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explanations import patient_timeline, time_plot
from explanations.time_chart import thin
from pipeline.settings import Settings
from pipeline.timeline import Span
from tests.builders import at, run_with_alarms, timeline

LONG = timeline(200, gaps=[(50, 50.01), (90, 120)])


@given(st.integers(0, 1000))
def test_thinning_keeps_every_peak_and_breaks_at_every_gap(seed):
    rng = np.random.default_rng(seed)
    values = rng.uniform(0.2, 0.6, len(LONG.times))
    peaks = np.arange(20) * 6000 + rng.integers(0, 3000, 20)
    values[peaks] = 0.9
    times, thinned = thin(LONG, values, Span(LONG.start, LONG.end))
    assert len(times) < 3100
    assert set(times[thinned == 0.9]) == set(LONG.times[peaks])
    assert list(times[np.isnan(thinned)]) == [at(50), at(90)]


def test_a_close_view_has_every_window():
    times, _ = thin(LONG, np.random.default_rng(0).random(len(LONG.times)), Span(at(10), at(11)))
    assert set(LONG.times[(LONG.times >= at(10)) & (LONG.times <= at(11))]) <= set(times)


def test_the_plot_has_alarms_periods_gaps_and_sleep():
    line = timeline(12, [5, 11], gaps=[(7, 8)])
    line = replace(line, history=replace(line.history, vigilance=(Span(at(2), at(6), "asleep"),)))
    chart = time_plot.explain(run_with_alarms(line, [1, 4.5]))
    bands = {band.label: list(zip(band.starts, band.ends, strict=True)) for band in chart.bands}
    assert bands["Preictal period"][0] == (at(260 / 60), at(290 / 60))
    assert (bands["Not recorded"], bands["Asleep"]) == ([(at(7), at(8))], [(at(2), at(6))])
    marks = {mark.label: list(mark.times) for mark in chart.marks if mark.times.size}
    assert marks == {"False alarm": [at(1)], "True alarm": [at(4.5)]}


def test_each_seizure_has_its_part_in_training():
    summary = patient_timeline.overview(timeline(32, [5, 7, 12, 18, 24, 30], gaps=[(11, 12)]), Settings())
    p = patient_timeline
    assert [role for _, role in summary.seizures] == [p.TRAINS, p.NOT_LEAD, p.UNRECORDED, p.TRAINS, p.TRAINS, p.TESTS]
