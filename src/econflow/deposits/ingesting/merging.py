"""Put the ledgers' rows on one grid of days by stores, and settle overlaps between files."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from econflow.deposits.panel import Array, refuse_oversized
from econflow.deposits.reading.dates import as_timestamps
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.problems import SHOWN
from econflow.errors import InputError

LONGEST_SILENCE = 366


@dataclass(frozen=True)
class Merged:
    days: pd.DatetimeIndex
    stores: pd.Index
    rows: pd.DataFrame  # the ledgers' columns, with `file` and `cell`, the position in the flattened grid
    used: Array  # false for a row that a later one replaces
    conflicts: pd.DataFrame  # rows whose id has different amounts or dates; their store-days are unknown

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.days), len(self.stores)


def merge(ledgers: list[Ledger], listed_stores: pd.Index) -> Merged:
    rows = _concatenated(ledgers)
    if rows["amount"].isna().all():
        raise InputError("No row of the files can be used. Check the columns and their formats.")
    store = rows["store"].array
    present = store.categories[np.bincount(store.codes, minlength=len(store.categories)) > 0]
    stores = present.union(listed_stores).astype(str).sort_values().rename("store")
    rows["store"] = store.set_categories(stores)
    day = rows["day"].to_numpy()
    _refuse_stray_dates(day, rows["file"].to_numpy(), ledgers)
    first, last = as_timestamps(np.array([day.min(), day.max()]))
    refuse_oversized(len(stores), first, last)
    days = pd.date_range(first, last, unit="us", name="date")
    rows["cell"] = (day - day.min()) * np.int32(len(stores)) + rows["store"].array.codes

    used = (
        _not_replaced(rows, len(days) * len(stores)) if len(ledgers) > 1 else np.ones(len(rows), dtype=bool)
    )
    conflicts = rows[:0]
    if "id" in rows:
        identified = rows[used & rows["id"].notna()]
        again = identified[identified.duplicated(["store", "id"], keep=False)]
        versions = again.drop_duplicates(["store", "id", "day", "amount", "currency"])
        conflicts = versions[versions.duplicated(["store", "id"], keep=False)].sort_values(
            ["store", "id"], kind="stable"
        )
        used[again.index[again.duplicated(["store", "id"], keep="last")]] = False
        used[conflicts.index] = True
        rows.loc[conflicts.index, "amount"] = np.nan
    return Merged(days, stores, rows, used, conflicts)


def _concatenated(ledgers: list[Ledger]) -> pd.DataFrame:
    frames = [ledger.rows for ledger in ledgers]
    files = np.repeat(np.arange(len(frames), dtype=np.int32), list(map(len, frames)))
    if len(frames) == 1:
        return frames[0].reset_index(drop=True).assign(file=files)
    columns = {"file": files}
    for name, kind in {name: kind for frame in frames for name, kind in frame.dtypes.items()}.items():
        parts = [frame[name] if name in frame else pd.Series(np.nan, frame.index) for frame in frames]
        if kind == "category":
            blank = pd.CategoricalDtype(pd.Index([], dtype=str))
            columns[name] = union_categoricals(
                [part if part.dtype == "category" else part.astype(blank) for part in parts]
            )
        else:
            columns[name] = np.concatenate(parts)
    return pd.DataFrame(columns, copy=False)


def _not_replaced(rows: pd.DataFrame, cells: int) -> Array:
    """A later file replaces the store-days that it has rows for. Between rows with ids, the ids decide."""
    cell, file = rows["cell"].to_numpy(), rows["file"].to_numpy()
    identified = rows["id"].notna().to_numpy() if "id" in rows else np.zeros(len(rows), dtype=bool)

    def last_file(among: Array | slice) -> Array:
        last = np.full(cells, -1, dtype=np.int32)
        np.maximum.at(last, cell[among], file[among])
        return last[cell]

    # A few rows without an id in a file that has ids replace nothing.
    has_ids = np.bincount(file[identified], minlength=file.max() + 1) > 0
    return file >= np.where(identified, last_file(~has_ids[file]), last_file(slice(None)))


def _refuse_stray_dates(day: Array, file: Array, ledgers: list[Ledger]) -> None:
    """A few rows that lie years away from all others have a mistyped year."""
    first = day.min()
    count = np.bincount(day - first)
    present = np.flatnonzero(count)
    gaps = np.diff(present)
    if not len(gaps) or gaps.max() <= LONGEST_SILENCE:
        return
    split = int(gaps.argmax())
    early_share = count[: present[split] + 1].sum() / len(day)
    if min(early_share, 1 - early_share) < 0.05:
        stray = first + present[split + (early_share > 0.5)]
        raise InputError(
            f"{ledgers[file[np.argmax(day == stray)]].name} has a row dated "
            f"{as_timestamps(np.array([stray]))[0].date()}, "
            f"{gaps.max():,} days from the bulk of the ledger. Correct its year, or remove the row."
        )


def conflict_rows(merged: Merged, ledgers: list[Ledger]) -> pd.DataFrame:
    """The conflicts in the layout of a quarantine file."""
    rows = merged.conflicts
    names = ["file", "line", "id", "store", "day", "amount"]
    listed = [
        (
            ledgers[file].name,
            int(line),
            ledgers[file].columns["id"],
            id_,
            "one id has different amounts or dates",
            f"{store} | {as_timestamps(np.array([day]))[0].date()} | {amount:.2f}",
        )
        for file, line, id_, store, day, amount in (rows[names].itertuples(index=False) if len(rows) else ())
    ]
    return pd.DataFrame(listed, columns=["file", "line", "column", "value", "problem", "row"])


def refuse_conflicts(conflicts: pd.DataFrame) -> None:
    if len(conflicts):
        lines = [
            f"  {row.file}, line {row.line}, column '{row.column}': id {row.value}: {row.row}"
            for row in conflicts.head(SHOWN + 1).itertuples()
        ]
        raise InputError(
            "\n".join(
                [
                    "Conflict: one deposit id of a store has different amounts or dates:",
                    *lines,
                    "Remove the wrong rows, or give --quarantine FILE. "
                    "If the ids do not identify deposits, or the "
                    "later file is to win, give --id-column none.",
                ]
            )
        )
