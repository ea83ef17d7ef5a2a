"""KernelSHAP and LIME on small functions whose right answers are known."""

from concurrent.futures import ThreadPoolExecutor
from math import factorial

import numpy as np
import pytest

from explanations.methods.kernel_shap import kernel_shap
from explanations.methods.surrogates import fit_by_masking, fit_by_noise


def masked_network(parts):
    """Return a small network's output under masks, averaged over a background, as one column."""
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(parts, 8)) / 3
    background = rng.normal(size=(20, parts))
    row = rng.normal(size=parts)

    def predict_masked(kept):
        inputs = np.where(kept[:, None], row, background)
        return np.tanh(inputs @ weights).sum(axis=2).mean(axis=1, keepdims=True)

    return predict_masked


def explained(parts):
    predict_masked = masked_network(parts)
    (prediction,) = predict_masked(np.ones((1, parts), dtype=bool))
    values, _ = kernel_shap(predict_masked, prediction, parts, coalitions=500)
    return values[:, 0]


def shapleys_formula(parts):
    """Return the exact values, from every coalition. The bits of its number say which parts a coalition has."""
    masks = (np.arange(2**parts)[:, None] >> np.arange(parts) & 1).astype(bool)
    worth = masked_network(parts)(masks)[:, 0]
    values = np.zeros(parts)
    for number, mask in enumerate(masks[:-1]):
        weight = factorial(mask.sum()) * factorial(parts - mask.sum() - 1) / factorial(parts)
        for part in np.flatnonzero(~mask):
            values[part] += weight * (worth[number + 2**part] - worth[number])
    return values


@pytest.mark.parametrize(("parts", "tolerance"), [(1, 1e-9), (6, 1e-9), (12, 0.05)])
def test_kernel_shap_is_exact_for_few_parts_and_close_for_many(parts, tolerance):
    np.testing.assert_allclose(explained(parts), shapleys_formula(parts), atol=tolerance)


def test_kernel_shap_gives_a_value_to_more_than_ten_parts():
    assert np.count_nonzero(explained(30)) == 30


def test_kernel_shap_repeats_in_threads_and_leaves_the_random_state_alone():
    alone = explained(30)
    np.random.seed(1)
    with ThreadPoolExecutor(4) as threads:
        for values in threads.map(explained, [30] * 8):
            np.testing.assert_allclose(values, alone, atol=1e-12)
    assert np.random.random() == np.random.RandomState(1).random()


def test_lime_by_masking_repeats_and_leaves_the_random_state_alone():
    def score_masked(kept):
        return masked_network(12)(kept)[:, 0]

    np.random.seed(1)
    first = fit_by_masking(score_masked, 12, samples=200)
    assert np.random.random() == np.random.RandomState(1).random()
    assert fit_by_masking(score_masked, 12, samples=200).weights.tolist() == first.weights.tolist()
    assert 0.5 < first.stability < 1, "The seeds must draw different samples."


def test_lime_by_noise_signs_each_slope_by_the_side_that_the_input_is_on():
    slopes = np.array([0.3, 0.2, -0.1])
    standardised = np.array([1.0, -2.0, -0.5])
    surrogate = fit_by_noise(
        lambda noise: (standardised + noise) @ slopes, standardised, 500, lambda kept: (kept * standardised) @ slopes
    )
    assert surrogate.weights == pytest.approx([0.3, -0.2, 0.1], abs=1e-4)
    assert surrogate.fit == pytest.approx(1)


def test_limes_checks_expose_a_fit_to_noise():
    rng = np.random.default_rng(0)
    surrogate = fit_by_masking(lambda kept: rng.normal(size=len(kept)), 40, samples=60)
    assert surrogate.fit < 0
    assert abs(surrogate.stability) < 0.5


@pytest.mark.parametrize("parts", [1, 5])
def test_lime_of_a_constant_model_has_no_weights(parts):
    surrogate = fit_by_masking(lambda kept: np.ones(len(kept)), parts, samples=50)
    assert surrogate.weights == pytest.approx(0)
    assert surrogate.stability == 1
