"""KernelSHAP (Lundberg and Lee 2017) of an input that is made of parts, computed by the shap package."""

from collections.abc import Callable

import numpy as np
import shap

from explanations.methods.deletion import Masks
from explanations.methods.randomness import seeded_global_generators
from pipeline.predictors.protocol import Floats


def kernel_shap(
    predict_masked: Callable[[Masks], Floats], prediction: Floats, parts: int, coalitions: int
) -> tuple[Floats, Floats]:
    """Return the SHAP values of one input. The same arguments always give the same values.

    shap is asked to explain a row of ones against a row of zeros, so each row that it tries is a mask. That lets a
    part be a whole channel or band, and lets the caller predict in batches that fit in memory.

    Args:
        predict_masked: Returns the model's output for each mask, with the shape (masks, classes).
        prediction: The model's output for the whole input, which the values are to add up to.
        parts: How many parts the input has.
        coalitions: How many masks to try. If that covers all possible masks, the values are exact.

    Returns:
        The values, with the shape (parts, classes), and each class's output with every part replaced.
    """

    def predict(masks: Floats) -> Floats:
        if masks.all():
            # Predicting again might not give the call that was made: UMAP's output depends on its batch.
            return np.tile(prediction, (len(masks), 1))
        return predict_masked(masks.astype(bool))

    with seeded_global_generators():
        explainer = shap.KernelExplainer(predict, np.zeros((1, parts)))
        # Without l1_reg=False, shap would set all but ten of the values to zero.
        values = explainer.shap_values(np.ones(parts), nsamples=coalitions, l1_reg=False)
    return values, np.asarray(explainer.expected_value)
