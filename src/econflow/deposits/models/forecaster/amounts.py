"""Forecast a store's takings on a day that it trades.

Its deviation about its weekday mean has three parts: the effect of its own holidays and planned facts,
its share in the chain's deviation, and one of its own. The last two are Gaussian processes over the days.
"""

import numpy as np
import pandas as pd

from econflow.deposits.features import FACT_PREFIX
from econflow.deposits.models.deviations import MAX_RATIO, to_deviation, to_ratio
from econflow.deposits.models.forecaster.patterns import NOISE, Calendar
from econflow.deposits.models.forecaster.process import Process, fit_weights
from econflow.deposits.models.habits import currency_codes, or_typical
from econflow.deposits.models.week import WEEK, Week
from econflow.deposits.panel import Array, Panel

DEVIATION_RANGE = (-1.5, 2)  # from a sixteenth to four times the usual; beyond it lie slips
# The weights, in days, of what all stores share: for a store's effects, its noise and its share in the chain.
EFFECT_PENALTY, PRIOR_DAYS, LOADING_PRIOR_DAYS = 5, 10, 20
WEEKDAY_PRIOR_DAYS = 0.1  # of the store's level, which only fills a weekday that was never seen
LARGEST_SQUARE = 9  # times the mean, so that one day does not set its weekday's spread
LEAST_SCALE, _TINY = 1e-4, 1e-9  # for a store, or a chain, that never varies

Weights = dict[str, list[float]]  # of each pattern: for the chain, and for a store's own deviation


class Deviations:
    """The parts of the `takings`, which are NaN where a store had none. They may end before the panel."""

    def __init__(self, ahead: Panel, takings: Array, week: Week) -> None:
        panel, weekday = ahead.between(0, known := len(takings)), ahead.days.day_of_week.to_numpy()
        weekdays, self.weekday_counts = _weekday_means(panel, takings)
        self.usual = weekdays[weekday]
        self.ratio = takings / self.usual[:known]
        # A holiday tends to go some of the way towards the store's weekly day off.
        towards = ahead.features["holiday"] * _deviation(weekdays[week.last_day_off] / self.usual)
        deviation, seen = _deviation(self.ratio), ~np.isnan(takings)
        way = np.nansum(towards[:known] * deviation) / ((towards[:known] ** 2 * seen).sum() + 1)
        self.effect = way * towards
        self.effect += _Effects(panel, deviation - self.effect[:known]).on(ahead)
        deviation -= self.effect[:known]
        chain = _chain(deviation)
        self.loading = _loadings(deviation, chain)
        own = deviation - chain * self.loading
        squares = np.nansum(own**2, axis=0) + PRIOR_DAYS * np.nanmean(own**2)
        self.scale = np.sqrt(squares / (seen.sum(axis=0) + PRIOR_DAYS)) + LEAST_SCALE
        parts = chain, own / self.scale
        # A promotion moves a Monday more than a Friday.
        self.swings = [_weekday_swings(panel, part)[weekday, None] for part in parts]
        self.series = [part / swing[:known] for part, swing in zip(parts, self.swings, strict=True)]

    def fitted_weights(self, calendar: Calendar, stores: Array) -> Weights:
        """Those of a store's own deviation are learnt from these stores."""
        names, matrices = zip(*calendar.patterns(), strict=True)
        patterns, (chain, own) = np.array(matrices, dtype=np.float32), self.series
        del matrices
        weights = fit_weights(patterns, chain), fit_weights(patterns, own[:, stores])
        return dict(zip(names, np.transpose(weights).tolist(), strict=True))


class Amounts:
    def __init__(self, parts: Deviations, calendar: Calendar, weights: Weights) -> None:
        covariances = np.zeros((2, len(parts.usual), len(parts.usual)), dtype=np.float32)
        for name, pattern in calendar.patterns():
            for covariance, weight in zip(covariances, weights.get(name, (0, 0)), strict=True):
                covariance += (weight + _TINY * (name == NOISE)) * pattern
        self.parts, self.known = parts, len(parts.ratio)
        self.chain, self.own = map(Process, covariances, parts.series)
        chain_swing, own_swing = parts.swings
        self.deviation = (
            parts.effect
            + self.chain.mean * chain_swing * parts.loading
            + self.own.mean * own_swing * parts.scale
        )
        # The ratio of the expected deviation is less than the expected ratio, the more so the more a store
        # varies.
        ratio = to_ratio(self.deviation)
        missed = np.clip(parts.ratio, -MAX_RATIO, MAX_RATIO) - ratio[: self.known]
        self.ratio = ratio + np.nansum(missed, axis=0) / (parts.weekday_counts.sum(axis=0) + PRIOR_DAYS)


