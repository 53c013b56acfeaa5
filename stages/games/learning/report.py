"""The page and the metrics of the study of learning."""

import json
from pathlib import Path

import pandas as pd

from econflow import load_params, plain_errors, write_metrics, write_text
from econflow.games import Game
from econflow.games.learning import Profile, Results, Study, study_metrics, study_page
from stages.games.learning.params import KEPT, RESULTS, LearningParams


def read(name: str, *folders: Path) -> pd.DataFrame:
    return pd.concat([pd.read_csv(folder / f"{name}.csv") for folder in folders], ignore_index=True)


def main() -> None:
    params, settings = (
        load_params("learning", LearningParams),
        json.loads((KEPT / "settings.json").read_bytes()),
    )
    results = Results(*(read(name, KEPT) for name in Results._fields))
    kept = Study(results, Game(**settings.pop("game")), Profile(**settings.pop("profile")), settings)
    runs, opponents = (
        read(name, RESULTS / "methods", RESULTS / "switches") for name in ("runs", "opponents")
    )
    own = Study(
        Results(runs, results.times[:0], opponents.drop_duplicates("opponent")), params.game, params.chosen
    )
    write_metrics(Path("metrics/games/learning.json"), study_metrics(own, kept))
    write_text(Path("reports/games-learning.html"), study_page(own, kept))


if __name__ == "__main__":
    with plain_errors():
        main()
