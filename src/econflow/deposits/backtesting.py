"""Fit once on the earlier days, predict the later ones, and score."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.models.base import MIN_TRAINING_DAYS, Model, Prediction
from econflow.deposits.panel import Array, Panel
from econflow.deposits.printing import Printable
from econflow.deposits.settings import BacktestSettings, CheckSettings
from econflow.errors import InputError

YEAR = 364
CAUGHT = 0.9


@dataclass(frozen=True, repr=False)
class Backtest(Printable):
    """All amounts are in the reporting currency. Store-days that are unknown are left out."""

    predictions: pd.DataFrame  # store, date, actual, predicted, lower, upper, chance, amount_if_deposit
    metrics: dict[str, Any]
    stores: pd.DataFrame  # a row a store, from the worst error down
    weeks: pd.DataFrame  # each model's error by week

    def overview(self) -> tuple[str, pd.DataFrame]:
        metrics = self.metrics
        scores = {metrics["model"]: metrics, **metrics["baselines"]}
        table = pd.DataFrame(scores).T[["mean_rmse", "mae", "coverage"]].astype(float)
        days = f"{metrics['first_test_day']} to {metrics['last_test_day']}"
        return f"Backtest of {metrics['stores']:,} stores, {days}", table.reset_index(names="model")


def days_to_test(panel: Panel, settings: BacktestSettings) -> int:
    days = len(panel.days)
    available = days - settings.gap_days - MIN_TRAINING_DAYS
    wanted = settings.test_days or max(1, min(YEAR, (days - settings.gap_days) // 2, available))
    if wanted > available:
        remedy = f"Give --test-days {available} or fewer, or add" if available > 0 else "Add"
        raise InputError(
            f"The history is too short: it has {days} days, "
            f"and a backtest needs {MIN_TRAINING_DAYS} to learn from, "
            f"a gap of {settings.gap_days} and {wanted} to test. {remedy} earlier exports."
        )
    return wanted


def training_days(panel: Panel, settings: BacktestSettings) -> Panel:
    return panel.between(0, len(panel.days) - days_to_test(panel, settings) - settings.gap_days)


def evaluate(
    panel: Panel,
    models: list[Model],
    settings: BacktestSettings,
    review_share: float = CheckSettings().review_share,
) -> Backtest:
    """Score fitted models on the test days.

    The first is the one under test, and the others are its baselines.
    """
    count = days_to_test(panel, settings)

    def predict(model: Model) -> Prediction:
        return Prediction(*(each[-count:] for each in vars(model.predict(panel, settings.coverage)).values()))

    return scored(panel, np.arange(len(panel.days))[-count:], models, predict, settings, review_share)


def scored(
    panel: Panel,
    rows: Array,
    models: list[Model],
    predict: Callable[[Model], Prediction],
    settings: BacktestSettings,
    review_share: float = CheckSettings().review_share,
    origins: Array | None = None,
) -> Backtest:
    """The predictions are of these `rows` of the panel. Forecasts may repeat a row, and have `origins`."""
    test, rate = replace(panel, days=panel.days[rows]), panel.rate[rows]
    actual = np.where(panel.amount[rows] == 0, 0, panel.amount[rows] / rate)
    deposited = np.nan_to_num(actual) != 0
    if not deposited.any():
        raise InputError(
            f"The last {len(panel.days) - rows[0]} days have no deposit to test on. "
            "Give more with --test-days."
        )
    week = pd.Series(test.days - pd.to_timedelta(test.days.day_of_week, "D"), name="week")
    scores, store_errors, week_errors = {}, {}, {}
    for model in reversed(models):  # so that the model under test stays at hand
        own = predict(model)
        amounts = (np.nan_to_num(values / rate) for values in (own.amount, own.lower, own.upper))
        prediction = Prediction(own.chance, *amounts)
        squared = pd.DataFrame((actual - prediction.expected) ** 2, columns=panel.stores.index)
        covered = np.where(deposited, (prediction.lower <= actual) & (actual <= prediction.upper), np.nan)
        store_errors[model.name] = np.sqrt(squared.mean())
        week_errors[model.name] = np.sqrt(squared.groupby(week).mean()).mean(axis=1)
        scores[model.name] = {
            "mean_rmse": float(store_errors[model.name].mean()),
            "median_rmse": float(store_errors[model.name].median()),
            "mae": float(np.nanmean(np.abs(actual - prediction.expected))),
            "coverage": float(np.nanmean(covered)),
            "mean_width": float((prediction.upper - prediction.lower)[deposited].mean()),
            "brier": float(np.mean((prediction.chance - deposited)[~np.isnan(actual)] ** 2)),
        }

    name, baselines = models[0].name, [model.name for model in models[1:]]
    stores = pd.DataFrame(
        {
            "rmse": store_errors[name],
            "mean_deposit": pd.DataFrame(np.where(deposited, actual, np.nan)).mean().to_numpy(),
            "coverage": pd.DataFrame(covered).mean().to_numpy(),
            "smallest_shortfall": _smallest_shortfall(actual, prediction, review_share),
            **{f"rmse_{baseline}": store_errors[baseline] for baseline in baselines},
        }
    ).dropna(subset="rmse")
    metrics = {
        "model": name,
        **scores[name],
        "median_smallest_shortfall": float(stores["smallest_shortfall"].median()),
        "baselines": {baseline: scores[baseline] for baseline in baselines},
        "nominal_coverage": settings.coverage,
        "currency": panel.currency,
        "stores": len(stores),
        "trained_through": str(models[0].trained_through.date()),
        "first_test_day": str(test.days[0].date()),
        "last_test_day": str(test.days[-1].date()),
    }
    if models[0].failures:
        metrics["failed_stores"] = models[0].failures
    predictions = test.long_table(
        ~np.isnan(actual),
        actual=actual,
        predicted=prediction.expected,
        lower=prediction.lower,
        upper=prediction.upper,
        chance=prediction.chance,
        amount_if_deposit=prediction.amount,
        **({} if origins is None else {"origin": panel.days[origins].to_numpy()[:, None]}),
    )
    weeks = pd.DataFrame(week_errors)[[name, *baselines]].dropna().reset_index()
    return Backtest(
        predictions, metrics, stores.sort_values("rmse", ascending=False, kind="stable").reset_index(), weeks
    )


def _smallest_shortfall(actual: Array, prediction: Prediction, review_share: float) -> Array:
    """For each store, the share that had to be missing from a deposit to stand out on nine days in ten.

    To stand out is to lie as far below the expected amount, in units of the interval, as the lowest half
    of the review share of all deposits does.
    """
    unit = prediction.amount - prediction.lower
    usable = (actual > 0) & (unit > 0)
    if not usable.any():
        return np.full(actual.shape[1], np.nan)
    limit = np.quantile((actual - prediction.amount)[usable] / unit[usable], review_share / 2)
    needed = 1 - (prediction.amount + limit * unit) / np.where(usable, actual, np.nan)
    return pd.DataFrame(needed.clip(0, 1)).quantile(CAUGHT).to_numpy()
