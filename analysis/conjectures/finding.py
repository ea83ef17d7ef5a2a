"""A test returns a finding, which becomes a verdict once other attempts are allowed for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from analysis.inference import SIGNIFICANCE, binomial_tail, exact_interval, significant, tail_probability
from analysis.results import Result


class Verdict(StrEnum):
    SUPPORTED = "supported"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Judgement(Result):
    """A finding with its verdict. The p-values allow for the number of attempts."""

    verdict: Verdict
    sentence: str
    """What the verdict means here or, if it is inconclusive, what would settle it."""
    p_for: float | None
    p_against: float | None
    measure: str
    effect: float | None
    interval: list[float] | None
    details: list[str]


@dataclass(frozen=True)
class Finding:
    """What one test measured, with a sentence for each verdict that could follow."""

    measure: str
    """The name of the effect, worded so that “is 0.48” can follow it."""
    effect: float | None = None
    interval: list[float] | None = None
    """The 95% interval of the effect."""
    p_for: float | None = None
    p_against: float | None = None
    """Each is the largest p-value among all that the rule asks for, or None where a condition of the rule fails."""
    if_supported: str = ""
    if_refuted: str = ""
    needs: str = ""
    """Why it may be inconclusive, and what would settle it."""
    details: list[str] = field(default_factory=list)
    """Further sentences, which are shown whatever the verdict is."""
    tallies: dict[str, list[float]] = field(default_factory=dict)
    """Things to count across patients, by name: 1 if it happened and else 0, and its chance in this recording."""
    chance: float | None = None
    """The probability of a “supported” verdict on this recording if the claim is false, where that is known."""

    def judged(self, attempts: int = 1) -> Judgement:
        """Reach a verdict, with Bonferroni's adjustment, which holds however the attempts depend on each other."""
        p_for = bonferroni(self.p_for, attempts)
        p_against = bonferroni(self.p_against, attempts)
        if significant(p_for):
            verdict = Verdict.SUPPORTED
            sentence = self.if_supported
        elif significant(p_against):
            verdict = Verdict.REFUTED
            sentence = self.if_refuted
        elif significant(self.p_for) or significant(self.p_against):
            verdict = Verdict.INCONCLUSIVE
            sentence = f"After {attempts} attempts, a result like this could be luck. New seizures would settle it."
        else:
            verdict = Verdict.INCONCLUSIVE
            sentence = self.needs
        return Judgement(verdict, sentence, p_for, p_against, self.measure, self.effect, self.interval, self.details)


def bonferroni(p_value: float | None, tries: int) -> float | None:
    """Adjust a p-value for being one of several tries."""
    return None if p_value is None else min(p_value * tries, 1.0)


def p_of_all(*p_values: float | None) -> float | None:
    """Return the p-value of a rule that needs all of these tests to pass: the largest, or None if one is undefined."""
    defined = [p_value for p_value in p_values if p_value is not None]
    return max(defined) if len(defined) == len(p_values) else None


def p_of_any(*p_values: float | None) -> float | None:
    """Return the smallest p-value that is defined. Each must already be adjusted for the number of tries."""
    return min((p_value for p_value in p_values if p_value is not None), default=None)


def across(findings: Sequence[Finding]) -> Finding:
    """Combine one finding for each patient into the finding for their cohort.

    The claim is supported if more patients support it than chance gives for their recordings, and refuted if clearly
    more than half of them refute it. Patients whom the test could not measure are left out.
    """
    measure = "The share of patients who support the claim"
    tested = [finding for finding in findings if finding.effect is not None]
    if not tested:
        return Finding(measure, needs="The test applies to none of these patients. Each one's row says why.")

    verdicts = [finding.judged().verdict for finding in tested]
    supporting = verdicts.count(Verdict.SUPPORTED)
    refuting = verdicts.count(Verdict.REFUTED)
    chances = [SIGNIFICANCE if finding.chance is None else finding.chance for finding in tested]
    counts = (
        f"It is supported in {supporting} of {len(tested)} patients, where chance gives at most {sum(chances):.1f}, "
        f"and refuted in {refuting}."
    )
    return Finding(
        measure,
        effect=supporting / len(tested),
        interval=exact_interval(supporting, len(tested)),
        p_for=tail_probability(chances, supporting),
        p_against=binomial_tail(refuting, len(tested), 0.5),
        if_supported=f"The claim holds for some patients. {counts}",
        if_refuted=f"The claim fails for most patients. {counts}",
        needs=f"These patients do not settle the claim. {counts} More patients, or longer recordings, would settle it.",
        details=_tally_sentences(findings),
    )


def _tally_sentences(findings: Sequence[Finding]) -> list[str]:
    """Say in how many patients each tallied thing happened, and in how many it would by chance."""
    tallies = defaultdict(list)
    for finding in findings:
        for name, tally in finding.tallies.items():
            tallies[name].append(tally)

    sentences = []
    for name, patients in tallies.items():
        count = round(sum(happened for happened, _ in patients))
        chances = [chance for _, chance in patients]
        sentences.append(
            f"{name} was seen in {count} of {len(patients)} patients, where chance gives {sum(chances):.1f} "
            f"(p = {tail_probability(chances, count):.2g})."
        )
    return sentences
