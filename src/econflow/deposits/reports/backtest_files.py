"""A backtest as files."""

import json
from pathlib import Path

import pandas as pd

from econflow.deposits.backtesting import Backtest
from econflow.deposits.reading.names import clean_id
from econflow.deposits.reports.tables import write_csv
from econflow.files import write_metrics


def write_backtest(result: Backtest, folder: Path) -> None:
    result.predictions.to_parquet(folder / "predictions.parquet", index=False)
    write_metrics(folder / "metrics.json", result.metrics, digits=5)
    write_csv(result.stores, folder / "stores.csv")
    write_csv(result.weeks, folder / "weeks.csv")


def read_backtest(folder: Path) -> Backtest:
    stores = pd.read_csv(folder / "stores.csv", converters={"store": clean_id})
    return Backtest(
        pd.read_parquet(folder / "predictions.parquet"),
        json.loads((folder / "metrics.json").read_bytes()),
        stores,
        pd.read_csv(folder / "weeks.csv", parse_dates=["week"]),
    )
