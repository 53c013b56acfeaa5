"""Gaps with intervals over seeds, and a verdict on each of the thesis's findings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from econflow.games.learning.study.design import CLAIMS, Claim

Runs = Sequence[dict[str, Any]]

# Gaps count as much the same within this, which is about the smallest effect that the thesis reports.
ALIKE = 0.02
HELD, FAILED, UNDECIDED = "held", "did not hold", "undecided"


class Interval(NamedTuple):
    mean: float
    margin: float  # at 95%; infinite with one seed


def interval(by_seed: np.ndarray) -> Interval:
    seeds = len(by_seed)
    margin = stdtrit(seeds - 1, 0.975) * by_seed.std(ddof=1) / seeds**0.5 if seeds > 1 else np.inf
    return Interval(float(by_seed.mean()), float(margin))


def select(runs: Runs, **values: Any) -> Runs:
    return [run for run in runs if all(run[name] == value for name, value in values.items())]


def distinct(runs: Runs, name: str) -> list[Any]:
    return list(dict.fromkeys(run[name] for run in runs))


def gaps_by_seed(runs: Runs) -> np.ndarray:
    """Each seed's final gap, averaged over the opponents."""
    seeds = (select(runs, seed=seed) for seed in distinct(runs, "seed"))
    return np.array([np.mean([run["optimum"] - run["curve"][-1][1] for run in same]) for same in seeds])


def mean_gaps(runs: Runs, part: str) -> dict[str, Interval]:
    runs = select(runs, part=part)
    return {label: interval(gaps_by_seed(select(runs, label=label))) for label in distinct(runs, "label")}


def findings(runs: Runs, full_length: bool) -> list[dict[str, Any]]:
    """`gain` is how much smaller the gap is with what the thesis favours, or None if that was not run."""
    found = []
    for claim in CLAIMS:
        ours, rival = (
            gaps_by_seed(select(runs, part=claim.part, label=name)) for name in (claim.ours, claim.rival)
        )
        gain = interval(rival - ours) if len(ours) and len(rival) else None
        found.append({"claim": claim.words, "gain": gain, "verdict": verdict(claim, gain, full_length)})
    return found


def verdict(claim: Claim, gain: Interval | None, full_length: bool) -> str:
    # Short runs cannot tell whether two choices end up alike: neither may have learned anything yet.
    if gain is None or not (claim.differs or full_length):
        return UNDECIDED
    low, high = gain.mean - gain.margin, gain.mean + gain.margin
    if claim.differs:
        return HELD if low > 0 else FAILED if high < 0 else UNDECIDED
    if low > -ALIKE and high < ALIKE:
        return HELD
    return FAILED if low > ALIKE or high < -ALIKE else UNDECIDED
