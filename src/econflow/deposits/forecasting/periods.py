"""Forecast a ledger that is not daily, such as one with a row a store a month."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from econflow.deposits.models.deviations import to_deviation, to_ratio
from econflow.deposits.models.distribution import Prediction
from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.models.scenarios import Block, Scenarios
from econflow.deposits.panel import Array, Panel

HALF_LIFE = 3  # periods
RECENT_GAPS = 6  # that show a store's rhythm
GONE = 2.5  # periods without a row, after which a store has left
FIRST_ERROR = 0.2  # for a ledger too short to show one
SUREST = 1e-4  # the level beyond which no error is drawn


class Periods(Scenarios):
    """Each store goes on at its recent mean.

    One with a fixed number of days between its rows keeps that rhythm. Any other, such as one with a row a
    month, has its money spread evenly over the days. A scenario's error lasts for all of them.
    """

    def __init__(self, ahead: Panel, days: int, coverage: float) -> None:
        super().__init__(future := ahead.between(-days, None), coverage)
        panel = ahead.between(0, -days)
        rows = pd.DataFrame(panel.deposited_amount / panel.rate_on(-1)).stack().dropna()
        means = rows.groupby(level=1).transform(lambda own: own.ewm(halflife=HALF_LIFE).mean())
        last = means.groupby(level=1).last().reindex(range(len(panel.stores)), fill_value=0)
        self.amount = last.to_numpy() * future.rate
        self.chance = (
            np.column_stack([_chances(own, days) for own in panel.deposited_amount.T]) * ~future.closed
        )
        before = means.groupby(level=1).shift().dropna()
        actual = rows.loc[before.index]
        self.spread, self.law = _errors((actual / before).to_numpy())
        of_total, _ = _errors((actual.groupby(level=0).sum() / before.groupby(level=0).sum()).to_numpy())
        self.shared = min(of_total / self.spread, 1)
        self.of_chain = np.random.default_rng(0).standard_normal(self.count)

    def _draw(self, stores: slice, random: np.random.Generator) -> Block:
        chance, amount = self.chance[:, stores], self.amount[:, stores]
        own = random.standard_normal((chance.shape[1], 1, self.count))
        levels = ndtr(self.shared * self.of_chain + np.sqrt(1 - self.shared**2) * own)
        deposits = (chance * amount).T[..., None] * self._ratio(levels.clip(SUREST, 1 - SUREST))
        ends = [amount * self._ratio((1 + side * self.coverage) / 2) for side in (-1, 1)]
        prediction = Prediction(chance, amount, np.minimum(*ends), np.maximum(*ends))
        return Block(stores, prediction, deposits, deposits, np.zeros((len(deposits), self.count)))

    def _ratio(self, level: float | Array) -> Array:
        return np.maximum(to_ratio(self.spread * self.law.quantile(level)), 0)


def _chances(amounts: Array, days: int) -> Array:
    paid = np.flatnonzero(~np.isnan(amounts))
    gaps = np.diff(paid)[-RECENT_GAPS:]
    if not len(gaps) or len(amounts) - paid[-1] > GONE * gaps.mean():
        return np.zeros(days)
    if np.ptp(gaps) or len(gaps) < RECENT_GAPS / 2:
        return np.full(days, 1 / gaps.mean())
    return ((len(amounts) + np.arange(days) - paid[-1]) % gaps[0] == 0).astype(float)


def _errors(ratios: Array) -> tuple[float, ErrorLaw]:
    """Their mean size and their law, from the earlier amounts over their forecasts."""
    errors = to_deviation(ratios[np.isfinite(ratios)])
    spread = (np.abs(errors).sum() + FIRST_ERROR) / (len(errors) + 1)
    return spread, ErrorLaw.fit(errors / spread)
