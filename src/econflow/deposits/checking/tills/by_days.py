"""The deposit of a store that banks whole days is matched with the days that it covers."""

from collections.abc import Sequence

from econflow.deposits.checking.cases import OVERDUE, Entry
from econflow.deposits.checking.statuses import NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.tills import wording
from econflow.deposits.checking.tills.matching import (
    CENT,
    Match,
    Terms,
    best_match,
    second_look,
)
from econflow.deposits.checking.tills.store_day import Outcome, StoreDay, span_of
from econflow.deposits.checking.tills.till import (
    IN_GROUP,
    OPENING,
    REST,
    Item,
    Reading,
)

# Shortfalls inside the tolerance are summed, in tolerances and less an allowance each, up to a limit.
SMALL_ALLOWANCE, SMALL_LIMIT = 0.05, 3.0
STILL_SHORT = 0.3  # of the tolerance; such a shortfall carries on a case that has several already
BACK_AFTER = 3  # deposits in order, which stop a case from growing
OPENING_DEPOSITS = 3  # that may hold takings from before the first figure


class ByDays(StoreDay):
    def deposit(self, amount: float, lag_costs: Sequence[float], is_complete: bool) -> Outcome:
        till = self.till
        match = best_match(till.transit, amount, terms := self._terms(lag_costs))
        if (
            till.last
            and not match.is_plain
            and (other := second_look(till.last, till.transit, amount, match, terms))
        ):
            self._revise(till.last, other)
            match = best_match(till.transit, amount, self._terms(lag_costs))
        if not (is_complete or match.fits):
            return Outcome(
                PENDING,
                "It does not match the tills yet, and the day is not over",
                match.expected,
                match.margin,
            )
        return self._against_days(amount, match)

    def _terms(self, lag_costs: Sequence[float]) -> Terms:
        kept, claims = self.till.kept, [case.money for case in self.claims.open]
        return Terms(self.tolerance, self.cash_float - kept, kept, lag_costs, claims)

    def _revise(self, last: Reading, match: Match) -> None:
        till = self.till
        till.transit = last.transit[match.stop :] + [item for item in till.transit if item.day > last.day]
        till.lags[match.lag] += 1
        self.claims.withdraw(last.day)
        if not match.fits:
            covers = span_of(last.transit[: match.stop])
            reason = wording.gap(match.gap, match.expected, covers, self.currency, bool(match.estimated))
            self.claims.book([Entry(self.today, last.day, match.gap, last.deposit, match.expected)], reason)

    def _against_days(self, amount: float, match: Match) -> Outcome:
        till, claims = self.till, self.claims
        wait = len(till.owed) + bool(claims.running(OVERDUE)) * (till.longest_wait + 1)
        before, reached = till.transit[: match.first], till.transit[match.first : match.stop]
        covered = [item for item in reached if match.estimated or not item.variance]
        reading, till.transit = (
            Reading(self.today, amount, till.transit, match.stop, match.cost),
            till.transit[match.stop :],
        )
        if not match.fits or match.estimated:
            self._keep_opening([*before, *reached])
        till.kept += match.expected - amount - match.gap
        till.lags[match.lag] += match.fits and not match.estimated
        rest = sum(item.money for item in covered if item.state == REST)
        brings_back = rest > 0 and match.gap < rest - match.margin
        if match.claim is not None:
            brings_back |= (case := claims.open[match.claim]).kind != OVERDUE
            claims.settle(case)
        if before or len(covered) < len(reached):
            self.give_up([item for item in (*before, *reached) if item not in covered])
            self._passed_over([item for item in before if item.is_owed])
        self.repay_groups(covered)
        covers = span_of(covered)
        status, reason = OK, f"Matches the takings of {covers}" if covers else ""
        if match.fits and match.estimated:
            is_opening = any(item.state == OPENING for item in covered)
            status = NOT_JUDGED if is_opening else OK
            reason = (
                "It holds takings from before the tills' first figure"
                if is_opening
                else f"Fits the takings of {covers}, some of them estimated"
            )
        elif match.fits:
            self._count_small(amount, match, covers)
        elif match.gap > 0 and till.splits and (not rest or brings_back) and not match.estimated:
            till.transit.insert(0, Item(covered[-1].day, match.gap, 0, REST))
            status, reason = (
                PENDING,
                f"A part of the takings of {covers}; the store sometimes banks the rest later",
            )
        else:
            brings_back |= self._book_gap(amount, match, covers)
        # One that has settled other money is final.
        is_final = (
            brings_back
            or match.claim is not None
            or claims.running(OVERDUE)
            or any(item.state == IN_GROUP for item in reached)
        )
        till.last = None if is_final else reading
        claims.stop(OVERDUE)
        till.note_deposit(min(wait, till.longest_wait + 1), brings_back)
        return Outcome(status, reason, match.expected, match.margin, covers, claims.mark)

    def _book_gap(self, amount: float, match: Match, covers: str) -> bool:
        """Says whether the deposit has brought money that an earlier one lacked."""
        was_overdue = bool(self.claims.running(OVERDUE))
        repaid = (
            self.claims.repay(-match.gap, max(match.margin, self.tolerance * abs(amount)))
            if match.gap < 0
            else 0
        )
        if abs(gap := match.gap + repaid) > max(match.margin, bool(repaid) * self.tolerance * abs(amount)):
            reason = wording.gap(gap, match.expected + repaid, covers, self.currency, bool(match.estimated))
            self.claims.book([Entry(self.today, self.today, gap, amount, match.expected + repaid)], reason)
            self.till.in_order = 0
        return repaid > 0 and not was_overdue

    def _count_small(self, amount: float, match: Match, covers: str) -> None:
        till, running, share = self.till, self.claims.running(), match.gap / match.margin
        if running and len(running.entries) > 1 and share > STILL_SHORT:
            reason = wording.gap(match.gap, match.expected, covers, self.currency, False)
            self.claims.book([Entry(self.today, self.today, match.gap, amount, match.expected)], reason)
            till.in_order = 0
            return
        till.in_order += not (self.claims.mark and self.claims.mark.flag)
        till.small_sum = max(0, till.small_sum + share * (match.margin > 2 * CENT) - SMALL_ALLOWANCE)
        till.small = [*till.small, (self.today, match.gap, amount, match.expected)] if till.small_sum else []
        if till.small_sum > SMALL_LIMIT:
            entries = [Entry(self.today, *each) for each in till.small]
            if (money := sum(entry.money for entry in entries)) > 0:
                since = wording.days(entries[0].day, entries[0].day)
                self.claims.book(entries, wording.added_up(money, len(entries), since, self.currency))
            till.small, till.small_sum, till.in_order = [], 0, 0
        elif running and till.in_order >= BACK_AFTER:
            self.claims.stop()

    def _passed_over(self, items: list[Item]) -> None:
        till, money = self.till, sum(item.money for item in items)
        if abs(money) < CENT:
            return
        if till.splits and not any(item.state == REST for item in items):
            till.transit[:0] = [item._replace(state=REST) for item in items]
            return
        entries = [Entry(self.today, item.day, item.money, None, item.money) for item in items]
        self.claims.book(entries, wording.passed_over(money, span_of(items), self.currency))
        till.in_order = 0

    def _keep_opening(self, items: list[Item]) -> None:
        """Until a deposit has matched exactly, the next may still be of the days before the first figure."""
        if self.till.deposits + 1 < OPENING_DEPOSITS:
            self.till.transit[:0] = [item for item in items if item.state == OPENING]
