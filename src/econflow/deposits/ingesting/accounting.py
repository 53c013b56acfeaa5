"""Account for every row that was read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.ingesting.absences import LONGEST_DAILY_GAP, days_between_deposits, lost_days
from econflow.deposits.ingesting.merging import Merged
from econflow.deposits.panel import Array, Panel
from econflow.deposits.public_holidays import region_code
from econflow.deposits.reading.dates import day_text
from econflow.deposits.reading.ledger import Ledger

LISTED, CORRECTIONS_LISTED = 10, 5
NO_CURRENCY = "no currency"


@dataclass(frozen=True)
class FileAccount:
    """read = used + replaced + skipped + quarantined."""

    name: str
    columns: dict[str, str]
    unused_columns: list[str]
    read: int
    used: int
    replaced: int
    skipped: int
    skipped_as: dict[str, int]  # of those, the rows with an amount, by the reason
    quarantined: int
    totals: dict[str, float]  # of the rows used, by currency
    first_day: str
    last_day: str
    new_stores: list[str]
    remark: str  # why it has no rows


@dataclass(frozen=True)
class Summary:
    files: list[FileAccount]
    stores: int
    first_day: str
    last_day: str
    totals: dict[str, float]  # of the panel, by currency
    overlapping_store_days: int
    corrections: list[dict[str, Any]]
    lost_days: list[str]
    unknown_regions: list[str]
    quarantined_shares: tuple[float, float]  # of the rows that are bad, and of the readable money
    has_countries: bool
    days_between_deposits: int  # of a typical store
    unplaced_plans: list[str] = field(default_factory=list)  # why entries of the calendar were left out
    missing_statements: list[str] = field(default_factory=list)
    unassigned: list[dict[str, Any]] = field(default_factory=list)  # a bank's entries of no store
    takings: str = ""  # what the tills' files hold

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        lines = self.column_choices()
        for file in (each for each in self.files if not each.remark):
            counts = (
                f"{file.read:,} rows read, {file.used:,} used, {file.replaced:,} replaced, "
                f"{file.skipped:,} skipped"
            )
            counts += f", {file.quarantined:,} quarantined" if file.quarantined else ""
            lines.append(f"{file.name}: {counts}; {file.first_day} to {file.last_day}; {_money(file.totals)}")
            if file.new_stores:
                lines.append(f"  New stores: {_some(file.new_stores)}")
        return "\n".join(
            [
                *lines,
                *self.remarks(),
                f"Panel: {self.stores:,} stores, {self.first_day} to {self.last_day}; {_money(self.totals)}",
            ]
        )

    def column_choices(self) -> list[str]:
        """One line for each layout among the files."""
        layouts: dict[str, list[str]] = {}
        for file in self.files:
            taken = ", ".join(f"{role} = '{name}'" for role, name in file.columns.items())
            unused = f"; not used: {_some(file.unused_columns)}" if file.unused_columns else ""
            layouts.setdefault(taken + unused, []).append(file.name)
        return [f"Columns of {_some(names, 2)}: {layout}" for layout, names in layouts.items() if layout]

    def remarks(self) -> list[str]:
        """What a user should know even if only the results are wanted."""
        lines = [
            f"{_some(names, 3)} {remark}." if len(names) == 1 else f"Each of {_some(names, 3)} {remark}."
            for remark in dict.fromkeys(file.remark for file in self.files if file.remark)
            if (names := [file.name for file in self.files if file.remark == remark])
        ]
        if skipped := sum((Counter(file.skipped_as) for file in self.files), Counter()):
            lines.append(
                "Rows that are no deposits: "
                + ", ".join(f"{count:,} {why}" for why, count in skipped.items())
            )
        if new := max(self.files, key=lambda file: file.last_day).new_stores:
            lines.append(f"New stores in the latest export: {_some(new)}")
        if self.days_between_deposits > LONGEST_DAILY_GAP:
            lines.append(
                f"The ledger is not daily: a store has a row about every {self.days_between_deposits} days."
            )
        if self.overlapping_store_days:
            lines.append(
                f"The files overlap on {self.overlapping_store_days:,} store-days. "
                "The same deposit counts once."
            )
        if self.corrections:
            lines.append(f"Corrections by later files: {len(self.corrections):,}")
            lines += [
                "  {store}, {date}: {old:,.2f} replaced by {new:,.2f} ({file})".format(**row)
                for row in self.corrections[-CORRECTIONS_LISTED:]
            ]
        if quarantined := sum(file.quarantined for file in self.files):
            lines.append(f"Rows in quarantine: {quarantined:,}. Their store-days are unknown.")
        if self.lost_days:
            lines.append(f"Lost exports, kept as unknown days: {_some(self.lost_days)}")
        if not self.has_countries:
            lines.append("No country is given, so no public holidays are known. Give --country.")
        if self.unknown_regions:
            lines.append(
                f"No regional holidays are known for: {_some(self.unknown_regions)}. "
                "Check the countries and regions."
            )
        if self.unassigned:
            lines.append(f"Entries that belong to no store: {len(self.unassigned):,}")
            lines += [
                "  {date}, {amount:,.2f} {currency}, '{reference}': {why}".format(**row)
                for row in self.unassigned[-CORRECTIONS_LISTED:]
            ]
        return [
            *lines,
            *self.missing_statements[-CORRECTIONS_LISTED:],
            *self.unplaced_plans,
            *filter(None, [self.takings]),
        ]


def summarise(panel: Panel, merged: Merged, ledgers: list[Ledger]) -> tuple[Summary, Array]:
    """With a mask of the merged rows that are in the panel."""
    rows = merged.rows
    # Good rows of a store-day that a bad row made unknown are in no total either.
    real = rows["amount"].notna().to_numpy(copy=True)
    real[merged.set_aside] = True
    counted = (
        merged.used
        if real.all() and merged.in_doubt.empty
        else merged.used & ~np.isnan(panel.amount.ravel()[rows["cell"]])
    )
    ends = np.cumsum([0, *(len(ledger.rows) for ledger in ledgers)])
    seen = np.zeros(len(panel.stores), dtype=bool)
    store, day, amount = rows["store"].array.codes, rows["day"].to_numpy(), rows["amount"].to_numpy()
    # A row that states no currency has its store's.
    stated = rows["currency"].array
    currencies = stated.categories.union(panel.stores["currency"].unique())
    codes = np.where(stated.categories == "", -1, currencies.get_indexer(stated.categories))
    currency = np.append(codes, -1).astype(np.int8)[stated.codes]
    if (is_blank := currency < 0).any():
        own_currency = currencies.get_indexer(panel.stores["currency"]).astype(np.int8)
        currency = np.where(is_blank, own_currency[store], currency)
    files, names = [], currencies.tolist()
    for ledger, start, stop in zip(ledgers, ends, ends[1:], strict=False):
        own = slice(start, stop)
        present = np.bincount(store[own], minlength=len(seen)) > 0
        used, replaced = int(counted[own].sum()), int((real[own] & ~merged.used[own]).sum())
        read = int(real[own].sum()) + (skipped := sum(ledger.skipped.values())) + ledger.bad
        first, last = (day_text(day[own].min()), day_text(day[own].max())) if stop > start else ("", "")
        sums = (amount[own].sum(where=counted[own] & (currency[own] == code)) for code in range(len(names)))
        totals = _by_currency((name, total) for name, total in zip(names, sums, strict=True) if total)
        new = list(panel.stores.index[is_new]) if seen.any() and (is_new := present & ~seen).any() else []
        quarantined = read - used - replaced - skipped
        files.append(
            FileAccount(
                ledger.name,
                ledger.columns,
                list(ledger.unused_columns),
                read,
                used,
                replaced,
                skipped,
                {why: count for why, count in ledger.skipped.items() if why},
                quarantined,
                totals,
                first,
                last,
                new,
                ledger.remark,
            )
        )
        seen |= present
    places = panel.stores[["country", "region"]].drop_duplicates().itertuples(index=False)
    lost_rows, sizes = sum(file.quarantined for file in files), np.zeros(0)
    if lost_rows:
        sizes = np.abs(np.nan_to_num(rows["amount"].to_numpy()))
    lost_money = sum(ledger.bad_money for ledger in ledgers) + (
        sizes[merged.used & ~counted].sum() if lost_rows else 0
    )
    summary = Summary(
        files,
        len(panel.stores),
        str(panel.days[0].date()),
        str(panel.days[-1].date()),
        panel_totals(panel),
        merged.overlaps.store_days,
        merged.overlaps.corrections,
        [str(day.date()) for day in panel.days[lost_days(panel)]],
        sorted(region for country, region in places if region and not region_code(country, region)),
        (
            sum(ledger.bad for ledger in ledgers) / (lost_rows + counted.sum()),
            lost_money and lost_money / (lost_money + sizes[counted].sum()),
        ),
        bool((panel.stores["country"] != "").any()),
        days_between_deposits(panel),
    )
    return summary, counted


def panel_totals(panel: Panel) -> dict[str, float]:
    """By currency, before conversion."""
    own = pd.Series(np.nansum(panel.amount, axis=0), panel.stores["currency"])
    foreign = panel.foreign
    known = ~np.isnan(
        panel.amount[
            panel.days.get_indexer(foreign["date"]), panel.stores.index.get_indexer(foreign["store"])
        ]
    )
    return _by_currency(pd.concat([own, foreign[known].set_index("currency")["amount"]]).items())


def _by_currency(amounts: Iterable[tuple[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for currency, amount in amounts:
        totals[currency] += amount
    return {currency or NO_CURRENCY: round(float(totals[currency]), 2) for currency in sorted(totals)}


def _money(totals: dict[str, float]) -> str:
    return (
        ", ".join(
            f"{total:,.2f}" + ("" if name == NO_CURRENCY else f" {name}") for name, total in totals.items()
        )
        or "0.00"
    )


def _some(names: list[str], most: int = LISTED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
