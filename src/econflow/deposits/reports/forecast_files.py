"""A forecast as files, with its page."""

from pathlib import Path

import numpy as np
import pandas as pd

from econflow.deposits.forecasting.forecast import Forecast
from econflow.deposits.forecasting.sums import CHAIN, STORE
from econflow.deposits.reports.series import MAX_STORE_DAYS, packed_series
from econflow.deposits.reports.tables import write_csv
from econflow.files import staged, write_text
from econflow.pages import render_page

FILES = STORES, TOTAL, SUMS, SAFES, PAGE = "forecast.csv", "total.csv", "sums.csv", "safes.csv", "report.html"
SHOWN_ROWS = 30


def write_forecast(result: Forecast, folder: Path, title: str = "") -> None:
    with staged(Path(folder), outdated=[SAFES]) as new:
        for name, table in {
            STORES: result.stores,
            TOTAL: result.total,
            SUMS: result.sums,
            SAFES: result.safes,
        }.items():
            if len(table):
                write_csv(table, new / name)
        write_text(new / PAGE, _page(result, title))


def _page(result: Forecast, title: str) -> str:
    history, total, sums = result.history, result.total, result.sums
    names, days = history.columns, history.index.append(pd.DatetimeIndex(total["date"]))

    def packed(names: pd.Index, past: pd.DataFrame, future: pd.DataFrame) -> dict[str, object]:
        """A very large chain keeps the days about the ledger's last."""
        grids = np.full((4, len(days), len(names)), np.nan, dtype=np.float32)
        grids[0, : len(past)] = past
        grids[1:, len(past) :] = (
            future[["predicted", "lower", "upper"]].to_numpy().reshape(len(names), -1, 3).T
        )
        kept = slice(max(MAX_STORE_DAYS // len(names), len(past) + 14))
        return packed_series(days[kept], names, *grids[:, kept])

    whole = sums[(sums["first_day"] == total["date"].iloc[0]) & (sums["last_day"] == total["date"].iloc[-1])]
    groups = whole[~whole["level"].isin([CHAIN, STORE])].sort_values(
        "predicted", ascending=False, kind="stable"
    )
    of_chain, safes = sums[sums["level"] == CHAIN].to_dict("records"), result.safes.dropna(subset="earliest")
    return render_page(
        __package__,
        "forecast.html",
        title=title,
        unit=result.currency,
        coverage=result.coverage,
        days=len(total),
        whole=of_chain[0],
        spans=of_chain[1:],
        groups={level: each.to_dict("records") for level, each in groups.groupby("level")},
        has_capacities=len(result.safes) > 0,
        safes=safes.astype(object).where(safes.notna(), None).to_dict("records"),
        shown=SHOWN_ROWS,
        chain=packed(pd.Index(["all stores"]), history.sum(axis=1, min_count=1).to_frame(), total),
        series=packed(names, history, result.stores),
        of_stores=whole.loc[whole["level"] == STORE, ["predicted", "lower", "upper"]]
        .round()
        .to_numpy()
        .tolist(),
    )
