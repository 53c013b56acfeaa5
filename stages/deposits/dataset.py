"""The `deposits` section of params.yaml, and where a dataset's files lie."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import PositiveInt, StringConstraints

from econflow import InputError, did_you_mean, load_params, plain_errors
from econflow.deposits import (
    BacktestSettings,
    CheckSettings,
    DatasetSettings,
    ForecastSettings,
    ModelChoice,
    SimulationSettings,
)

# A dataset's name goes into file names and a shell command.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Params(ModelChoice):
    datasets: dict[Name, DatasetSettings]
    simulation: SimulationSettings
    backtest: BacktestSettings
    check: CheckSettings
    checked_days: PositiveInt
    forecast: ForecastSettings = ForecastSettings()

    def dataset(self, name: str) -> DatasetSettings:
        if name not in self.datasets:
            raise InputError(f"params.yaml has no dataset '{name}'. {did_you_mean(name, self.datasets)}")
        return self.datasets[name]


@dataclass(frozen=True)
class Dataset:
    name: str
    entry: DatasetSettings
    params: Params

    @property
    def folder(self) -> Path:
        return Path("data/derived/deposits") / self.name


def run(stage: Callable[[Dataset], None]) -> None:
    """Run a stage on the dataset that the command line names."""
    parser = argparse.ArgumentParser()
    parser.add_argument("dataset")
    name = parser.parse_args().dataset
    with plain_errors():
        params = load_params("deposits", Params)
        stage(Dataset(name, params.dataset(name), params))
