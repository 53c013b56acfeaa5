"""The flags that release 0.1.0 published, which kept no book, as the first book's cases."""

from pathlib import Path

import pandas as pd

from econflow.deposits.checking.cases import (
    ABSENT,
    REPEATED,
    SHARED,
    TOO_HIGH,
    TOTAL,
    UNEXPECTED,
    Case,
    Entry,
)
from econflow.deposits.checking.day import day_number
from econflow.deposits.checking.statuses import FLAGGED
from econflow.deposits.reading.names import clean_id


def published_cases(checks: list[Path]) -> list[Case]:
    """From each day's checks.csv, oldest first."""
    cases: dict[tuple[str, str], Case] = {}
    for path in checks:
        rows = pd.read_csv(path, converters={"store": clean_id, "currency": str}).fillna({"rate": 1})
        for row in rows[rows["status"] == FLAGGED].itertuples():
            day, since = day_number(row.date), day_number(row.case_since)
            is_excess = row.flag in (REPEATED, UNEXPECTED, TOO_HIGH) or (
                row.flag == SHARED and row.actual > row.expected
            )
            kind = "" if row.flag != SHARED else TOTAL if row.actual else ABSENT
            new = Case(row.store, row.flag, day, row.currency, [], row.reason, since, kind, stopped=day)
            money = row.at_stake * row.rate * (-1 if is_excess else 1)
            deposited = row.actual * row.rate
            entry = Entry(day, day, money, None if row.flag == SHARED else deposited, deposited + money)
            cases.setdefault((row.store, row.case_since), new).entries.append(entry)
    return list(cases.values())
