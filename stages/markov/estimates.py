"""Solve the m-shift estimates, the exact chains and the limit that Figures 1 and 2 compare."""

from pathlib import Path

from econflow.errors import plain_errors
from econflow.markov import exhibits, study, tables
from econflow.params import load_params


def main() -> None:
    table = tables.estimates(load_params("markov", study.Study))
    exhibits.save_table(Path("data/derived/markov/estimates.csv"), table)


if __name__ == "__main__":
    with plain_errors():
        main()
