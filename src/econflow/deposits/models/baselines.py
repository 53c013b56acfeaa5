"""The simple models that any other must beat."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from econflow.deposits.models.base import Model, Prediction, positions_in, store_keys
from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.panel import Array, Panel


class PointModel(Model):
    """A model that gives a chance and an amount, and gets its interval from each store's training errors."""

    @abstractmethod
    def _chance_and_amount(self, panel: Panel) -> tuple[Array, Array]:
        """For all days of the panel. The amount may be NaN where the model has nothing to go by."""

    def _learn(self, panel: Panel) -> None:
        """Fit whatever the model has to fit."""

    def _fit(self, panel: Panel) -> None:
        self.stores = store_keys(panel)
        self._learn(panel)
        errors = pd.DataFrame(_deposits(panel) - self._chance_and_amount(panel)[1])
        self.error = errors.abs().mean().to_numpy()
        standard = (errors / np.where(self.error > 0, self.error, np.nan)).to_numpy()
        self.law = ErrorLaw.fit(standard[~np.isnan(standard)])

    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        chance, amount = (values[start:] for values in self._chance_and_amount(panel))
        amount = np.nan_to_num(amount)
        error = self.of_stores(self.error, panel)
        error = np.where(np.isnan(error), np.abs(amount) / 2, error)
        lower, upper = (amount + error * self.law.quantile((1 + side * coverage) / 2) for side in (-1, 1))
        been_negative = (np.cumsum(panel.amount < 0, axis=0) - (panel.amount < 0))[start:] > 0
        lower = np.where(been_negative, lower, np.maximum(lower, 0))
        return Prediction(np.nan_to_num(chance), amount, np.minimum(lower, amount), np.maximum(upper, amount))

    def of_stores(self, values: Array, panel: Panel) -> Array:
        """One fitted value a store, in the panel's order; NaN for a store that came later."""
        return np.append(values, np.nan)[positions_in(self.stores, panel)]


class Mean(PointModel):
    """Each store's mean over the training days. A store that came later gets the mean of its days so far."""

    name = "mean"

    def _learn(self, panel: Panel) -> None:
        self.rate, self.amount = (frame.mean().to_numpy() for frame in _history(panel))

    def _chance_and_amount(self, panel: Panel) -> tuple[Array, Array]:
        def fitted_or_so_far(fitted: Array, history: pd.DataFrame) -> Array:
            fitted = self.of_stores(fitted, panel)
            values = np.tile(fitted, (len(history), 1))
            values[:, np.isnan(fitted)] = history.loc[:, np.isnan(fitted)].expanding().mean().shift()
            return values

        deposited, deposits = _history(panel)
        return fitted_or_so_far(self.rate, deposited), fitted_or_so_far(self.amount, deposits)


class Seasonal(PointModel):
    """The same weekday last week, or the last such weekday that is known."""

    name = "seasonal"

    def _chance_and_amount(self, panel: Panel) -> tuple[Array, Array]:
        def last_week(history: pd.DataFrame) -> Array:
            known = history.groupby(np.arange(len(history)) % 7).ffill()
            return known.shift(7).fillna(history.ffill().shift()).to_numpy()

        deposited, deposits = _history(panel)
        return last_week(deposited), last_week(deposits)


def _deposits(panel: Panel) -> Array:
    return np.where(panel.amount == 0, np.nan, panel.amount)


def _history(panel: Panel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Whether each store deposited, and the amount if it did."""
    return pd.DataFrame(np.abs(np.sign(panel.amount))), pd.DataFrame(_deposits(panel))
