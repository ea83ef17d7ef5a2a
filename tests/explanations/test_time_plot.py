from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explanations.drawing.time_chart import thin
from explanations.methods import moments
from explanations.overview import folded, patient_timeline, thresholds, time_plot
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


def test_each_kind_of_moment_is_proposed():
    run = run_with_alarms(timeline(24, [5, 11, 20], window=60), [1, 4.5, 19.9])
    run.firing_power[run.timeline.times == at(14)] = 0.65
    proposed = moments.propose(run)
    assert [moment.label for moment in proposed] == [
        *("False alarm", "Missed seizure", "Missed seizure", "True alarm", "Late alarm", "Near miss", "Quiet control")
    ]
    assert (proposed[5].start, proposed[5].end) == (at(13.5), at(14))
    assert not run.firing_power[proposed[6].rows(run)].any()
    assert [moments.parse(run, moment.key) for moment in proposed] == proposed


def test_members_artefacts_nights_and_a_feature_are_layers(simulated):
    run = simulated.run("svm")
    chart = time_plot.explain(run, patient=simulated.patient, feature="T7__power_theta")
    members, feature, *_ = chart.lines
    assert (members.label, chart.right.label) == ("Each of the 15 members", "theta power at T7 (µV²)")
    preictal = np.isin(feature.times, run.timeline.times[run.periods.phase == 1])
    assert np.nanmedian(feature.values[preictal]) > 2 * np.nanmedian(feature.values[~preictal])
    assert {str(start)[11:16] for start in chart.bands[0].starts} == {"22:00"}


def test_false_alarms_fold_onto_their_hour():
    found = folded.explain(run_with_alarms(timeline(60, window=60), [7.2, 31.5, 55.9, 20]))
    assert {hour: count for hour, count in enumerate(found.false_alarms) if count} == {3: 3, 16: 1}
    assert (found.firing_power.shape, np.nansum(found.firing_power)) == ((4, 144), 4)


def test_the_threshold_curve_equals_scoring_each_threshold(table_run):
    curve = thresholds.explain(table_run)
    for level, sensitivity, warning in zip(curve.thresholds, curve.sensitivity, curve.time_in_warning, strict=True):
        forecast = replace(table_run, settings=Settings(threshold=level)).forecast
        assert (forecast.sensitivity, forecast.time_in_warning) == pytest.approx((sensitivity, warning))
