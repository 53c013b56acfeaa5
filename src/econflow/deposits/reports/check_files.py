"""A check as tables and as a workbook."""

import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.checking.cases import FLAGS
from econflow.deposits.checking.journal import Batch, payment_table
from econflow.deposits.checking.listing import NEW
from econflow.deposits.checking.result import Check
from econflow.deposits.checking.statuses import STATUSES
from econflow.deposits.reading.side_tables import DECISIONS_VERSION
from econflow.deposits.reports.tables import DECIMALS, csv_text, rounded, write_csv
from econflow.files import write_text

TABLES = CHECKS, CASES, SHORTFALLS, PAYMENTS = "checks.csv", "cases.csv", "shortfalls.csv", "payments.csv"
IF_ANY = "matching.csv", "in_transit.csv", "unassigned.csv"  # each is named like its table of the check
BATCHES = "payments"  # the folder in which a command keeps each batch
REPORTS = PAGE, WORKBOOK = "report.html", "checks.xlsx"
SHEET_ROWS = 1_000_000
_WIDTHS = {"store": 16, "reason": 70, "note": 30, "source": 30, "covers": 24, "reference": 50, "why": 50}


def write_check(check: Check, folder: Path, report: bool = True, title: str = "") -> None:
    write_csv(check.rows, folder / CHECKS)
    write_csv(check.cases.assign(format_version=DECISIONS_VERSION), folder / CASES)
    write_csv(check.shortfalls, folder / SHORTFALLS)
    write_csv(check.payments, folder / PAYMENTS)
    for name, table in _tables_if_any(check).items():
        write_csv(table, folder / name)
    if report:
        from econflow.deposits.reports.check_page import check_page

        write_text(folder / PAGE, check_page(check, title))
        write_workbook(check, folder / WORKBOOK)


def _tables_if_any(check: Check) -> dict[str, pd.DataFrame]:
    return {name: table for name in IF_ANY if len(table := getattr(check, Path(name).stem))}


def keep_batches(check: Check, folder: Path) -> None:
    """The next check replaces payments.csv, perhaps before anyone has paid it."""
    for batch in check.batches:
        write_text(folder / BATCHES / batch_name(batch), csv_text(payment_table([batch])))


def batch_name(batch: Batch) -> str:
    return f"payments-{batch.number:05d}.csv"


def check_summary(check: Check) -> dict[str, Any]:
    rows, flags = check.rows, check.flags
    return {
        "first_day": str(rows["date"].iloc[0].date()),
        "last_day": str(rows["date"].iloc[-1].date()),
        "status": {status: int((rows["status"] == status).sum()) for status in STATUSES},
        "flags": {kind: int((flags["flag"] == kind).sum()) for kind in FLAGS},
        "at_stake": round(float(flags["at_stake"].sum()), 2),
        "open_cases": len(check.cases),
        "new_cases": int((check.cases["state"] == NEW).sum()),
        "open_money": round(float(check.cases["at_stake"].sum()), 2),
        "in_transit": round(float(check.in_transit["in_transit"].sum()), 2),
        "unassigned": len(check.unassigned),
        "batches": [batch.number for batch in check.batches],
        **{
            name: check.payments.groupby("currency")[name].sum().round(3).to_dict()
            for name in ("release", "hold")
        },
        "watching_since": str(check.watching_since.date()),
        "currency": check.panel.currency,
        "calibrated_through": str(check.checker.calibrated_through.date()),
    }


def write_workbook(check: Check, path: Path) -> None:
    """Every cell is written with its type, so that no store's name can become a formula or a link."""
    import xlsxwriter

    last_day = check.rows[check.rows["date"] == check.panel.days[-1]]
    sheets = {
        "Cases": check.cases,
        "Flags": check.flags,
        "Last day": last_day,
        "Shortfalls": check.shortfalls,
        "Payments": check.payments,
    }
    sheets |= {"Customers": customers} if len(customers := check.customers) else {}
    sheets |= {
        Path(name).stem.replace("_", " ").capitalize(): table for name, table in _tables_if_any(check).items()
    }
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same bytes each time
        bold, date, money = map(
            book.add_format, ({"bold": True}, {"num_format": "yyyy-mm-dd"}, {"num_format": "#,##0.00"})
        )
        for title, table in sheets.items():
            sheet, table = book.add_worksheet(title), rounded(table.head(SHEET_ROWS))
            for column, (name, values) in enumerate(table.items()):
                sheet.write_string(0, column, name, bold)
                sheet.set_column(column, column, _WIDTHS.get(name, max(13, len(name) + 3)))
                write, style = {
                    "M": (sheet.write_datetime, date),
                    "f": (sheet.write_number, None if name in DECIMALS else money),
                    "i": (sheet.write_number, None),
                }.get(values.dtype.kind, (sheet.write_string, None))
                filled = (values.notna() & (values != "")).to_numpy()
                for row, value in zip(np.flatnonzero(filled).tolist(), values[filled], strict=True):
                    write(row + 1, column, value, style)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
