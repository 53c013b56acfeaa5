"""Give a table the meaning of a ledger: one row a deposit."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from econflow.deposits.panel import Array
from econflow.deposits.reading.amounts import BOTH, Amounts
from econflow.deposits.reading.attributes import NO_DATE, NO_STORE, fact_columns, read_facts, read_places
from econflow.deposits.reading.dates import NO_DAY, Dates, is_date, read_dates
from econflow.deposits.reading.days import business_days, minutes_of
from econflow.deposits.reading.filler import rows_without_money
from econflow.deposits.reading.ids import CONFLICT, read_ids
from econflow.deposits.reading.layout import Layout, find_layout
from econflow.deposits.reading.meanings import Meanings, read_meanings
from econflow.deposits.reading.money import (
    amount_checks,
    find_currency_column,
    going_out,
    read_currencies,
    read_money,
)
from econflow.deposits.reading.names import clean_id, read_labels
from econflow.deposits.reading.problems import Check, Problem, problems_in
from econflow.deposits.reading.proofs import Entries
from econflow.deposits.reading.quarantine import unknown_cells
from econflow.deposits.reading.questions import AmbiguousFormatError, Doubts
from econflow.deposits.reading.rules import FileSettings
from econflow.deposits.reading.sources import Origin
from econflow.deposits.reading.table import Table
from econflow.deposits.reading.texts import Texts, has_words
from econflow.deposits.reading.titles import check_titles
from econflow.deposits.reading.totals import find_totals
from econflow.errors import InputError

ONE_SHOP = "shop"  # the store of a ledger that names none
_STOPGAPS = {"decimal": BOTH, "date_order": "dmy", "year": 2000}
Result = TypeVar("Result")


def _no_rows() -> pd.DataFrame:
    nothing = pd.Categorical([], pd.Index([], dtype=str))
    return pd.DataFrame(
        {"store": nothing, "day": np.zeros(0, np.int32), "amount": np.zeros(0), "currency": nothing}
    )


@dataclass(frozen=True)
class Ledger:
    """The usable rows of one file or sheet.

    `rows` has store, day (since 1970), amount and currency, and perhaps id, minute, country, region, customer
    and the facts. An amount of NaN marks a store-day that a bad row makes unknown.
    """

    doubts: Doubts
    settings: FileSettings
    rows: pd.DataFrame = field(default_factory=_no_rows)
    columns: dict[str, str] = field(default_factory=dict)  # role: the column that was taken for it
    unused_columns: tuple[str, ...] = ()
    skipped: dict[str, int] = field(default_factory=dict)  # rows, by the reason
    bad: int = 0
    bad_money: float = 0.0  # as far as it can be read
    problems: list[Problem] = field(default_factory=list)
    formats: dict[str, str | None] = field(default_factory=dict)  # the settings that the file itself settles
    remark: str = ""  # why it has no rows
    constants: frozenset[tuple[str, str]] = frozenset()  # the unused columns with one value, such as a till's
    table: Table | None = None  # kept while it has questions, which the other files may answer

    @classmethod
    def empty(cls, origin: Origin, settings: FileSettings, remark: str = "") -> Self:
        return cls(Doubts(origin, []), settings, remark=remark)

    @property
    def origin(self) -> Origin:
        return self.doubts.origin

    @property
    def name(self) -> str:
        return self.origin.name

    @cached_property
    def stores(self) -> list[str]:
        """Those that have a row."""
        stores = self.rows["store"].array
        return stores.categories[np.bincount(stores.codes, minlength=len(stores.categories)) > 0].tolist()


def read_ledger(table: Table, settings: FileSettings) -> Ledger:
    doubts = Doubts(table.origin, table.header)
    layout = find_layout(table, settings, doubts)
    table, found = layout.table, layout.found
    if not len(table):
        if doubts.questions and any(map(str.isdigit, "".join(table.header))):
            raise InputError(f"{table.name} is no table with a header and rows. Save it as CSV.")
        return Ledger(Doubts(table.origin, table.header), settings, remark="has a header but no deposits")
    stores, dates, amounts = _read_columns(layout, settings, doubts)
    if dates is None or amounts is None:
        return Ledger(doubts, settings)
    minutes = minutes_of(layout, dates)
    days, day_checks = business_days(layout, dates, minutes, settings.day_ends)
    find_currency_column(layout, settings, doubts)
    currencies, currency_checks = read_currencies(layout, amounts, settings)
    places, place_checks = read_places(table, found)
    named_facts = fact_columns(table, found, settings)
    facts, fact_checks = read_facts(table, named_facts, settings.decimal or amounts.decimal or BOTH)
    values, skipped, meanings = _money_of_rows(
        layout, stores, dates.days, amounts, currencies, settings, doubts
    )
    records = ~np.any(list(skipped.values()), axis=0)

    columns: dict[str, Any] = {"store": stores, "day": days, "amount": values, "currency": currencies}
    checks: list[Check] = [
        (stores.isna(), found.get("store"), NO_STORE),
        (dates.days == NO_DAY, found["date"], NO_DATE),
        *amount_checks(layout, amounts, settings, doubts),
        *meanings.checks,
        *day_checks,
        *currency_checks,
        *place_checks,
        *fact_checks,
    ]
    if minutes is not None:
        columns["minute"] = minutes
    if "id" in found and (ids := read_ids(layout, pd.DataFrame(columns), records, settings, doubts)):
        columns["id"], skipped["repeats of an id"], records = (
            ids.hashes,
            ids.is_repeat,
            records & ~ids.is_repeat,
        )
        checks.append((ids.conflicts, found["id"], CONFLICT))
    problems, bad = problems_in(table, checks, records), np.zeros(len(table), dtype=bool)
    for problem in problems:
        bad[problem.rows] = True
    rows = pd.DataFrame(columns | places | {f"fact {name}": fact for name, fact in facts.items()}, copy=False)
    usable = rows if (records & ~bad).all() else rows[records & ~bad]
    if problems and settings.quarantine:
        usable = pd.concat([usable, unknown_cells(usable, rows[bad])], ignore_index=True)
    if table.titles and settings.titles == "check" and not (problems or doubts.questions or settings.where):
        check_titles(table, values[records], doubts)
    taken = {
        role: table.header[index].strip()
        for role, index in (found | named_facts).items()
        if role != "id" or "id" in rows
    } | meanings.columns
    return Ledger(
        doubts,
        settings,
        usable,
        taken,
        tuple(name.strip() for name in table.header if name.strip() and name.strip() not in taken.values()),
        {reason: int(mask.sum()) for reason, mask in skipped.items() if mask.any()},
        int(bad.sum()),
        float(np.nansum(np.abs(values[bad]))),
        problems,
        {"decimal": amounts.decimal, "date_order": dates.order},
        "" if records.any() else "has a header but no deposits",
        frozenset(
            (table.header[index], cells[0])
            for index in layout.unused
            if len(set(cells := table.sample(index))) == 1 and not is_date(cells[0])
        ),
    )


def _read_columns(
    layout: Layout, settings: FileSettings, doubts: Doubts
) -> tuple[pd.Categorical, Dates | None, Amounts | None]:
    table, found = layout.table, layout.found

    def settled(read: Callable[[FileSettings], Result], own: FileSettings = settings) -> Result:
        try:
            return read(own)
        except AmbiguousFormatError as error:
            (doubts.of_file if error.setting == "year" else doubts.of_kind)(
                error.cause, error.setting, error.choices
            )
            return settled(read, own.model_copy(update={error.setting: _STOPGAPS[error.setting]}))

    def dates(own: FileSettings) -> Dates | None:
        return (
            read_dates(table, found["date"], own.date_order, own.year, own.time_zone)
            if "date" in found
            else None
        )

    def amounts(own: FileSettings) -> Amounts | None:
        return (
            read_money(layout, own.decimal, own.usual_decimal)
            if found.keys() & {"amount", "credit"}
            else None
        )

    with ThreadPoolExecutor(1) as pool:
        money = pool.submit(settled, amounts)
        days = settled(dates)
        if "store" in found:
            return read_labels(table, found["store"], clean_id), days, money.result()
        names = pd.Index([_only_store(table.origin, settings.store)], dtype=str)
        return pd.Categorical.from_codes(np.zeros(len(table), np.int8), names), days, money.result()


def _only_store(origin: Origin, name: str | None) -> str:
    *folders, file = origin.name.removesuffix(f", sheet {origin.sheet}").replace("\\", "/").split("/")
    parts = {
        "{file}": file.removesuffix(".gz").rpartition(".")[0] or file,
        "{sheet}": origin.sheet,
        "{folder}": "".join(folders[-1:]),
    }
    for placeholder, value in parts.items():
        name = name and name.replace(placeholder, value)
    return name or ONE_SHOP


def _money_of_rows(
    layout: Layout,
    stores: pd.Categorical,
    days: Array,
    amounts: Amounts,
    currencies: pd.Categorical,
    settings: FileSettings,
    doubts: Doubts,
) -> tuple[Array, dict[str, Array], Meanings]:
    """The signed amounts; masks of the rows that are no deposits, by the reason; and their meanings."""
    table, found, values = layout.table, layout.found, amounts.values
    beside = [*layout.unused, *(found[role] for role in ("region", "customer") if role in found)]
    texts = [Texts.of(table, index) for index in beside if has_words(table, index)]
    no_store, undated = stores.isna(), days == NO_DAY
    is_placed = ~no_store & ~undated
    meanings = read_meanings(
        table, texts, np.where(is_placed, values, np.nan) if texts else values, stores.codes, settings, doubts
    )
    if meanings.goes_out.any():
        values = values.copy()
        values[meanings.goes_out] = going_out(values[meanings.goes_out])
    filler = rows_without_money(table, stores, days, amounts)
    codes = stores.codes if not no_store.any() else np.where(no_store, len(stores.categories), stores.codes)
    name = table.header[found["store"]].strip() if "store" in found else ""
    labels = [Texts(name, codes, pa.array([*stores.categories, ""], pa.string())), *texts]
    labels += [Texts.of(table, found[role]) for role in ("date", "id") if role in found and undated.any()]
    counted = np.where(meanings.is_skipped, 0, values) if meanings.is_skipped.any() else values
    entries = Entries(table, codes, days, currencies.codes, amounts.values, counted, layout.unused)
    is_open = ~(meanings.is_skipped & is_placed) & ~filler
    totals = find_totals(entries, labels, is_open, no_store, meanings.answered, doubts)
    left_out = meanings.is_skipped & ~totals & ~filler
    return (
        values,
        {"totals and balances": totals, "left out by status or rule": left_out, "": filler},
        meanings,
    )
