"""Forecast the amount if there is a deposit.

A store's swing about its weekday mean has three parts: the effect of its own holidays and planned facts,
its share in the chain's swing, and a swing of its own. The last two are Gaussian processes over the days.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from econflow.deposits.features import FACT_PREFIX
from econflow.deposits.forecasting.patterns import calendar_patterns
from econflow.deposits.forecasting.process import Process, fit_weights
from econflow.deposits.models.error_law import AGEING, ErrorLaw
from econflow.deposits.models.habits import currency_codes, or_typical
from econflow.deposits.models.ratios import MAX_RATIO, to_ratio, to_swing, youth
from econflow.deposits.panel import Array, Panel

HISTORY_DAYS = 1100
TRIAL_ORIGINS = 60
EFFECT_PENALTY = 5


@dataclass(frozen=True)
class Amounts:
    """Days by stores. The two errors are standard deviations of the swing."""

    usual: Array
    ratio: Array
    shared_error: Array
    own_error: Array

    @property
    def spread(self) -> Array:
        return np.hypot(self.shared_error, self.own_error)

    def total_spread(self, weight: Array) -> Array:
        """For each day, that of the sum of the amounts, each times its weight."""
        size = np.abs(self.usual) * np.sqrt(np.abs(self.ratio)) * weight
        return np.hypot((size * self.shared_error).sum(axis=1), np.linalg.norm(size * self.own_error, axis=1))


class AmountForecaster:
    def __init__(self, panel: Panel, days: int) -> None:
        """Fit on a panel with its features, for leads of up to `days`."""
        panel = panel.between(-HISTORY_DAYS, None)
        deposits = _deposits(panel)
        self.weekdays, self.weekday_deposits = _weekday_means(panel, deposits)
        ratio = deposits / self.weekdays[panel.days.day_of_week]
        self.effects = _Effects(panel, _swing(ratio))
        swing = _swing(ratio) - self.effects.on(panel)
        chain = _chain(swing)
        self.loading = _loadings(swing, chain)
        own = swing - chain * self.loading
        count = (~np.isnan(own)).sum(axis=0)
        self.scale = np.sqrt((np.nansum(own**2, axis=0) + 10 * np.nanmean(own**2)) / (count + 10)) + 1e-4
        patterns = calendar_patterns(panel)
        self.weights = fit_weights(patterns, chain), fit_weights(patterns, own / self.scale)
        processes = self._processes(panel, len(panel.days), patterns)

        # The ratio of the expected swing is less than the expected ratio, the more so the more a store
        # varies.
        fitted = self.effects.on(panel) + processes[0].next_day * self.loading
        missed = np.clip(ratio, -MAX_RATIO, MAX_RATIO) - to_ratio(fitted + processes[1].next_day * self.scale)
        self.lift = np.nansum(missed, axis=0) / (count + 10)
        self.law, self.total_law = self._error_laws(panel, processes, deposits, days)

    def forecast(self, panel: Panel, days: int) -> Amounts:
        """The panel's last `days`, from the days before them."""
        panel = panel.between(-HISTORY_DAYS - days, None)
        origin = len(panel.days) - days
        processes = self._processes(panel, origin, calendar_patterns(panel))
        amounts = self._amounts(panel, processes, origin, np.arange(origin, len(panel.days)))
        # The fit's errors are those of days that the weekday means have seen.
        seen = self.weekday_deposits[panel.days.day_of_week[origin:]]
        wider = AGEING * np.sqrt((seen + 1.5) / np.maximum(seen - 1, 1))
        own_error = np.maximum(amounts.own_error * wider, youth(self.weekday_deposits.sum(axis=0)))
        return Amounts(amounts.usual, amounts.ratio, amounts.shared_error * wider, own_error)

    def _processes(self, panel: Panel, known: int, patterns: Array) -> tuple[Process, Process]:
        ratio = _deposits(panel) / self.weekdays[panel.days.day_of_week]
        swing = (_swing(ratio) - self.effects.on(panel))[:known]
        chain = _chain(swing)
        own = (swing - chain * self.loading) / self.scale
        return Process(patterns, self.weights[0], chain), Process(patterns, self.weights[1], own)

    def _amounts(self, panel: Panel, processes: tuple[Process, Process], origin: int, days: Array) -> Amounts:
        (chain, chain_variance), (own, own_variance) = (each.forecast(origin, days) for each in processes)
        swing = self.effects.on(panel, days) + chain * self.loading + own * self.scale
        return Amounts(
            self.weekdays[panel.days.day_of_week[days]],
            to_ratio(swing) + self.lift,
            np.sqrt(chain_variance) * np.abs(self.loading),
            np.sqrt(own_variance) * self.scale,
        )

    def _error_laws(
        self, panel: Panel, processes: tuple[Process, Process], deposits: Array, days: int
    ) -> tuple[ErrorLaw, ErrorLaw]:
        """From forecasts within the history: the law of a store's errors, and that of the total's."""
        errors, total_errors, rate = [], [], panel.rate
        leads, count = np.unique(np.linspace(0, days - 1, 14).astype(int)), len(panel.days)
        for origin in np.unique(np.linspace(count // 5, count - 1, TRIAL_ORIGINS).astype(int)):
            rows = origin + leads[leads < count - origin]
            amounts, actual = self._amounts(panel, processes, origin, rows), deposits[rows]
            paid = ~np.isnan(actual)
            errors.append(
                ((to_swing(actual / amounts.usual) - to_swing(amounts.ratio)) / amounts.spread)[paid]
            )
            missed = np.nansum((actual - amounts.usual * amounts.ratio) / rate[rows], axis=1)
            some = paid.any(axis=1)
            total_errors.append(missed[some] / amounts.total_spread(paid / rate[rows])[some])
        return ErrorLaw.fit(np.concatenate(errors)), ErrorLaw.fit(np.concatenate(total_errors))


class _Effects:
    """Each store's regression on its holidays and planned facts, drawn towards that of all stores."""

    def __init__(self, panel: Panel, swing: Array) -> None:
        self.names = ["holiday", "holiday_yesterday", "holiday_tomorrow"]
        self.names += [name for name in panel.features if name.startswith(FACT_PREFIX)]
        seen = ~np.isnan(swing)
        x = np.array([np.where(seen, panel.features[name], np.nan) for name in self.names], dtype=np.float32)
        # The swing is measured from weekday means, so a fact counts as far as it differs from its own.
        self.means = np.array([_by_weekday(panel, values).mean().fillna(0).to_numpy() for values in x])
        x = np.nan_to_num(x - self.means[:, panel.days.day_of_week]).T  # stores by days by features
        squares, products = x.swapaxes(1, 2) @ x, x.swapaxes(1, 2) @ np.nan_to_num(swing).T[..., None]
        penalty = np.diag(EFFECT_PENALTY * np.abs(x).max(axis=(0, 1)) ** 2 + 1e-9)
        shared = np.linalg.solve(squares.sum(axis=0) + penalty, products.sum(axis=0))
        self.weights = (shared + np.linalg.solve(squares + penalty, products - squares @ shared))[..., 0].T

    def on(self, panel: Panel, days: Array | slice = slice(None)) -> Array:
        weekday = panel.days.day_of_week[days]
        return np.sum(
            [
                np.nan_to_num(panel.features[name][days] - means[weekday]) * weights
                for name, means, weights in zip(self.names, self.means, self.weights, strict=True)
            ],
            axis=0,
        )


def _deposits(panel: Panel) -> Array:
    return np.where(panel.amount == 0, np.nan, panel.amount)


def _by_weekday(panel: Panel, values: Array) -> pd.api.typing.DataFrameGroupBy:
    return pd.DataFrame(values).groupby(pd.Categorical(panel.days.day_of_week, range(7)), observed=False)


def _weekday_means(panel: Panel, deposits: Array) -> tuple[Array, Array]:
    """Weekdays by stores: the usual deposit, and how many there were."""
    median = pd.DataFrame(np.abs(deposits)).median().to_numpy()
    size = np.minimum(np.abs(deposits), MAX_RATIO * median)
    level = or_typical(pd.DataFrame(size).mean().to_numpy(copy=True), currency_codes(panel))
    total, count = _by_weekday(panel, size).sum().to_numpy(), _by_weekday(panel, size).count().to_numpy()
    sign = np.where(np.nansum(np.sign(deposits) * size, axis=0) < 0, -1, 1)
    return sign * (total + 0.1 * level) / (count + 0.1), count


def _swing(ratio: Array) -> Array:
    return np.clip(to_swing(ratio), -1.5, 2)


def _chain(swing: Array) -> Array:
    return pd.DataFrame(swing).mean(axis=1).to_numpy()[:, None]


def _loadings(swing: Array, chain: Array) -> Array:
    """How strongly each store follows the chain; a store that was seldom seen follows it one to one."""
    prior = 20 * np.nanmean(chain**2) + 1e-9
    squares = np.nansum(np.where(np.isnan(swing), np.nan, chain**2), axis=0)
    return (np.nansum(swing * chain, axis=0) + prior) / (squares + prior)
