"""Measure a model's error."""

from pathlib import Path
from typing import Any, Unpack

from econflow.deposits.backtesting import Backtest, evaluate, training_days
from econflow.deposits.checking.trial import trial
from econflow.deposits.features import with_features
from econflow.deposits.forecasting.trials import evaluate_ahead
from econflow.deposits.ingesting.inputs import Input, Reading, as_panel, with_reading_options
from econflow.deposits.ingesting.renumbering import with_numbers_joined
from econflow.deposits.model_choice import chosen
from econflow.deposits.models.registry import make_model, models_to_compare
from econflow.deposits.settings import BacktestSettings, CheckSettings, PooledSettings, TrialSettings
from econflow.errors import InputError

FORECASTER, FORECAST_BASELINE = "forecaster", "seasonal"


@with_reading_options
def backtest(
    data: Input,
    model: str | None = None,
    *,
    settings: str | Path | None = None,
    features: str | None = None,
    model_settings: dict[str, Any] | None = None,
    pooled: PooledSettings | None = None,
    baselines: bool = True,
    faults: bool | None = None,
    test_days: int | None = None,
    gap_days: int | None = None,
    coverage: float | None = None,
    days_ahead: int | None = None,
    every: int | None = None,
    **reading: Unpack[Reading],
) -> Backtest:
    """Fit on the earlier days and score on the later.

    `model` is a name or file.py:Class, and by default `pooled`. `settings` is a file that `tune` wrote, and
    `features`, `model_settings` and `pooled` override it. With `faults`, which by default goes with the
    `baselines`, the metrics also say under "check" what the check catches of faults planted in the ledger.

    With `days_ahead`, forecasts of so many days start `every` few days of the test. The default model is then
    `forecaster`, and its baseline `seasonal`.
    """
    protocol = BacktestSettings.given(test_days=test_days, gap_days=gap_days, coverage=coverage)
    if days_ahead is None and every is not None:
        raise InputError("--every says how often a forecast starts. Give --days-ahead too.")
    ahead = None if days_ahead is None else TrialSettings.given(days_ahead=days_ahead, every=every)
    model = model or (FORECASTER if ahead and not settings else None)
    choice = chosen(settings, model).overridden(pooled, model_settings, features)
    models = models_to_compare(choice.model, choice.pooled, **choice.of_model)[: None if baselines else 1]
    panel = as_panel(data, **reading)
    if ahead:
        models[1:] = [each for each in models[1:] if each.name == FORECAST_BASELINE]
        panel = with_numbers_joined(panel)
    panel = with_features(panel)
    training = training_days(panel, protocol)
    fitted = [each.fit(training) for each in models]
    result = evaluate_ahead(panel, fitted, protocol, ahead) if ahead else evaluate(panel, fitted, protocol)
    if (baselines and not ahead) if faults is None else faults:
        unfitted = make_model(choice.model, choice.pooled, **choice.of_model)
        result.metrics["check"] = trial(unfitted, panel, CheckSettings())
    return result
