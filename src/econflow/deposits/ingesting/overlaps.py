"""The rule between files that have the same store-days: add, count once, reissue, or ask."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.ingesting.pairs import MIX, Pair, Side
from econflow.deposits.panel import Array
from econflow.deposits.reading.dates import day_text
from econflow.deposits.reading.ids import NO_ID
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.questions import ROWS_SHOWN, kind_of
from econflow.deposits.reading.statements.ledger import HEADER
from econflow.deposits.reading.words import CORRECTED, OUTDATED, PART_OF_DAY, plain, plain_words

ADD, REPLACE = "add", "replace"
MOSTLY = 0.8  # a file that changes so many of a day's amounts may be another pick-up, and no reissue
LATE_OR_CORRECTED = "it may be a late deposit, or a correction"
_PART = re.compile(r"(part[-_.]\d|data_\d|[0-9a-f]{32}-\d|\d{6}_\d)", re.IGNORECASE)


@dataclass(frozen=True)
class _File:
    ledger: Ledger
    last_day: int

    @cached_property
    def words(self) -> set[str]:
        origin = self.ledger.origin
        return {*plain_words(re.sub(r"\d", " ", f"{origin.within} {origin.sheet}"))}

    @cached_property
    def dataset(self) -> Any:
        """The parts of a partitioned dataset are one export, and so are statements, once they are settled."""
        if self.ledger.doubts.header == HEADER:
            return HEADER[0]
        path = PurePosixPath(self.ledger.origin.name)
        if not (_PART.match(path.name) or "=" in path.parent.name or path.parent.suffix == ".parquet"):
            return self.ledger.name
        return next(folder for folder in path.parents if "=" not in folder.name)

    @cached_property
    def kind(self) -> list[str]:
        """Of an export that has one. A stored panel is of every kind."""
        return sorted(map(plain, kind_of(self.ledger.doubts.header)))

    @property
    def rank(self) -> tuple[int, int]:
        return {"first": -1, None: 0, "last": 1}[self.ledger.settings.order], self.last_day


@dataclass
class Overlaps:
    """Settles the merged `rows`, which have `file` and `cell`."""

    rows: pd.DataFrame
    ledgers: list[Ledger]
    sets_aside: bool  # a store-day in doubt becomes unknown, and is not asked about
    store_days: int = 0
    corrections: list[dict[str, Any]] = field(default_factory=list)
    in_doubt: list[int] = field(default_factory=list)  # rows

    def settle(self) -> Array:
        """A mask of the rows that count."""
        self.used = np.ones(len(self.rows), dtype=bool)
        if sum(bool(len(each.rows)) for each in self.ledgers) < 2:
            return self.used
        self.files = [_File(each, each.rows["day"].max() if len(each.rows) else 0) for each in self.ledgers]
        self.columns = {
            name: self.rows[name].to_numpy()
            for name in ("file", "day", "cell", "amount", "id", "minute")
            if name in self.rows
        }
        self.columns |= {name: self.rows[name].array.codes for name in ("store", "currency")}
        self.has_currency = np.asarray(self.rows["currency"] != "")
        for of_day in self._groups():
            for position, later in enumerate(of_day):
                stores = np.zeros(len(self.rows["store"].array.categories), dtype=bool)
                stores[self.columns["store"][later]] = True
                for earlier in of_day[:position]:
                    if stores[self.columns["store"][earlier := earlier[self.used[earlier]]]].any():
                        self._compare(earlier, later)
        self._find_moved_ids()
        return self.used

    def _groups(self) -> Iterator[list[Array]]:
        """For each day, the rows of each file that shares a store-day with another, in the files' order."""
        file, cell, day = (self.columns[name] for name in ("file", "cell", "day"))
        datasets = pd.factorize(np.array([each.dataset for each in self.files], dtype=object))[0][file]
        last = np.zeros(cell.max() + 1, dtype=int)
        last[cell] = datasets
        is_shared = np.zeros(len(last), dtype=bool)
        is_shared[cell[last[cell] != datasets]] = True
        self.store_days = int(is_shared.sum())
        ranks = np.argsort(sorted(range(len(self.files)), key=lambda each: self.files[each].rank))
        # A stored panel remembers which of its exports each row came from.
        parts = self.rows["part"].to_numpy() if "part" in self.rows else np.zeros(1, dtype=int)
        key = ((day - day.min()).astype(np.int64) * len(ranks) + ranks[file]) * (parts.max() + 1) + parts
        rows = np.flatnonzero(np.isin(key, np.unique(key[is_shared[cell]])))
        rows = rows[np.argsort(key[rows], kind="stable")]
        for of_day in np.split(rows, np.flatnonzero(np.diff(day[rows])) + 1) if len(rows) else ():
            yield np.split(of_day, np.flatnonzero(np.diff(key[of_day])) + 1)

    def _compare(self, earlier: Array, later: Array) -> None:
        """The rows of one day in two files."""
        first, second = (self.files[self.columns["file"][rows[0]]] for rows in (earlier, later))
        if first.dataset == second.dataset:
            return
        marks = self._marks(earlier, later)
        pair = Pair(*(self._side(rows, marks) for rows in (earlier, later)))
        answer = second.ledger.settings.overlap
        if not pair.shared.any():
            return
        if pair.is_reissue and not (
            marks & {"id", "minute"} and pair.is_rolling(second.last_day > first.last_day)
        ):
            if pair.is_changed:
                self._ask_order(first, second, earlier, later)
            if doubt := pair.is_changed and "id" not in marks and _not_a_reissue(first, second, pair, answer):
                if answer == ADD:
                    return
                if not answer:
                    self._ask(second, doubt, earlier, later)
            self._replace(earlier, later, is_changed=pair.is_changed)
            return
        same, differing = pair.earlier_rows(pair.same), pair.earlier_rows(pair.shared & ~pair.same)
        self.used[same] = False
        if not len(differing):
            return
        theirs = pair.later_rows(pair.shared & ~pair.same)
        is_named = self.columns["id"][differing].all() if "id" in marks else False
        if is_named or answer == REPLACE or (not answer and second.words - first.words & CORRECTED):
            self._ask_order(first, second, differing, theirs)
            self._replace(differing, theirs, is_changed=True)
        elif not answer and self.sets_aside:
            self.in_doubt += theirs.tolist()
        elif not answer:
            self._ask(
                second,
                f"a few rows are for a day that {first.ledger.name} has. "
                "Each may be a late deposit, or a correction.",
                differing,
                theirs,
            )

    def _marks(self, earlier: Array, later: Array) -> set[str]:
        """What both have, by which two deposits of a store-day can be told apart."""
        has = {
            "id": lambda rows: self.columns["id"][rows].any(),
            "minute": lambda rows: self.columns["minute"][rows].max() > 0,
            "currency": lambda rows: self.has_currency[rows].all(),
        }
        return {name for name, test in has.items() if name in self.columns and test(earlier) and test(later)}

    def _side(self, rows: Array, marks: set[str]) -> Side:
        def column(name: str) -> Array:
            return (self.columns[name][rows] if name in {*marks, "store"} else 0 * rows).astype(np.uint64)

        mark = np.where(column("id") == NO_ID, column("minute"), column("id"))
        keys = column("store") * MIX[0] + column("currency") * MIX[1] + mark
        order = self.columns["minute"][rows] if "minute" in marks else np.arange(len(rows))
        return Side(rows, keys, self.columns["amount"][rows], order)

    def _replace(self, earlier: Array, later: Array, is_changed: bool) -> None:
        self.used[earlier] = False
        if is_changed:
            old, new = (
                pd.Series(self.columns["amount"][rows]).groupby(self.columns["store"][rows]).sum()
                for rows in (earlier, later)
            )
            both = pd.DataFrame({"old": old, "new": new.reindex(old.index, fill_value=0)}).round(2)
            day, name = (
                day_text(self.columns["day"][later[0]]),
                self.ledgers[self.columns["file"][later[0]]].name,
            )
            self.corrections += [
                {
                    "store": self.rows["store"].array.categories[store],
                    "date": day,
                    "old": old,
                    "new": new,
                    "file": name,
                }
                for store, old, new in both[both["old"] != both["new"]].itertuples()
            ]

    def _find_moved_ids(self) -> None:
        """Where ids are otherwise unique, one that comes again with its amount may have been moved."""
        if "id" not in self.columns:
            return
        rows = pd.DataFrame(self.columns)[self.used & (self.columns["id"] != NO_ID)]
        again = rows[rows.duplicated("id", keep=False)]
        moved = again[
            again.duplicated(["id", "amount"], keep=False) & ~again.duplicated(["id", "file"], keep=False)
        ]
        for _, twins in moved.groupby(["id", "amount"]) if 2 * len(moved) > len(again) else ():
            *_, earlier, later = sorted(
                twins.index, key=lambda row: self.files[self.columns["file"][row]].rank
            )
            file = self.files[self.columns["file"][later]]
            is_moved = len(twins) == 2 and 1 in (twins["store"].nunique(), twins["day"].nunique())
            if is_moved and file.ledger.settings.overlap == REPLACE:
                self._replace(np.array([earlier]), np.array([later]), is_changed=True)
            elif is_moved and not file.ledger.settings.overlap:
                self._ask(
                    file,
                    "an id comes again with its amount, for another store or day.",
                    np.array([earlier]),
                    np.array([later]),
                )

    def _ask(self, file: _File, cause: str, earlier: Array, later: Array) -> None:
        file.ledger.doubts.of_kind(
            f"{cause} Do its rows add, or replace?", "overlap", [ADD, REPLACE], self._shown(earlier, later)
        )

    def _ask_order(self, first: _File, second: _File, earlier: Array, later: Array) -> None:
        """Dates and names do not always tell which of two files is the newer."""
        origins = first.ledger.origin, second.ledger.origin
        folders = [PurePosixPath(each.within).parent for each in origins]
        is_apart = (
            folders[0] != folders[1]
            and first.last_day == second.last_day
            and not any(map(str.isdigit, str(folders)))
        )
        has_hint = first.words - second.words & OUTDATED or second.words - first.words & CORRECTED
        seems_older = second.words - first.words & OUTDATED or (is_apart and not has_hint)
        if not (first.ledger.settings.order or second.ledger.settings.order):
            file, other = (second, first) if seems_older else (first, second)
            if seems_older or (first.words - second.words & CORRECTED and not has_hint):
                cause = (
                    f"it differs from {other.ledger.name}. Does it come first or last? The last one counts."
                )
                file.ledger.doubts.of_file(cause, "order", ["first", "last"], self._shown(earlier, later))

    def _shown(self, *groups: Array) -> list[str]:
        return [
            f"{self.ledgers[self.columns['file'][row]].name}: {row_text(self.rows, row)}"
            for rows in groups
            for row in rows[: ROWS_SHOWN // 2]
        ]


def row_text(rows: pd.DataFrame, row: int) -> str:
    return f"{rows['store'].iloc[row]} | {day_text(rows['day'].iloc[row])} | {rows['amount'].iloc[row]:.2f}"


def _not_a_reissue(first: _File, second: _File, pair: Pair, answer: str | None) -> str:
    """Why a file that repeats most of a day may still have other deposits; or nothing."""
    if second.words - first.words & CORRECTED or pair.only_adds:
        return ""
    origins, other = (first.ledger.origin, second.ledger.origin), first.ledger.name
    if origins[0].sheet and origins[0].within == origins[1].within:
        return f"{other} has other amounts for the same days."
    if first.kind and second.kind and first.kind != second.kind and len({*first.kind} ^ {*second.kind}) > 1:
        return f"{other} is another kind of export, and has other amounts for the same days."
    differing = np.sum(pair.shared & ~pair.same)
    names, values = (len(dict(both := first.ledger.constants | second.ledger.constants)), len(both))
    is_telling = (
        differing > 1
        or answer == ADD
        or not first.kind
        or names < values
        or len(pair.later.rows) < len(pair.earlier.rows)
        or (second.words ^ first.words) & PART_OF_DAY
    )
    return f"it has other amounts than {other} for nearly all of a day's stores." * bool(
        is_telling and differing >= MOSTLY * pair.shared.sum()
    )
