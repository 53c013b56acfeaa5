"""The simple models that any other must beat."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from econflow.deposits.model_file import State
from econflow.deposits.models.base import Model
from econflow.deposits.models.distribution import Prediction, bounded, negative_before
from econflow.deposits.models.error_law import UNKNOWN_ERROR, ErrorLaw
from econflow.deposits.models.stepping import of_stores, store_keys
from econflow.deposits.models.week import WEEK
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
        errors = pd.DataFrame(panel.deposited_amount - self._chance_and_amount(panel)[1])
        self.error = errors.abs().mean().to_numpy()
        standard = (errors / np.where(self.error > 0, self.error, np.nan)).to_numpy()
        self.law = ErrorLaw.fit(standard[~np.isnan(standard)])

    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        chance, amount = (np.nan_to_num(values[start:]) for values in self._chance_and_amount(panel))
        error = of_stores(self.error, self.stores, panel)
        error = np.where(np.isnan(error), UNKNOWN_ERROR * np.abs(amount), error)
        lower, upper = (amount + error * self.law.quantile((1 + side * coverage) / 2) for side in (-1, 1))
        return bounded(chance, amount, lower, upper, negative_before(panel.amount)[start:])

    def state(self) -> State:
        return {"stores": self.stores, "mean_error": self.error, "error_quantiles": self.law.quantiles}

    def restore(self, state: State) -> None:
        self.stores, self.error = state["stores"], state["mean_error"]
        self.law = ErrorLaw(state["error_quantiles"])


class Mean(PointModel):
    """Each store's mean over the training days. A store that came later gets the mean of its days so far."""

    name = "mean"
    recent_days = 13 * WEEK  # enough for the mean of a new store

    def _learn(self, panel: Panel) -> None:
        self.rate, self.amount = (frame.mean().to_numpy() for frame in _history(panel))

    def _chance_and_amount(self, panel: Panel) -> tuple[Array, Array]:
        def fitted_or_so_far(fitted: Array, history: pd.DataFrame) -> Array:
            fitted = of_stores(fitted, self.stores, panel)
            values = np.tile(fitted, (len(history), 1))
            values[:, np.isnan(fitted)] = history.loc[:, np.isnan(fitted)].expanding().mean().shift()
            return values

        deposited, deposits = _history(panel)
        return fitted_or_so_far(self.rate, deposited), fitted_or_so_far(self.amount, deposits)

    def state(self) -> State:
        return super().state() | {"deposit_rate": self.rate, "mean_amount": self.amount}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.rate, self.amount = state["deposit_rate"], state["mean_amount"]


class Seasonal(PointModel):
    """The same weekday last week, or the last such weekday that is known."""

    name = "seasonal"
    recent_days = 13 * WEEK  # an older weekday says little

    def _chance_and_amount(self, panel: Panel) -> tuple[Array, Array]:
        def last_week(history: pd.DataFrame) -> Array:
            known = pd.concat([history[day::WEEK].ffill() for day in range(WEEK)]).sort_index()
            return known.shift(WEEK).fillna(history.ffill().shift()).to_numpy()

        deposited, deposits = _history(panel)
        return last_week(deposited), last_week(deposits)


def _history(panel: Panel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Whether each store deposited, and the amount if it did."""
    return pd.DataFrame(np.abs(np.sign(panel.amount))), pd.DataFrame(panel.deposited_amount)