class _Effects:
    """Each store's regression on its holidays and planned facts, drawn towards that of all stores."""

    def __init__(self, panel: Panel, deviation: Array) -> None:
        self.names = ["holiday", "holiday_yesterday", "holiday_tomorrow"]
        self.names += [name for name in panel.features if name.startswith(FACT_PREFIX)]
        seen = ~np.isnan(deviation)
        x = np.array([np.where(seen, panel.features[name], np.nan) for name in self.names], dtype=np.float32)
        # The deviation is measured from weekday means, so a fact counts as far as it differs from its own.
        self.means = np.array([_by_weekday(panel, values).mean().fillna(0).to_numpy() for values in x])
        x = np.nan_to_num(x - self.means[:, panel.days.day_of_week]).T  # stores by days by features
        squares, products = x.swapaxes(1, 2) @ x, x.swapaxes(1, 2) @ np.nan_to_num(deviation).T[..., None]
        penalty = np.diag(EFFECT_PENALTY * np.abs(x).max(axis=(0, 1)) ** 2 + _TINY)
        shared = np.linalg.solve(squares.sum(axis=0) + penalty, products.sum(axis=0))
        self.weights = (shared + np.linalg.solve(squares + penalty, products - squares @ shared))[..., 0].T

    def on(self, panel: Panel) -> Array:
        weekday = panel.days.day_of_week
        return np.sum(
            [
                np.nan_to_num(panel.features[name] - means[weekday]) * weights
                for name, means, weights in zip(self.names, self.means, self.weights, strict=True)
            ],
            axis=0,
        )


def _by_weekday(panel: Panel, values: Array) -> pd.api.typing.DataFrameGroupBy:
    return pd.DataFrame(values).groupby(pd.Categorical(panel.days.day_of_week, range(WEEK)), observed=False)


def _weekday_means(panel: Panel, deposits: Array) -> tuple[Array, Array]:
    """Weekdays by stores: the usual deposit, and how many there were."""
    median = pd.DataFrame(np.abs(deposits)).median().to_numpy()
    size = np.minimum(np.abs(deposits), MAX_RATIO * median)
    level = or_typical(pd.DataFrame(size).mean().to_numpy(copy=True), currency_codes(panel))
    total, count = _by_weekday(panel, size).sum().to_numpy(), _by_weekday(panel, size).count().to_numpy()
    sign = np.where(np.nansum(np.sign(deposits) * size, axis=0) < 0, -1, 1)
    return sign * (total + WEEKDAY_PRIOR_DAYS * level) / (count + WEEKDAY_PRIOR_DAYS), count


def _weekday_swings(panel: Panel, series: Array) -> Array:
    """Each weekday's standard deviation, over that of all."""
    squares = pd.DataFrame(np.minimum(series**2, LARGEST_SQUARE * np.nanmean(series**2))).mean(axis=1)
    days, overall = _by_weekday(panel, squares.to_numpy()), squares.mean() + _TINY
    return np.sqrt((days.sum() / overall + PRIOR_DAYS) / (days.count() + PRIOR_DAYS)).to_numpy()[:, 0]


def _deviation(ratio: Array) -> Array:
    return np.clip(to_deviation(ratio), *DEVIATION_RANGE)


def _chain(deviation: Array) -> Array:
    return pd.DataFrame(deviation).mean(axis=1).to_numpy()[:, None]


def _loadings(deviation: Array, chain: Array) -> Array:
    """How strongly each store follows the chain; a store that was seldom seen follows it one to one."""
    prior = LOADING_PRIOR_DAYS * np.nanmean(chain**2) + _TINY
    squares = np.nansum(np.where(np.isnan(deviation), np.nan, chain**2), axis=0)
    return (np.nansum(deviation * chain, axis=0) + prior) / (squares + prior)
