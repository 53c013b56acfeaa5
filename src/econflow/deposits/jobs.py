"""The jobs, each from data to result. `data` is anything that `ingest` takes, or what it returns."""

import datetime
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from econflow.deposits.backtesting import Backtest, evaluate, training_days
from econflow.deposits.checking.checker import Checker
from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.result import Check, run_check
from econflow.deposits.features import with_features
from econflow.deposits.forecasting.forecaster import Forecast, Forecaster
from econflow.deposits.ingesting.absences import reaching
from econflow.deposits.ingesting.exports import Ingested
from econflow.deposits.inputs import as_panel
from econflow.deposits.models import failed_stores, models_to_compare
from econflow.deposits.panel import Panel
from econflow.deposits.reading.formats import Data
from econflow.deposits.reading.side_tables import read_decisions
from econflow.deposits.reading.sources import side_table
from econflow.deposits.settings import (
    BacktestSettings,
    CheckedDays,
    CheckSettings,
    ForecastSettings,
    PooledSettings,
    ReadSettings,
)
from econflow.deposits.storage import load_model
from econflow.errors import InputError

Input: TypeAlias = Data | Panel | Ingested
DateLike = str | datetime.date
# A day this long after the ledger ends can still be checked, and shows that its export is missing.
LONGEST_WAIT = pd.Timedelta(days=31)


def backtest(
    data: Input,
    model: str = "pooled",
    *,
    features: str | None = None,
    model_settings: dict[str, Any] | None = None,
    baselines: bool = True,
    pooled: PooledSettings | None = None,
    **options: Any,
) -> Backtest:
    """Fit on the earlier days and score on the later.

    `options` are `BacktestSettings` and those of `ingest`.
    """
    settings = BacktestSettings(**_take(options, BacktestSettings.model_fields))
    own = (model_settings or {}) | ({"features": features} if features else {})
    models = models_to_compare(model, pooled, **own)[: None if baselines else 1]
    panel = with_features(as_panel(data, **options))
    training = training_days(panel, settings)
    result = evaluate(panel, [model.fit(training) for model in models], settings)
    result.metrics.update(failed_stores(models[0]))
    return result


def train(
    data: Input, *, decisions: Data | None = None, pooled: PooledSettings | None = None, **options: Any
) -> Checker:
    """A checker for the days after the last complete one.

    `options` are `CheckSettings` and those of `ingest`.
    """
    settings = CheckSettings(**_take(options, CheckSettings.model_fields))
    panel = with_features(as_panel(data, **options))
    panel = panel.between(0, max(0, panel.position(panel.complete_through) + 1))
    return Checker.fit(panel, _decisions(panel, decisions, data), settings, pooled)


def check(
    data: Input,
    *,
    day: DateLike | None = None,
    since: DateLike | None = None,
    model: Checker | str | Path | None = None,
    decisions: Data | None = None,
    pooled: PooledSettings | None = None,
    **options: Any,
) -> Check:
    """Judge the days from `since` through `day`: by default only the ledger's last.

    Without a `model` from `train`, one is fitted on the days before. `options` are as for `train`.
    """
    given = _take(options, CheckSettings.model_fields)
    settings, days = CheckSettings(**given), CheckedDays(day=day, since=since)
    checker = load_model(model) if isinstance(model, str | Path) else model
    if checker is not None and not isinstance(checker, Checker):
        raise InputError("This model has no threshold for flags. Make one with `econflow deposits train`.")
    if checker and given.get("review_share", checker.review_share) != checker.review_share:
        raise InputError(
            f"The model was calibrated for a review share of {checker.review_share}. "
            "Train it again for another."
        )
    panel, first = _through_last_checked(as_panel(data, **options), days)
    decided = _decisions(panel, decisions, data)
    checker = checker or Checker.fit(panel.between(0, first), decided, settings, pooled)
    return run_check(checker, panel, first, decided, settings.coverage)


def forecast(data: Input, days: int, *, pooled: PooledSettings | None = None, **options: Any) -> Forecast:
    """Forecast the days after the ledger's last. `options` are `ForecastSettings` and those of `ingest`."""
    settings = ForecastSettings(days=days, **_take(options, ["coverage"]))
    panel = as_panel(data, **options)
    return Forecaster(panel, settings.days, pooled or PooledSettings()).forecast(panel, settings.coverage)


def _through_last_checked(panel: Panel, days: CheckedDays) -> tuple[Panel, int]:
    """The panel up to the last day to check, and the row of the first."""
    last = pd.Timestamp(days.day or panel.days[-1])
    first = pd.Timestamp(days.since or last)
    if not panel.days[0] <= first <= last <= panel.days[-1] + LONGEST_WAIT:
        raise InputError(
            f"The ledger runs from {panel.days[0].date()} to {panel.days[-1].date()}, "
            f"so the days from {first.date()} "
            f"to {last.date()} cannot be checked. Correct --day or --since, or add the exports."
        )
    panel = with_features(reaching(panel, last))
    return panel.between(0, panel.position(last) + 1), panel.position(first)


def _decisions(panel: Panel, given: Data | None, data: Input) -> Decisions:
    given = side_table(data, "decisions") if given is None else given
    return Decisions.on(panel, None if given is None else read_decisions(given, ReadSettings()))


def _take(options: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}
