"""What a test found, and the verdict that follows once other attempts are allowed for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from analysis.chance.surrogates import SIGNIFICANCE, tail_probability
from analysis.results import Result
from analysis.score import exact_interval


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
    measure: str
    """The effect, in words."""
    effect: float | None = None
    interval: list[float] | None = None
    p_for: float | None = None
    p_against: float | None = None
    """The largest p-value among all that the rule asks for. None where a condition of the rule fails."""
    if_supported: str = ""
    if_refuted: str = ""
    needs: str = ""
    """Why it may be inconclusive, and what would settle it."""
    details: list[str] = field(default_factory=list)
    tallies: dict[str, list[float]] = field(default_factory=dict)
    """Things to count across patients: whether each happened, and its chance in this recording."""
    chance: float | None = None
    """The probability of a “supported” verdict on this recording if the claim is false, where that is known."""

    def judged(self, attempts: int = 1) -> Judgement:
        """Reach a verdict, with Bonferroni's adjustment, which holds however the attempts depend on each other."""
        p_for = _adjusted(self.p_for, attempts)
        p_against = _adjusted(self.p_against, attempts)
        if significant(p_for):
            verdict, sentence = Verdict.SUPPORTED, self.if_supported
        elif significant(p_against):
            verdict, sentence = Verdict.REFUTED, self.if_refuted
        elif significant(self.p_for) or significant(self.p_against):
            verdict = Verdict.INCONCLUSIVE
            sentence = f"After {attempts} attempts, a result like this could be luck. New seizures would settle it."
        else:
            verdict, sentence = Verdict.INCONCLUSIVE, self.needs
        return Judgement(verdict, sentence, p_for, p_against, self.measure, self.effect, self.interval, self.details)


def _adjusted(p_value: float | None, attempts: int) -> float | None:
    return None if p_value is None else min(p_value * attempts, 1.0)


def significant(p_value: float | None) -> bool:
    return p_value is not None and p_value < SIGNIFICANCE


def largest(*p_values: float | None) -> float | None:
    """The p-value of a rule that needs every one of these."""
    return None if None in p_values else max(p for p in p_values if p is not None)


def across(findings: Sequence[Finding]) -> Finding:
    """Whether more patients support the claim than chance gives for their recordings."""
    measure, tested = "Share of patients in whom it is supported", [f for f in findings if f.effect is not None]
    if not tested:
        return Finding(measure, needs="The test applies to none of these patients. Each one's row says why.")
    verdicts = [finding.judged().verdict for finding in tested]
    chances = [SIGNIFICANCE if finding.chance is None else finding.chance for finding in tested]
    count, against = verdicts.count(Verdict.SUPPORTED), verdicts.count(Verdict.REFUTED)
    told = (
        f"It is supported in {count} of {len(tested)} patients, where chance gives at most {sum(chances):.1f}, and "
        f"refuted in {against}."
    )
    details = []
    for name in dict.fromkeys(name for finding in findings for name in finding.tallies):
        happened, own = zip(*(f.tallies[name] for f in findings if name in f.tallies), strict=True)
        details.append(
            f"{name}: {sum(happened):.0f} of {len(own)} patients, where chance gives {sum(own):.1f} "
            f"(p = {tail_probability(own, round(sum(happened))):.2g})."
        )
    return Finding(
        measure,
        count / len(tested),
        exact_interval(count, len(tested)),
        p_for=tail_probability(chances, count),
        p_against=tail_probability([0.5] * len(tested), against),
        if_supported=f"{told} So it holds for some patients.",
        if_refuted=f"{told} So it fails for most patients.",
        needs=f"{told} More patients, or longer recordings, would settle it.",
        details=details,
    )
