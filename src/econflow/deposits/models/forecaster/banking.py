"""Stores that bank several days at once: their takings so far, and when they will bank."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel

RECENT_DAYS = 364
LONGEST_GAP = 14  # trading days; a longer one is a closure
# The stores that show the chain's days deposit on this share of them, and nearly as often as any.
DAILY, NEARLY, FEWEST_DAILY = 0.6, 0.93, 3
LEAST_TRADE = 0.15  # of a mean day; below it the chain is shut
SELDOM, SELDOM_DOUBT = 0.5, 0.02  # a store that deposits so much less often bundles, unless that fits worse
FEWEST_DEPOSITS, LEAST_GAIN = 6, 0.001
ROUNDS, FIRST_VARIANCE, LEAST_VARIANCE = 12, 4.0, 0.05  # of the log-odds of banking


@dataclass(frozen=True)
class Banking:
    takings: Array  # days by stores: 0 where shut, and NaN where not known, as since the last deposit
    bundles: Array  # for each store
    waiting: Array  # days by stores: whether that day's takings are still in the safe
    # For each store, the log-odds of a deposit on a trading day: by weekday, by the days waiting, by holiday.
    log_odds: list[Array]

    @classmethod
    def of(cls, panel: Panel) -> Self:
        """A deposit is spread back over its days as the chain traded, if it follows their sum."""
        amount, weekday = panel.amount, panel.days.day_of_week.to_numpy()
        often = pd.DataFrame(np.abs(np.sign(amount[-RECENT_DAYS:]))).mean().fillna(0).to_numpy()
        most = np.quantile(often, 0.9)
        trade = _trade(panel, often >= max(DAILY, NEARLY * most))
        emptied = amount != 0  # or not known
        gap, covered = _since(trade > 0, emptied).astype(int), _since(trade, emptied)
        counts = (amount > 0) & (gap <= LONGEST_GAP)
        alone, together = (_scatter(amount, each, counts, weekday) for each in (trade, covered))
        is_seldom = often < SELDOM * max(most, DAILY)
        bundles = together < alone + np.where(is_seldom, SELDOM_DOUBT, -LEAST_GAIN)
        bundles &= (counts.sum(axis=0) >= FEWEST_DEPOSITS) & ~(amount < 0).any(axis=0)

        def of_next_deposit(values: Array) -> Array:
            rows = np.where(emptied, np.arange(len(amount))[:, None], len(amount) - 1)
            return np.take_along_axis(values, np.minimum.accumulate(rows[::-1])[::-1], axis=0)

        is_shut = (trade == 0) | (of_next_deposit(gap) > LONGEST_GAP)
        each_day = of_next_deposit(np.where(emptied, amount / np.maximum(covered, LEAST_TRADE), np.nan))
        spread = np.where(is_shut, np.where(emptied, np.nan, 0), trade * each_day)
        waiting = bundles & ~is_shut & ~of_next_deposit(emptied)
        learnt = bundles & ~is_shut & ~np.isnan(amount)
        learnt[:-RECENT_DAYS] = False
        kinds = (weekday[:, None], WEEK), (gap - 1, LONGEST_GAP), (panel.features["holiday"] > 0, 2)
        return cls(np.where(bundles, spread, amount), bundles, waiting, _log_odds(amount > 0, learnt, kinds))

    def chance(self, stores: Array, weekday: int, days_waiting: Array, holiday: Array) -> Array:
        """Stores by scenarios, as `days_waiting` is."""
        by_weekday, by_gap, by_holiday = self.log_odds
        today = by_weekday[stores, weekday] + by_holiday[stores, holiday.astype(int)]
        chances = expit(today[:, None] + by_gap[stores])
        return np.take_along_axis(chances, np.minimum(days_waiting, LONGEST_GAP - 1), axis=1)


def _trade(panel: Panel, daily: Array) -> Array:
    """Days by stores, in mean days. A holiday goes as it did at the stores that have it too."""
    size, holiday = pd.DataFrame(np.abs(panel.amount[:, daily])), panel.features["holiday"] > 0
    trade = np.ones(panel.amount.shape)
    if daily.sum() >= FEWEST_DAILY:
        shares = size / size.mean()
        plain, festive = (
            shares.where(holiday[:, daily] == kind).mean(axis=1).fillna(shares.mean(axis=1)).fillna(1)
            for kind in (False, True)
        )
        trade = np.where(holiday, festive.to_numpy()[:, None], plain.to_numpy()[:, None])
    is_shut = (trade < LEAST_TRADE) | panel.closed
    return np.where(is_shut, LEAST_TRADE * (panel.amount > 0), trade)


def _since(values: Array, emptied: Array) -> Array:
    """Their sum over the days after the safe was last emptied, up to and with each day."""
    total = np.cumsum(values, axis=0)
    before = np.maximum.accumulate(total * emptied)
    return total - np.vstack([0 * before[:1], before[:-1]])


def _scatter(amount: Array, size: Array, counts: Array, weekday: Array) -> Array:
    """Of each store's deposits about what that size and their weekday say, in logs."""
    logs = pd.DataFrame(np.log(np.where(counts, amount, np.nan) / np.maximum(size, LEAST_TRADE)))
    return (logs - logs.groupby(weekday).transform("mean")).abs().mean().to_numpy()


def _log_odds(banked: Array, learnt: Array, kinds: tuple[tuple[Array, int], ...]) -> list[Array]:
    """A logistic regression for each store, by Newton's steps on one kind of effect at a time.

    A kind's penalty follows the spread of its effects, which frees fixed weekdays and steadies others.
    """
    stores, (_, store) = learnt.shape[1], np.nonzero(learnt)
    cells = [store * count + np.broadcast_to(levels, learnt.shape)[learnt] for levels, count in kinds]
    effects = [np.zeros((stores, count)) for _, count in kinds]
    variances, outcome = [np.full((stores, 1), FIRST_VARIANCE) for _ in kinds], banked[learnt]
    for _ in range(ROUNDS):
        for effect, variance, cell in zip(effects, variances, cells, strict=True):
            chance = expit(sum(each.ravel()[at] for each, at in zip(effects, cells, strict=True)))
            slope, bend = (
                np.bincount(cell, each, effect.size).reshape(effect.shape)
                for each in (outcome - chance, chance * (1 - chance))
            )
            effect += np.clip((slope - effect / variance) / (bend + 1 / variance), -1, 1)
            spread = (effect**2 + 1 / (bend + 1 / variance)).mean(axis=1, keepdims=True)
            variance[:] = np.maximum(spread, LEAST_VARIANCE)
    return effects
