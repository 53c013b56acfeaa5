"""Arrange the solved tables as one table for each figure, and save tables."""

from pathlib import Path

import pandas as pd

from econflow.files import write_text
from econflow.markov.learners import OUTCOMES

Tables = dict[str, pd.DataFrame]

REFERENCES = ("cold_start_last", "stationary")


def figure_tables(solved: Tables) -> Tables:
    """From the tables `switching`, `estimates`, `long-window` and `map`."""
    estimates, window = solved["estimates"], solved["long-window"].set_index("law").loc[list(REFERENCES)]
    circles = window.reset_index(names="method").assign(memory=1.0)
    at_one = estimates[estimates["memory"] == 1]
    errors = {
        f"error_against_{name}": ((at_one[list(OUTCOMES)] - shares) ** 2).sum(axis=1, skipna=False)
        for name, shares in window.iterrows()
    }
    return {
        "switching": solved["switching"],
        "figure-1": pd.concat([estimates[estimates["method"] != "order"], circles], ignore_index=True),
        "figure-2": at_one.drop(columns="memory").assign(**errors),
        "map": solved["map"],
    }


def save_table(path: Path, table: pd.DataFrame) -> None:
    write_text(path, table.round(10).to_csv(index=False, float_format="%.12g", lineterminator="\n"))
