"""Forecast the days after the ledger's last, and measure how such forecasts did within it."""

from pathlib import Path

from econflow import write_metrics
from econflow.deposits import forecast, forecast_trial, load_panel, write_forecast
from stages.deposits.dataset import Dataset, run


def stage(dataset: Dataset) -> None:
    panel, wanted = load_panel(dataset.folder / "panel.parquet"), dataset.params.forecast
    folder = Path(f"reports/deposits/{dataset.name}-forecast")
    write_forecast(forecast(panel, **dict(wanted)), folder, dataset.name)
    write_metrics(
        Path(f"metrics/deposits/{dataset.name}-forecast.json"), forecast_trial(panel, wanted), digits=4
    )
    print(f"Wrote {folder / 'report.html'}")


run(stage)
