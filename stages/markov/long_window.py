"""Solve memory 1 over a long window, as the stationary law and from a cold start."""

from pathlib import Path

from econflow.errors import plain_errors
from econflow.files import write_metrics
from econflow.markov.exhibits import save_table
from econflow.markov.study import Study
from econflow.markov.tables import long_window
from econflow.params import load_params


def main() -> None:
    table = long_window(load_params("markov", Study))
    save_table(Path("data/derived/markov/long-window.csv"), table)
    write_metrics(Path("metrics/markov/long-window.json"), table.set_index("law").round(6).to_dict("index"))


if __name__ == "__main__":
    with plain_errors():
        main()
