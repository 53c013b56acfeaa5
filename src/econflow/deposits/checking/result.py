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
from econflow.deposits.checking.rows import FLAGGED, NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.sheets import SERIES, Sheet
from econflow.deposits.panel import Array, Panel
from econflow.deposits.printing import Printable

STATUSES = (FLAGGED, OK, PENDING, NOT_JUDGED)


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
        return self.judged[is_checked].drop(columns="takings").reset_index(drop=True)

    @cached_property
    def payments(self) -> pd.DataFrame:
        """What to release and what to hold, as far as no earlier check of the book has handed it over."""
        return payment_table([*self.batches])

    def sheets(self) -> list[Sheet]:
        listing, panel = self.listing, self.panel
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
