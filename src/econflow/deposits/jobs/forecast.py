"""Forecast the days to come."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from econflow.deposits.backtesting import YEAR, training_days
from econflow.deposits.features import with_features
from econflow.deposits.forecasting.forecast import Forecast, forecast_from
from econflow.deposits.forecasting.periods import Periods
from econflow.deposits.forecasting.trials import evaluate_ahead
from econflow.deposits.ingesting.absences import LONGEST_DAILY_GAP, days_between_deposits
from econflow.deposits.ingesting.inputs import Input, Reading, as_panel, with_reading_options
from econflow.deposits.ingesting.plans import extended
from econflow.deposits.ingesting.renumbering import with_numbers_joined
from econflow.deposits.models.base import MIN_TRAINING_DAYS, Model
from econflow.deposits.models.baselines import Seasonal
from econflow.deposits.models.forecaster.model import Forecaster
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Panel
from econflow.deposits.settings import BacktestSettings, ForecastSettings, PooledSettings, TrialSettings

TRIAL_ORIGINS = 12  # at most, of the trial that goes with a stage's forecast


@with_reading_options
def forecast(
    data: Input,
    days: int,
    *,
    coverage: float | None = None,
    spans: Sequence[tuple[Any, Any]] = (),
    capacity: float | None = None,
    capacities: Mapping[str, float] | None = None,
    settings: str | Path | None = None,
    pooled: PooledSettings | None = None,
    **reading: Unpack[Reading],
) -> Forecast:
    """Forecast so many `days` after the ledger's last.

    Each of the `spans` is a first and a last day, which get a sum beside the weeks. `capacity` is that of
    every store's safe, and `capacities` gives some stores their own. `settings` and `pooled` have no effect.
    """
    wanted = ForecastSettings.given(
        days=days, coverage=coverage, spans=spans, capacity=capacity, capacities=capacities
    )
    if settings or pooled:
        logging.getLogger(__name__).warning("The forecast fits itself to the ledger, and uses no settings.")
    panel = with_numbers_joined(as_panel(data, **reading))
    ahead = extended(panel, panel.days[-1] + pd.Timedelta(days=wanted.days))
    if days_between_deposits(panel) > LONGEST_DAILY_GAP:
        return forecast_from(Periods(ahead, wanted.days, wanted.coverage), panel, wanted)
    return forecast_from(
        Forecaster().fit(panel).scenarios(ahead, wanted.days, wanted.coverage), panel, wanted
    )


def forecast_trial(panel: Panel, wanted: ForecastSettings) -> dict[str, Any]:
    """The metrics of such forecasts within the ledger, or none if that is too short or not daily."""
    protocol, panel = (
        BacktestSettings(coverage=wanted.coverage, gap_days=0),
        with_features(with_numbers_joined(panel)),
    )
    test_days = min(len(panel.days) // 2, len(panel.days) - MIN_TRAINING_DAYS, YEAR)
    if test_days < wanted.days or days_between_deposits(panel) > LONGEST_DAILY_GAP:
        return {}
    every = WEEK * ((test_days - wanted.days) // (WEEK * TRIAL_ORIGINS) + 1) + 1  # each weekday in turn
    models: list[Model] = [model.fit(training_days(panel, protocol)) for model in (Forecaster(), Seasonal())]
    return evaluate_ahead(panel, models, protocol, TrialSettings(days_ahead=wanted.days, every=every)).metrics
