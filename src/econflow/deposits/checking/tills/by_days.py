"""The deposit of a store that banks whole days is matched with the days that it covers."""

from econflow.deposits.checking.cases import OVERDUE, Entry
from econflow.deposits.checking.statuses import NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.tills import wording
from econflow.deposits.checking.tills.carry import Carry
from econflow.deposits.checking.tills.matching import (
    CENT,
    CLEAR,
    Match,
    Path,
    Terms,
    as_usual,
    best_match,
    second_look,
)
from econflow.deposits.checking.tills.store_day import Outcome, StoreDay, span_of
from econflow.deposits.checking.tills.till import (
    IN_GROUP,
    OPENING,
    PRESUMED,
    REST,
    Item,
    Reading,
)

# Shortfalls inside the tolerance are summed, in tolerances and less an allowance each, up to a limit.
SMALL_ALLOWANCE, SMALL_LIMIT = 0.05, 3.0
STILL_SHORT = 0.3  # of the tolerance; such a shortfall carries on a case that has several already
BACK_AFTER = 3  # deposits in order, which stop a case from growing
OPENING_DEPOSITS = 5  # that may hold takings from before the first figure
REVISED = 4  # deposits, which may be read anew
NEW_FOR = 30  # deposits, within which a store's cases may be only from not knowing that it keeps a share
MOST_KEPT = 3  # days' takings


