"""Bank statements beside each other: what overlaps counts once, and what belongs to no store is listed."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from econflow.deposits.ingesting.statement_overlaps import ACCOUNT, DIGITS, repeated_entries
from econflow.deposits.panel import NO_ENTRIES
from econflow.deposits.reading.dates import as_timestamps, day_text
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.statements.ledger import BROKEN, HEADER, NO_STORE
from econflow.errors import InputError

REVERSED_WITHIN = 35  # days


@dataclass(frozen=True)
class Statements:
    ledgers: list[Ledger]  # all, and the statements among them with the usual columns
    unassigned: pd.DataFrame
    gaps: list[str]


def settle_statements(ledgers: list[Ledger]) -> Statements:
    own = {file: each.rows for file, each in enumerate(ledgers) if each.doubts.header == HEADER}
    if not own:
        return Statements(ledgers, NO_ENTRIES, [])
    texts = dict.fromkeys(("store", "currency", "account", "reference", "why", "other_store"), str)
    rows = pd.concat([each.astype(texts).assign(file=file) for file, each in own.items()], ignore_index=True)
    rows = _with_broken_references_read(_with_one_name_an_account(rows))
    repeats = repeated_entries(rows)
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


def _with_one_name_an_account(rows: pd.DataFrame) -> pd.DataFrame:
    """MT940 may give a bank's code and a number for what others give as an IBAN. The first name stays."""
    names = rows.groupby("account")["day"].min().sort_values(kind="stable").index
    same: dict[str, str] = {}
    for name in names[names.str.contains("/")]:
        bank, _, number = map(re.escape, name.rpartition("/"))
        ibans = names[names.str.fullmatch(rf"{number}|[A-Z]{{2}}\d\d{bank}0*{number.lstrip('0')}")]
        same |= dict.fromkeys([name, *ibans], min([name, *ibans], key=names.get_loc))
    account = rows["account"].replace(same)
    return rows.assign(account=account, store=rows["store"].mask(rows["store"] == rows["account"], account))


def _with_broken_references_read(rows: pd.DataFrame) -> pd.DataFrame:
    """Of two readings, the one counts that names a store which other entries name beyond doubt."""
    is_sure = rows["other_store"] == ""
    known = set(rows.loc[is_sure, "store"])
    other = rows["other_store"].where(rows["other_store"].isin(known), "")
    store = rows["store"].where(rows["store"].isin(known), other)
    return rows.assign(store=store, why=rows["why"].where(is_sure | (store != ""), BROKEN))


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
    days = rows.groupby([*ACCOUNT, "day"])
    known = pd.DataFrame({"first": days["before"].first(), "moved": days["amount"].sum()}).reset_index()
    earlier = known.assign(last=known["first"] + known["moved"]).groupby(ACCOUNT)[["day", "last"]].shift()
    jump = (known["first"] - earlier["last"]).round(DIGITS)
    return [
        f"A statement of account {known['account'][row]} seems to be missing "
        f"between {day_text(int(earlier['day'][row]))} and {day_text(known['day'][row])}: "
        f"its balance jumps by {jump[row]:,.2f} {known['currency'][row]}."
        for row in known["day"][jump.abs() > 0].sort_values(kind="stable").index
    ]
