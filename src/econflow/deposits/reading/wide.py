"""Reshape a table with a column for each store, or for each day, into one row a store-day."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from econflow.deposits.reading.amounts import AmbiguousFormatError
from econflow.deposits.reading.dates import NO_DAY, read_dates
from econflow.deposits.reading.table import Table, refuse_long

_CALENDAR_COLUMNS = {
    "weekday",
    "wochentag",
    "week",
    "woche",
    "kw",
    "month",
    "monat",
    "year",
    "jahr",
    "tag",
    "day",
}


def lengthened(table: Table, found: dict[str, int]) -> tuple[Table, dict[str, int]] | None:
    """The long table and its columns' roles, or None if the table is not wide."""
    # Beside columns for the stores, "Total" is their sum and not the amount.
    found = {role: i for role, i in found.items() if not (role == "amount" and is_total(table.header[i]))}
    if "amount" in found or ("store" in found) == ("date" in found):
        return None
    others = [i for i, name in enumerate(table.header) if i not in found.values() and name.strip()]
    if "date" in found:
        new_role = "store"
        spread = [i for i in others if table.header[i].strip().casefold() not in _CALENDAR_COLUMNS]
        dates = [text for text in table.text(found["date"]).to_pylist()[:1000] if any(map(str.isdigit, text))]
        if len(set(dates)) < len(dates) or not all(_holds_numbers(table, i) for i in spread):
            return None
    else:
        new_role = "date"
        spread = [i for i in others if _is_date(table.header[i])]
    if len(spread) < 2:
        return None

    refuse_long(table.name, len(spread) * len(table))
    typed = all(table.columns[i].type not in (pa.string(), pa.large_string()) for i in spread)
    parts = [table.columns[i].cast(pa.float64()) if typed else table.text(i) for i in spread]
    amounts = pa.concat_arrays([chunk for part in parts for chunk in part.chunks])
    filled = (
        pc.invert(amounts.is_null(nan_is_null=True))
        if typed
        else pc.not_equal(pc.utf8_trim_whitespace(amounts), "")
    )
    kept = np.flatnonzero(filled.to_numpy(zero_copy_only=False))
    column, row = np.divmod(kept, len(table))
    long = Table(
        table.name,
        [new_role, "amount", *(table.header[i] for i in found.values())],
        [
            pa.chunked_array([[table.header[i] for i in spread]]).take(column),
            pa.chunked_array([amounts.take(kept)]),
            *(table.columns[i].take(row) for i in found.values()),
        ],
        table.first_line,
        {int(i): table.malformed[row[i]] for i in np.flatnonzero(np.isin(row, list(table.malformed)))},
        {1: np.concatenate([table.numbers[i] for i in spread])[kept]} if table.numbers else {},
        origin=row,
    )
    return long, {role: i for i, role in enumerate([new_role, "amount", *found])}


def is_total(text: str) -> bool:
    words = text.casefold().replace(":", " ").split()
    totals = (
        "total",
        "totals",
        "subtotal",
        "sum",
        "summe",
        "gesamt",
        "gesamtsumme",
        "zwischensumme",
        "tagessumme",
    )
    return any(word in (*totals, "insgesamt", "ergebnis", "gesamtergebnis") for word in words)


def _holds_numbers(table: Table, column: int) -> bool:
    cells = [text for text in table.text(column)[:200].to_pylist() if text.strip()]
    return not cells or any(map(str.isdigit, "".join(cells)))


def _is_date(text: str) -> bool:
    try:
        return (
            not text.isdigit()
            and read_dates(Table("", [""], [pa.chunked_array([[text]])]), 0, None).days[0] != NO_DAY
        )
    except AmbiguousFormatError:
        return True
