"""Rows that hold no record: blank lines, repeated headers, footnotes and totals."""

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array
from econflow.deposits.reading.dates import NO_DAY
from econflow.deposits.reading.table import Table
from econflow.deposits.reading.wide import is_total

# Beyond this many rows without a date, the column is wrong, and looking at each would only delay the message.
MOST_UNDATED = 50_000


def filler_rows(table: Table, undated: Array, store_column: int | None = None) -> Array:
    """Which of the `undated` rows are filler."""
    filler = np.zeros(len(table), dtype=bool)
    rows = np.flatnonzero(undated)
    if not len(rows):
        return filler
    filled = table.filled_cells(rows)
    filler[rows[filled == 0]] = True
    rows = rows[filled > 0][:MOST_UNDATED]
    header = [name.strip() for name in table.header]
    last_record = len(table) - 1 - int(np.argmin(undated[::-1]))
    for row, values in zip(
        rows, zip(*(column.take(rows).to_pylist() for column in table.columns), strict=True), strict=True
    ):
        cells = ["" if value is None else str(value).strip() for value in values]
        texts = [cell for cell in cells if cell]
        # A lone store id above further records may be a record that lost its other cells.
        remark = len(texts) == 1 and (
            row > last_record
            or store_column is None
            or not cells[store_column]
            or " " in texts[0]
            or not texts[0][0].isalnum()
        )
        filler[row] = (
            cells == header
            or any(map(is_total, texts[:3]))
            or (remark and any(map(str.isalpha, texts[0])))
            or not any(map(str.isalnum, "".join(texts).replace("\x1a", "")))
        )
    return filler


def sum_rows(stores: pd.Categorical, days: Array, amounts: Array, among: Array) -> Array:
    """Rows with no store, or one named like a total, that hold the sum of their day or of the file.

    A store that merely is called Total stays a store.
    """
    names = np.array([*map(is_total, stores.categories), True])  # the last stands for a blank
    suspect = names[stores.codes] & among
    if not suspect.any():
        return suspect
    others = among & ~suspect
    by_day = pd.Series(amounts[others]).groupby(days[others]).sum()
    daily = by_day.reindex(days[suspect]).fillna(0).to_numpy()
    is_daily = (np.abs(amounts[suspect] - daily) < 0.011) & (days[suspect] != NO_DAY)
    is_sum = is_daily | (np.abs(amounts[suspect] - by_day.sum()) < 0.011)
    # A total that misses on some days, as by a bad row, is still no store.
    codes = stores.codes[suspect]
    mostly = pd.Series(is_sum).groupby(codes).transform("mean").to_numpy() > 0.5
    suspect[suspect] = np.where(codes < 0, is_sum, mostly)
    return suspect
