"""Forecast each store and the chain's total, for cash planning."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from econflow.deposits.features import with_features
from econflow.deposits.ingesting.plans import extended
from econflow.deposits.models.amount import STEPS
from econflow.deposits.models.base import refuse_short_history
from econflow.deposits.models.distribution import Distribution
from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.models.estimator import Estimator, Examples
from econflow.deposits.models.habits import HABITS, Day, Habits, currency_codes, days_of
from econflow.deposits.models.memory import Memory
from econflow.deposits.models.outlook import OUTLOOK, Outlook
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import ForecastSettings, PooledSettings
from econflow.progress import track

LEADS_A_DAY = 3
STORE_DAYS_FOR_TOTALS = 300_000


@dataclass(frozen=True)
class Forecast:
    """In the reporting currency, at the last known rates."""

    stores: pd.DataFrame  # store, date, predicted, lower, upper, chance, amount_if_deposit
    total: pd.DataFrame  # date, predicted, lower, upper
    currency: str


class Forecaster:
    """One model for all stores and for every lead up to `days`."""

    def __init__(self, panel: Panel, days: int, settings: PooledSettings) -> None:
        refuse_short_history(panel)
        panel, random = with_features(panel), np.random.default_rng(settings.seed)
        # A forecast's errors last for days, so its held-out blocks are longer than a nowcast's.
        block = int(np.clip(len(panel.days) // 30, 1, 12))
        examples, held_out = Examples(panel, settings.max_rows * 2 / LEADS_A_DAY, random, block), []
        kept_share = STORE_DAYS_FOR_TOTALS / (panel.amount.size * LEADS_A_DAY / 5)
        calendar, codes = list(days_of(panel)), currency_codes(panel)
        for row, memory in track(mornings(panel), "Fitting the forecast", len(calendar)):
            # As many short leads as long ones, on a log scale.
            for ahead in ((max(days, 7) + 1) ** random.random(LEADS_A_DAY)).astype(int):
                if (target := row + ahead - 1) < len(calendar):
                    examples.add(
                        outlook := Outlook(Habits(memory, calendar[target], codes), ahead), target, ahead
                    )
                    if examples.is_held_out(target) and row >= 28 and random.random() < kept_share:
                        held_out.append((target, outlook))
        with threadpool_limits(1, "blas"):
            self.estimator = Estimator.fit(examples, settings)
        self.memory = memory

        # The stores' errors move together, so the total needs a law of its own.
        errors: list[list[float]] = [[] for _ in range(STEPS)]
        rates = panel.rate
        for target, outlook in held_out:
            estimate, known = self.estimator.estimate([outlook]), ~np.isnan(panel.amount[target])
            predicted, unit = _total(estimate, known / rates[target])
            if unit > 0:
                errors[estimate.step[0]].append(
                    (np.nansum(panel.amount[target] / rates[target]) - predicted) / unit
                )
        self.total_laws = [ErrorLaw.fit(np.array(each)) for each in errors]

    def estimate(self, memory: Memory, days: list[Day], codes: Array) -> list[Distribution]:
        """For consecutive days, from the memory of the morning of the first."""
        return [
            self.estimator.estimate([Outlook(Habits(memory, day, codes), ahead)])
            for ahead, day in enumerate(days, 1)
        ]

    def total(
        self, estimate: Distribution, rate: Array | float, coverage: float
    ) -> tuple[float, float, float]:
        """The chain's expected total on one day, and its lower and upper bound."""
        centre, unit = _total(estimate, 1 / rate)
        law = self.total_laws[estimate.step[0]]
        low, high = (centre + unit * float(law.quantile((1 + side * coverage) / 2)) for side in (-1, 1))
        return centre, min(centre, low if estimate.may_change_sign.any() else max(low, 0)), max(centre, high)


def mornings(panel: Panel) -> Iterator[tuple[int, Memory]]:
    """Each row, with the memory of the days before it.

    The same memory then moves on, past the last day too.
    """
    memory, codes = Memory.empty(HABITS | OUTLOOK, len(panel.stores)), currency_codes(panel)
    for row, day in enumerate(days_of(panel)):
        yield row, memory
        Outlook(Habits(memory, day, codes), 1).record(day.amount)


def make_forecast(panel: Panel, settings: ForecastSettings, pooled: PooledSettings) -> Forecast:
    forecaster = Forecaster(panel, settings.days, pooled)
    future = with_features(extended(panel, panel.days[-1] + pd.Timedelta(days=settings.days))).between(
        -settings.days, None
    )
    estimates = forecaster.estimate(forecaster.memory, list(days_of(future)), currency_codes(panel))
    predictions = [estimate.prediction(settings.coverage) for estimate in estimates]
    rate = future.rate
    predicted, lower, upper, amount = (
        np.array([getattr(each, name) for each in predictions]) / rate
        for name in ("expected", "lower", "upper", "amount")
    )
    chance = np.array([each.chance for each in predictions])
    stores = future.long_table(
        np.ones(rate.shape, dtype=bool),
        predicted=predicted,
        lower=lower,
        upper=upper,
        chance=chance,
        amount_if_deposit=amount,
    )

    totals = [
        forecaster.total(estimate, day_rate, settings.coverage)
        for estimate, day_rate in zip(estimates, rate, strict=True)
    ]
    total = pd.DataFrame(totals, future.days, ["predicted", "lower", "upper"]).reset_index()
    return Forecast(stores, total, panel.currency)


def _total(estimate: Distribution, weight: Array | float) -> tuple[float, float]:
    """The expected total, and its error's unit: half of the stores' errors in step, and their own."""
    amount, chance = np.nan_to_num(estimate.amount * weight), estimate.chance
    spread = np.abs(amount) * chance * estimate.spread
    variance = (spread.sum() / 2) ** 2 + (spread**2).sum() + (amount**2 * chance * (1 - chance)).sum()
    return float(amount @ chance), float(np.sqrt(variance))
