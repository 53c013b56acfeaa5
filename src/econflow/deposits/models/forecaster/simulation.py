"""Scenarios of the days to come: whether each store trades, what it takes, and when it banks that."""

import numpy as np
from scipy.special import ndtri

from econflow.deposits.models.deviations import to_ratio
from econflow.deposits.models.distribution import SMALLEST_RATIO, Prediction
from econflow.deposits.models.forecaster.amounts import Amounts
from econflow.deposits.models.forecaster.banking import Banking
from econflow.deposits.models.forecaster.errors import Errors
from econflow.deposits.models.scenarios import Block, Scenarios
from econflow.deposits.panel import Array, Panel

# Of the variance behind an absence: the share of the day, which all stores have, and that of the store.
OF_THE_DAY, OF_A_HOLIDAY, OF_THE_STORE = 0.1, 0.6, 0.3


class Simulation(Scenarios):
    def __init__(
        self, future: Panel, coverage: float, amounts: Amounts, trades: Array, banking: Banking
    ) -> None:
        super().__init__(future, coverage)
        self.amounts, self.trades, self.banking = amounts, trades, banking
        self.weekday, random = future.days.day_of_week.to_numpy(), np.random.default_rng(0)
        self.errors = Errors(amounts, self.weekday, self.count, random)
        self.days_luck = random.standard_normal((len(future.days), self.count), dtype=np.float32)
        self.least_ratio = np.where(
            (amounts.parts.ratio < 0).any(axis=0) | (amounts.parts.usual[0] < 0), -np.inf, 0
        )

    def _draw(self, stores: slice, random: np.random.Generator) -> Block:
        amount, if_trading = self._takings(stores, random)
        trades = self._trading(stores, random)
        takings, chance = if_trading * trades, self.trades[:, stores].T.copy()
        deposits, in_safe = takings, np.zeros((len(takings), self.count))
        if (own := self.banking.bundles[stores]).any():
            positions = np.arange(len(self.least_ratio))[stores][own]
            in_safe[own], deposits = self._in_safe(positions, random), takings.copy()
            banks, if_trading[own], deposits[own] = self._banked(
                positions, in_safe[own], if_trading[own], trades[own], random
            )
            amount[own] = (banks * if_trading[own]).sum(axis=2) / banks.sum(axis=2)
            chance[own] *= banks.mean(axis=2)
        lower, upper = self.bounds(if_trading, amount)
        return Block(stores, Prediction(chance.T, amount.T, lower.T, upper.T), deposits, takings, in_safe)

    def _takings(self, stores: slice, random: np.random.Generator) -> tuple[Array, Array]:
        """On a day that the store trades: those expected, and their scenarios, which have that mean."""
        amounts, least = self.amounts, self.least_ratio[stores, None]
        usual, deviation, expected = (
            each[amounts.known :, stores].T
            for each in (amounts.parts.usual, amounts.deviation, amounts.ratio)
        )
        expected = np.maximum(expected, least + SMALLEST_RATIO)
        ratios = to_ratio(self.errors.draw(stores, random) + deviation[..., None].astype(np.float32))
        ratios += (expected - ratios.mean(axis=2))[..., None]
        np.maximum(ratios, least[..., None], out=ratios)
        return usual * expected, ratios * usual[..., None].astype(np.float32)

    def _trading(self, stores: slice, random: np.random.Generator) -> Array:
        """By a Gaussian copula, since stores stay shut on the same days, and for several in a row."""
        limit = ndtri(self.trades[:, stores].T)[..., None]
        of_day = np.where(self.future.features["holiday"][:, stores].T > 0, OF_A_HOLIDAY, OF_THE_DAY)[
            ..., None
        ]
        luck = random.standard_normal((*limit.shape[:2], self.count), dtype=np.float32)
        luck *= np.sqrt(1 - of_day - OF_THE_STORE)
        luck += self.days_luck * np.sqrt(of_day, dtype=np.float32)
        luck += np.sqrt(OF_THE_STORE) * random.standard_normal((len(limit), 1, self.count))
        return luck < limit

    def _in_safe(self, stores: Array, random: np.random.Generator) -> Array:
        amounts, waiting = self.amounts, self.banking.waiting[:, stores]
        takings = waiting * (
            amounts.parts.usual[: amounts.known, stores] * amounts.ratio[: amounts.known, stores]
        )
        error = np.linalg.norm(takings, axis=0) * amounts.parts.scale[stores]
        return (takings.sum(axis=0) + error * random.standard_normal((self.count, len(stores)))).T.clip(0)

    def _banked(
        self, stores: Array, safe: Array, takings: Array, trades: Array, random: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """If the store trades, its chance of banking and what it then banks; and the deposits."""
        chance, content, deposits = np.empty((3, *takings.shape), dtype=np.float32)
        waiting = np.tile(self.banking.waiting[:, stores].sum(axis=0)[:, None], self.count)
        for day, (weekday, holiday) in enumerate(
            zip(self.weekday, self.future.features["holiday"], strict=True)
        ):
            chance[:, day] = self.banking.chance(stores, weekday, waiting, holiday[stores])
            content[:, day] = safe + takings[:, day]
            banks = trades[:, day] & (random.random(safe.shape) < chance[:, day])
            deposits[:, day] = banks * content[:, day]
            safe = np.where(trades[:, day], content[:, day] - deposits[:, day], safe)
            waiting = ~banks * (waiting + trades[:, day])
        return chance, content, deposits
