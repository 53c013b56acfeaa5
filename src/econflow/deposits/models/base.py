"""What every model is, and what it predicts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import COVERAGE
from econflow.errors import InputError

MIN_TRAINING_DAYS = 14


@dataclass(frozen=True)
class Prediction:
    """Days by stores, in each store's own currency. `lower` and `upper` bound the amount if there is one."""

    chance: Array
    amount: Array
    lower: Array
    upper: Array

    @property
    def expected(self) -> Array:
        return self.chance * self.amount


class Model(ABC):
    """A model of all stores. Its attributes must be ones that `storage` can save."""

    name: ClassVar[str]
    trained_through: pd.Timestamp

    def fit(self, panel: Panel) -> Self:
        """Learn from all days of the panel."""
        refuse_short_history(panel)
        self.trained_through = panel.days[-1]
        self._fit(panel)
        return self

    def predict(self, panel: Panel, coverage: float = COVERAGE) -> Prediction:
        """Predict the panel's days after `trained_through`.

        Each store-day is predicted from the earlier days and from the other stores' amounts of the day.
        """
        return self._predict(panel, self.first_new_day(panel), coverage)

    def first_new_day(self, panel: Panel) -> int:
        if not hasattr(self, "trained_through"):
            raise InputError("The model is not fitted. Call fit first.")
        if panel.days[-1] <= self.trained_through:
            raise InputError(
                f"The model was fitted through {self.trained_through.date()} and predicts only later days, "
                "but "
                f"the data ends on {panel.days[-1].date()}. Use a model that was fitted earlier."
            )
        return max(0, panel.position(self.trained_through) + 1)

    def save(self, path: str | Path) -> None:
        from econflow.deposits.storage import save_model

        save_model(self, Path(path))

    @abstractmethod
    def _fit(self, panel: Panel) -> None: ...

    @abstractmethod
    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        """Predict the rows from `start` on."""


def store_keys(panel: Panel) -> list[Any]:
    """What a model knows a store by. In another currency its history no longer holds."""
    return [f"{currency}:{store}" for store, currency in panel.stores["currency"].items()]


def positions_in(known: list[str], panel: Panel) -> Array:
    """Where each of the panel's stores stands among the `known` keys, or -1."""
    return pd.Index(known).get_indexer(store_keys(panel))


def refuse_short_history(panel: Panel) -> None:
    days = int((np.nan_to_num(panel.amount) != 0).any(axis=1).sum())
    if len(panel.days) < MIN_TRAINING_DAYS or days < 3:
        raise InputError(
            f"The history is too short: a model needs {MIN_TRAINING_DAYS} days to learn from, 3 of them with "
            f"deposits, and has {len(panel.days)}, {days} with deposits. Add earlier exports."
        )
