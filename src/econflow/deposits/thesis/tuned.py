"""Tune each method on the panel's own training days, as the thesis did, and time it (sections 5 and 6)."""

import time
from datetime import date
from typing import Any

import numpy as np
from pydantic import Field

from econflow.deposits.models.per_store.feature_sets import Features
from econflow.deposits.models.per_store.store_model import StoreModel
from econflow.deposits.models.registry import make_model
from econflow.deposits.models.week import WEEK
from econflow.deposits.thesis.design import Profile, Run
from econflow.deposits.thesis.preparation import Prepared
from econflow.deposits.tuning.search import tune
from econflow.settings import Settings

_TIMED_STORES = 3  # whose median leaves out the first fit's imports


class Search(Settings):
    """Options of `tune`, and by method the changes to them."""

    options: dict[str, Any] = Field(default_factory=dict)
    by_method: dict[str, dict[str, Any]] = Field(default_factory=dict)

    def of(self, run: Run) -> dict[str, Any]:
        return self.options | self.by_method.get(run.method, {})


class TunedRun(Settings):
    settings: dict[str, Any] = Field(default_factory=dict)  # none if the method has nothing to tune
    starting_score: float | None = None
    score: float | None = None
    fit_seconds: float  # CPU time for one store
    predict_seconds: float


class Tuned(Settings):
    origin: dict[str, str] = Field(default_factory=dict)  # of the code
    search: Search
    stores: list[str]
    tuned_through: date
    runs: dict[str, TunedRun]  # by method:features

    def suits(self, data: Prepared) -> bool:
        """Not another panel of the same name, nor one whose test days the tuning has seen."""
        first_test_day = data.panel.days[data.first_test_day].date()
        return self.stores == list(data.panel.stores.index) and self.tuned_through < first_test_day

    def under(self, profile: Profile) -> Profile:
        """The profile's own settings come first."""
        tuned = {
            key: run.settings | profile.settings_of(Run(*key.rsplit(":", 1)))
            for key, run in self.runs.items()
        }
        return profile.model_copy(update={"settings": profile.settings | tuned})


def tune_study(data: Prepared, runs: list[Run], search: Search) -> Tuned:
    return Tuned(
        search=search,
        stores=list(data.panel.stores.index),
        tuned_through=data.panel.days[data.first_test_day - 1].date(),
        runs={
            ":".join(run): _tuned(data, run, search)
            for run in runs
            if isinstance(make_model(run.method), StoreModel)
        },
    )


def _tuned(data: Prepared, run: Run, search: Search) -> TunedRun:
    found: dict[str, Any] = {"settings": {}}
    if space := getattr(make_model(run.method, features=run.features), "space", None):
        test_days = len(data.panel.days) - data.first_test_day
        tuning = tune(data.panel, run.method, features=run.features, test_days=test_days, **search.of(run))
        found = {name: tuning.summary[name] for name in ("starting_score", "score")}
        found["settings"] = tuning.settings.model_dump(include=set(space), exclude_none=True)
    fit, predict = _seconds(data, make_model(run.method, features=run.features, **found["settings"]))
    return TunedRun(**found, fit_seconds=fit, predict_seconds=predict)


def _seconds(data: Prepared, model: Any) -> list[float]:
    features, laps = Features(data.amounts, model.settings.features, model.settings.peers), []
    for store in range(min(_TIMED_STORES, len(data.panel.stores))):
        inputs, target = features.of(store), data.panel.amount[WEEK : data.training_days, store]
        start = time.process_time()
        predictor = model.regression(inputs[: len(target)], target, 0)
        fitted = time.process_time()
        predictor(inputs[data.first_test_day - WEEK :])
        laps.append((fitted - start, time.process_time() - fitted))
    return np.median(laps, axis=0).tolist()
