"""Step the regressions of all stores through the days."""

import numpy as np
import pandas as pd

from econflow.deposits.model_file import State
from econflow.deposits.models.distribution import Distribution, bounded
from econflow.deposits.models.per_store.feature_sets import Features, History
from econflow.deposits.models.per_store.intervals import Margins
from econflow.deposits.models.per_store.nowcasting import Method, Predictor, applied
from econflow.deposits.models.stepping import Stepper, of_stores, store_keys
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import COVERAGE

RECENT_DAYS = 4 * WEEK  # whose mean on the weekday serves a store without a regression


class StoreStepper(Stepper):
    def __init__(
        self,
        method: Method,
        history: History,
        predictors: list[Predictor | str],
        held_out_errors: Array,
        days: Panel,
        weekday: int,
        positions: Array,
        state: State,
    ) -> None:
        """`positions` says where each store of `days` stands in the `history`, or is -1."""
        self._method, self._history, self._predictors = method, history, predictors
        self._positions, self._stores, self._weekday = positions, store_keys(days), weekday
        errors = np.where(positions >= 0, held_out_errors[:, positions], np.nan)
        self._been_negative = (history.values[:, positions] < 0).any(axis=0) & (positions >= 0)
        self._margins = Margins.of(errors, np.full((1, len(positions)), np.nan), COVERAGE)
        self._recent = np.full((RECENT_DAYS, len(positions)), np.nan)
        recent = of_stores(state["amount"][-RECENT_DAYS:], state["stores"], days)
        self._recent[RECENT_DAYS - len(recent) :] = recent

    def predict(self, visible: Array) -> Distribution:
        known, settings = self._positions >= 0, self._method.settings
        values = np.full((WEEK + 1, len(self._predictors)), np.nan)
        values[:, self._positions[known]] = np.vstack([self._recent[-WEEK:], visible])[:, known]
        weekdays = (self._weekday + np.arange(WEEK + 1)) % WEEK
        features = Features(self._history, settings.features, settings.peers, (values, weekdays))
        amount = pd.DataFrame(self._recent[::WEEK]).mean().fillna(0).to_numpy(copy=True)
        for column, store in zip(np.flatnonzero(known), self._positions[known].tolist(), strict=True):
            if not isinstance(predicted := applied(self._predictors[store], features.of(store)), str):
                amount[column] = predicted[0]
        amount = np.where(self._been_negative, amount, np.maximum(amount, 0))[None]
        bounds = self._margins.around(amount)
        prediction = bounded(np.ones(amount.shape), amount, *bounds, self._been_negative)
        return Distribution.of_interval(prediction, COVERAGE)

    def learn(self, amount: Array, withheld: Array) -> None:
        self._recent = np.vstack([self._recent[1:], np.where(withheld, np.nan, amount)])
        self._weekday += 1

    def state(self) -> State:
        return {"stores": self._stores, "amount": self._recent}
