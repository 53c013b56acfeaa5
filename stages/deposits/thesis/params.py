"""The section `thesis` of params.yaml, and where the study keeps its files."""

import argparse
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from econflow import InputError, atomic, did_you_mean, load_params, plain_errors
from econflow.deposits import FEATURE_SETS, load_panel, refuse_unknown
from econflow.deposits.thesis import Design, Preparation, Prepared, Profile, Search, Tuned, prepare


class Params(Design):
    datasets: tuple[str, ...] = Field(min_length=1)  # among deposits.datasets
    preparation: Preparation = Field(default_factory=Preparation)
    tuning: Search = Field(default_factory=Search)
    profile: str
    profiles: dict[str, Profile]

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if self.profile not in self.profiles:
            raise ValueError(f"Unknown profile '{self.profile}'. {did_you_mean(self.profile, self.profiles)}")
        suffix = f":({'|'.join(FEATURE_SETS)})$"
        for name in (
            *self.methods,
            *self.peer_methods,
            *(re.sub(suffix, "", key) for key in self.chosen.settings),
        ):
            refuse_unknown(name)
        return self

    @property
    def chosen(self) -> Profile:
        return self.profiles[self.profile]

    def prepared(self, dataset: str) -> Prepared:
        if not (path := Path(f"data/derived/deposits/{dataset}/panel.parquet")).exists():
            raise InputError(f"There is no {path}. Add '{dataset}' to deposits.datasets, and run dvc repro.")
        return prepare(load_panel(path), self.preparation)

    def tuned_profile(self, dataset: str, data: Prepared) -> Profile:
        tuned = kept_tuning(dataset, data)
        return tuned.under(self.chosen) if tuned else self.chosen


def tuned_path(dataset: str) -> Path:
    return Path(f"results/thesis/{dataset}.json")


def kept_tuning(dataset: str, data: Prepared) -> Tuned | None:
    tuned = Tuned(**json.loads(path.read_bytes())) if (path := tuned_path(dataset)).exists() else None
    return tuned if tuned and tuned.suits(data) else None


def result_path(dataset: str, method: str, part: str) -> Path:
    """`part` is a feature set, or "peers" for the curve."""
    return Path(f"data/derived/thesis/{dataset}/{method}.{part}.parquet")


def save(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as partial:
        table.to_parquet(partial)


def run(stage: Callable[..., None], *arguments: str) -> None:
    """Run a stage with the settings and these arguments from the command line."""
    parser = argparse.ArgumentParser()
    for name in arguments:
        parser.add_argument(name)
    given = vars(parser.parse_args())
    with plain_errors():
        stage(load_params("thesis", Params), **given)
