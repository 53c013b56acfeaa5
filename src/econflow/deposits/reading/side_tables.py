"""Read the small tables beside the ledger: stores, calendar, rates and decisions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from econflow.deposits.panel import STORE_ATTRIBUTES, Array
from econflow.deposits.reading.amounts import read_amounts
from econflow.deposits.reading.attributes import (
    NO_CURRENCY,
    NO_DATE,
    NO_STORE,
    fact_columns,
    read_facts,
    read_places,
)
from econflow.deposits.reading.columns import KNOWN_FACTS, find_columns, known_names, named, require, role_of
from econflow.deposits.reading.dates import NO_DAY, as_timestamps, read_dates
from econflow.deposits.reading.filler import filler_rows
from econflow.deposits.reading.formats import Data, read_tables, readables
from econflow.deposits.reading.names import clean_id, currency_code, read_labels, read_switches
from econflow.deposits.reading.problems import Check, problems_in, refuse
from econflow.deposits.reading.questions import AmbiguousFormatError
from econflow.deposits.reading.rules import FileSettings
from econflow.deposits.reading.table import Table
from econflow.deposits.settings import ReadSettings
from econflow.errors import InputError
from econflow.files import refuse_newer

DECISIONS_VERSION = 2  # which added `new level`

_DEFAULTS = ReadSettings()
_EVENTS = {
    **dict.fromkeys(["closed", "closure", "geschlossen", "schließung", "schliessung"], "closed"),
    **dict.fromkeys(["promo", "promotion", "aktion"], "promo"),
}
_DECISIONS = {
    **dict.fromkeys(["explained", "erklärt", "erklaert", "geklärt"], "explained"),
    **dict.fromkeys(["confirmed", "bestätigt", "bestaetigt"], "confirmed"),
    **dict.fromkeys(["new level", "new_level", "new-level", "newlevel", "neues niveau"], "new level"),
    **dict.fromkeys(["open", "offen", ""], "open"),
}


def read_stores(data: Data, settings: ReadSettings) -> pd.DataFrame:
    """Indexed by store, with those of the STORE_ATTRIBUTES that the table has."""
    parts = []
    for table, found in _tables(
        data, ["store", *STORE_ATTRIBUTES, "currency_before", "currency_since"], settings
    ):
        require(table, found, "store")
        places, checks = read_places(table, found)
        columns = {"store": read_labels(table, found["store"], clean_id), **places}
        checks.append((columns["store"].isna(), found["store"], NO_STORE))
        for role in found.keys() & {"currency", "currency_before"}:
            columns[role] = read_labels(table, found[role], currency_code)
            checks.append((columns[role].isna(), found[role], NO_CURRENCY))
        if found.keys() & {"currency_before", "currency_since"}:
            require(table, found, "currency", "currency_before", "currency_since")
        for role in ("opened", "closed", "currency_since"):
            if role in found:
                columns[role] = _optional_dates(table, found[role], settings, checks)
        rows, filled = pd.DataFrame(columns), table.filled_cells(np.arange(len(table)))
        filler = (filled == 0) | rows["store"].astype(str).str.fullmatch(r"\W+").to_numpy(bool)
        checks.append(
            (
                (rows["store"].duplicated() & ~rows.duplicated()).to_numpy() & columns["store"].notna(),
                found["store"],
                "the store is listed twice, differently",
            )
        )
        parts.append(_records(table, rows, checks, filler))
    return pd.concat(parts).drop_duplicates("store", keep="last").set_index("store")


def read_calendar(data: Data, settings: ReadSettings) -> pd.DataFrame:
    """date, until, store, country and region (blank for all), closed, and 'fact NAME' for each fact."""
    parts = []
    roles = ["store", "date", "until", "country", "region", "closed", "open", "event", *KNOWN_FACTS]
    for table, found in _tables(data, roles, settings):
        require(table, found, "date")
        places, checks = read_places(table, found)
        facts, fact_checks = read_facts(table, fact_columns(table, found, settings), settings.decimal)
        checks += fact_checks
        closed = np.zeros(len(table), dtype=bool)
        for role, shut in (("closed", 1), ("open", 0)):
            if role in found:
                switch = read_switches(table, found[role])
                closed |= (switch == shut) & table.is_filled(found[role])
                checks.append((np.isnan(switch), found[role], "write yes or no"))
        if not (facts or found.keys() & {"closed", "open"}):
            if "event" not in found:
                raise InputError(
                    f"{table.name} does not say what is planned. Add a column 'closed' or 'promo', "
                    "or name one with --fact."
                )
            event = read_labels(table, found["event"], lambda text: _EVENTS.get(text.strip().casefold()))
            checks.append((event.isna(), found["event"], "write closed or promo"))
            closed = np.asarray(event == "closed")
            if "promo" in event.categories:
                facts = {"promo": np.where(event == "promo", 1, np.nan)}
        if "store" in found:
            places["store"] = read_labels(table, found["store"], lambda text: clean_id(text) or "")
        columns = {**places, "closed": closed, **{f"fact {name}": values for name, values in facts.items()}}
        parts.append(_dated_records(table, found, columns, checks, settings))
    calendar = pd.concat(parts, ignore_index=True)
    return calendar.assign(
        **{
            name: calendar[name].fillna("") if name in calendar else ""
            for name in ("store", "country", "region")
        }
    )


def read_rates(data: Data, settings: ReadSettings = _DEFAULTS) -> pd.DataFrame:
    """Days by currencies: the units that one euro buys. The file is long, or has a column a currency."""
    parts = []
    for table, found in _tables(data, ["date", "currency", "rate"], settings):
        require(table, found, "date")
        if "currency" in found or "rate" in found:
            require(table, found, "currency", "rate")
            currency = read_labels(table, found["currency"], lambda text: currency_code(text) or None)
            checks: list[Check] = [(currency.isna(), found["currency"], NO_CURRENCY)]
            columns = {"currency": currency, "rate": _rates(table, found["rate"], checks)}
            rows = _dated_records(table, found, columns, checks, settings)
            parts.append(rows.pivot_table("rate", "date", "currency", aggfunc="last"))
        else:
            checks = []
            names = {
                index: name.strip().upper()
                for index, name in enumerate(table.header)
                if index != found["date"]
            }
            columns = {
                name: _rates(table, index, checks) for index, name in names.items() if currency_code(name)
            }
            if not columns:
                require(table, found, "currency")
            parts.append(
                _dated_records(table, found, columns, checks, settings)
                .drop(columns="until")
                .set_index("date")
            )
    return joined_rates(*parts)


def joined_rates(*tables: pd.DataFrame | None) -> pd.DataFrame | None:
    """A later table overrides an earlier one."""
    given = [table for table in tables if table is not None]
    return pd.concat(given).groupby(level=0).last() if given else None


def read_decisions(data: Data, settings: ReadSettings = _DEFAULTS) -> pd.DataFrame:
    """store, date, until, decision (explained, confirmed, new level or open) and note."""
    parts = []
    for table, found in _tables(data, ["store", "date", "until", "decision", "note", "version"], settings):
        if "version" in found:
            versions = np.nan_to_num(read_amounts(table, found["version"], ".").values)
            refuse_newer(table.name, int(versions.max(initial=0)), DECISIONS_VERSION)
        require(table, found, "store", "date", "decision")
        store = read_labels(table, found["store"], clean_id)
        decision = read_labels(
            table, found["decision"], lambda text: _DECISIONS.get(" ".join(text.casefold().split()))
        )
        note = pc.utf8_trim_whitespace(table.text(found["note"])).to_pylist() if "note" in found else ""
        checks: list[Check] = [
            (store.isna(), found["store"], NO_STORE),
            (decision.isna(), found["decision"], "write explained, confirmed, new level or open"),
        ]
        parts.append(
            _dated_records(
                table, found, {"store": store, "decision": decision, "note": note}, checks, settings
            )
        )
    return pd.concat(parts, ignore_index=True)


def is_export(file: Path, settings: ReadSettings) -> bool:
    """Whether a file that is named like the table of stores holds deposits."""
    roles = {role_of(name)[0] for table, _ in _tables(file, [], settings) for name in table.header}
    return {"date", "amount"} <= roles


def _tables(data: Data, roles: list[str], settings: ReadSettings) -> Iterator[tuple[Table, dict[str, int]]]:
    """The ledger's column options also hold here, where the table has such a column."""
    is_known, chosen = (
        known_names(settings.store_column, settings.date_column, *settings.facts),
        {"store": settings.store_column, "date": settings.date_column},
    )
    for source in readables(data):
        tables = [each for each in read_tables(source, is_known, FileSettings()) if not each.is_hidden]
        if not tables:
            raise InputError(f"{source.name} is empty. Give it a header row, or remove it.")
        # In a workbook, such as a check's own, the first sheet with the most known names.
        table = max(tables, key=lambda each: sum(role_of(name)[0] in roles for name in each.header))
        own = {
            role: columns[0]
            for role, name in chosen.items()
            if name and role in roles and (columns := named(table, name))
        }
        yield table, find_columns(table, [role for role in roles if role not in own]) | own


