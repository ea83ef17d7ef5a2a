"""The sentences that give the evidence behind a verdict."""

import pytest

from analysis.conjectures.finding import Finding
from studyapp.conjectures.outcomes import Outcome, Standing
from studyapp.conjectures.templatetags.conjectures import evidence


@pytest.mark.parametrize(
    ("finding", "attempts", "expected"),
    [
        (
            Finding("The rise", 0.48, [0.3, 0.6], p_for=0.018, p_against=1),
            1,
            "The rise is 0.48 (95% interval 0.30 to 0.60). The p-value is 0.018 for the claim and 1.000 against it.",
        ),
        (
            Finding("The rise", -0.001, p_against=0.0001),
            2,
            "The rise is 0.00. There is too little data for an interval. "
            "The p-value is below 0.001 against the claim. This allows for 2 attempts with this test.",
        ),
        (Finding("The rise", p_for=0.2), 1, "The p-value is 0.200 for the claim."),
        (Finding("The rise"), 2, ""),
    ],
)
def test_the_evidence_is_in_whole_sentences(finding, attempts, expected):
    outcome = Outcome(**vars(finding.judged(attempts)), standing=Standing.EXPLORATORY, attempts=attempts, patients=[])
    assert evidence(outcome) == expected
