"""Check a range of days, and bring the book up to date."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from econflow.deposits.checking import handover
from econflow.deposits.checking.book import Book, Snapshot
from econflow.deposits.checking.cases import Case, cases_as_of
from econflow.deposits.checking.checker import FEWEST_DAYS, Accounts, Checker
from econflow.deposits.checking.day import Day, changed_days, date_of, day_number, digests_of, first_digested
from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.factors import Factors
from econflow.deposits.checking.listing import Listing
from econflow.deposits.checking.opening import SINGLE_DAYS
from econflow.deposits.checking.ranking import ranking
from econflow.deposits.checking.recent import RECENT_DAYS, Recent
from econflow.deposits.checking.result import Check
from econflow.deposits.checking.roster import Roster, with_remembered
from econflow.deposits.checking.rows import Rows
from econflow.deposits.checking.standing import Closures, Standing
from econflow.deposits.checking.watch import Watch
from econflow.deposits.features import with_features
from econflow.deposits.model_file import State
from econflow.deposits.models.stepping import positions_in
from econflow.deposits.panel import Panel
from econflow.errors import InputError
from econflow.progress import track

REJUDGED_DAYS = 56  # a correction to an older day changes its cases' money, but the day is not judged again
_UNDECIDED = Decisions()


def forget_empty_days(book: Book, last: int) -> None:
    """A check of a day far past the ledger's end does not make those before it earlier days."""
    if (
        book.through
        and last < book.through
        and not any(book.digests.get(day) for day in range(last + 1, book.through + 1))
    ):
        book.through = last


def first_to_judge(book: Book, panel: Panel, first: int) -> int:
    """The number of the first day that the book has not seen as it is now, if that is before `first`."""
    if book.through is None or book.through < first - 2 * REJUDGED_DAYS:
        return first
    changed = changed_days(book.digests, digests_of(panel))
    earliest = min(first, book.through + 1, *(day for day in changed if day >= first - REJUDGED_DAYS))
    return min(first, max(earliest, day_number(panel.days[0]) + FEWEST_DAYS))


def _accounts(checker: Checker) -> Accounts:
    assert checker.accounts
    return checker.accounts


