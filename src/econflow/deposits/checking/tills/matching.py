"""Which days' takings a deposit covers. Each reading has a cost, about minus the log of its chance."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from econflow.deposits.checking.tills.till import LONGEST_LAG, Item, Reading

CENT = 0.01
ERRORS_IN_TOLERANCE = 4  # standard errors of a count
ESTIMATE_ERRORS = 3.5  # standard errors, within which a deposit fits days without a figure
WRONG = 5.6  # the cost of a sum that does not fit
TOO_HIGH = 1.0  # more, if it is too high rather than too low
PASSES_OVER = 8.0  # of a deposit that leaves earlier days out
BRINGS_BACK = 1.0  # of one that brings a case's money
WAS_SHUT = 1.0  # of taking a day without a figure to have had no takings
SURER = 1.0  # by which a second look must be cheaper


class Terms(NamedTuple):
    tolerance: float  # a share
    may_keep: float  # what the float has room for
    may_add: float  # what it holds
    lag_costs: Sequence[float]
    claims: Sequence[float]  # the money of open cases, which may come back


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

    @property
    def is_plain(self) -> bool:
        return self.fits and not (self.first or self.estimated) and self.claim is None

    @property
    def fits(self) -> bool:
        return abs(self.gap) <= self.margin


def best_match(transit: list[Item], deposit: float, terms: Terms) -> Match:
    # Most deposits are all that is in transit, from a store that has always banked so.
    if transit and terms.lag_costs[0] <= min(terms.lag_costs) and not any(item.state for item in transit):
        whole = _reading(0, len(transit), None, sum(item.money for item in transit), 0, 0, 0, deposit, terms)
        if whole.fits:
            return whole
    return min(_readings(transit, deposit, terms), key=lambda match: match.cost)


def second_look(
    last: Reading, transit: list[Item], deposit: float, match: Match, terms: Terms
) -> Match | None:
    """Another reading of the last deposit, if with it today's fits and both together are likelier.

    A wrong sum may by chance be that of other days, and a store's lag is not known at first.
    """
    terms, since = terms._replace(claims=()), [item for item in transit if item.day > last.day]
    best, least = None, last.cost + match.cost - SURER
    for other in _readings(last.transit, last.deposit, terms):
        if other.stop != last.stop and not other.first and other.cost < least:
            then = best_match(last.transit[other.stop :] + since, deposit, terms)
            cost = other.cost + then.cost - terms.lag_costs[then.lag] * (then.lag == other.lag)
            if then.is_plain and cost < least:
                best, least = other, cost
    return best


def _readings(transit: list[Item], deposit: float, terms: Terms) -> Iterator[Match]:
    """A run of days, with or without those that have no figure, and perhaps with a case's money.

    Only a sum that fits can show that earlier days were passed over, or that a case's money is back.
    """
    for stop in range(len(transit) + 1):
        lag = sum(not item.variance for item in transit[stop:])
        for first in range(max(stop, 1)):
            items, passes_over = transit[first:stop], any(item.is_owed for item in transit[:first])
            exact = sum(item.money for item in items if not item.variance)
            estimated, variance = (
                sum(getattr(item, name) for item in items if item.variance) for name in ("money", "variance")
            )
            was_shut = WAS_SHUT * any(item.variance for item in transit[:first])
            for claim, money in ((None, 0), *enumerate(terms.claims)):
                cost = PASSES_OVER * passes_over + BRINGS_BACK * (claim is not None) + was_shut
                variants = [(0, 0, cost + WAS_SHUT * bool(variance))]
                if variance and deposit > (exact + money) * (1 + terms.tolerance):
                    variants.append((estimated, variance, cost))
                for part, spread, extra in variants:
                    match = _reading(first, stop, claim, exact + money, part, spread, lag, deposit, terms)
                    if match.fits or not (passes_over or claim is not None):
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
    gap -= min(max(gap, -terms.may_add), terms.may_keep)
    tolerance = max(terms.tolerance * abs(expected), CENT) + CENT / 2
    # The costs are those of densities, in units of this deposit's error of counting.
    unit = max(terms.tolerance * abs(deposit), CENT) / ERRORS_IN_TOLERANCE
    margin, error = tolerance + ESTIMATE_ERRORS * math.sqrt(variance), math.sqrt(variance + unit**2)
    if abs(gap) <= margin:
        cost = min((gap / error) ** 2 / 2, WRONG + 1) + math.log(error / unit)
    else:
        cost = WRONG + TOO_HIGH * (gap < 0) + math.log(abs(gap) / unit)
    lag = min(lag, LONGEST_LAG)
    return Match(cost + terms.lag_costs[lag], first, stop, claim, expected, margin, gap, estimated, lag)
