"""Draw the backtest."""

from pathlib import Path

from econflow.deposits.reports.backtest_files import read_backtest
from econflow.deposits.reports.backtest_page import backtest_page
from econflow.files import write_text
from stages.deposits.dataset import Dataset, run


def stage(dataset: Dataset) -> None:
    path = Path(f"reports/deposits/{dataset.name}.html")
    write_text(path, backtest_page(read_backtest(dataset.folder / "backtest"), dataset.name))
    print(f"Wrote {path}")


run(stage)
