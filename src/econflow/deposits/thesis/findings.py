"""Test the thesis's findings on a study, and the methods against each other."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from econflow.deposits.panel import Array
from econflow.deposits.thesis.design import Run
from econflow.deposits.thesis.study import Study

HELD, NOT_HELD, UNDECIDED = "held", "not held", "undecided"
MIN_STORES = 8
RESAMPLES = 2000


def _change(means: Array) -> Array:
    return means[0] / means[1] - 1


def _spread(means: Array) -> Array:
    return means.max(axis=0) / means.min(axis=0) - 1


@dataclass(frozen=True)
class Finding:
    claim: str
    measure: str
    thesis: float  # the measure on the thesis's data, from its table 16
    holds: tuple[float, float]  # the values that agree with the claim
    runs: tuple[Run, ...]
    statistic: Callable[[Array], Array] = _change  # of the runs' mean test errors

    @property
    def rule(self) -> str:
        low, high = self.holds
        if np.isfinite([low, high]).all():
            return f"{low:+.0%} to {high:+.0%}"
        return f"below {high:.0%}" if np.isfinite(high) else f"above {low:.0%}"


FINDINGS = {
    "methods_alike": Finding(
        "On a store's own history, the methods differ little",
        "The worst of the thesis's seven methods against the best",
        1172 / 1107 - 1,
        (-np.inf, 0.1),
        tuple(map(Run, ("linear", "gam", "elastic-net", "pls", "forest", "boosting", "network"))),
        _spread,
    ),
    "same_day_helps": Finding(
        "Same-day data cuts the forest's error by about a quarter",
        "The forest on pure nowcast against standard features",
        841 / 1122 - 1,
        (-0.35, -0.15),
        (Run("forest", "pure-nowcast"), Run("forest")),
    ),
    "forest_beats_pls": Finding(
        "Forests use the peers better than PLS does",
        "The forest against PLS, on pure nowcast features",
        841 / 937 - 1,
        (-np.inf, 0),
        (Run("forest", "pure-nowcast"), Run("pls", "pure-nowcast")),
    ),
    "past_barely_helps_forest": Finding(
        "The peers' past barely helps forests",
        "The forest on full against standard features",
        1108 / 1122 - 1,
        (-0.05, 0.05),
        (Run("forest", "full"), Run("forest")),
    ),
    "past_harms_pls": Finding(
        "The peers' past harms PLS",
        "PLS on full against standard features",
        1250 / 1127 - 1,
        (0, np.inf),
        (Run("pls", "full"), Run("pls")),
    ),
}


@dataclass(frozen=True)
class Verdict:
    verdict: str
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def verdicts(study: Study) -> dict[str, Verdict]:
    """A finding whose runs the study lacks is undecided."""
    return {
        name: judge(finding, np.array([study.test_errors(run) for run in finding.runs]))
        if set(finding.runs) <= set(study.errors)
        else Verdict(UNDECIDED)
        for name, finding in FINDINGS.items()
    }


def judge(finding: Finding, errors: Array) -> Verdict:
    """By where the 95% interval lies, from resampling the stores of `errors` (runs by stores)."""
    stores = errors.shape[1]
    draws = np.random.default_rng(0).multinomial(stores, np.full(stores, 1 / stores), RESAMPLES)
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(finding.statistic(errors.mean(axis=1)))
        if stores < MIN_STORES:
            return Verdict(UNDECIDED, value)
        low, high = np.quantile(finding.statistic(errors @ draws.T), [0.025, 0.975]).tolist()
    least, most = finding.holds
    verdict = HELD if least < low and high < most else NOT_HELD if high < least or most < low else UNDECIDED
    return Verdict(verdict, value, low, high)


def paired_tests(study: Study, runs: list[Run]) -> dict[tuple[Run, Run], float]:
    """P-values of paired t tests on the stores' log test errors, as in the thesis's table 14."""
    return {pair: _p_value(*map(study.test_errors, pair)) for pair in combinations(runs, 2)}


def _p_value(first: Array, second: Array) -> float:
    """A store without error has no logarithm, and says nothing about either method."""
    usable = (first > 0) & (second > 0)
    differences = np.log(first[usable] / second[usable])
    if len(differences) < 2 or np.ptp(differences) == 0:
        return np.nan
    return float(stats.ttest_1samp(differences, 0).pvalue)
