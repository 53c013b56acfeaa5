"""One regression a store, behind the interface of every model."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from econflow.deposits.model_file import State
from econflow.deposits.models.base import Model
from econflow.deposits.models.distribution import Prediction, bounded, negative_before
from econflow.deposits.models.per_store.feature_sets import FeatureSet, History, known_feature_set
from econflow.deposits.models.per_store.intervals import HELD_OUT, Margins
from econflow.deposits.models.per_store.nowcasting import (
    Nowcasts,
    Predictor,
    mean_so_far,
    nowcast_in_parallel,
    predictors,
)
from econflow.deposits.models.per_store.stepper import StoreStepper
from econflow.deposits.models.stepping import Stepper, positions_in, store_keys
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel
from econflow.errors import InputError
from econflow.settings import Settings

Chosen = Annotated[FeatureSet, BeforeValidator(known_feature_set)]


class StoreSettings(Settings):
    features: Chosen = "standard"
    peers: int | None = Field(None, ge=0)  # use only so many, the most correlated
    seed: int = Field(0, ge=0)


class StoreModel(Model):
    """A subclass gives a `name` and a `regression`; to be tuned, also a `settings_kind` and a `space`.

    Thousands of forests would fill the memory, so the model keeps the training amounts instead. `fit`
    measures the errors that the intervals need, and `predict` fits each store's regression and drops it.
    """

    settings_kind: ClassVar[type[StoreSettings]] = StoreSettings
    settings: Any
    _predictors: list[Predictor | str] | None = None

    def __init__(self, settings: StoreSettings | None = None) -> None:
        self.settings = settings or self.settings_kind()

    @abstractmethod
    def regression(self, features: Array, target: Array, seed: int) -> Predictor:
        """Fit to one store's days, and return the function that predicts from other days' features."""

    def for_intervals(self) -> Self:
        """The unfitted model whose held-out errors give the intervals. It may be a quicker one."""
        return type(self)(self.settings)

    def _fit(self, panel: Panel) -> None:
        self.stores, self.history = store_keys(panel), np.array(panel.amount)
        self._predictors = None
        first = len(panel.days) - int(HELD_OUT * (len(panel.days) - WEEK))
        history = History(self.history, panel.days.day_of_week.to_numpy(), first)
        held_out = nowcast_in_parallel(self.for_intervals(), history, np.arange(len(self.stores)), first)
        self.errors = _errors(self.history[first:], held_out.values)
        self.errors[:, list(held_out.failures)] = np.nan

    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        positions = positions_in(self.stores, panel)
        known = positions >= 0
        own = self._nowcast(panel.between(start, None), positions)
        predicted = np.empty(panel.amount[start:].shape)
        predicted[:, known] = own.values
        predicted[:, ~known] = mean_so_far(panel.amount[:, ~known])[start:]
        self.failures = {
            store: own.failures[position] if position >= 0 else "It is not in the training data."
            for store, position in zip(panel.stores.index, positions, strict=True)
            if position < 0 or position in own.failures
        }
        if len(self.failures) == len(positions):
            store, reason = next(iter(self.failures.items()))
            raise InputError(f"{self.name} failed on every store. On {store}: {reason}")
        held_out = np.where(known, self.errors[:, positions], np.nan)
        bounds = Margins.of(held_out, _errors(panel.amount[start:], predicted), coverage).around(predicted)
        return bounded(np.ones_like(predicted), predicted, *bounds, negative_before(panel.amount)[start:])

    def stepper(self, panel: Panel, start: int, state: State | None = None) -> Stepper:
        """This keeps every store's regression in memory."""
        days = pd.date_range(end=self.trained_through, periods=len(self.history))
        history = History(self.history, days.day_of_week.to_numpy(), len(days))
        if self._predictors is None:
            self._predictors = predictors(type(self)(self.settings), history)
        state = state or {"stores": self.stores, "amount": self.history}
        later, positions = panel.between(start, None), positions_in(self.stores, panel)
        weekday = panel.days[0].day_of_week + start
        return StoreStepper(self, history, self._predictors, self.errors, later, weekday, positions, state)

    def state(self) -> State:
        return {"stores": self.stores, "training_amounts": self.history, "held_out_errors": self.errors}

    def restore(self, state: State) -> None:
        self.stores, self.history = state["stores"], state["training_amounts"]
        self.errors = state["held_out_errors"]

    def _nowcast(self, later: Panel, positions: Array) -> Nowcasts:
        """For the stores that the model knows. Those that the panel lacks, and days between, are unknown."""
        trained, known = len(self.history), positions >= 0
        days = pd.date_range(self.trained_through - pd.Timedelta(days=trained - 1), later.days[-1])
        first = len(days) - len(later.days)
        values = np.full((len(days), len(self.stores)), np.nan)
        values[:trained], values[first:, positions[known]] = self.history, later.amount[:, known]
        history = History(values, days.day_of_week.to_numpy(), trained)
        return nowcast_in_parallel(type(self)(self.settings), history, positions[known], first)


def _errors(actual: Array, predicted: Array) -> Array:
    """An interval bounds the amount if there is one, so only days with a deposit count."""
    return np.where(actual == 0, np.nan, actual - predicted)
