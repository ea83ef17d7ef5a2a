"""Agreement, saturation, counterbalancing and ratings, against published examples and other libraries."""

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


def summed_pair_table(units, per_unit=False):
    """Each unit is a list of the values that its coders gave, with None for a coder who gave none."""
    units = [[value for value in unit if value is not None] for unit in units]
    values = sorted({value for unit in units for value in unit})
    counts = np.array([[unit.count(value) for value in values] for unit in units])
    return pair_tables(counts, per_unit=per_unit).sum(axis=0)


@pytest.mark.parametrize("name", ["krippendorff_4x12", "krippendorff_binary", "krippendorff_nominal_2x12"])
def test_published_alphas(published, name):
    example = published[name]
    by_level = example["alpha"] if isinstance(example["alpha"], dict) else {"nominal": example["alpha"]}
    table = summed_pair_table(zip(*example["rows_are_coders"], strict=True))
    for level, expected in by_level.items():
        assert coefficient(*alpha_terms(table, level)) == pytest.approx(expected, abs=1e-6)


def test_published_fleiss_kappa(published):
    example = published["fleiss_1971"]
    table = summed_pair_table(example["rows_are_subjects"], per_unit=True)
    assert coefficient(*kappa_terms(table)) == pytest.approx(example["kappa"], abs=1e-6)


def test_published_unitizing_alpha(published):
    example = published["unitizing_alpha_2004"]
    text_start = 150
    text_length = 300
    rows = []
    for code, name in enumerate("ck"):
        for coder, units in enumerate(example["units_begin_length_per_coder"][name]):
            rows += [(code, coder, begin - text_start, begin + length - text_start) for begin, length in units]
    spans = np.array(rows)

    joined, observed, expected = unitizing_terms(spans, 2, text_length)
    for code, terms in enumerate(example["per_category"].values()):
        of_code = joined[:, 0] == code
        assert observed[of_code].sum() == pytest.approx(terms["Do"], abs=1e-6)
        assert expected[of_code].sum() == pytest.approx(terms["De"], abs=1e-6)

    one_passage = Material(np.array([0]), np.array([text_length]), np.ones((1, 2), bool), spans)
    alphas = [estimate.value for estimate in measure(one_passage, 2, [0, 1]).estimates["unitizing"]]
    assert alphas == pytest.approx([0.728599, 1, example["joint_alpha"]], abs=1e-6)


def test_published_saturation(published):
    new_themes = published["guest_2020"]["new_themes_per_interview"]
    interview_of_theme = np.repeat(np.arange(8), new_themes)
    result = saturation.assess(interview_of_theme == np.arange(8)[:, None])
    assert result.new == new_themes
    assert result.base_codes == 37
    assert result.new_in_runs == [7, 4, 1]
    assert result.report == "6+2"
    assert result.reached_in_other_orders < 0.5


def test_saturation_says_why_it_is_not_reached():
    assert saturation.assess(np.ones((3, 2), bool)).report == "too few interviews"
    assert saturation.assess(np.eye(8, dtype=bool)).report == "not reached"


def estimates_for_one_code(applied, finished=None):
    """Both arrays have the shape (passages, coders). By default every coder has finished every passage."""
    if finished is None:
        finished = np.ones_like(applied)
    passage, coder = np.nonzero(applied)
    starts = np.arange(len(applied)) * 12
    codings = np.column_stack([np.zeros_like(passage), coder, starts[passage] + 2, starts[passage] + 7])
    agreement = measure(Material(starts, starts + 10, finished, codings), 1, [0])
    return {name: estimates[0] for name, estimates in agreement.estimates.items()}


@given(st.integers(0, 1000))
def test_agreement_on_passages_equals_other_libraries(seed):
    rng = np.random.default_rng(seed)
    applied = (rng.random((120, 1)) < 0.3) ^ (rng.random((120, 3)) < 0.1)

    two_coders = estimates_for_one_code(applied[:, :2])
    cohen = two_coders["cohen"]
    assert cohen.value == pytest.approx(cohen_kappa_score(applied[:, 0], applied[:, 1]))
    assert cohen.interval[0] <= cohen.value <= cohen.interval[1]
    assert two_coders["positive"].value == pytest.approx(f1_score(applied[:, 0], applied[:, 1]))

    three_coders = estimates_for_one_code(applied)
    counts = np.column_stack([applied.sum(axis=1), 3 - applied.sum(axis=1)])
    assert three_coders["fleiss"].value == pytest.approx(fleiss_kappa(counts))
    assert three_coders["cohen"].value is None

    finished = rng.random((120, 3)) < 0.7  # What a coder has not finished counts neither way.
    table = summed_pair_table(np.where(finished, applied, None).tolist())
    assert estimates_for_one_code(applied, finished)["alpha"].value == pytest.approx(coefficient(*alpha_terms(table)))


def test_a_code_on_everything_has_no_kappa():
    estimates = estimates_for_one_code(np.ones((5, 2), bool))
    assert estimates["cohen"].value is None
    assert estimates["fleiss"].value is None
    assert estimates["alpha"].value is None
    assert estimates["positive"].value == 1


@pytest.mark.parametrize("blocks", range(2, 7))
def test_each_block_takes_each_place_and_follows_each_other_equally_often(blocks):
    rounds = 2 if blocks % 2 else 1
    rows = [latin_row(blocks, slot) for slot in range(blocks * rounds)]
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    places = Counter(pair for row in rows for pair in enumerate(row))
    assert neighbours == dict.fromkeys(permutations(range(blocks), 2), rounds)
    assert len(set(places.values())) == 1


def test_steps_outside_blocks_keep_their_places():
    assert counterbalanced([(1, ""), (2, "a"), (3, "a"), (4, "b"), (5, "")], 1) == [1, 4, 2, 3, 5]


def test_ratings_count_each_participant_once_and_use_exact_tests():
    groups = {"a": [1, 2, 2, 3], "b": [3, 4, 5, 5, 4]}
    answers = []
    for group, values in groups.items():
        answers += [(f"{group}{number}", group, "Plot", value) for number, value in enumerate(values)]
    repeats = answers[:1] * 9
    everyone, first_group, _ = ratings.summarise(answers + repeats).rows

    exact = stats.permutation_test(
        list(groups.values()), lambda *samples: stats.kruskal(*samples).statistic, alternative="greater"
    )
    assert everyone.p_groups == pytest.approx(exact.pvalue, abs=0.005)
    assert everyone.participants == 9
    assert everyone.median == 3
    assert everyone.interval == [2, 5]
    assert everyone.favourable == 4
    assert first_group.shares == [0.25, 0.5, 0.25, 0, 0]
    assert first_group.interval is None


def test_five_participants_who_all_prefer_one_explanation():
    answers = [(name, "a", kind, value) for name in "ABCDE" for kind, value in (("Plot", 5), ("SHAP", 2))]
    assert ratings.summarise(answers).p_kinds == pytest.approx(2 / 32, abs=0.01)


def test_the_comparison_of_explanations_equals_scipys_exact_friedman_test():
    medians = np.array([[5, 3, 2], [4, 4, 1], [3, 5, 2], [4, 2, 3]], dtype=float)
    exact = stats.permutation_test(
        tuple(medians.T),
        lambda *samples: stats.friedmanchisquare(*samples).statistic,
        permutation_type="samples",
        alternative="greater",
    )
    assert ratings.p_kinds_differ(medians) == pytest.approx(exact.pvalue, abs=0.01)
