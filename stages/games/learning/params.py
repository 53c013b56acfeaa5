"""The section `learning` of params.yaml, and where the study keeps its files."""

from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from econflow import Settings, did_you_mean, write_text
from econflow.games import Game
from econflow.games.learning import Profile, Results

RESULTS = Path("data/derived/games/learning")
KEPT = Path("results/learning")  # of the full profile, in git
# No stage's output, since DVC deletes those before it runs.
CHECKPOINTS = Path("data/derived/checkpoints/learning")


class LearningParams(Settings):
    profile: str
    profiles: dict[str, Profile]
    game: Game = Field(default_factory=Game)

    @model_validator(mode="after")
    def _known_profile(self) -> Self:
        if self.profile not in self.profiles:
            raise ValueError(f"Unknown profile '{self.profile}'. {did_you_mean(self.profile, self.profiles)}")
        return self

    @property
    def chosen(self) -> Profile:
        return self.profiles[self.profile]


def save(table: pd.DataFrame, path: Path) -> None:
    write_text(path, table.to_csv(index=False, lineterminator="\n"))


def save_runs(results: Results, folder: Path) -> None:
    """Without the times, which differ from run to run."""
    save(results.runs, folder / "runs.csv")
    save(results.opponents, folder / "opponents.csv")
