"""The `deposits` section of params.yaml, and where a dataset's files lie."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import PositiveInt, StringConstraints

from econflow.deposits.settings import (
    BacktestSettings,
    CheckSettings,
    DatasetSettings,
    SimulationSettings,
)
from econflow.deposits.tuning.settings_file import ModelChoice
from econflow.errors import InputError, did_you_mean, plain_errors
from econflow.params import load_params

# A dataset's name goes into file names and a shell command.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Params(ModelChoice):
    datasets: dict[Name, DatasetSettings]
    simulation: SimulationSettings
    backtest: BacktestSettings
    check: CheckSettings
    checked_days: PositiveInt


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
        if name not in params.datasets:
            raise InputError(f"params.yaml has no dataset '{name}'. {did_you_mean(name, params.datasets)}")
        stage(Dataset(name, params.datasets[name], params))
