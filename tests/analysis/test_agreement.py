import json
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import fleiss_kappa

from analysis.qualitative import ratings, saturation
from analysis.qualitative.agreement import Material, measure
from analysis.qualitative.coefficients import alpha_terms, coefficient, kappa_terms, pair_tables
from analysis.qualitative.counterbalancing import counterbalanced, latin_row
from analysis.qualitative.unitizing import unitizing_terms


@pytest.fixture(scope="module")
def published(real_data):
    return json.loads((real_data / "agreement_examples.json").read_text())


def table(units, per_unit=False):
    units = [[value for value in unit if value is not None] for unit in units]
    values = sorted({value for unit in units for value in unit})
    return pair_tables(np.array([[unit.count(value) for value in values] for unit in units]), per_unit=per_unit).sum(
        axis=0
    )


def test_published_alphas_and_kappa(published):
    for name in ("krippendorff_4x12", "krippendorff_binary", "krippendorff_nominal_2x12"):
        example = published[name]
        levels = example["alpha"] if isinstance(example["alpha"], dict) else {"nominal": example["alpha"]}
        for level, expected in levels.items():
            assert coefficient(
                *alpha_terms(table(zip(*example["rows_are_coders"], strict=True)), level)
            ) == pytest.approx(expected, abs=1e-6)
    example = published["fleiss_1971"]
    assert coefficient(*kappa_terms(table(example["rows_are_subjects"], True))) == pytest.approx(
        example["kappa"], abs=1e-6
    )


def test_published_unitizing_alpha(published):
    example = published["unitizing_alpha_2004"]
    spans = np.array(
        [
            (code, coder, b - 150, b + n - 150)
            for code, name in enumerate("ck")
            for coder, units in enumerate(example["units_begin_length_per_coder"][name])
            for b, n in units
        ]
    )
    joined, observed, expected = unitizing_terms(spans, 2, 300)
    for code, terms in enumerate(example["per_category"].values()):
        assert (observed[joined[:, 0] == code].sum(), expected[joined[:, 0] == code].sum()) == pytest.approx(
            (terms["Do"], terms["De"]), abs=1e-6
        )
    found = measure(Material(np.array([0]), np.array([300]), np.ones((1, 2), bool), spans), 2, [0, 1])
    assert [each.value for each in found.estimates["unitizing"]] == pytest.approx(
        [0.728599, 1, example["joint_alpha"]], abs=1e-6
    )


def test_published_saturation(published):
    example = published["guest_2020"]
    new = example["new_themes_per_interview"]
    found = saturation.assess(np.repeat(np.arange(8), new) == np.arange(8)[:, None])
    assert (found.new, found.base_codes, found.new_in_runs, found.report) == (new, 37, [7, 4, 1], "6+2")
    assert found.reached_in_other_orders < 0.5
    assert saturation.assess(np.ones((3, 2), bool)).report == "too few interviews"
    assert saturation.assess(np.eye(8, dtype=bool)).report == "not reached"


def material_of(said, finished):
    """`said` has the shape (passages, coders), for one code."""
    unit, coder = np.nonzero(said)
    starts = np.arange(len(said)) * 12
    return Material(
        starts, starts + 10, finished, np.column_stack([unit * 0, coder, starts[unit] + 2, starts[unit] + 7])
    )


@given(st.integers(0, 1000))
def test_agreement_on_passages_equals_other_libraries(seed):
    rng = np.random.default_rng(seed)
    said = (rng.random((120, 1)) < 0.3) ^ (rng.random((120, 3)) < 0.1)
    two = {k: v[0] for k, v in measure(material_of(said[:, :2], np.ones((120, 2), bool)), 1, [0]).estimates.items()}
    assert (two["cohen"].value, two["positive"].value) == pytest.approx(
        (cohen_kappa_score(*said.T[:2]), f1_score(*said.T[:2]))
    )
    assert two["cohen"].interval[0] <= two["cohen"].value <= two["cohen"].interval[1]
    three = measure(material_of(said, np.ones((120, 3), bool)), 1, [0]).estimates
    assert three["fleiss"][0].value == pytest.approx(fleiss_kappa(np.column_stack([said.sum(1), 3 - said.sum(1)])))
    assert three["cohen"][0].value is None
    finished = rng.random((120, 3)) < 0.7  # What a coder has not finished counts neither way.
    expected = coefficient(*alpha_terms(table(np.where(finished, said, None).tolist())))
    assert measure(material_of(said, finished), 1, [0]).estimates["alpha"][0].value == pytest.approx(expected)


def test_a_code_on_everything_has_no_kappa():
    found = measure(material_of(np.ones((5, 2), bool), np.ones((5, 2), bool)), 1, [0]).estimates
    assert [found[name][0].value for name in ("cohen", "fleiss", "alpha", "positive")] == [None, None, None, 1]


@pytest.mark.parametrize("blocks", range(2, 7))
def test_each_block_takes_each_place_and_follows_each_other_equally_often(blocks):
    rows = [latin_row(blocks, slot) for slot in range(blocks * (1 + blocks % 2))]
    assert Counter(pair for row in rows for pair in pairwise(row)) == dict.fromkeys(
        permutations(range(blocks), 2), 1 + blocks % 2
    )
    assert len(set(Counter(pair for row in rows for pair in enumerate(row)).values())) == 1
    assert counterbalanced([(1, ""), (2, "a"), (3, "a"), (4, "b"), (5, "")], 1) == [1, 4, 2, 3, 5]


def test_ratings_count_each_participant_once_and_use_exact_tests():
    groups = {"a": [1, 2, 2, 3], "b": [3, 4, 5, 5, 4]}
    given = [(f"{name}{n}", name, "Plot", value) for name, values in groups.items() for n, value in enumerate(values)]
    everyone, first, _ = ratings.summarise(given + given[:1] * 9).rows
    exact = stats.permutation_test(list(groups.values()), lambda *g: stats.kruskal(*g).statistic, alternative="greater")
    assert everyone.p_groups == pytest.approx(exact.pvalue, abs=0.005)
    assert (everyone.participants, everyone.median, everyone.interval, everyone.favourable) == (9, 3, [2, 5], 4)
    assert (first.shares, first.interval) == ([0.25, 0.5, 0.25, 0, 0], None)
    paired = [(str(n), "a", kind, value) for n in range(5) for kind, value in (("Plot", 5), ("SHAP", 2))]
    assert ratings.summarise(paired).p_kinds == pytest.approx(2 / 32, abs=0.01)
