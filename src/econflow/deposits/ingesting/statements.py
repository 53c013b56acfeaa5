"""Bank statements beside each other: what overlaps counts once, and what belongs to no store is listed."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from econflow.deposits.panel import NO_ENTRIES, Array
from econflow.deposits.reading.dates import as_timestamps, day_text
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.statements.ledger import HEADER, NO_STORE
from econflow.errors import InputError

REVERSED_WITHIN = 35  # days
DIGITS = 4  # to which two balances are the same
_ACCOUNT = ["account", "currency"]


@dataclass(frozen=True)
class Statements:
    ledgers: list[Ledger]  # all, and the statements among them with the usual columns
    unassigned: pd.DataFrame
    gaps: list[str]


@dataclass(frozen=True)
class _Run:
    """The entries of one account and day on one page, with the balance before each and after the last."""

    rows: Array
    amounts: Counter[float]
    balances: list[float]

    def lies_in(self, other: "_Run") -> bool:
        is_on_its_way = self.balances[0] in other.balances[:-1] or self.balances[-1] == other.balances[-1]
        is_unknown = np.isnan(self.balances[0] + other.balances[0])
        return self.amounts <= other.amounts and bool(is_on_its_way or is_unknown)

    def is_corrected_by(self, later: "_Run") -> bool:
        """Two that start from one balance are one day twice, unless the first has returned to it."""
        start = self.balances[0]
        return bool(np.isnan(start + later.balances[0])) or later.balances[0] == start != self.balances[-1]


def settle_statements(ledgers: list[Ledger]) -> Statements:
    own = {file: each.rows for file, each in enumerate(ledgers) if each.doubts.header == HEADER}
    if not own:
        return Statements(ledgers, NO_ENTRIES, [])
    texts = dict.fromkeys(("store", "currency", "account", "reference", "why"), str)
    rows = pd.concat([each.astype(texts).assign(file=file) for file, each in own.items()], ignore_index=True)
    repeats = _repeats(rows)
    counts = rows.loc[repeats, "file"].value_counts()
    rows = _with_reversals_placed(rows[~repeats])
    is_placed, settled = rows["store"] != "", list(ledgers)
    if len(rows) and not is_placed.any() and len(own) == len(ledgers):
        raise InputError(
            "No entry of the statements belongs to a store. The first has the account "
            f"{rows['account'].iloc[0]} and the reference '{rows['reference'].iloc[0]}'. "
            "Correct `accounts`, `references` or `store_pattern` in reading.yaml."
        )
    placed = rows.loc[is_placed, ["store", "day", "amount", "currency", "file"]]
    of_file, unplaced = dict(list(placed.groupby("file"))), rows.loc[~is_placed, "file"].value_counts()
    for file in own:
        left_out = {"in another statement too": counts.get(file, 0), "of no store": unplaced.get(file, 0)}
        kept = of_file.get(file, placed[:0]).drop(columns="file").reset_index(drop=True)
        settled[file] = replace(
            ledgers[file],
            rows=kept.astype({"store": "category", "currency": "category"}),
            skipped=ledgers[file].skipped | {why: int(count) for why, count in left_out.items() if count},
        )
    loose = rows[~is_placed]
    unassigned = loose.assign(
        date=as_timestamps(loose["day"].to_numpy()), file=[ledgers[each].name for each in loose["file"]]
    )
    unassigned = (
        unassigned[NO_ENTRIES.columns]
        .astype(NO_ENTRIES.dtypes)
        .sort_values("date", kind="stable", ignore_index=True)
    )
    return Statements(settled, unassigned, _gaps(rows))


def _repeats(rows: pd.DataFrame) -> Array:
    """A mask of the entries that another statement has too, or that a later one corrects."""
    repeats, day = np.zeros(len(rows), dtype=bool), [*_ACCOUNT, "day"]
    run = rows.groupby([*day, "file", "page"], sort=False).ngroup()
    is_shared = run.groupby([rows[name] for name in day]).transform("nunique") > 1
    amount, before, runs = rows["amount"].to_numpy(), rows["before"].to_numpy(), run.to_numpy()
    for of_day in rows[is_shared].groupby(day).groups.values():
        positions, kept = of_day.to_numpy(), list[_Run]()
        for own in np.split(positions, np.flatnonzero(np.diff(runs[positions])) + 1):
            balances = np.append(before[own], before[own[-1]] + amount[own[-1]]).round(DIGITS).tolist()
            later = _Run(own, Counter(amount[own].tolist()), balances)
            if not any(map(later.lies_in, kept)):
                kept = [each for each in kept if not (each.lies_in(later) or each.is_corrected_by(later))] + [
                    later
                ]
        repeats[positions] = True
        repeats[np.concatenate([each.rows for each in kept])] = False
    return repeats


def _with_reversals_placed(rows: pd.DataFrame) -> pd.DataFrame:
    """A reversal that names no store belongs to the one store that has just had that amount."""
    for row in rows[rows["is_reversal"] & (rows["why"] == NO_STORE)].itertuples():
        same = rows[rows["amount"] == -row.amount]
        same = same[(same["account"] == row.account) & (row.day - same["day"]).between(0, REVERSED_WITHIN)]
        if same["store"].nunique() == 1:
            rows.loc[row.Index, "store"] = same["store"].iloc[0]
    return rows


def _gaps(rows: pd.DataFrame) -> list[str]:
    """Where an account's balance does not go on from one day with entries to the next."""
    days = rows.groupby([*_ACCOUNT, "day"])
    known = pd.DataFrame({"first": days["before"].first(), "moved": days["amount"].sum()}).reset_index()
    earlier = known.assign(last=known["first"] + known["moved"]).groupby(_ACCOUNT)[["day", "last"]].shift()
    jump = (known["first"] - earlier["last"]).round(DIGITS)
    return [
        f"A statement of account {known['account'][row]} seems to be missing "
        f"between {day_text(int(earlier['day'][row]))} and {day_text(known['day'][row])}: "
        f"its balance jumps by {jump[row]:,.2f} {known['currency'][row]}."
        for row in known["day"][jump.abs() > 0].sort_values(kind="stable").index
    ]
