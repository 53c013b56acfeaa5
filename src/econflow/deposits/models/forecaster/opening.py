"""The chance that a store trades: by its weekday, by the occasion, and less while it is away."""

import numpy as np
import pandas as pd

from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel

HALF_LIFE, OCCASION_HALF_LIFE = 180, 500  # days
CHAIN_PRIOR = 0.3  # days, on which a store is imagined to have done as the chain does
UNSEEN_WEEKDAY, UNSEEN_HOLIDAY = 0.8, 0.5  # the chances before any store has seen one
CLOSURE = 3  # usual days missed in a row; such days say nothing of a store's weekdays
CHANGE, LEAST_SURPRISE = 0.003, 0.02  # the odds that a weekday's habit changes, and that a day breaks it
# A closure ends after its k-th day with this chance over k, as if so many closures had shown it.
ENDING, ENDING_PRIOR = 0.7, 3
OPENING_DAYS = 28  # a store without a deposit is still expected if it was to open so recently
OCCASION_PRIOR = 0.2  # years
NOTABLE = 0.9  # on an occasion on which more of the chain trades, a store's absence is taken for chance


def chance_of_trading(ahead: Panel, takings: Array, occasions: Array) -> Array:
    """For the days of `ahead` that follow the `takings`, by stores."""
    known, weekday = len(takings), ahead.days.day_of_week.to_numpy()
    holiday = ahead.features["holiday"] > 0
    seen = ~np.isnan(takings) & ~ahead.closed[:known]
    traded, age = seen & (takings != 0), np.arange(known)[::-1, None]
    ordinary = seen & ~holiday[:known] & (occasions[:known] == "")[:, None]

    # A closure is known by missed weekdays on which the store trades whenever it trades that week.
    is_present = pd.DataFrame(traded).rolling(WEEK, min_periods=1).max().to_numpy() > 0
    usual = (
        _weekday_rates(traded, (ordinary & is_present) * 0.5 ** (age / HALF_LIFE), weekday[:known]) > 1 / 2
    )
    due = ordinary & usual[weekday[:known]]
    missed, length = _runs(due & ~traded & ~_is_cut(due, traded), traded)
    seen &= (length < CLOSURE) | traded
    rate = _recent_rates(traded, ordinary & seen, weekday[:known])[weekday]

    weight = seen * 0.5 ** (age / OCCASION_HALF_LIFE)
    labels = (
        occasions if holiday.any() else np.where(occasions == "", ahead.days.strftime("%m-%d"), occasions)
    )
    factor = _on_occasions(traded * weight, rate[:known] * weight, holiday, labels)
    leads = np.cumsum(usual[weekday[known:]], axis=0).clip(1)
    chance = rate[known:] * factor * (1 - _still_away(missed, traded, leads))
    is_new = ahead.stores["opened"] > ahead.days[known] - pd.Timedelta(days=OPENING_DAYS)
    return chance * ~ahead.closed[known:] * (traded.any(axis=0) | is_new.to_numpy())


def _is_cut(due: Array, traded: Array) -> Array:
    """Days by 1. If most stores are absent for a day or two, it is the export that lacks them."""
    absent = (due & ~traded).sum(axis=1, keepdims=True)
    is_thin = (absent > due.sum(axis=1, keepdims=True) / 2) & (absent > 1)
    return is_thin & (_runs(is_thin, ~is_thin & due.any(axis=1, keepdims=True))[1] < CLOSURE)


def _weekday_rates(traded: Array, weight: Array, weekday: Array) -> Array:
    days = (weekday == np.arange(WEEK)[:, None]).astype(float)
    count, total = days @ (traded * weight), days @ weight
    chain = (count.sum(axis=1) + UNSEEN_WEEKDAY / 100) / (total.sum(axis=1) + 1 / 100)
    prior = CHAIN_PRIOR / (1 + total)  # it fades, so that a day that a store never opens has no chance
    return (count + prior * chain[:, None]) / (total + prior)


def _recent_rates(traded: Array, counts: Array, weekday: Array) -> Array:
    """Weekdays by stores. The latest weeks that all went alike may be a new habit, by Bayes's rule."""
    weight = counts * 0.5 ** (np.arange(len(traded))[::-1, None] / HALF_LIFE)
    rates = _weekday_rates(traded, weight, weekday)
    for day in np.unique(weekday):
        own, seen, weights = (each[weekday == day][::-1] for each in (traded, counts, weight))
        last = own[seen.argmax(axis=0), np.arange(own.shape[1])]
        is_earlier = np.logical_or.accumulate(seen & (own != last))
        before = (weights * is_earlier * (own == last)).sum(axis=0) / (
            (weights * is_earlier).sum(axis=0) + 1e-9
        )
        by_chance = np.maximum(before, LEAST_SURPRISE) ** (seen & ~is_earlier).sum(axis=0)
        rates[day] += is_earlier[-1] * CHANGE / (CHANGE + by_chance) * (last - rates[day])
    return rates


def _runs(missed: Array, traded: Array) -> tuple[Array, Array]:
    """For each day: how many were missed since the store last traded, and how many until it next does."""

    def since(missed: Array, traded: Array) -> Array:
        count = np.cumsum(missed, axis=0, dtype=np.int32)
        return count - np.maximum.accumulate(count * traded)

    so_far = since(missed, traded)
    return so_far, so_far + since(missed[::-1], traded[::-1])[::-1] - missed


def _still_away(missed: Array, traded: Array, leads: Array) -> Array:
    """By the estimate of Kaplan and Meier, from all stores' closures so far."""
    now, longest = missed[-1], missed.max() + leads.max() + 1
    ended = np.bincount(missed[:-1][traded[1:]], minlength=longest)
    # A closure that goes on has passed each length but its present one.
    reached = np.cumsum((ended + np.bincount((now - 1).clip(0), minlength=longest))[::-1])[::-1]
    days = np.arange(1, longest)
    prior = ENDING_PRIOR * days  # a single day on which a long closure has ended is no rule
    lasts = np.cumprod([1, 1, *(1 - (ended[1:] + prior * ENDING / days) / (reached[1:] + prior))])
    return (now > 0) * lasts[now + leads] / lasts[now]


def _on_occasions(traded: Array, usual: Array, holiday: Array, labels: Array) -> Array:
    """The factor on the weekday's chance, from how often each store traded and would have as usual."""

    def share(count: Array, total: Array, prior: Array | float, weight: Array | float) -> Array:
        return np.minimum((count + weight * prior) / (total + weight), 1)

    known = len(traded)
    count, total = ((each * holiday[:known]).sum(axis=0) for each in (traded, usual))
    on_holidays = share(count, total, share(count.sum(), total.sum(), UNSEEN_HOLIDAY, 1), CHAIN_PRIOR)
    factor = np.where(holiday[known:], on_holidays, 1.0)
    for row, label in enumerate(labels[known:]):
        if label and (same := labels[:known] == label).any():
            count, total = traded[same].sum(axis=0), usual[same].sum(axis=0)
            chain = share(count.sum(), total.sum(), 1, OCCASION_PRIOR)
            prior = np.where(holiday[known + row], (factor[row] + chain) / 2, chain)
            factor[row] = share(count, total, prior, OCCASION_PRIOR) if chain < NOTABLE else chain
    return factor
