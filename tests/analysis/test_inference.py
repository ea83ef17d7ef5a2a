"""The standard tests and intervals, against answers that do not come from the same library call."""

import subprocess
import sys

import pytest
from scipy import stats

from analysis.inference import exact_interval, holm, rate_interval, tail_probability


def test_a_tiny_tail_keeps_its_digits():
    assert tail_probability([0.01] * 30, 30) == pytest.approx(1e-60, rel=1e-9, abs=0)


def test_exact_intervals_reach_the_ends_of_the_scale():
    assert exact_interval(0, 5) == pytest.approx([0, 1 - 0.025 ** (1 / 5)])
    assert exact_interval(5, 5) == pytest.approx([0.025 ** (1 / 5), 1])


def test_a_rate_interval_leaves_its_share_in_each_tail():
    low, high = rate_interval(3, hours=10)
    assert stats.poisson.sf(2, low * 10) == pytest.approx(0.025)
    assert stats.poisson.cdf(3, high * 10) == pytest.approx(0.025)
    assert rate_interval(0, hours=10) == pytest.approx([0, 0.368888], abs=1e-6)


def test_holm_needs_no_defined_p_value():
    assert holm([None, None]) == [None, None]


def test_reading_stored_results_loads_no_library_of_statistics():
    program = (
        "import sys, analysis.chance.cohort, analysis.classification, analysis.conjectures.finding; "
        "print(*{'scipy.stats', 'sklearn', 'statsmodels'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
