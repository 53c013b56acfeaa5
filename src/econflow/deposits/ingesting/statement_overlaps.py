"""Which entries of overlapping bank statements are the same, as their running balances tell."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array

DIGITS = 4  # to which two balances are the same
ACCOUNT = ["account", "currency"]


@dataclass(frozen=True)
class _Run:
    """The entries of one account and day on one page."""

    rows: Array
    amounts: list[float]
    balances: list[float]  # before each and after the last; NaN if the statement has none
    file: int
    placed: float  # the money that belongs to stores
    is_correction: bool

    @property
    def has_balances(self) -> bool:
        return not np.isnan(self.balances[0])

    def lies_in(self, other: Self) -> bool:
        if self.has_balances and other.has_balances:
            is_on_its_way = self.balances[0] in other.balances[:-1] or self.balances[-1] == other.balances[-1]
        else:
            is_on_its_way = self.file != other.file
        return is_on_its_way and Counter(self.amounts) <= Counter(other.amounts)

    def is_the_same_as(self, other: Self) -> bool:
        """In sum, though one may have a batch whole."""
        ends = [(each.balances[0], each.balances[-1]) for each in (self, other)]
        return ends[0] == ends[1] and ends[0][0] != ends[0][1]

    def is_corrected_by(self, later: Self) -> bool:
        """BAI2's updates add up. So do a file's pages, if the first returns to its opening balance."""
        if not (self.has_balances and later.has_balances):
            return self.file != later.file and (
                later.is_correction or self.has_balances or later.has_balances
            )
        start = self.balances[0]
        return later.balances[0] == start and (start != self.balances[-1] or self.file != later.file)

    def without(self, later: Self) -> Self:
        """The entries that the later one has too, at the same balance."""
        theirs = set(zip(later.balances, later.amounts, strict=False)) if later.file != self.file else set()
        is_own = [step not in theirs for step in zip(self.balances, self.amounts, strict=False)]
        return replace(self, rows=np.where(is_own, self.rows, -1))


def repeated_entries(rows: pd.DataFrame) -> Array:
    """A mask of the entries that another statement has too, or that a later one corrects."""
    repeats, day = np.zeros(len(rows), dtype=bool), [*ACCOUNT, "day"]
    run = rows.groupby([*day, "file", "page"], sort=False).ngroup()
    is_shared = run.groupby([rows[name] for name in day]).transform("nunique") > 1
    amount, before, file, is_correction = (
        rows[name].to_numpy() for name in ("amount", "before", "file", "is_correction")
    )
    runs, placed = run.to_numpy(), np.abs(amount) * (rows["store"] != "").to_numpy()
    for of_day in rows[is_shared].groupby(day).groups.values():
        positions, kept = of_day.to_numpy(), list[_Run]()
        for own in np.split(positions, np.flatnonzero(np.diff(runs[positions])) + 1):
            balances = np.append(before[own], before[own[-1]] + amount[own[-1]]).round(DIGITS).tolist()
            about = file[own[0]], placed[own].sum().round(DIGITS), is_correction[own[0]]
            kept = _joined(kept, _Run(own, amount[own].tolist(), balances, *about))
        repeats[positions] = ~np.isin(positions, np.concatenate([each.rows for each in kept]))
    return repeats


def _joined(kept: list[_Run], later: _Run) -> list[_Run]:
    """Of two that are the same, the one counts that places more money, and else the later."""
    for each in () if later.is_correction else kept:
        if later.is_the_same_as(each) or (later.lies_in(each) and each.lies_in(later)):
            if each.placed > later.placed:
                return kept
        elif later.lies_in(each):
            return kept
    rest = [each for each in kept if not (each.lies_in(later) or each.is_corrected_by(later))]
    return [*(each.without(later) for each in rest), later]