def _days(table: Table, column: int, settings: ReadSettings) -> Array:
    try:
        return read_dates(table, column, settings.date_order).days
    except AmbiguousFormatError as error:
        raise InputError(f"{table.name}: {error}") from None


def _optional_dates(
    table: Table, column: int, settings: ReadSettings, checks: list[Check]
) -> pd.DatetimeIndex:
    days = _days(table, column, settings)
    checks.append(((days == NO_DAY) & table.is_filled(column), column, NO_DATE))
    return as_timestamps(days)


def _rates(table: Table, column: int, checks: list[Check]) -> Array:
    try:
        rates = read_amounts(table, column, None)
    except AmbiguousFormatError:  # nobody groups the thousands of a rate
        rates = read_amounts(
            table, column, "," if pc.any(pc.match_substring(table.text(column), ",")).as_py() else "."
        )
    absent = rates.blank | pc.equal(table.text(column), "N/A").to_numpy()
    checks.append((~(rates.values > 0) & ~absent, column, "a rate must be a number above zero"))
    return rates.values


def _dated_records(
    table: Table,
    found: dict[str, int],
    columns: dict[str, object],
    checks: list[Check],
    settings: ReadSettings,
) -> pd.DataFrame:
    days = _days(table, found["date"], settings)
    checks.append((days == NO_DAY, found["date"], NO_DATE))
    rows = pd.DataFrame({"date": as_timestamps(days), "until": as_timestamps(days), **columns})
    if "until" in found:
        rows["until"] = pd.Series(_optional_dates(table, found["until"], settings, checks)).fillna(
            rows["date"]
        )
        checks.append(
            ((rows["until"] < rows["date"]).to_numpy(), found["until"], "the end lies before the start")
        )
    return _records(table, rows, checks, filler_rows(table, days == NO_DAY))


def _records(table: Table, rows: pd.DataFrame, checks: list[Check], filler: Array) -> pd.DataFrame:
    refuse(problems_in(table, checks, ~filler))
    return rows[~filler].astype(dict.fromkeys(rows.select_dtypes("category"), str))
