"""One day of the ledger, as the check sees it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array, Panel

DIGEST_DAYS = 400  # older exports are not corrected any more
_EPOCH, _MICROSECONDS_A_DAY = pd.Timestamp(0).toordinal(), 86_400_000_000


def day_number(day: Any) -> int:
    return pd.Timestamp(day).toordinal()


def day_numbers(dates: pd.Series) -> list[int]:
    return (dates.to_numpy("datetime64[D]").astype(int) + _EPOCH).tolist()


def date_of(number: int) -> pd.Timestamp:
    return pd.Timestamp.fromordinal(number)


def dates_of(numbers: pd.Series) -> pd.Series:
    return (numbers - _EPOCH).mul(_MICROSECONDS_A_DAY).astype("datetime64[us]")


def digests_of(panel: Panel) -> dict[int, int]:
    """For each of the last known days, a number that changes with any store's amount.

    That of a day's declared takings, if it has any, stands under the day's negative number.
    """
    panel = panel.between(-DIGEST_DAYS, None)
    first, weights = (
        day_number(panel.days[0]),
        (pd.util.hash_array(panel.stores.index.to_numpy(object)) | 1).astype(np.int64),
    )

    def of_rows(amount: Array, known: Array, sign: int) -> dict[int, int]:
        digests = np.round(np.nan_to_num(amount) * 100).astype(np.int64) @ weights
        return {sign * (first + row): int(digests[row]) for row in np.flatnonzero(known).tolist()}

    # Before a ledger's first row nothing is known. After it, a day without rows is news too.
    deposits = of_rows(panel.amount, np.logical_or.accumulate(~np.isnan(panel.amount).all(axis=1)), 1)
    if (declared := panel.declared) is None:
        return deposits
    return deposits | of_rows(declared, np.isfinite(declared).sum(axis=1) > 0, -1)


def changed_days(before: dict[int, int], now: dict[int, int]) -> set[int]:
    """Takings that come late are a change too. Those that are left out are none."""
    return {abs(day) for day, digest in now.items() if abs(day) in before and before.get(day) != digest}


def first_digested(digests: dict[int, int], default: int) -> int:
    return min(map(abs, digests), default=default)


@dataclass(frozen=True)
class Day:
    """Arrays have one value a store, in its own currency."""

    number: int
    weekday: int
    amount: Array  # 0 for no deposit, and NaN if that is not known
    in_quarantine: Array  # it has a row, and is unknown all the same
    deposits: Array
    repeated: Array
    closed: Array
    holiday: Array
    rate: Array
    is_complete: bool
    is_lost: bool  # the ledger should have rows for the day, and has none
    by_tills: Array  # the stores whose amount is their declared takings
    is_rest: bool = False  # most stores are shut, for a known reason

    @classmethod
    def of(cls, panel: Panel, row: int, first_row_seen: int = 0) -> Self:
        """Days before `first_row_seen` were never shown to the check, so their exports are not lost."""
        date, amount = panel.days[row], panel.amount[row]
        is_complete = bool(date <= panel.complete_through)
        is_empty = np.isnan(amount).all() and (panel.source[row] < 0).all()
        return cls(
            date.toordinal(),
            date.day_of_week,
            amount,
            np.isnan(amount) & (panel.source[row] >= 0),
            panel.deposits[row],
            panel.repeated[row],
            panel.closed[row],
            np.broadcast_to(panel.features["holiday"][row] > 0, amount.shape),
            panel.rate_on(row),
            is_complete,
            bool(is_complete and is_empty and row >= first_row_seen),
            np.zeros(len(amount), dtype=bool),
        )
