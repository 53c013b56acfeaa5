"""Forecasts from days within the ledger, against what then came."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.backtesting import Backtest, days_to_test, scored
from econflow.deposits.models.base import Model
from econflow.deposits.models.distribution import Prediction
from econflow.deposits.models.scenarios import Scenarios, Simulating, joined, one_after_another
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import MAX_STORE_DAYS, Array, Panel
from econflow.deposits.settings import BacktestSettings, TrialSettings
from econflow.errors import InputError
from econflow.progress import track

SUMS = ("chain_days", "store_weeks", "chain_weeks")


def evaluate_ahead(
    panel: Panel, models: list[Model], settings: BacktestSettings, trial: TrialSettings
) -> Backtest:
    """As `evaluate`, but each forecast sees only the days before its origin."""
    days, count = trial.days_ahead, days_to_test(panel, settings)
    origins = range(len(panel.days) - count, len(panel.days) - days + 1, trial.every)
    if not origins:
        raise InputError(f"The test has {count} days, too few to look {days} ahead. Give fewer --days-ahead.")
    if len(origins) * days * len(panel.stores) > MAX_STORE_DAYS:
        raise InputError(
            f"That makes more than {MAX_STORE_DAYS:,} store-days to score. Give a larger --every."
        )
    rows, held = np.add.outer(origins, np.arange(days)), []
    by_lead: dict[str, list[float]] = {}

    def predict(model: Model) -> Prediction:
        parts = []
        for origin in track(origins, f"Forecasting with {model.name}"):
            ahead = panel.between(0, origin + days)
            if model is models[0] and isinstance(model, Simulating):
                part, inside = _with_sums(
                    model.scenarios(ahead, days, settings.coverage), ahead.amount[origin:]
                )
                held.append(inside)
            else:
                part = model.forecast(ahead, days, settings.coverage)
            parts.append(part)
        prediction = one_after_another(parts)
        errors = (
            panel.amount[rows] - np.nan_to_num(prediction.expected).reshape(*rows.shape, -1)
        ) / panel.rate[rows]
        squares = pd.DataFrame(errors.reshape(len(rows), -1) ** 2).mean().to_numpy().reshape(days, -1)
        by_lead[model.name] = pd.DataFrame(np.sqrt(squares)).mean(axis=1).tolist()
        return prediction

    result = scored(panel, rows.ravel(), models, predict, settings, origins=np.repeat(origins, days))
    metrics: dict[str, Any] = result.metrics
    del metrics["median_smallest_shortfall"]
    metrics |= {"days_ahead": days, "origins": len(origins)}
    for name, scores in {metrics["model"]: metrics, **metrics["baselines"]}.items():
        scores["rmse_by_days_ahead"] = {str(lead): error for lead, error in enumerate(by_lead[name], 1)}
    if held:
        shares = (pd.Series(np.concatenate(each)).mean() for each in zip(*held, strict=True))
        metrics["coverage_of_sums"] = {
            name: share for name, share in zip(SUMS, shares, strict=True) if share == share
        }
    return replace(result, stores=result.stores.drop(columns="smallest_shortfall"))


def _with_sums(scenarios: Scenarios, actual: Array) -> tuple[Prediction, list[Array]]:
    """With whether each of the SUMS lay in its interval, or NaN. Weeks count from the origin."""
    rate, weeks = scenarios.future.rate, len(actual) // WEEK

    def by_week(values: Array) -> Array:
        return values[:, : weeks * WEEK].reshape(len(values), weeks, WEEK, values.shape[2]).sum(axis=2)

    def holds(drawn: Array, came: Array) -> Array:
        lower, upper = scenarios.bounds(drawn, drawn.mean(axis=2))
        return np.where(np.isnan(came := came[..., 0]), np.nan, (lower <= came) & (came <= upper)).ravel()

    # A store-day that is unknown is left out of the chain's sums, on both sides.
    actual, parts, of_stores = (actual / rate).T[..., None], [], []
    total = np.zeros((1, len(rate), scenarios.count))
    for block in scenarios:
        drawn = block.deposits / rate[:, block.stores].T[..., None]
        total += (drawn * ~np.isnan(actual[block.stores])).sum(axis=0)
        of_stores.append(holds(by_week(drawn), by_week(actual[block.stores])))
        parts.append(block.prediction)
    came = np.where(np.isnan(actual).all(axis=0), np.nan, np.nansum(actual, axis=0))[None]
    return joined(parts), [
        holds(total, came),
        np.concatenate(of_stores),
        holds(by_week(total), by_week(came)),
    ]
