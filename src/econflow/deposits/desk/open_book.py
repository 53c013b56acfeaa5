"""The book as the desk holds it in memory. The file is the truth: each request first catches up with it."""

import sqlite3
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import Timeout

from econflow.deposits.checking.decisions import Decision, Decisions
from econflow.deposits.checking.journal import Batch
from econflow.deposits.checking.listing import Listing
from econflow.deposits.checking.recent import RECENT_DAYS
from econflow.deposits.checking.rows import OF_THE_TILLS
from econflow.deposits.checking.sheets import SERIES
from econflow.deposits.desk.case_index import CaseIndex
from econflow.deposits.desk.hold_index import HoldIndex
from econflow.deposits.panel import Array
from econflow.deposits.reports.day_view import DayView
from econflow.deposits.storage.book_additions import (
    add_batches,
    add_decisions,
    batches_after,
    decisions_after,
)
from econflow.deposits.storage.book_database import behind_mark, book_lock, transaction
from econflow.deposits.storage.book_file import described, read_book
from econflow.deposits.storage.book_sheets import checked_days, load_row, load_series, load_sheet
from econflow.errors import InputError

KEPT_VIEWS, KEPT_SERIES = 8, 4 * RECENT_DAYS  # days in memory
MATCHED_DAYS = 14
_MATCHING = [*OF_THE_TILLS, "actual", "amount_if_deposit", "status", "flag"]


class OpenBook:
    def __init__(self, path: Path) -> None:
        self.path, self.edition = path, ""
        self.view = lru_cache(KEPT_VIEWS)(self._view)
        self._series = lru_cache(KEPT_SERIES)(self._read_series)
        self.refresh()

    def refresh(self) -> None:
        if not self.path.is_file():
            raise InputError(f"{self.path} is gone. Put it back, or restore it from a backup.")
        with transaction(self.path) as file:
            if (edition := described(file, "edition", None)) != self.edition:
                self._load(file)
                self.edition = edition
            self.unsent = described(file, "unsent", [])
            self._take_in(decisions_after(file, len(self.log)), batches_after(file, len(self.batches)))

    def decide(self, decisions: list[Decision]) -> range:
        """Returns their positions in the log, once they are on the disk."""
        with transaction(self.path, writes=True) as file:
            before = len(self.log) + len(decisions_after(file, len(self.log)))
            add_decisions(file, decisions)
        return range(before, before + len(decisions))

    def hand_over(self, who: str, when: str) -> Batch:
        """The money that decisions have cleared."""
        try:
            with book_lock(self.path).acquire(timeout=1):
                if behind_mark(self.path).exists():
                    raise InputError("The last daily run was cut short. Run it again before you hand over.")
                self.refresh()
                if not (payments := self.holds.releases()):
                    raise InputError("Nothing is left to hand over. Someone may just have done it.")
                batch = Batch.of(len(self.batches) + 1, who, when, payments)
                with transaction(self.path, writes=True) as file:
                    add_batches(file, [*self.batches, batch])
                return batch
        except Timeout:
            raise InputError(
                "A check is running, and may hand this over itself. Try again after it."
            ) from None

    def _load(self, file: sqlite3.Connection) -> None:
        self.days = checked_days(file)
        if not self.days:
            raise InputError(f"{self.path} has no day to show yet. Run the check once more.")
        book, sheet = read_book(file, self.path), load_sheet(file, self.days[-1])
        self.view.cache_clear()
        self._series.cache_clear()
        self.new_numbers, self.limits = book.new_numbers, book.limits
        self.log, self.batches = book.decisions, book.journal.batches
        self.positions_of: dict[str, list[int]] = defaultdict(list)  # in the log, by store
        for position, each in enumerate(self.log):
            self.positions_of[self.named_now(each)].append(position)
        self.decisions = Decisions(book.decisions, book.new_numbers)
        customers = dict(zip(sheet.rows["store"].tolist(), sheet.rows["customer"].tolist(), strict=True))
        listing = Listing(sheet.day, sheet.new_since, sheet.rates, customers, book.limits.least_case or 0)
        cases = [case for case in book.shown_cases if case.entries]
        self.cases = CaseIndex(cases, self.decisions, listing)
        self.holds = HoldIndex(book, cases, self.decisions, listing)
        self.names = {*book.stores, *customers, *self.cases.of_name, *self.holds.of_name}

    def matching(self, store: str, day: int) -> list[dict[str, Any]]:
        """The store's last days against its tills, the latest first."""
        with transaction(self.path) as file:
            days = [each for each in self.days if day - MATCHED_DAYS < each <= day]
            rows = [
                row | {"day": each}
                for each in reversed(days)
                for row in load_row(file, each, store, _MATCHING)
            ]
        return [row for row in rows if row.get("in_transit") is not None]

    def named_now(self, decision: Decision) -> str:
        return self.new_numbers.get(decision.store, decision.store)

    def _take_in(self, decisions: list[Decision], batches: list[Batch]) -> None:
        for each in decisions:
            self.positions_of[self.named_now(each)].append(len(self.log))
            self.log.append(each)
            self.decisions.add(each)
        self.batches += batches
        self.cases.update([each._replace(store=self.named_now(each)) for each in decisions])
        self.holds.update(set(map(self.named_now, decisions)), batches)

    def _view(self, day: int) -> DayView:
        with transaction(self.path) as file:
            sheet = load_sheet(file, day)
        names = pd.Index(sorted(sheet.rows["store"][sheet.rows["rate"].notna()]))  # a finding's row has none
        recent = np.full((len(SERIES), RECENT_DAYS, len(names)), np.nan)
        for row in range(RECENT_DAYS):
            if found := self._series(day + 1 - RECENT_DAYS + row):
                columns = names.get_indexer(found[0])
                recent[:, row, columns[columns >= 0]] = found[1][:, columns >= 0]
        return DayView(sheet, names, recent)

    def _read_series(self, day: int) -> tuple[pd.Index, Array] | None:
        with transaction(self.path) as file:
            if (table := load_series(file, day)) is None:
                return None
        names = pd.Index(table["store"].to_pandas())
        if self.new_numbers:
            names = names.map(lambda name: self.new_numbers.get(name, name))
        return names, np.array([table[name].to_numpy() for name in SERIES])
