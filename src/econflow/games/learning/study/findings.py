"""Mean gaps with intervals, and a verdict on each of the thesis's findings.

Seeds are added until a finding is decided. Each look at the runs takes an equal part of the error rate,
so the intervals of all looks hold at once, and any rule for when to stop keeps that rate.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from econflow.games.learning.study.claims import BEST_ANSWER, CLAIMS, Claim
from econflow.games.learning.study.design import Arm

# A run's mean gap in each tenth of its games.
GAPS = [f"gap_{tenth}" for tenth in range(1, 11)]
EARLY, END = GAPS[:2], GAPS[-1:]
LOOKS = (2, 4, 8, 16, 32)  # seeds
ERROR_RATE = 0.05  # of a wrong verdict on one finding
# Gaps count as much the same within this, which is about the smallest effect that the thesis reports.
ALIKE = 0.02
NEGLIGIBLE = ALIKE / 2  # an advantage that is surely smaller counts as none
HELD, FAILED, UNDECIDED = "held", "did not hold", "undecided"


class Interval(NamedTuple):
    mean: float
    margin: float  # infinite where an opponent has only one run

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


class Contest(NamedTuple):
    rival: str
    verdict: str
    gain: Interval  # how much smaller the gap is with what the thesis favours
    look: int


class Finding(NamedTuple):
    claim: Claim
    verdict: str
    contests: list[Contest]  # none if the runs are missing or too short


def by_opponent(runs: pd.DataFrame, stage: list[str]) -> pd.DataFrame:
    return runs[stage].mean(axis=1).groupby(runs["opponent"], sort=False).agg(["mean", "var", "count"])


def interval(more: pd.DataFrame, less: pd.DataFrame | None = None, tail: float = 0.025) -> Interval:
    """Of a mean over the opponents, or of the difference between two, from tables `by_opponent`.

    The opponents are given and only the runs are random, so this is Welch's interval with a part for each.
    """
    sides = [more] if less is None else [more, less]
    mean = more["mean"].mean() - (0 if less is None else less["mean"].mean())
    parts = np.concatenate([side["var"] / side["count"] / len(side) ** 2 for side in sides])
    counts = np.concatenate([side["count"] for side in sides])
    if counts.min() < 2 or not parts.any():
        return Interval(float(mean), np.inf if counts.min() < 2 else 0.0)
    freedom = parts.sum() ** 2 / (parts**2 / (counts - 1)).sum()
    return Interval(float(mean), float(stdtrit(freedom, 1 - tail) * parts.sum() ** 0.5))


def verdict(gain: Interval, alike: bool) -> str:
    if not alike:
        return HELD if gain.low > 0 else FAILED if gain.high < NEGLIGIBLE else UNDECIDED
    if gain.low > -ALIKE and gain.high < ALIKE:
        return HELD
    return FAILED if gain.low > ALIKE or gain.high < -ALIKE else UNDECIDED


def findings(runs: pd.DataFrame, arms: Sequence[Arm]) -> list[Finding]:
    return [judge(claim, runs, {arm.name: arm for arm in arms}) for claim in CLAIMS]


def judge(claim: Claim, runs: pd.DataFrame, arms: dict[str, Arm]) -> Finding:
    """Short runs get no verdict: what the thesis says of its runs' start is also about runs of its length."""
    needed = [arms.get(name) for name in (claim.ours, *claim.rivals) if name != BEST_ANSWER]
    if not all(arm and arm.is_long and claim.opponent in (None, *arm.opponents) for arm in needed):
        return Finding(claim, UNDECIDED, [])
    if claim.opponent:
        runs = runs[runs["opponent"] == claim.opponent]
    contests = [_contest(claim, rival, runs, arms) for rival in claim.rivals]
    verdicts = {contest.verdict for contest in contests}
    return Finding(
        claim, FAILED if FAILED in verdicts else HELD if verdicts == {HELD} else UNDECIDED, contests
    )


def seeds_wanted(runs: pd.DataFrame, arms: Sequence[Arm]) -> dict[str, int]:
    """For each arm of an open contest, the seeds of that contest's next look."""
    wanted: dict[str, int] = {}
    for finding in findings(runs, arms):
        for contest in finding.contests:
            if finding.verdict == contest.verdict == UNDECIDED:
                following = next((look for look in LOOKS if look > contest.look), 0)
                wanted |= {
                    name: max(wanted.get(name, 0), following) for name in (finding.claim.ours, contest.rival)
                }
    return {arm.name: min(wanted[arm.name], arm.most_seeds) for arm in arms if arm.name in wanted}


def _contest(claim: Claim, rival: str, runs: pd.DataFrame, arms: dict[str, Arm]) -> Contest:
    """At the first look that decides, or else the last for which the runs are there."""
    sides = {name: runs[runs["arm"] == name] for name in (claim.ours, rival) if name != BEST_ANSWER}
    tail, stage = ERROR_RATE / len(LOOKS) / len(claim.rivals), EARLY if claim.early else END
    contest = Contest(rival, UNDECIDED, Interval(0, np.inf), 0)
    for look in LOOKS:
        if any(own["seed"].nunique() < min(look, arms[name].most_seeds) for name, own in sides.items()):
            break
        ours, *theirs = (by_opponent(own[own["seed"] < look], stage) for own in sides.values())
        loss = interval(ours, theirs[0] if theirs else None, tail)
        gain = Interval(-loss.mean, loss.margin)
        contest = Contest(rival, verdict(gain, claim.alike), gain, look)
        if contest.verdict != UNDECIDED or all(arms[name].most_seeds <= look for name in sides):
            break
    return contest
