"""What every model is."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from econflow.deposits.model_file import State, save_state
from econflow.deposits.models.distribution import Prediction
from econflow.deposits.models.stepping import Replay, Stepper
from econflow.deposits.panel import Panel
from econflow.deposits.settings import COVERAGE
from econflow.errors import InputError

MIN_TRAINING_DAYS, MIN_DEPOSIT_DAYS = 14, 3  # each weekday twice, and enough amounts to show a spread


class Model(ABC):
    """A model of all stores. A subclass gives a `name`, `_fit` and `_predict`; the rest has defaults.

    The backtest uses `fit`, `predict` and `failures`, and `forecast` for the days ahead. The check uses
    `fit` and `stepper`.
    """

    name: ClassVar[str]
    recent_days: ClassVar[int | None] = None  # the earlier days that `_predict` reads, if not all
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

    def forecast(self, panel: Panel, days: int, coverage: float = COVERAGE) -> Prediction:
        """Predict the panel's last `days` from the earlier ones alone, as days on which no store reports."""
        prediction = self.predict(without_last(panel, days), coverage)
        return Prediction(*(each[-days:] for each in vars(prediction).values()))

    def stepper(self, panel: Panel, start: int, state: State | None = None) -> Stepper:
        """For the panel's days from row `start` on: the first after the fit, or after a stepper's `state`."""
        return Replay(self._predict, panel, start, state, self.recent_days)

    @property
    def failures(self) -> dict[str, str]:
        """The stores that the last `predict` could give only their mean, each with the reason."""
        return vars(self).get("_failures", {})

    @failures.setter
    def failures(self, reasons: dict[str, str]) -> None:
        self._failures = reasons

    def first_new_day(self, panel: Panel) -> int:
        if not hasattr(self, "trained_through"):
            raise InputError("The model is not fitted. Call fit first.")
        if panel.days[-1] <= self.trained_through:
            raise InputError(
                f"The model was fitted through {self.trained_through.date()} and predicts only later days, "
                f"but the data ends on {panel.days[-1].date()}. Use a model that was fitted earlier."
            )
        return max(0, panel.position(self.trained_through) + 1)

    def state(self) -> State:
        """What the fit found. Built-in models name each part; for a user's, the public attributes serve."""
        kept_apart = ("settings", "trained_through")
        return {
            name: value for name, value in vars(self).items() if name[0] != "_" and name not in kept_apart
        }

    def restore(self, state: State) -> None:
        vars(self).update(state)

    def stored(self) -> State:
        settings: Any = getattr(self, "settings", None)
        return {
            "kind": "model",
            "name": self.name,
            "class": type(self).__name__,
            "built_in": type(self).__module__.startswith("econflow."),
            "settings": settings.model_dump(mode="json") if hasattr(settings, "model_dump") else settings,
            "trained_through": getattr(self, "trained_through", None),
            "state": self.state() if hasattr(self, "trained_through") else None,
        }

    def save(self, path: str | Path) -> None:
        save_state(self.stored(), Path(path))

    def __repr__(self) -> str:
        day = getattr(self, "trained_through", None)
        return f"<{self.name} model, {f'fitted through {day.date()}' if day else 'not fitted'}>"

    @abstractmethod
    def _fit(self, panel: Panel) -> None: ...

    @abstractmethod
    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        """Predict the rows from `start` on."""


def without_last(panel: Panel, days: int) -> Panel:
    """Those days keep their plans, and lose their amounts."""
    return panel.hiding((np.arange(len(panel.days)) >= len(panel.days) - days)[:, None])


def refuse_short_history(panel: Panel) -> None:
    days = int((np.nan_to_num(panel.amount) != 0).any(axis=1).sum())
    if len(panel.days) < MIN_TRAINING_DAYS or days < MIN_DEPOSIT_DAYS:
        raise InputError(
            f"The history is too short: a model needs {MIN_TRAINING_DAYS} days to learn from, "
            f"{MIN_DEPOSIT_DAYS} of them with deposits, and has {len(panel.days)}, {days} with deposits. "
            "Add earlier exports."
        )