class Run:
    """Days are numbers. The panel ends on the last to check."""

    def __init__(
        self, checker: Checker, panel: Panel, first: int, book: Book, new_numbers: Mapping[str, str]
    ) -> None:
        if first <= day_number(checker.calibrated_through):
            raise InputError(
                f"The model knows the days through {checker.calibrated_through.date()}, so it cannot judge "
                f"{date_of(first).date()}. Check a later day, "
                "or leave --model out to fit one on the days before."
            )
        self.book, self.first, self.last = book, first, day_number(panel.days[-1])
        self.decisions, self.new_numbers = Decisions(book.decisions, new_numbers), new_numbers
        self.ledger_start, self.checker = day_number(panel.days[0]), checker
        if checker.accounts is None:
            self.checker = self._with_accounts(panel)
        self.snapshots = [each for each in book.snapshots if each.checker == self.checker.identity]
        self.panel = self._completed(panel)
        self.digests = digests_of(self.panel)
        self.changed = changed_days(book.digests, self.digests)
        # A number stays replaced, also if the table of stores is forgotten, until both bank on one day.
        active = {*panel.stores.index[np.nan_to_num(panel.amount[-1]) != 0]}
        remembered = {old: new for old, new in book.new_numbers.items() if not {old, new} <= active}
        book.new_numbers = remembered | dict(new_numbers)
        handover.renumber(book.cases, new_numbers)
        handover.change_currencies(book.cases, self.panel)

    def check(self, coverage: float, keep_snapshot: bool) -> Check:
        watch, start, kept = self._watch()
        book, panel, checker = self.book, self.panel, self.checker
        watch.intervals, watch.coverage = checker.intervals, coverage
        handover.correct(watch.cases, panel, {day for day in self.changed if day <= start}, start + 1)
        complete, offset = min(self.last, day_number(panel.complete_through)), day_number(panel.days[0])
        # Only a book promises to see every day. Without one, days before the ledger are just not known.
        first_seen = self.ledger_start - offset if book.through is None else 0
        listing = Listing.of(
            panel, min(self.first, (book.through or self.first) + 1), book.limits.least_case or 0
        )
        rows = Rows(panel, self.decisions, Closures(panel), listing)
        with threadpool_limits(1, "blas"):
            for day in track(range(start + 1, self.last + 1), "Checking"):
                verdict = watch.judge(
                    Day.of(panel, day - offset, first_seen), checker.thresholds, self.decisions
                )
                if day >= self.first or day > (book.through or self.last) or day in self.changed:
                    rows.add(verdict, day - offset)
                if day == complete and keep_snapshot:
                    state = watch.state() | {
                        "roster": Roster.of(panel).stored(),
                        "factors": watch.known.regression.factors.state(),
                    }
                    kept.append(Snapshot(checker.identity, day, partial(dict, state), is_new=True))
        # The watch has taken up the book's cases as they stood at its start.
        judged_twice = min(book.through or self.last, self.last)
        booked = book.cases if judged_twice > start else []
        booked = handover.not_matched_anew(booked, panel, {day for day in self.changed if day > start})
        left = handover.left_out(booked, watch.cases, judged_twice, self.changed)
        handover.correct(left, panel, self.changed, complete)
        handover.end_readable(cases := handover.joined(watch.cases, left), panel, complete)
        book.watching_since = min(
            book.watching_since or self.first, day_number(checker.calibrated_through) + 1 - SINGLE_DAYS
        )
        if complete >= (book.through or 0):
            self._record(cases, complete, kept, rows.closures)
        else:
            book.cases += handover.brought_by(self.changed, cases, book.cases, complete)
        standings = [Standing.of(case, self.decisions, rows.closures) for case in cases]
        return Check(
            listing.table(standings),
            ranking(watch, standings, self.last),
            panel,
            checker,
            date_of(max(book.watching_since, first_digested(self.digests, self.first))),
            watch.recent.through(self.last),
            book,
            rows.table(),
            cases,
            self.decisions,
            listing,
            self.first,
        )

    def _record(
        self, cases: list[Case], complete: int, snapshots: list[Snapshot], closures: Closures
    ) -> None:
        """What a day that is still open has brought is not final, and stays out."""
        book = self.book
        final = cases if complete == self.last else cases_as_of(cases, complete)
        book.cases = final + [case for case in book.cases if case.opened > complete]
        book.amended = [
            shown
            for case in cases
            if (shown := Standing.of(case, _UNDECIDED, closures).case) is not case
            or (complete < self.last and case != case.as_of(complete))
        ]
        book.through, book.snapshots = complete, snapshots
        book.digests |= {day: digest for day, digest in self.digests.items() if abs(day) <= complete}
        book.stores = sorted({*book.stores, *self.panel.stores.index})

    def _with_accounts(self, panel: Panel) -> Checker:
        if panel.position(self.checker.calibrated_through) + 1 < FEWEST_DAYS:
            raise InputError(
                "This model was saved by econflow 0.1.0, which kept no accounts. "
                "Give the ledger's history with it, or train it again."
            )
        return self.checker.with_accounts_of(with_features(panel), self.decisions, self.book.limits)

    def _completed(self, panel: Panel) -> Panel:
        """With the stores and the last weeks that the newest accounts remember, if the ledger lacks them."""
        accounts = _accounts(self.checker)
        newest = max(self.snapshots, key=lambda each: each.day, default=None)
        day = newest.day if newest else day_number(self.checker.calibrated_through)
        state = newest.read() if newest else accounts.state
        roster = Roster.restored(state["roster"]) if newest else accounts.roster
        start = min(day, self.first - 1) + 1 - RECENT_DAYS
        panel = roster.completed(panel, date_of(start))
        if self.ledger_start > start:
            recent = Recent(positions_in(state["stores"], panel), state["recent"])
            panel = with_remembered(panel, recent.through(day)[0], date_of(day))
        return with_features(panel)

    def _watch(self) -> tuple[Watch, int, list[Snapshot]]:
        """From the latest accounts that no correction has outdated, with their day and their snapshot."""
        book, panel = self.book, self.panel
        fitted, before = day_number(self.checker.calibrated_through), day_number(panel.days[0]) - 1
        earliest = min([self.first, *(day for day in self.changed if day >= self.first - REJUDGED_DAYS)])
        usable = [each for each in self.snapshots if before <= each.day < self.first]
        unspoilt = [each for each in usable if each.day < earliest] or (usable if fitted < before else [])
        if snapshot := max(unspoilt, key=lambda each: each.day, default=None):
            watch = self._from(Factors.restored(snapshot.read()["factors"]), snapshot.read(), snapshot.day)
            watch.adopt(cases_as_of(book.cases, snapshot.day))
            return watch, snapshot.day, [snapshot]
        accounts = _accounts(self.checker)
        if fitted < before:
            self.panel = panel = with_features(accounts.roster.completed(panel, date_of(fitted + 1)))
        corrected = [
            day for day in changed_days(accounts.digests, self.digests) if day > fitted - REJUDGED_DAYS
        ]
        if corrected and self.ledger_start <= max(
            first_digested(accounts.digests, fitted), min(corrected) - REJUDGED_DAYS
        ):
            accounts = _accounts(self.checker.with_accounts_of(panel, self.decisions, book.limits))
        watch, own = self._from(accounts.factors, accounts.state, fitted), cases_as_of(accounts.cases, fitted)
        handover.renumber(own, self.new_numbers)
        if book.through is None:
            handover.correct(own, panel, changed_days(accounts.digests, self.digests), fitted)
            watch.adopt(handover.joined(own, handover.left_out(book.cases, own, fitted, set())))
        else:
            handover.take_over(watch, own, book.cases, book.through, fitted)
        return watch, fitted, []

    def _from(self, factors: Factors, state: State, day: int) -> Watch:
        checker = self.checker
        watch = Watch(self.panel, factors, self.book.limits, state)
        row = self.panel.position(date_of(day)) + 1
        watch.known.nowcaster.use(
            checker.model, checker.model_stores, self.panel.as_declared(), row, state["nowcaster"]["model"]
        )
        return watch
