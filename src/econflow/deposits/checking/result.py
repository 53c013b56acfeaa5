"""What a check returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.cases import Case
from econflow.deposits.checking.checker import Checker
from econflow.deposits.checking.day import date_of, day_number
from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.journal import Batch, payment_table
from econflow.deposits.checking.listing import Listing
from econflow.deposits.checking.rows import OF_THE_TILLS
from econflow.deposits.checking.sheets import SERIES, Sheet
from econflow.deposits.checking.statuses import FLAGGED, STATUSES
from econflow.deposits.panel import Array, Panel
from econflow.deposits.printing import Printable

RECENT_ENTRIES = pd.Timedelta(days=6)  # so that a page also has those of a long weekend


@dataclass(frozen=True, repr=False)
class Check(Printable):
    """The tables are in the reporting currency."""

    cases: pd.DataFrame  # every open one: the new ones first, and by their money. It serves as decisions
    shortfalls: pd.DataFrame  # the stores ranked over 4, 8 and 13 weeks
    panel: Panel  # through the last day checked
    checker: Checker
    watching_since: pd.Timestamp
    recent: Array  # the SERIES of the last days, in the stores' own currencies
    book: Book
    judged: pd.DataFrame  # the rows, with those of earlier days that were skipped or have been corrected
    booked: list[Case]  # open or not
    decisions: Decisions
    listing: Listing
    first: int  # the first day that was asked for
    batches: Sequence[Batch] = ()  # that this check hands over

    @cached_property
    def rows(self) -> pd.DataFrame:
        """By day, and within a day by the money at stake."""
        is_checked = self.judged["date"] >= date_of(self.first)
        return self.judged[is_checked].drop(columns=["takings", *OF_THE_TILLS]).reset_index(drop=True)

    @cached_property
    def payments(self) -> pd.DataFrame:
        """What to release and what to hold, as far as no earlier check of the book has handed it over."""
        return payment_table([*self.batches])

    @cached_property
    def matching(self) -> pd.DataFrame:
        """For the stores with tills: each day's figure and deposit, and the days that the deposit covers."""
        rows = self.judged[self.judged["in_transit"].notna() & (self.judged["date"] >= date_of(self.first))]
        difference = (rows["actual"] - rows["amount_if_deposit"]).where(rows["actual"] != 0)
        rows = rows.assign(
            deposited=rows["actual"], covered=rows["actual"] - difference, difference=difference
        )
        columns = [
            "store",
            "date",
            "declared",
            "deposited",
            "covers",
            "covered",
            "difference",
            "in_transit",
            "transit_age",
        ]
        return rows[[*columns, "status", "reason", "customer"]].reset_index(drop=True)

    @property
    def in_transit(self) -> pd.DataFrame:
        """The declared cash that is not banked on the last day, and is in no case. The oldest comes first."""
        rows = self.matching[
            (self.matching["date"] == self.panel.days[-1]) & (self.matching["in_transit"] > 0)
        ]
        age = rows["transit_age"].astype(int)
        table = rows.assign(since=rows["date"] - pd.to_timedelta(age, "D"), age=age)[
            ["store", "in_transit", "since", "age", "customer"]
        ]
        return table.sort_values(["age", "in_transit"], ascending=False, ignore_index=True)

    @property
    def unassigned(self) -> pd.DataFrame:
        """The bank's entries that belong to no store, the latest first."""
        entries = self.panel.unassigned
        return entries[entries["date"] <= self.panel.days[-1]][::-1].reset_index(drop=True)

    def sheets(self) -> list[Sheet]:
        listing, panel, loose = self.listing, self.panel, self.unassigned
        return [
            Sheet(
                day := day_number(date),
                rows,
                listing.new_since if day == listing.day else day,
                bool(date > panel.complete_through),
                panel.currency,
                listing.rates,
                day_number(self.checker.calibrated_through),
                day_number(self.watching_since),
                tuple(
                    loose[loose["date"].between(date - RECENT_ENTRIES, date)]
                    .astype({"date": str})
                    .to_dict("records")
                ),
            )
            for date, rows in self.judged.groupby("date")
        ]

    def series(self, day: int) -> pd.DataFrame:
        """Of one of the last days, at the last rates."""
        values = self.recent[:, day - self.listing.day - 1] / self.panel.rate_on(-1)
        return pd.DataFrame({"store": self.panel.stores.index, **dict(zip(SERIES, values, strict=True))})

    def overview(self) -> tuple[str, pd.DataFrame]:
        counts = ", ".join(f"{np.sum(self.rows['status'] == status):,} {status}" for status in STATUSES)
        headline = f"Check through {self.panel.days[-1].date()}: {counts}. Open cases: {len(self.cases):,}"
        return headline, self.cases[["store", "state", "age", "flag", "at_stake", "reason"]]

    @property
    def flags(self) -> pd.DataFrame:
        return self.rows[self.rows["status"] == FLAGGED]

    @property
    def customers(self) -> pd.DataFrame:
        """Each customer's totals on the last day, with its open cases. Empty if the stores name none."""
        rows = self.rows[
            (self.rows["date"] == self.panel.days[-1]) & self.rows["store"].isin(self.panel.stores.index)
        ]
        totals = (
            rows.assign(flagged=rows["status"] == FLAGGED)
            .groupby("customer")
            .agg(
                stores=("store", "size"),
                deposited=("actual", "sum"),
                expected=("expected", "sum"),
                flagged=("flagged", "sum"),
            )
        )
        cases = self.cases.groupby("customer")["at_stake"].agg(open_cases="size", at_stake="sum")
        totals = totals.join(cases.reindex(totals.index, fill_value=0)).reset_index()
        return (
            totals.sort_values("at_stake", ascending=False, kind="stable")
            if totals["customer"].any()
            else totals[:0]
        )