class ByDays(StoreDay):
    def deposit(self, amount: float, lag_costs: list[float], is_complete: bool) -> Outcome:
        till = self.till
        terms = self._terms(lag_costs)
        if not (self.claims.open or till.unplaced) and (usual := as_usual(till.transit, amount, terms)):
            return self._in_order(amount, usual)
        match = best_match(till.transit, amount, terms)
        others = [] if match.is_plain else second_look(till.readings, till.transit, amount, match, terms)
        if others:
            self._revise(others)
            match = best_match(till.transit, amount, self._terms(lag_costs))
        if not (is_complete or match.fits):
            return Outcome(
                PENDING,
                "It does not match the tills yet, and the day is not over",
                match.expected,
                match.margin,
            )
        if (
            match.estimated
            and match.fits
            and any(item.state == OPENING for item in till.transit[match.first : match.stop])
        ):
            return self._opening(amount, match)
        return self._against_days(amount, match, bool(others))

    def _in_order(self, amount: float, match: Match) -> Outcome:
        """A plain match at a store without a case, which leaves nothing to settle."""
        till, wait = self.till, len(self.till.transit)
        covers, reading = span_of(till.transit[: match.stop]), self._take(amount, match)
        self._count_small(amount, match, covers)
        self._remember(match, wait, reading)
        return Outcome(OK, wording.matches(covers), match.expected, match.margin, covers, self.claims.mark)

    def _take(self, amount: float, match: Match) -> Reading:
        till = self.till
        till.count_lag(reading := match.reading(self.today, amount, till.transit, till.was_short))
        till.transit = till.transit[match.stop :]
        till.kept += match.expected - amount - match.gap
        return reading

    def _remember(self, match: Match, wait: int, reading: Reading | None, brings_back: bool = False) -> None:
        """Without its `reading`, neither this deposit nor an earlier one is read anew."""
        till = self.till
        till.readings, till.was_short = (
            [*till.readings[1 - REVISED :], reading] if reading else [],
            match.is_short,
        )
        is_excess = (brings_back and not match.fits) or (
            not match.estimated and match.gap < -CLEAR * match.margin
        )
        till.note_deposit(wait, brings_back, is_excess)
        if is_excess and till.keeps_a_share:
            self._go_by_balance()

    def _terms(self, lag_costs: list[float]) -> Terms:
        """Any first deposit would fit with the help of the float."""
        till, claims = self.till, [case.money for case in self.claims.open]
        room = 0 if till.transit and till.transit[0].state == OPENING else self.cash_float - till.kept
        return Terms(self.tolerance, room, till.kept, lag_costs, claims, till.was_short)

    def _revise(self, others: Path) -> None:
        till = self.till
        for old, (new, match) in zip(till.readings, others, strict=True):
            if old.covered == new.covered:
                continue
            till.count_lag(old, -1)
            till.count_lag(new)
            self.claims.withdraw(old.day)
            till.small, till.small_sum = [], 0
            if not match.fits:
                covers = span_of(new.covered)
                reason = wording.gap(match.gap, match.expected, covers, self.currency, bool(match.estimated))
                self.claims.book([Entry(self.today, new.day, match.gap, new.deposit, match.expected)], reason)
        till.readings, till.was_short = [], match.is_short
        till.transit = new.transit[new.stop :] + [item for item in till.transit if item.day > new.day]

    def _opening(self, amount: float, match: Match) -> Outcome:
        """Which of the declared days it holds as well, only a later deposit's exact sum can show."""
        till, wait = self.till, len(self.till.owed)
        till.unplaced += amount * (1 + self.tolerance)
        for at, item in enumerate(till.transit):
            if item.is_owed:
                if item.money > till.unplaced:
                    break
                till.transit[at], till.unplaced = item._replace(state=PRESUMED), till.unplaced - item.money
        if till.deposits + 1 >= OPENING_DEPOSITS:
            till.transit = [item for item in till.transit if item.state != OPENING]
        till.readings = []
        till.note_deposit(wait)
        reason = "It may hold takings from before the tills' first figure"
        return Outcome(NOT_JUDGED, reason, match.expected, match.margin, "", self.claims.mark)

    def _against_days(self, amount: float, match: Match, is_revised: bool) -> Outcome:
        till, claims = self.till, self.claims
        wait = sum(item.is_owed or item.state == PRESUMED for item in till.transit[match.first :])
        wait += bool(claims.running(OVERDUE)) * (till.longest_wait + 1)
        before, reached = till.transit[: match.first], till.transit[match.first : match.stop]
        covered = [item for item in reached if match.estimated or not item.variance]
        reading = self._take(amount, match)
        if not match.fits or match.estimated:
            self._keep_opening([*before, *reached])
        rest = sum(item.money for item in covered if item.state == REST)
        brings_back = rest > 0 and match.gap < rest - match.margin
        if match.claim is not None:
            brings_back |= (case := claims.open[match.claim]).kind != OVERDUE
            claims.settle(case)
        if before or len(covered) < len(reached):
            self.give_up([item for item in (*before, *reached) if item not in covered])
            self._passed_over([item for item in before if item.is_owed])
        till.unplaced = 0
        self.repay_groups(covered)
        covers = span_of(covered)
        status, reason = OK, wording.matches(covers) if covers else ""
        if match.fits and match.estimated:
            reason = f"Fits the takings of {covers}, some of them estimated"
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
            is_revised
            or brings_back
            or match.claim is not None
            or claims.running(OVERDUE)
            or any(item.state in (IN_GROUP, REST) for item in (*reached, *till.transit))
        )
        claims.stop(OVERDUE)
        self._remember(match, wait, None if is_final else reading, brings_back)
        return Outcome(status, reason, match.expected, match.margin, covers, claims.mark)

    def _go_by_balance(self) -> None:
        """What a new store seemed to lack or to have too much, day by day, is the share that it keeps."""
        till, claims = self.till, self.claims
        till.carry, till.readings = Carry(), []
        cases = claims.all_open()
        money = sum(case.money for case in cases)
        if till.deposits <= NEW_FOR and abs(money) <= MOST_KEPT * till.last_takings:
            for case in cases:
                case.ended = self.today
            till.take(-money)
            claims.mark = None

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
        till = self.till
        if items and till.unplaced:  # a part of the oldest came with the first deposits, or is the float
            lacking = max(items[0].money - till.unplaced, 0)
            till.kept += (floated := min(lacking, self.cash_float - till.kept))
            items = [items[0]._replace(money=lacking - floated), *items[1:]]
        if abs(money := sum(item.money for item in items)) < CENT:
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
