"""Solve the limit of infinite order over memory and sensitivity."""

from pathlib import Path

from econflow.errors import plain_errors
from econflow.markov.exhibits import save_table
from econflow.markov.study import Study
from econflow.markov.tables import memory_map
from econflow.params import load_params


def main() -> None:
    save_table(Path("data/derived/markov/map.csv"), memory_map(load_params("markov", Study)))


if __name__ == "__main__":
    with plain_errors():
        main()
