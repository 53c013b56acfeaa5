"""Which days' takings a deposit covers. Each reading has a cost, about minus the log of its chance."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from econflow.deposits.checking.cases import NEVER
from econflow.deposits.checking.tills.till import LONGEST_LAG, PRESUMED, Item, Reading

CENT = 0.01
ERRORS_IN_TOLERANCE = 4  # standard errors of a count
CLEAR = 0.6  # of the tolerance; a gap beyond it is seldom an error of counting
ESTIMATE_ERRORS = 3.5  # standard errors, within which a deposit fits days without a figure
WRONG = 5.6  # the cost of a sum that does not fit
SHORT_AGAIN = 1.5  # of one that is short, as the last was
OTHER_LAG = 4.5  # the most for a lag that an exact sum shows; banks are late now and then
LONGER = 1.0  # of each day beyond the longest lag, since last week's sum is much like this week's
TOO_HIGH = 1.0  # more, if it is too high rather than too low
PASSES_OVER = 8.0  # of a deposit that leaves earlier days out
BRINGS_BACK = 1.0  # of one that brings a case's money
WAS_SHUT = 1.0  # of taking a day without a figure to have had no takings
PATHS = 8  # the likeliest, which a second look follows
SURER = 1.0  # by which a second look must be cheaper


class Terms(NamedTuple):
    tolerance: float  # a share
    may_keep: float  # what the float has room for
    may_add: float  # what it holds
    lag_costs: list[float]
    claims: Sequence[float]  # the money of open cases, which may come back
    was_short: bool  # the last deposit; if this is too, it may fit other days by chance


class Match(NamedTuple):
    cost: float
    first: int  # the items from this one up to, not including, `stop`
    stop: int
    claim: int | None
    expected: float
    margin: float
    gap: float  # what is missing, once the float has had its part
    estimated: float  # the part of `expected` that is for days without a figure
    lag: int
    lag_cost: float  # its part of the cost

    @property
    def is_plain(self) -> bool:
        return self.fits and not (self.first or self.estimated) and self.claim is None

    @property
    def fits(self) -> bool:
        return abs(self.gap) <= self.margin

    @property
    def is_short(self) -> bool:
        return self.gap > self.margin

    def reading(self, day: int, deposit: float, transit: list[Item], was_short: bool) -> Reading:
        lag = self.lag if self.fits and not self.estimated else None
        return Reading(day, deposit, transit, self.stop, self.cost, lag, was_short)


Path = list[tuple[Reading, Match]]


def best_match(transit: list[Item], deposit: float, terms: Terms) -> Match:
    return as_usual(transit, deposit, terms) or min(
        _readings(transit, deposit, terms), key=lambda match: match.cost
    )


def as_usual(transit: list[Item], deposit: float, terms: Terms) -> Match | None:
    """Most deposits are plainly the oldest days in transit, less as many as the store usually leaves."""
    lag = terms.lag_costs.index(min(terms.lag_costs))
    if (stop := len(transit) - lag) <= 0 or lag == LONGEST_LAG or any(item.state for item in transit):
        return None
    match = _reading(0, stop, None, sum([item.money for item in transit[:stop]]), 0, 0, lag, deposit, terms)
    return match if match.fits and (not lag or match.cost < OTHER_LAG) else None


def second_look(
    earlier: list[Reading], transit: list[Item], deposit: float, match: Match, terms: Terms
) -> Path:
    """Other readings of the latest deposits, if with them today's fits and all together are likelier.

    A wrong sum may by chance be that of other days, and a store's lag is not known at first. This is
    Viterbi's algorithm, with the number of days covered so far as its state.
    """
    if not earlier:
        return []
    steps = [*earlier, match.reading(NEVER, deposit, transit, terms.was_short)]
    items = sorted({item.day: item for step in steps for item in step.transit}.values())
    paths: dict[int, tuple[float, Path]] = {0: (0.0, [])}
    for step in steps:
        longer = []
        for start, (cost, path) in paths.items():
            waiting = [item for item in items[start:] if item.day <= step.day]
            last = path[-1][1] if path else None
            own = terms._replace(claims=(), was_short=last.is_short if last else step.was_short)
            for other in _readings(waiting, step.deposit, own, in_order=True):
                if other.is_plain or step.day != NEVER:
                    more = other.cost - other.lag_cost * bool(last and last.lag == other.lag)
                    reading = other.reading(step.day, step.deposit, waiting, own.was_short)
                    longer.append((cost + more, start + other.stop, [*path, (reading, other)]))
        paths = {}
        for cost, stop, path in sorted(longer, key=lambda each: each[0])[:PATHS]:
            paths.setdefault(stop, (cost, path))
    cost, path = next(iter(paths.values()), (math.inf, []))
    is_other = any(old.covered != new.covered for old, (new, _) in zip(earlier, path, strict=False))
    return path[:-1] if is_other and cost < sum(step.cost for step in steps) - SURER else []


def _readings(transit: list[Item], deposit: float, terms: Terms, in_order: bool = False) -> Iterator[Match]:
    """A run of days, with or without those that have no figure, and perhaps with a case's money.

    Only a sum that fits can show that earlier days were passed over, that a case's money is back, or that
    days were not in the first deposits after all.
    """
    for stop in range(len(transit) + 1):
        lag = sum(item.is_trading_day for item in transit[stop:])
        for first in range(1 if in_order else max(stop, 1)):
            items, passes_over = transit[first:stop], any(item.is_owed for item in transit[:first])
            exact = sum(item.money for item in items if not item.variance)
            estimated, variance = (
                sum(getattr(item, name) for item in items if item.variance) for name in ("money", "variance")
            )
            was_shut = WAS_SHUT * any(item.variance for item in transit[:first])
            must_fit = passes_over or any(item.state == PRESUMED for item in items)
            for claim, money in ((None, 0), *enumerate(terms.claims)):
                cost = PASSES_OVER * passes_over + BRINGS_BACK * (claim is not None) + was_shut
                variants = [(0, 0, cost + WAS_SHUT * bool(variance))]
                if variance and deposit > (exact + money) * (1 + terms.tolerance):
                    variants.append((estimated, variance, cost))
                for part, spread, extra in variants:
                    match = _reading(first, stop, claim, exact + money, part, spread, lag, deposit, terms)
                    if match.fits or not (must_fit or claim is not None):
                        yield match._replace(cost=match.cost + extra)


def _reading(
    first: int,
    stop: int,
    claim: int | None,
    exact: float,
    estimated: float,
    variance: float,
    lag: int,
    deposit: float,
    terms: Terms,
) -> Match:
    expected = exact + estimated
    gap = expected - deposit
    gap -= (floated := min(max(gap, -terms.may_add), terms.may_keep))
    tolerance = max(terms.tolerance * abs(expected), CENT) + CENT / 2
    # The costs are those of densities, in units of this deposit's error of counting.
    unit = max(terms.tolerance * abs(deposit), CENT) / ERRORS_IN_TOLERANCE
    margin, error = tolerance + ESTIMATE_ERRORS * math.sqrt(variance), math.sqrt(variance + unit**2)
    cost = LONGER * max(0, lag - LONGEST_LAG)
    lag_cost = terms.lag_costs[lag := min(lag, LONGEST_LAG)]
    if abs(gap) <= margin:
        cost += min((gap / error) ** 2 / 2, WRONG + 1) + math.log(error / unit)
        cost += math.log1p(abs(floated) / unit) * (abs(floated) > tolerance)
        if not (variance or terms.was_short):
            lag_cost = min(lag_cost, OTHER_LAG)
    else:
        wrong = WRONG + TOO_HIGH if gap < 0 else SHORT_AGAIN if terms.was_short else WRONG
        cost += wrong + math.log(abs(gap) / unit)
    return Match(cost + lag_cost, first, stop, claim, expected, margin, gap, estimated, lag, lag_cost)
